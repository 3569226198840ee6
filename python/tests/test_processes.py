import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anlam
import pytest
from conftest import TEXTS, TINY


def test_a_saved_model_pickles_as_its_name(vectors, classifier):
    for model in (vectors, classifier, anlam.Vectors.load(), anlam.Tagger.load("tagger")):
        assert len(pickled := pickle.dumps(model)) < 400
        assert pickle.loads(pickled).info().data == model.info().data


def test_a_temporary_model_pickles_whole(reviews):
    assert pickle.loads(pickle.dumps(anlam.train_classifier(*reviews))).classify("berbat").label == "olumsuz"


def test_a_model_outlasts_a_change_of_folder(classifier, monkeypatch):
    classifier.save("here.anlam")
    model = anlam.Classifier.load("here.anlam")
    monkeypatch.chdir("/")
    assert model.classify("berbat").label == "olumsuz"


def test_errors_pickle():
    with pytest.raises(OSError) as raised:
        anlam.info("absent.anlam")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy)) == (anlam.MissingFileError, str(raised.value))


def answers(vectors, classifier):
    return (
        anlam.lemmatize(TEXTS * 50),
        vectors.most_similar("kitaplarımızdakilerden"),
        classifier.classify(TEXTS).labels.tolist(),
        anlam.embed(TEXTS, model=TINY / "bert").tolist(),
        anlam.info(TINY / "bert-sequence").data,
        len(anlam.train_vectors(TEXTS * 9, method="cbow", dim=4, min_count=1, quiet=True)),
    )


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_children_answer_as_their_parent_did(start, reviews):
    models = anlam.Vectors.load(), anlam.train_classifier(*reviews)
    expected = answers(*models)
    with multiprocessing.get_context(start).Pool(1) as pool:
        assert pool.apply_async(answers, models).get(timeout=120) == expected
    assert answers(*models) == expected


def test_a_forked_child_leaves_its_parents_temporary_model(reviews):
    model = anlam.train_classifier(*reviews)
    if (child := os.fork()) == 0:
        del model
        os._exit(0)
    os.waitpid(child, 0)
    assert os.path.exists(model)


def test_threads_share_models():
    vectors, words = anlam.Vectors.load(), ["ev", "kitap", "kedi", "deniz"] * 8
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda word: (vectors.most_similar(word), anlam.lemmatize(word + "ler")), words))
    assert found == [(vectors.most_similar(word), anlam.lemmatize(word + "ler")) for word in words]


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.has_bar = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "%|" in text:
            self.has_bar.set()
        return super().write(text)


@pytest.fixture
def interrupted(monkeypatch):
    """Runs a job, and presses Ctrl-C from another thread once its bar shows. That thread needs the GIL."""

    def run(job):
        monkeypatch.setattr(sys, "stderr", terminal := Terminal())

        def press():
            if terminal.has_bar.wait(120):
                meanwhile.append(anlam.lemmatize("evler", quiet=True, threads=1))
                signal.raise_signal(signal.SIGINT)

        meanwhile, before = [], signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=press, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            job()
        signal.signal(signal.SIGINT, before)
        assert meanwhile == ["ev"]
        return terminal.getvalue()

    return run


def test_ctrl_c_stops_training_and_leaves_a_checkpoint(reviews, interrupted):
    def train(**options):
        anlam.train_vectors(reviews[0] * 50, output="m.anlam", method="skipgram", epochs=50_000, sample=0, **options)

    assert "training" in interrupted(train)
    assert [path.suffix for path in Path().iterdir()] == [".checkpoint"]
    with pytest.raises(anlam.OutputExistsError, match="resume=True"):
        train()
    interrupted(lambda: train(resume=True))


def test_ctrl_c_stops_a_batch(interrupted):
    assert "lemmatizing" in interrupted(lambda: anlam.lemmatize([TEXTS[0]] * 2_000_000))
