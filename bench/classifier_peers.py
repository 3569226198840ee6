"""One job of one peer classifier, in a process of its own. Each prints its seconds, and what else it measures."""

import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

Predict = Callable[[list[str]], list[str]]
TOKEN = re.compile(r"\w+|[^\w\s]")


def turkish_lower(text: str) -> str:
    return text.translate({ord("I"): "ı", ord("İ"): "i"}).lower()


def svm(labels: list[str], texts: list[str], _work: Path, _threads: int) -> Predict:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import FeatureUnion, Pipeline
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2))
    letters = TfidfVectorizer(sublinear_tf=True, ngram_range=(2, 5), analyzer="char_wb", min_df=2)
    features = FeatureUnion([("words", words), ("letters", letters)])
    model = Pipeline([("features", features), ("svm", LinearSVC(class_weight="balanced", C=0.3))]).fit(texts, labels)
    return lambda new: model.predict(new).tolist()


def spaced(text: str) -> str:
    return " ".join(TOKEN.findall(text))


def train_fasttext(labels: list[str], texts: list[str], work: Path, threads: int) -> Any:
    import random

    import fasttext

    lines = [f"__label__{label} {spaced(text)}\n" for label, text in zip(labels, texts, strict=True)]
    random.Random(1).shuffle(lines)
    (work / "fasttext.txt").write_text("".join(lines), "utf-8")
    settings = {"epoch": 25, "lr": 0.5, "wordNgrams": 2, "bucket": 500_000, "minn": 3, "maxn": 5, "dim": 32}
    return fasttext.train_supervised(str(work / "fasttext.txt"), thread=threads, verbose=0, **settings)


def doc2vec(labels: list[str], texts: list[str], work: Path, threads: int) -> Predict:
    from gensim.models.doc2vec import Doc2Vec

    stop_words = set((work / "stop_words.txt").read_text("utf-8").split())

    def prefixes(text: str) -> list[str]:
        return [word[:5] for word in re.findall(r"[^\W_]+", text) if word not in stop_words]

    # A corpus file lets gensim's threads run without Python's lock.
    (work / "documents.txt").write_text("".join(" ".join(prefixes(text)) + "\n" for text in texts), "utf-8")
    model = Doc2Vec(
        corpus_file=str(work / "documents.txt"), dm=0, vector_size=360, min_count=2, epochs=30, workers=threads
    )

    def vote(text: str) -> str:
        nearest = model.dv.most_similar([model.infer_vector(prefixes(text))], topn=6)
        return Counter(labels[int(row)] for row, _ in nearest).most_common(1)[0][0]

    return lambda new: [vote(text) for text in new]


def read(table: str) -> list[list[str]]:
    return [line.split("\t") for line in Path(table).read_text("utf-8").split("\n")[1:-1]]


def folds(peer: str, table: str, threads: str) -> None:
    """The seconds, accuracy and macro F1 over the folds of a table. The SVM's folds run side by side."""
    from joblib import Parallel, delayed
    from sklearn.metrics import accuracy_score, f1_score

    rows, train, start = read(table), {"svm": svm, "doc2vec": doc2vec}[peer], time.perf_counter()

    def test(fold: str) -> list[tuple[str, str]]:
        inside, outside = [row for row in rows if row[2] == fold], [row for row in rows if row[2] != fold]
        labels, texts = [row[0] for row in outside], [turkish_lower(row[1]) for row in outside]
        predicted = train(labels, texts, Path(table).parent, int(threads))([turkish_lower(row[1]) for row in inside])
        return list(zip([row[0] for row in inside], predicted, strict=True))

    tests = Parallel(int(threads) if peer == "svm" else 1)(delayed(test)(fold) for fold in {row[2] for row in rows})
    gold, predicted = zip(*(pair for pairs in tests for pair in pairs), strict=True)
    print(time.perf_counter() - start, accuracy_score(gold, predicted), f1_score(gold, predicted, average="macro"))


def fasttext_predict(table: str, lines: str) -> None:
    """Prediction alone: the model is open, and the texts are tokenized and in memory."""
    rows = read(table)
    model = train_fasttext([row[0] for row in rows], [turkish_lower(row[1]) for row in rows], Path(table).parent, 2)
    texts = [spaced(turkish_lower(line)) for line in Path(lines).read_text("utf-8").split("\n")[:-1]]
    start = time.perf_counter()
    model.predict(texts)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
