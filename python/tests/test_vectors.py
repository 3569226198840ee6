import gc
import os

import anlam
import numpy as np
import pytest
from gensim.models import KeyedVectors


@pytest.fixture(scope="module")
def keyed():
    keyed = KeyedVectors(24)
    keyed.add_vectors([f"söz{row}" for row in range(3000)], np.random.default_rng(1).normal(size=(3000, 24)))
    return keyed


@pytest.fixture(scope="module")
def ours(keyed):
    return anlam.Vectors.from_gensim(keyed)


def test_gensims_calls_get_gensims_answers(ours, keyed):
    assert (len(ours), ours.vector_size, ours.index_to_key) == (len(keyed), 24, keyed.index_to_key)
    assert ours.key_to_index == keyed.key_to_index and "söz7" in ours and "yok" not in ours
    for key in ("söz7", 7, np.int64(7), ["söz1", "söz2"]):
        np.testing.assert_array_equal(ours[key], keyed[key])
    np.testing.assert_array_equal(ours.vectors, keyed.vectors)
    assert ours.similarity("söz1", "söz2") == pytest.approx(keyed.similarity("söz1", "söz2"), abs=1e-6)
    sets = ["söz1", "söz2"], ["söz3", "söz4"]
    assert ours.n_similarity(*sets) == pytest.approx(keyed.n_similarity(*sets), abs=1e-6)
    for start in range(0, 50, 5):
        words = [*keyed.index_to_key[start : start + 5], "yok"]
        assert ours.doesnt_match(words) == keyed.doesnt_match(words)


@pytest.mark.parametrize(
    "question",
    [
        {"positive": "söz1"},
        {"positive": ["söz1", "söz2"], "negative": ["söz3"], "topn": 25},
        {"positive": [("söz1", 0.3), ("söz2", 2.0)], "negative": [("söz3", -0.5)]},
        {"positive": np.arange(24, dtype=np.float32)},
        {"positive": [np.ones(24, np.float32), "söz5"], "negative": None},
        {"negative": "söz1", "topn": 5000},
        {"positive": "söz2000", "restrict_vocab": 100},
    ],
)
def test_most_similar_agrees_with_gensim(ours, keyed, question):
    found, expected = ours.most_similar(**question), keyed.most_similar(**question)
    assert [word for word, _ in found[:25]] == [word for word, _ in expected[:25]]
    assert [score for _, score in found] == pytest.approx([score for _, score in expected], abs=1e-5)


def test_vectors_go_to_gensim_and_back(vectors):
    keyed = vectors.to_gensim()
    assert keyed.most_similar("harika")[0][0] == vectors.most_similar("harika")[0][0]
    keyed.save_word2vec_format("theirs.bin", binary=True)
    vectors.save("ours.bin")
    for copy in (anlam.Vectors.load("theirs.bin"), KeyedVectors.load_word2vec_format("ours.bin", binary=True)):
        np.testing.assert_array_equal(copy.vectors, vectors.vectors)
    assert (
        anlam.Vectors.from_gensim(keyed).to_gensim().get_vecattr("kargo", "count")
        == keyed.get_vecattr("kargo", "count")
        > 50
    )


def test_the_matrix_is_the_mapped_file_and_outlives_its_model(vectors):
    model = anlam.Vectors.load(os.fspath(vectors))
    matrix = model.vectors
    assert np.shares_memory(matrix, model.vectors) and not matrix.flags.owndata and not matrix.flags.writeable
    del model
    gc.collect()
    np.testing.assert_array_equal(matrix, vectors.vectors)


def test_the_bundled_vectors_read_words_the_turkish_way():
    bundled = anlam.Vectors.load()
    np.testing.assert_array_equal(bundled["IŞIK"], bundled.vectors[bundled.key_to_index["ışık"]])
    assert "kitaplarımızdakilerden" not in bundled and bundled.similarity("kitaplarımızdakilerden", "kitaplardan") > 0.5
    assert bundled.doesnt_match(["elma", "armut", "kiraz", "otobüs"]) == "otobüs"


def test_an_unknown_word_is_a_key_error_with_a_suggestion(vectors):
    with pytest.raises(KeyError, match="did you mean mükemmel"):
        vectors["mukemmel"]


@pytest.mark.parametrize(
    ("words", "matrix"),
    [(["a", "a"], np.eye(2)), (["a"], np.eye(2)), (["a"], [1.0]), (["a"], [[np.nan]]), (["a"], [[]])],
)
def test_arrays_that_do_not_fit_are_refused(words, matrix):
    with pytest.raises(ValueError):
        anlam.Vectors.from_arrays(words, matrix)
