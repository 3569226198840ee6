"""The benchmarks. Each yields a table's heading and then its rows."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from harness import Bench, Timing, alternating, around, timed

Table = Iterator[list[str]]
SCORES = ["Verb", "Noun", "Semantic", "AnlamVer", "WordSimTr"]
SMALL, MEDIUM = 3_000_000, 10_000_000
WORD2VEC = ("skipgram", "cbow", "fasttext")


def versus(name: str, ours: Timing, peer: Timing) -> list[str]:
    times = [f"{ours.seconds:.3g}", f"{peer.seconds:.3g}", f"{peer.seconds / ours.seconds:.1f}x"]
    return [name, *times, f"{ours.peak_mb:.0f}", f"{peer.peak_mb:.0f}"]


def versus_heading(first: str) -> list[str]:
    return [first, "anlam, s", "Peer, s", "Speed-up", "anlam, MB", "Peer, MB"]


def gensim(bench: Bench, method: str, words: int) -> Timing:
    text = bench.text("plain", words)
    return bench.script("peers.py", "train", method, text, bench.threads, bench.work / "gensim.bin")


def ours(bench: Bench, method: str, words: int, *options: object, simd: str = "") -> Timing:
    return bench.train(bench.text("plain", words), "--pretokenized", "--method", method, *options, simd=simd)


def word2vec(bench: Bench) -> Table:
    yield [*versus_heading("3M words"), "anlam on AVX2, s"]
    for method in WORD2VEC:
        row = versus(method, *around(partial(ours, bench, method, SMALL), partial(gensim, bench, method, SMALL)))
        yield [*row, f"{ours(bench, method, SMALL, simd='avx2').seconds:.3g}"]


def stanford(bench: Bench, tools: Path) -> Timing:
    script = """set -e; cd "$1"
        "$0/vocab_count" -min-count 10 -verbose 0 < "$2" > vocab.txt
        "$0/cooccur" -memory 4 -vocab-file vocab.txt -window-size 10 -verbose 0 < "$2" > counts.bin
        "$0/shuffle" -memory 4 -verbose 0 < counts.bin > shuffled.bin
        "$0/glove" -input-file shuffled.bin -vocab-file vocab.txt -save-file stanford -verbose 0 \
            -vector-size 300 -x-max 10 -iter 15 -threads "$3"
    """
    return timed("sh", "-c", script, tools, bench.work, bench.text("plain", SMALL), bench.threads)


def glove(bench: Bench) -> Table:
    yield ["GloVe, 3M words", "Seconds", "Peak MB", *SCORES]
    run = partial(ours, bench, "glove", SMALL)
    results = around(run, partial(stanford, bench, bench.glove)) if bench.glove else (run(),)
    models = (("anlam", bench.model), ("Stanford", bench.work / "stanford.txt"))
    for (name, model), timing in zip(models, results, strict=False):
        yield [name, f"{timing.seconds:.3g}", f"{timing.peak_mb:.0f}", *bench.scores(model)]


def quality(bench: Bench) -> Table:
    yield ["10M words", "Seconds", *SCORES]
    for method in WORD2VEC:
        yield [method, f"{ours(bench, method, MEDIUM).seconds:.3g}", *bench.scores(bench.model)]


def turkish(bench: Bench) -> Table:
    yield ["10M words", "Seconds", *SCORES]
    for name, options in (("turkish", ()), ("gensim skip-gram", None), ("turkish --min-count 10", ("--min-count", 10))):
        timing = gensim(bench, "skipgram", MEDIUM) if options is None else ours(bench, "turkish", MEDIUM, *options)
        model = bench.work / "gensim.bin" if options is None else bench.model
        yield [name, f"{timing.seconds:.3g}", *bench.scores(model)]
        yield [f"{name}, test half", "", *bench.scores(model, "--half", "test")]


def raw_input(bench: Bench) -> Table:
    yield ["40M words, skip-gram", "Seconds", "Peak MB"]
    raw = partial(bench.train, bench.data / "corpus", "--method", "skipgram")
    timings = alternating(1, raw, partial(ours, bench, "skipgram", 0))
    for name, timing in zip(("raw .zst files", "pretokenized"), timings, strict=True):
        yield [name, f"{timing.seconds:.3g}", f"{timing.peak_mb:.0f}"]


def memory(bench: Bench) -> Table:
    yield ["CBOW, one epoch", "Seconds", "Peak MB"]
    text = bench.text("plain")
    for copies in (1, 10):
        options = ("--pretokenized", "--method", "cbow", "--epochs", 1, "--min-count", 10 * copies)
        timing = bench.train(*[text] * copies, *options)
        yield [f"{copies} x 40M words, --min-count {10 * copies}", f"{timing.seconds:.3g}", f"{timing.peak_mb:.0f}"]


def queries(bench: Bench) -> Table:
    yield versus_heading("Job")
    small, questions = bench.work / "small.bin", bench.data / "analogy"
    ours(bench, "cbow", SMALL)
    bench.anlam("convert", bench.model, small, "--force")
    score = partial(bench.anlam, "eval", "vectors", small, "--analogy", questions)
    yield versus("31,532 analogies", *around(score, partial(bench.script, "peers.py", "analogies", small, questions)))

    native, binary, large = (bench.work / f"large.{ending}" for ending in ("kv", "bin", "anlam"))
    bench.script("peers.py", "make_large", 1_500_000, native, binary)
    bench.anlam("convert", binary, large, "--force")
    near = partial(bench.anlam, "near", "söz7", "-m", large)
    yield versus(
        "first near, 1.5M x 300", *alternating(7, near, partial(bench.script, "peers.py", "near", native, "söz7"))
    )


def text(bench: Bench) -> Table:
    yield ["Job", "Seconds", "Rate", "Peak MB"]

    def row(name: str, timing: Timing, millions: float, unit: str) -> list[str]:
        rate = f"{millions / timing.seconds:.3g}{unit}" if millions else ""
        return [name, f"{timing.seconds:.3g}", rate, f"{timing.peak_mb:.0f}"]

    raw, output = bench.text("raw"), bench.work / "output.txt"
    megabytes = raw.stat().st_size / 1e6
    bench.anlam("tokenize", raw, "-o", output)
    with output.open("rb") as lines:
        tokens = sum(len(line.split()) for line in lines)
    [timing] = alternating(3, partial(bench.anlam, "tokenize", raw, threads=1, keep_output=False))
    yield row("tokenize, one thread", timing, tokens / 1e6, "M tokens/s")
    for flag in ("--lower", "--stem", "--restore-diacritics"):
        yield row(f"normalize {flag}", bench.anlam("normalize", flag, raw, keep_output=False), megabytes, " MB/s")
    for size in (300, 3000):
        timing = bench.anlam("corpus", bench.text("distinct", size), "-o", output)
        yield row(f"corpus, {size} MB of distinct lines", timing, size, " MB/s")
    yield row("near kitap, bundled vectors", alternating(9, partial(bench.anlam, "near", "kitap"))[0], 0, "")


ALL: dict[str, Callable[[Bench], Table]] = {
    suite.__name__: suite for suite in (word2vec, glove, quality, turkish, raw_input, memory, queries, text)
}
