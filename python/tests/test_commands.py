import json
import os
import pickle
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import anlam
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import TEXTS, TINY, cli

SMALL = {"method": "skipgram", "dim": 8, "min_count": 1, "threads": 1}


def test_every_kind_of_source_trains_the_same_vectors(reviews):
    texts = reviews[0]
    Path("texts.txt").write_text("\n".join(texts), encoding="utf-8")
    cli("train", "vectors", "texts.txt", "-o", "cli.anlam", *(f"--{k.replace('_', '-')}={v}" for k, v in SMALL.items()))
    expected = anlam.Vectors.load("cli.anlam").vectors
    sources = ["texts.txt", ["texts.txt"], Path("texts.txt"), iter(texts), [text.split() for text in texts]]
    sources += [pd.Series(texts), pa.array(texts), pd.DataFrame({"n": 1, "metin": texts}), pa.table({"text": texts})]
    for source in [*sources, [{"text": text} for text in texts]]:
        np.testing.assert_array_equal(anlam.train_vectors(source, **SMALL).vectors, expected)


def test_a_classifier_learns_from_a_table_with_renamed_labels(reviews):
    table = pd.DataFrame({"a": reviews[0], "b": reviews[1]})
    model = anlam.train_classifier(table, text_column="a", label_column="b", label_map={"olumlu": "+", "soru": None})
    assert sorted(model.labels) == ["+", "olumsuz"] and model.classify("şahane").label == "+"


def test_notes_go_to_the_log_without_the_temporary_file(reviews, caplog):
    texts, labels = reviews
    anlam.train_classifier(texts, [None, *labels[1:]])
    assert "texts with no label, left out: 1" in caplog.text and "saved" not in caplog.text
    caplog.clear()
    anlam.train_classifier(texts, [None, *labels[1:]], quiet=True)
    assert not caplog.text


def test_a_temporary_model_goes_unless_it_is_saved(reviews):
    model = anlam.train_classifier(*reviews)
    saved, temporary = model.save("kept.anlam"), os.fspath(model)
    with pytest.raises(anlam.OutputExistsError):
        model.save("kept.anlam")
    del model
    assert not os.path.exists(temporary)
    assert (
        cli("classify", "-m", "kept.anlam", stdin="berbat\n").split()[0] == saved.classify("berbat").label == "olumsuz"
    )


def test_documents_are_embedded_and_found(reviews):
    model = anlam.train_documents(reviews[0], dim=12)
    assert model.embed(["harika ürün"]).shape == (1, 12)
    nearest = anlam.near("berbat bozuk kırık", model=model, count=1)
    assert reviews[1][nearest[0]["row"] - 1] == "olumsuz"


def test_a_tagger_is_trained_and_scored():
    treebank = anlam.tag(TEXTS * 20, output="train.conllu", quiet=True)
    tagger = anlam.train_tagger(treebank, method="window", epochs=30, hidden=32)
    assert tagger.tag("Kitapları okudu!")[1].upos == "VERB"
    scores = anlam.eval_tagger(treebank, model=tagger).to_pandas()
    assert scores["value"].iloc[0] > 0.9


def test_queries_match_the_command_line():
    near = anlam.near(["kral", "kadın"], minus="erkek", count=3)
    assert near.data == json.loads(cli("near", "kral", "kadın", "--minus", "erkek", "-k3", "--json"))
    assert f"{near}\n" == cli("near", "kral", "kadın", "--minus", "erkek", "-k3")
    assert list(near.to_pandas().columns) == ["word", "score"]
    assert anlam.analogy("ev", "evler", "kitap")[0]["word"] == "kitaplar"
    assert anlam.similarity("kedi", "köpek") == pytest.approx(float(cli("similarity", "kedi", "köpek")), abs=1e-4)
    assert anlam.fill_mask("ev [MASK] [MASK]", model=TINY / "bert", k=2).to_pandas()["group"].tolist() == [0, 0, 1, 1]


def test_scores_become_tables_and_reports(reviews):
    folds = anlam.eval_classifier(*reviews, folds=3, grid={"cost": [0.1, 1]}, output="folds.json")
    table = folds.to_pandas()
    assert table["model"].nunique() == 2 and table["value"].iloc[0] > 0.95 and "resamples" not in table
    assert f"{anlam.report(folds, to='latex')}\n" == cli("report", "folds.json", "--to", "latex")
    Path("questions.txt").write_text(": çoğul\nev evler kitap kitaplar\nkedi kediler yol yollar\n", encoding="utf-8")
    analogies = anlam.eval_vectors(anlam.Vectors.load(), analogy="questions.txt")
    assert "mrr@10" in anlam.report([analogies, "folds.json"], output="report.html")._repr_html_()
    assert "mrr@10" in Path("report.html").read_text(encoding="utf-8")


