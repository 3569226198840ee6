"""Writes one input of interface_suites.py: inputs.py KIND SIZE DATA SHUFFLED_CORPUS OUT."""

import csv
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

DIM = 100


def _lines(shuffled: Path, words: int) -> Iterator[str]:
    with shuffled.open(encoding="utf-8") as lines:
        for line in lines:
            if words <= 0:
                return
            taken = line.split()[:words]
            words -= len(taken)
            yield " ".join(taken)


def text(words: int, _data: Path, shuffled: Path, out: Path) -> None:
    """A paragraph on each line."""
    with out.open("w", encoding="utf-8") as file:
        file.writelines(line + "\n" for line in _lines(shuffled, words))


def labelled(words: int, _data: Path, shuffled: Path, out: Path) -> None:
    """Paragraphs, with three labels that their words decide."""
    with out.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "text", "label"])
        for number, line in enumerate(_lines(shuffled, words)):
            table.writerow([number, line, "ve" if " ve " in line else "bir" if " bir " in line else "yok"])


def dated(rows: int, _data: Path, _shuffled: Path, out: Path) -> None:
    with out.open("w", encoding="utf-8") as file:
        file.write("tarih;etiket\n")
        for row in range(rows):
            file.write(
                f"{1 + row % 28:02}.{1 + row % 12:02}.2023 {row % 24:02}:15;{('olumlu', 'olumsuz')[row % 3 % 2]}\n"
            )


def treebank(words: int, data: Path, _shuffled: Path, out: Path) -> None:
    """The treebanks' sentences, over again if they run out."""
    files = sorted(data.glob("ud/*/*.conllu"), reverse=True)
    sentences = [sentence for path in files for sentence in path.read_text("utf-8").strip().split("\n\n")]
    with out.open("w", encoding="utf-8") as file:
        for sentence in itertools.cycle(sentences):
            if words <= 0:
                return
            words -= sum(line[0] != "#" for line in sentence.splitlines())
            file.write(sentence + "\n\n")


def vectors(count: int, data: Path, _shuffled: Path, out: Path) -> None:
    """Random vectors in word2vec's binary format, for the analogies' words and then for made-up ones."""
    asked = {word for path in data.glob("analogy/*/*.txt") for word in path.read_text("utf-8").split()}
    words = itertools.chain(
        sorted(asked | {"ev", "evde", "okul", "geldi", "gitti"}), (f"söz{number}" for number in itertools.count())
    )
    rows = np.random.default_rng(1).standard_normal((count, DIM), dtype=np.float32)
    with out.open("wb") as file:
        file.write(f"{count} {DIM}\n".encode())
        file.writelines(word.encode() + b" " + row.tobytes() for word, row in zip(words, rows, strict=False))


if __name__ == "__main__":
    globals()[sys.argv[1]](int(sys.argv[2]), *map(Path, sys.argv[3:]))
