import json
from pathlib import Path

import anlam
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import TEXTS, TINY, cli

LINES = "\n".join(TEXTS) + "\n"
WITH_NULL = ["EV", None, "IŞIK", ""]
LOWERED = ["ev", None, "ışık", ""]


def test_texts_get_what_the_command_line_gives():
    normalized = cli("normalize", "--restore-diacritics", "--lower", stdin=LINES)
    assert anlam.normalize(TEXTS, restore_diacritics=True, lower=True) == normalized.splitlines()
    assert anlam.lemmatize(iter(TEXTS), stop_words=True) == cli("lemmatize", "--stop-words", stdin=LINES).splitlines()
    sentences = [" ".join(sentence) for text in anlam.tokenize(TEXTS) for sentence in text.sentences or [[]]]
    assert sentences == cli("tokenize", stdin=LINES).splitlines()


def test_tags_are_the_command_lines_and_point_into_the_text():
    rows = [json.loads(line) for line in cli("tag", "--entities", "--json", stdin=LINES).splitlines()]
    tagged = anlam.tag(TEXTS, entities=True)
    for row, text in zip(rows, tagged, strict=True):
        words = [word for sentence in row["sentences"] for token in sentence["tokens"] for word in token["words"]]
        assert [(word.form, word.lemma, word.upos, word.feats) for word in text] == [
            tuple(word.values()) for word in words
        ]
    assert [(entity.text, entity.label) for entity in tagged[0].entities][0] == ("Ayşe", "PERSON")
    assert tagged[0][0].entity == "PERSON" and len(tagged[0].sentences) == 2
    assert all(TEXTS[2][token.start : token.end] == token.text for token in anlam.tokenize(TEXTS[2]).tokens)


@pytest.mark.parametrize(
    "column",
    [
        pa.array(WITH_NULL),
        pa.array(WITH_NULL, pa.string_view()),
        pa.array(WITH_NULL).dictionary_encode(),
        pa.array(["x", *WITH_NULL, "y"], pa.large_string())[1:5],
        pa.chunked_array([WITH_NULL[:1], [], WITH_NULL[1:]], pa.string()),
    ],
)
def test_arrow_columns_come_back_as_arrow(column):
    result = anlam.normalize(column, lower=True)
    result.validate(full=True)
    assert result.to_pylist() == LOWERED


def test_a_slice_is_read_at_its_offset():
    assert anlam.normalize(pa.array(["x", "A", "B", "y"], pa.large_string())[1:3], lower=True).to_pylist() == ["a", "b"]


@pytest.mark.parametrize("dtype", [object, "str", "string[python]", "category", pd.ArrowDtype(pa.string())])
def test_pandas_columns_keep_their_index(dtype):
    result = anlam.normalize(pd.Series(WITH_NULL, [9, 7, 5, 3], dtype), lower=True)
    assert result.dropna().to_dict() == {9: "ev", 5: "ışık", 3: ""} and list(result.index) == [9, 7, 5, 3]


def test_other_iterables_give_lists_and_are_left_alone():
    texts = list(WITH_NULL)
    assert anlam.normalize(texts, lower=True) == LOWERED and texts == WITH_NULL
    assert anlam.normalize(np.array(["EV"]), lower=True) == ["ev"]
    assert anlam.normalize(["satır\nSONU", float("nan")], lower=True) == ["satır\nsonu", None]


def test_a_column_of_numbers_or_a_whole_table_is_refused():
    with pytest.raises(TypeError, match="holds int64"):
        anlam.normalize(pa.array([1]))
    table = pd.DataFrame({"yorum": ["EV"]})
    with pytest.raises(anlam.UsageError, match="one column"):
        anlam.normalize(table)
    assert anlam.normalize(table, text_column="yorum", lower=True).tolist() == ["ev"]


@pytest.mark.parametrize("nothing", [[], pa.array([], pa.string()), pd.Series([], dtype=object)])
def test_no_texts_give_no_results(nothing, classifier):
    for job in (anlam.tokenize, anlam.normalize, anlam.lemmatize, anlam.tag, anlam.embed, classifier.classify):
        assert len(job(nothing)) == 0


def test_many_blocks_keep_their_order():
    texts = [f"SAYI {number}" for number in range(100_000)]
    assert anlam.normalize(texts, lower=True) == [f"sayı {number}" for number in range(100_000)]


