"""Writes one of the benchmarks' texts: texts.py KIND SIZE CORPUS_FOLDER OUT."""

import itertools
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import zstandard

# gensim ignores what a line holds beyond its limit.
LINE_WORDS = 1000


def raw(corpus: Path, _size: int) -> Iterator[str]:
    """The corpus as it is."""
    for path in sorted(corpus.glob("*.zst")):
        with zstandard.open(path, "rt", encoding="utf-8") as lines:
            yield from (line.rstrip("\n") for line in lines)


def plain(corpus: Path, words: int) -> Iterator[str]:
    """Lower-case runs of letters in shuffled lines, up to `words` of them or, for 0, all."""
    letter_runs, dots = re.compile(r"[^\W\d_]+"), str.maketrans("Iİ", "ıi")
    pieces: list[str] = []
    for line in raw(corpus, 0):
        runs = iter(letter_runs.findall(line.translate(dots).lower()))
        while piece := " ".join(itertools.islice(runs, LINE_WORDS)):
            pieces.append(piece)
    random.Random(1).shuffle(pieces)
    totals = itertools.accumulate((piece.count(" ") + 1 for piece in pieces), initial=0)
    return (piece for piece, before in zip(pieces, totals, strict=False) if not words or before < words)


def sample(corpus: Path, words: int) -> Iterator[str]:
    """The corpus's lines as they are, shuffled, up to `words` words."""
    lines = [line for line in raw(corpus, 0) if line]
    random.Random(1).shuffle(lines)
    totals = itertools.accumulate((len(line.split()) for line in lines), initial=0)
    return (line for line, before in zip(lines, totals, strict=False) if before < words)


def distinct(corpus: Path, megabytes: int) -> Iterator[str]:
    """The corpus's lines over and over, each numbered so that none repeats."""
    left = megabytes * 1_000_000
    for number, line in enumerate(itertools.cycle([line for line in raw(corpus, 0) if line])):
        if left <= 0:
            return
        numbered = f"{line} {number}"
        left -= len(numbered.encode()) + 1
        yield numbered


if __name__ == "__main__":
    kind, size, folder, output = sys.argv[1:]
    with open(output, "w", encoding="utf-8") as out:
        out.writelines(line + "\n" for line in globals()[kind](Path(folder), int(size)))
