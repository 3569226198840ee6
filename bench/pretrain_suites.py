"""The benchmarks of language models. Each yields a table's heading and then its rows."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import Bench
from suites import Table

PEERS = "pretrain_peers.py"
SHORT_RUN = 16


def sample(bench: Bench, step: int, first: int = 0) -> Path:
    """One line of the corpus in every `step`."""
    path = bench.work / f"sample-{step}-{first}.txt"
    if not path.exists():
        path.write_bytes(b"".join(bench.text("raw").read_bytes().splitlines(keepends=True)[first::step]))
    return path


def train(bench: Bench, kind: str, text: Path, name: str, *options: object) -> Any:
    return json.loads(bench.anlam("train", kind, text, "-o", bench.work / name, "--force", "--json", *options).output)


def masked(bench: Bench) -> Table:
    """One pass over one text from the same first weights, scored by transformers on other lines."""
    yield ["4 x 256, 2,048 tokens a step", "Tokens/s", "Held-out loss"]
    text, start, ours, theirs = sample(bench, 160), *(bench.work / name for name in ("start", "ours", "theirs"))
    train(bench, "encoder", text, start.name, "--steps", 0)
    trained = train(bench, "encoder", text, ours.name, "--tokenizer", start, "--epochs", 1)
    steps = trained["settings"]["steps"]
    [best] = bench.figures(PEERS, "train", start, text, steps, bench.threads, theirs)
    again = train(bench, "encoder", text, "again", "--tokenizer", start, "--steps", 2 * SHORT_RUN)
    [stock] = bench.figures(PEERS, "train", start, text, SHORT_RUN, bench.threads)
    losses = bench.figures(PEERS, "score", sample(bench, 1280, 80), ours, theirs, start)
    rates = " and ".join(f"{run['tokens_per_second']:.0f}" for run in (trained, again))
    yield [f"anlam, {steps} steps; its speed before and after the peer", rates, f"{losses[0]:.3f}"]
    yield ["PyTorch bf16, scoring only the masked places", f"{best:.0f}", f"{losses[1]:.3f}"]
    yield ["PyTorch bf16, the stock RobertaForMaskedLM", f"{stock:.0f}", ""]
    yield ["Before training", "", f"{losses[2]:.3f}"]


def pretraining(bench: Bench) -> Table:
    """What some minutes of training on a part of the corpus are worth."""
    yield ["Model", "Held-out perplexity", "Unigram perplexity", "Parts of speech on BOUN's test set, %"]
    learned, tested = (bench.data / f"ud/boun/tr_boun-ud-{part}.conllu" for part in ("train", "test"))

    def row(name: str, trained: Any, accuracy: float) -> list[str]:
        scores = [f"{trained['scores'][key]:.0f}" if trained else "" for key in ("perplexity", "unigram_perplexity")]
        return [name, *scores, f"{100 * accuracy:.2f}"]

    def probe(*options: object) -> float:
        bench.anlam("train", "tagger", learned, "--method", "bilstm", "-o", bench.model, "--force", *options)
        scores = json.loads(bench.anlam("eval", "tagger", tested, "-m", bench.model, "--json").output)["scores"]
        return float(next(each["value"] for each in scores if each["metric"] == "upos" and each["category"] is None))

    for steps in (0, 2000):
        trained = train(bench, "encoder", sample(bench, 10), "encoder", "--steps", steps)
        [accuracy] = bench.figures(bench.measure, "pos", bench.work / "encoder", learned, tested)
        yield row(f"4 x 256 after {steps} steps, then tuned whole", trained, accuracy)
    yield row("The probe on the bundled vectors", None, probe())
    for steps in (0, 5000):
        trained = train(bench, "elmo", sample(bench, 5), "elmo", "--steps", steps)
        yield row(f"The same with ELMo after {steps} steps", trained, probe("--encoder", bench.work / "elmo"))


ALL: dict[str, Callable[[Bench], Table]] = {suite.__name__: suite for suite in (masked, pretraining)}