def test_a_str_is_a_text_and_a_path_is_a_file():
    pd.DataFrame({"id": [1, 2], "yorum": ["Kitapları", "evlerde"]}).to_csv("in.csv", index=False)
    assert anlam.normalize("in.csv") == "in.csv"
    assert anlam.lemmatize(Path("in.csv"), text_column="yorum") == ["kitap", "ev"]
    written = anlam.lemmatize("in.csv", output="out.parquet")
    assert pd.read_parquet(written)["lemmas"].tolist() == ["kitap", "ev"] and "id" in pd.read_parquet(written)
    assert "\tkitap\tNOUN\t" in anlam.tag(["Kitapları okudu"], output="out.conllu").read_text(encoding="utf-8")
    with pytest.raises(anlam.InputError, match="CoNLL-U"):
        anlam.tag(Path("out.conllu"))


def test_texts_written_to_a_file_keep_their_rows():
    texts = ["/", "", None, 'a,"b"\tc', "iki\nsatır", "__label__x"]
    for source in (texts, pd.Series(texts, ["columns", *"abcde"]), pd.DataFrame({"text": texts[2:] + texts[:2]})):
        written = pd.read_parquet(anlam.normalize(source, output="out.parquet"))
        assert sorted(written["normalized"].fillna("")) == sorted(text or "" for text in texts)


def test_vectors_of_zeros_are_noted(caplog):
    anlam.embed(["ev", "", None])
    assert "1 of 3 vectors are zeros" in caplog.text


def test_stop_words_may_be_a_list():
    assert anlam.lemmatize("kitapları ve evleri", stop_words=["kitap"]) == "ve ev"


def test_predictions_have_the_command_lines_columns(classifier):
    texts = ["harika güzel kargo", "bozuk kırık", "ürün"]
    pd.DataFrame({"text": texts}).to_csv("in.csv", index=False)
    cli(
        "classify",
        "in.csv",
        "-m",
        classifier.__fspath__(),
        "--top=2",
        "--all",
        "--explain",
        "--threshold=0.8",
        "-o",
        "out.csv",
    )
    ours = classifier.classify(texts, top=2, all=True, explain=True, threshold=0.8)
    theirs = pd.read_csv("out.csv").drop(columns="text").fillna({"explanation": ""})
    pd.testing.assert_frame_equal(ours.to_pandas(), theirs, check_dtype=False, atol=1e-5)
    assert ours.labels.tolist() == ["olumlu", "olumsuz", None]
    assert classifier.classify(texts[1], explain=True) == ours[1]


def test_a_null_text_gets_no_result(classifier):
    predictions = classifier.classify(pd.Series(["berbat", None], ["a", "b"]), top=2).to_pandas()
    assert predictions.loc["a", "label"] == "olumsuz" and predictions.loc["b"].isna().all()
    assert np.isnan(anlam.embed(["ev", None])).all(axis=1).tolist() == [False, True]
    assert anlam.tag(["ev", None])[1] is None


@pytest.mark.parametrize("options", [{}, {"level": "word"}, {"model": TINY / "bert", "layer": -2, "pooling": "cls"}])
def test_vectors_are_the_command_lines_and_are_not_copied(options):
    cli("embed", "-o", "out.npy", *(f"--{name}={value}" for name, value in options.items()), stdin=LINES)
    vectors = anlam.embed(TEXTS, **options)
    np.testing.assert_array_equal(vectors, np.load("out.npy"))
    assert not vectors.base.flags.owndata and vectors.flags.writeable


def test_a_replaced_model_is_opened_again(reviews):
    texts, labels = reviews
    anlam.train_classifier(texts, labels, output="c.anlam")
    assert anlam.classify("harika", model="c.anlam").label == "olumlu"
    anlam.train_classifier(texts, [label.upper() for label in labels], output="c.anlam", force=True)
    assert anlam.classify("harika", model="c.anlam").label == "OLUMLU"


def test_tables_escape_the_text_and_keep_the_index():
    tokenized = anlam.tokenize(pd.Series(["<b> & ev", None, "su"], ["x", "y", "z"]))
    assert "<b>" not in tokenized._repr_html_() and "&amp;" in tokenized._repr_html_()
    assert tokenized.to_pandas().iloc[-1][["row", "text"]].tolist() == ["z", "su"]
    assert anlam.tokenize("ev " * 500)._repr_html_().count("<tr>") == 51


def test_classify_takes_each_file_of_a_folder_as_one_text(tmp_path):
    texts = ["Günaydın.\nHava çok güzel.", "Kargo geldi.\nTeşekkürler."]
    (folder := tmp_path / "texts").mkdir()
    for name, text in zip("ab", texts, strict=True):
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    found, expected = (anlam.classify(given, model="offensive") for given in (folder, texts))
    assert list(found.scores) == list(expected.scores)
