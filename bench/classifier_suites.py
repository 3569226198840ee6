"""The benchmarks of classifiers. Each yields a table's heading and then its rows."""

import itertools
import json
import shutil
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from classifier_peers import read, turkish_lower
from harness import Bench, Timing, alternating
from suites import Table

PEERS = "classifier_peers.py"
SETS = {
    "TTC-3600": "news/ttc3600.tsv",
    "TSATweets": "sentiment/tsatweets.tsv",
    "Kemik": "sentiment/kemik-17bin.tsv",
    "Mayda": "hate/mayda-v2.tsv",
}


def with_folds(bench: Bench, name: str) -> Path:
    """A set without its repeats, where each label's texts go to the ten folds in turn."""
    path, seen, turns, lines = bench.work / f"{name}.tsv", set(), Counter[str](), ["label\ttext\tfold\n"]
    for label, text in read(str(bench.data / SETS[name])):
        if (letters := "".join(filter(str.isalpha, turkish_lower(text)))) not in seen:
            seen.add(letters)
            lines.append(f"{label}\t{text}\t{turns[label] % 10}\n")
            turns[label] += 1
    path.write_text("".join(lines), "utf-8")
    return path


def evaluate(bench: Bench, *arguments: object) -> tuple[Timing, dict[str, float]]:
    timing = bench.anlam("eval", "classifier", *arguments, "--json")
    return timing, {score["metric"]: score["value"] for score in json.loads(timing.output)["scores"]}


def linear(bench: Bench) -> Table:
    yield [
        "`linear`",
        "Macro F1",
        "Weighted F1",
        "Accuracy",
        "Calibration error",
        "Seconds",
        "SVM's macro F1",
        "SVM, s",
    ]
    metrics = ("macro f1", "weighted f1", "accuracy", "calibration error")
    for name in SETS:
        table = with_folds(bench, name)
        timing, scores = evaluate(bench, table, "--fold-column", "fold")
        seconds, _, macro = bench.figures(PEERS, "folds", "svm", table, bench.threads)
        yield [
            name,
            *(f"{scores[key]:.3f}" for key in metrics),
            f"{timing.seconds:.3g}",
            f"{macro:.3f}",
            f"{seconds:.3g}",
        ]
    train, test = (bench.data / f"hate/offenseval-{part}.tsv" for part in ("train", "test"))
    timing, scores = evaluate(bench, train, "--test", test)
    yield ["OffensEval", *(f"{scores[key]:.3f}" for key in metrics), f"{timing.seconds:.3g}", "", ""]


def neighbors(bench: Bench) -> Table:
    yield ["TTC-3600, 360 dimensions, k 6", "Accuracy", "Seconds"]
    stop_words = shutil.copy(bench.data / "news/ttc3600_stop_words.txt", bench.work / "stop_words.txt")
    run = partial(evaluate, bench, "--method", "neighbors", "--dim", 360, f"--stop-words={stop_words}")
    table, paper = with_folds(bench, "TTC-3600"), (bench.data / SETS["TTC-3600"], "--unshuffled", "--split-repeats")
    ours = run(table, "--fold-column", "fold")
    seconds, accuracy, _ = bench.figures(PEERS, "folds", "doc2vec", table, bench.threads)
    yield ["gensim's PV-DBOW", f"{accuracy:.4f}", f"{seconds:.3g}"]
    runs = {
        "PV-DBOW": ours,
        "PV-DBOW, the study's folds": run(*paper),
        "PV-DBOW on lemmas, the study's folds": run(*paper, "--terms", "lemmas"),
        "Both joined, the study's folds": run(*paper, "--architecture", "both"),
    }
    for name, (timing, scores) in runs.items():
        yield [name, f"{scores['accuracy']:.4f}", f"{timing.seconds:.3g}"]


def classify(bench: Bench) -> Table:
    yield ["Labelling with `linear`", "Rows/s", "Peak MB"]
    table, few, many = with_folds(bench, "Kemik"), bench.work / "sentences-few.txt", bench.work / "sentences-many.csv"
    bench.anlam("train", "classifier", table, "-o", bench.model, "--force")
    bench.anlam("tokenize", bench.data / "corpus/reviews.txt.zst", "-o", few)
    with few.open(encoding="utf-8") as lines:
        count = sum(1 for _ in lines)
    label = partial(bench.anlam, "classify", "-m", bench.model, keep_output=False)
    ours, peer = alternating(
        1, partial(label, few, threads=1), partial(bench.script, PEERS, "fasttext_predict", table, few)
    )
    yield [f"{count} review sentences, one thread", f"{count / ours.seconds:.0f}", f"{ours.peak_mb:.0f}"]
    yield ["fastText with letter n-grams on the same", f"{count / peer.seconds:.0f}", ""]
    for rows in (1_000_000, 10_000_000):
        with many.open("w", encoding="utf-8") as file:
            file.write("id,text\n")
            for row, line in zip(
                range(rows), itertools.chain.from_iterable(map(open, itertools.repeat(few))), strict=False
            ):
                file.write(f'{row},"{line.strip().replace(chr(34), "")}"\n')
        timing = label(many)
        yield [f"A CSV of {rows} of them", f"{rows / timing.seconds:.0f}", f"{timing.peak_mb:.0f}"]


ALL: dict[str, Callable[[Bench], Table]] = {suite.__name__: suite for suite in (linear, neighbors, classify)}