def test_a_plot_is_a_picture_and_a_table():
    picture = anlam.plot_words({"meyve": ["elma", "armut"], "hayvan": "at inek"})
    assert "armut" in picture._repr_mimebundle_()["image/svg+xml"]
    assert picture.to_pandas()["word"].tolist() == ["elma", "armut", "at", "inek"]
    assert "image/png" in anlam.plot_words("elma armut at", output="words.png")._repr_mimebundle_()


def test_files_are_converted_merged_and_described(vectors):
    assert anlam.convert(vectors, "few.vec", limit=5)["words"] == 5
    assert anlam.merge([vectors, "few.vec"], method="concatenate").vector_size == 32
    assert anlam.info("few.vec").data == json.loads(cli("info", "few.vec", "--json"))
    assert anlam.corpus(["Bugün hava çok güzel ve güneşli."] * 3, output="corpus.txt")["lines_out"] == 1


def test_data_sets_are_listed_and_checked_by_name():
    assert "ud-boun" in anlam.data_list().to_pandas()["name"].tolist()
    with pytest.raises(anlam.AnlamError, match="nonsense"):
        anlam.data_get("nonsense")


def test_language_models_are_trained_in_temporary_folders(reviews):
    tokenizer = anlam.train_tokenizer(reviews[0], vocabulary=330)
    assert tokenizer.info()["tokens"] == 330
    encoder = anlam.train_encoder(
        reviews[0] * 3, tokenizer=tokenizer, layers=1, hidden=32, length=16, batch=128, steps=5
    )
    elmo = anlam.train_elmo(reviews[0] * 3, preset="tiny", cells=32, projection=16, batch=64, steps=5)
    for name, model in {"encoder": encoder, "elmo": elmo}.items():
        assert model.embed("harika ürün").shape == (32,)
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).embed(TEXTS), model.save(name).embed(TEXTS))


def test_no_model_is_built_on_a_temporary_encoder(reviews):
    encoder = anlam.train_encoder(reviews[0] * 3, layers=1, hidden=32, length=16, batch=128, steps=5)
    with pytest.raises(anlam.UsageError, match="save the encoder"):
        anlam.train_classifier(*reviews, method="head", encoder=encoder)
    model = anlam.train_classifier(*reviews, method="head", encoder=encoder.save("encoder"))
    assert model.classify("harika").label in model.labels


def test_tweets_are_normalized_labelled_and_plotted_by_day():
    assert anlam.normalize("@ali #SeçimGünü", tweet=True) == cli("normalize", "--tweet", stdin="@ali #SeçimGünü")[:-1]
    assert anlam.classify("Günaydın!", model="offensive").label in anlam.Classifier.load("offensive").labels
    times = pd.to_datetime(["2024-05-01 12:00", "2024-05-01 22:30", "2024-05-02 09:00"], utc=True)
    days = anlam.plot_timeline(pd.DataFrame({"date": times, "label": ["a_1", "b", "b"]}), values={"a_1": 1, "b": -2})
    assert days.to_pandas()[["date", "texts", "value"]].values.tolist() == [["2024-05-01", 1, 1], ["2024-05-02", 2, -2]]


def test_a_chat_model_labels_texts_into_a_file():
    asked = []

    class Endpoint(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            body = json.dumps({"choices": [{"message": {"content": "evet"}}]}).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = {"llm": f"http://127.0.0.1:{server.server_port}/v1", "labels": ["evet", "hayır"]}
        with pytest.raises(anlam.UsageError, match="needs an output"):
            anlam.classify(["bir"], **options)
        assert anlam.classify(["bir", "iki"], dry_run=True, **options)["requests"] == 2 and not asked
        written = anlam.classify(["bir"], output="out.csv", request_field={"temperature": None}, **options)
        server.shutdown()
    assert pd.read_csv(written)["label"].tolist() == ["evet"] and "temperature" not in asked[0]


def test_an_encoder_is_distilled(reviews):
    vectors = anlam.distill(TINY / "bert", reviews[0], method="averaged", min_count=1)
    assert "harika" in vectors and len(vectors.most_similar("harika")) == 10


def test_the_server_runs_in_the_background_until_it_is_stopped(vectors):
    direct = build_opener(ProxyHandler({}))
    with anlam.serve(vectors, port=0, threads=1) as server:
        assert json.load(direct.open(server.url + "health")) == {"status": "ok"}
        assert anlam.lemmatize("evler", threads=1) == "ev"
        with pytest.raises(anlam.UsageError, match="choose another port"):
            anlam.serve(vectors, port=urlsplit(server.url).port)
    with pytest.raises(OSError):
        direct.open(server.url + "health")
