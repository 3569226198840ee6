"""The benchmarks of the Python package, which must be installed. Each yields a table's heading and then its rows."""

import itertools
import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from classifier_peers import read
from harness import Bench, Timing, alternating, flags, timed
from suites import Table

JOBS = "python_jobs.py"
TWEETS = ("hate/offenseval-train.tsv", "sentiment/kemik-17bin.tsv", "sentiment/tsatweets.tsv")
ENCODER = "hf:FacebookAI/xlm-roberta-base"
MILLION = 1_000_000
Options = dict[str, object]


def tweets(bench: Bench, count: int) -> Path:
    """Real tweets over and over, each numbered so that none repeats."""
    path = bench.work / f"tweets-{count}.txt"
    if not path.exists():
        texts = [" ".join(text.split()) for name in TWEETS for _, text in read(str(bench.data / name))]
        lines = (f"{text} {number}\n" for number, text in zip(range(count), itertools.cycle(texts)))
        path.write_text("".join(lines), encoding="utf-8")
    return path


def classifier(bench: Bench) -> str:
    path = bench.work / "tweets-linear.anlam"
    if not path.exists():
        bench.anlam("train", "classifier", bench.data / TWEETS[0], "-o", path)
    return str(path)


def command(bench: Bench, name: str, source: Path, options: Options) -> Timing:
    return bench.anlam(*name.split("_"), source, *flags(options))


def function(bench: Bench, name: str, source: Path, form: str, options: Options) -> Timing:
    keywords = json.dumps({**options, "threads": bench.threads, "quiet": True})
    return bench.script(JOBS, "job", name, source, form, keywords)


def jobs(bench: Bench) -> Table:
    yield ["Tweets", "Command line, s", "Python, file", "Arrow column", "List"]
    cases: list[tuple[str, int, str, Options]] = [
        ("tokenize", 100_000, "out.jsonl", {}),
        ("normalize", MILLION, "out.txt", {"lower": True}),
        ("lemmatize", 5_000, "out.txt", {}),
        ("tag", 4_000, "out.jsonl", {}),
        ("classify", 300_000, "out.txt", {"model": classifier(bench)}),
        ("embed", 4_000, "out.npy", {}),
        ("train_vectors", 20_000, "out.anlam", {"force": True, "method": "skipgram"}),
    ]
    for name, count, output, options in cases:
        source, to_file = tweets(bench, count), {**options, "output": str(bench.work / output)}
        in_memory = to_file if name.startswith("train") else options
        forms = {"file": to_file, "arrow": in_memory, "list": in_memory}
        ways = [partial(function, bench, name, source, form, keywords) for form, keywords in forms.items()]
        theirs, *ours = alternating(3, partial(command, bench, name, source, to_file), *ways)
        changes = [f"{one.seconds / theirs.seconds - 1:+.0%}" for one in ours]
        yield [f"`{name}`, {count:,}", f"{theirs.seconds:.3g}", *changes]


def queries(bench: Bench) -> Table:
    yield ["From Python", "anlam, ms", "gensim, ms", "Speed-up"]
    ours, theirs = bench.figures(JOBS, "most_similar", "turkish", bench.threads)
    yield ["`most_similar`, the bundled vectors", f"{ours:.3g}", f"{theirs:.3g}", f"{theirs / ours:.1f}x"]
    (first,) = alternating(15, partial(timed, sys.executable, "-c", "import anlam; anlam.lemmatize('kitapları')"))
    yield ["Start Python, `import anlam`, one lemma", f"{1000 * first.seconds:.0f}", "", ""]


def spark(bench: Bench, title: str, count: int, name: str, options: Options) -> Table:
    yield ["Tweets, Parquet to Parquet", "One process, rows/s", "Two executors", "Share", "Same rows"]
    arguments = (tweets(bench, count), bench.work / "spark", name, json.dumps(options))
    alone, cluster, is_same = bench.figures(JOBS, "spark", *arguments)
    rates = [f"{count / alone:,.0f}", f"{count / cluster:,.0f}", f"{alone / cluster:.0%}"]
    yield [f"{title}, {count:,}", *rates, "yes" if is_same else "no"]


def spark_linear(bench: Bench) -> Table:
    return spark(bench, "`classify`, `linear`", MILLION, "classify", {"model": classifier(bench)})


def spark_lemmas(bench: Bench) -> Table:
    return spark(bench, "`lemmatize`", 100_000, "lemmatize", {})


def spark_encoder(bench: Bench) -> Table:
    tuned, sample = bench.work / "tweets-lora.anlam", bench.work / "tweets-sample.tsv"
    if not tuned.exists():
        # What it has learned does not change its speed.
        sample.write_bytes(b"\n".join((bench.data / TWEETS[0]).read_bytes().split(b"\n")[:100]))
        bench.anlam("train", "classifier", sample, "--method=lora", f"--encoder={ENCODER}", "--epochs=1", "-o", tuned)
    return spark(bench, "`classify`, `lora` on XLM-R base", 1_500, "classify", {"model": str(tuned)})


ALL: dict[str, Callable[[Bench], Table]] = {
    "python-jobs": jobs,
    "python-queries": queries,
    "spark-linear": spark_linear,
    "spark-lemmas": spark_lemmas,
    "spark-encoder": spark_encoder,
}
