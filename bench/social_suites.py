"""The comparison of classifiers on tweets. Each suite yields a table's heading and then its rows."""

import json
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from classifier_peers import read
from classifier_suites import evaluate
from harness import Bench
from suites import Table

XLM_R = "hf:FacebookAI/xlm-roberta-base"
MINI_LM = "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Two sets for each task, so that each can be left out.
TASKS = [
    {"TSATweets": "sentiment/tsatweets.tsv", "Kemik": "sentiment/kemik-17bin.tsv"},
    {"OffensEval": "hate/offenseval-train.tsv", "Mayda": "hate/mayda-v2.tsv"},
]
NAMES = [name for task in TASKS for name in task]
SHARED_LABELS = {"positive": "olumlu", "negative": "olumsuz", "neutral": "nötr", "notr": "nötr"}
SHARED_LABELS |= {"OFF": "saldırgan", "nefret": "saldırgan", "NOT": "zararsız", "hiçbiri": "zararsız"}
PART = 600
CHAT_PART = 30
METHODS: dict[str, tuple[object, ...]] = {
    "linear": (),
    "neighbors": ("--epochs", 100),
    "bilstm": (),
    "head": ("--encoder", MINI_LM),
    "lora": ("--encoder", MINI_LM, "--epochs", 3, "--rate", 0.001),
    "full": ("--encoder", MINI_LM, "--epochs", 3, "--rate", 0.0001),
    "ensemble": ("--encoder", MINI_LM, "--members", "linear,head"),
}


def parts(bench: Bench, task: dict[str, str], size: int | None) -> list[Path]:
    """A random part of each set, or all of it, under the labels that the task's sets share."""
    for name, source in task.items():
        rows = list(read(str(bench.data / source)))
        rows = random.Random(1).sample(rows, size) if size else rows
        lines = [f"{SHARED_LABELS.get(label, label)}\t{text}\n" for label, text in rows]
        (bench.work / f"{name}-{size}.tsv").write_text("label\ttext\n" + "".join(lines), "utf-8")
    return [bench.work / f"{name}-{size}.tsv" for name in task]


def overall(bench: Bench, *arguments: object) -> list[dict[str, float]]:
    """The weighted F1 of each file, with its coverage."""
    scores = json.loads(bench.anlam("eval", "classifier", *arguments, "--json").output)["scores"]
    return [score for score in scores if score["metric"] == "weighted f1"]


def social(bench: Bench) -> Table:
    yield ["Weighted F1: three folds / left out", *NAMES]
    runs = [("linear", None), *((method, PART) for method in METHODS)]
    for method, size in runs:
        cells = []
        for task in TASKS:
            arguments = (*parts(bench, task, size), "--method", method, *METHODS[method])
            pairs = zip(*(overall(bench, *arguments, how) for how in ("--folds=3", "--leave-one-out")), strict=True)
            cells += [f"{folds['value']:.3f} / {left_out['value']:.3f}" for folds, left_out in pairs]
        yield [f"`{method}`, {size or 'all'} texts", *cells]


def social_speed(bench: Bench) -> Table:
    yield ["Labelling TSATweets", "Texts/s"]
    (few, _), (whole, _) = parts(bench, TASKS[0], 60), parts(bench, TASKS[0], None)
    runs = {f"`{method}`": (method, *options) for method, options in METHODS.items()}
    for name, options in (runs | {"`lora` on XLM-R": ("lora", "--encoder", XLM_R, "--epochs", 1)}).items():
        is_slow = "--encoder" in options
        train, test = (few, parts(bench, TASKS[0], PART)[0]) if is_slow else (parts(bench, TASKS[0], PART)[0], whole)
        bench.anlam("train", "classifier", train, "--method", *options, "-o", bench.model, "--force")
        yield [name, f"{evaluate(bench, test, '-m', bench.model)[1]['texts/s']:.0f}"]


def fine_tuning(bench: Bench) -> Table:
    yield ["On XLM-R", "Macro F1", "Weighted F1"]
    train, test = (bench.data / f"hate/offenseval-{part}.tsv" for part in ("train", "test"))
    bench.anlam(
        "train", "classifier", train, "--method=lora", "--epochs=2", "--encoder", XLM_R, "-o", bench.model, "--force"
    )
    folds = (bench.data / TASKS[0]["TSATweets"], "--folds", 3, "--method")
    runs = {
        "OffensEval, `lora`": (test, "-m", bench.model),
        "TSATweets, `linear`": (*folds, "linear"),
        "TSATweets, `bilstm`": (*folds, "bilstm"),
        "TSATweets, `head`": (*folds, "head", "--encoder", XLM_R),
        "TSATweets, `lora`": (*folds, "lora", "--encoder", XLM_R),
        "TSATweets, `ensemble`": (*folds, "ensemble", "--encoder", XLM_R),
    }
    for name, arguments in runs.items():
        scores = evaluate(bench, *arguments)[1]
        yield [name, f"{scores['macro f1']:.3f}", f"{scores['weighted f1']:.3f}"]


@contextmanager
def chat_server(threads: int) -> Iterator[str]:
    """`transformers serve` on a free loopback port."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        host, port = free.getsockname()
    command = [str(Path(sys.executable).with_name("transformers")), "serve", "--host", host, "--port", str(port)]
    with subprocess.Popen(command, env={**os.environ, "OMP_NUM_THREADS": str(threads)}, stdout=sys.stderr) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex((host, port)) == 0:
                        break
                time.sleep(0.5)
            yield f"http://{host}:{port}/v1"
        finally:
            server.terminate()


def zero_shot(bench: Bench) -> Table:
    yield [f"SmolLM2-135M on {CHAT_PART} texts: weighted F1 (readable answers)", *NAMES]
    with chat_server(bench.threads) as url:
        for language in ("turkish", "english"):
            asking = ["--llm", url, "--llm-model", CHAT_MODEL, "--prompt", language, "--concurrency", 1, "--force"]
            asking += ["--request-field", "max_tokens=12"]
            scores = [score for task in TASKS for score in overall(bench, *parts(bench, task, CHAT_PART), *asking)]
            yield [f"In {language.title()}", *(f"{score['value']:.2f} ({score['coverage']:.0%})" for score in scores)]


ALL: dict[str, Callable[[Bench], Table]] = {
    suite.__name__: suite for suite in (social, social_speed, fine_tuning, zero_shot)
}
