"""One job of one peer, in a process of its own. Where imports and saving do not count, it prints the seconds."""

import os
import sys
import time
from pathlib import Path

# Where these are set, they hold OpenBLAS to an older and slower kernel.
for pin in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(pin, None)

from gensim.models import FastText, KeyedVectors, Word2Vec  # noqa: E402


def train(method: str, text: str, threads: str, output: str) -> None:
    """gensim's fastest mode, `corpus_file`, with anlam's defaults for the method."""
    trainer, skipgram, rate, sample = {
        "skipgram": (Word2Vec, 1, 0.025, 1e-3),
        "cbow": (Word2Vec, 0, 0.05, 1e-3),
        "fasttext": (FastText, 1, 0.05, 1e-4),
    }[method]
    shared = {"vector_size": 300, "window": 5, "negative": 5, "min_count": 10, "epochs": 5}
    start = time.perf_counter()
    model = trainer(corpus_file=text, workers=int(threads), sg=skipgram, alpha=rate, sample=sample, **shared)
    print(time.perf_counter() - start)
    model.wv.save_word2vec_format(output, binary=True)


def analogies(model: str, folder: str) -> None:
    vectors = KeyedVectors.load_word2vec_format(model, binary=True)
    lines = [line for path in Path(folder).glob("*/*.txt") for line in path.read_text("utf-8").splitlines()]
    questions = [line.split() for line in lines if line.strip()]
    start = time.perf_counter()
    for question in questions:
        if all(word in vectors for word in question):
            vectors.most_similar_cosmul(positive=question[1:3], negative=question[:1], topn=10)
    print(time.perf_counter() - start)


def make_large(words: str, native: str, binary: str) -> None:
    """Random vectors, in gensim's own format with their lengths stored, and as word2vec binary."""
    import numpy as np

    vectors = KeyedVectors(300)
    rows = np.random.default_rng(1).standard_normal((int(words), 300), dtype=np.float32)
    vectors.add_vectors([f"söz{number}" for number in range(int(words))], rows)
    vectors.fill_norms()
    vectors.save(native)
    vectors.save_word2vec_format(binary, binary=True)


def near(native: str, word: str) -> None:
    KeyedVectors.load(native, mmap="r").most_similar(word)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
