#!/usr/bin/env python3
"""Make every kind of word vectors from one text, score them, and write the tables of docs/results.md.

Models and scores that are already in the work folder are reused; delete one to have it made again.
Example: python bench/results.py DATA WORK --elmo my-elmo --encoder my-encoder
"""

import argparse
import csv
import json
import random
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from harness import HERE, TASKS, Bench

PAGE = HERE.parent / "docs" / "results.md"
TEACHER = "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MIN_COUNT = 2
COLUMNS = ("Verb", "Noun", "Semantic", "AnlamVer", "WordSimTr")
PROBES = {"sentiment": "Sentiment", "pos": "POS", "entities": "Entities"}

Command = list[object]
Score = dict[str, Any]


def recipes(text: Path, options: argparse.Namespace) -> dict[str, Command]:
    """The command that makes each model, by the model's name."""
    made: dict[str, Command] = {
        method: ["train", "vectors", text, "--method", method]
        for method in ("skipgram", "cbow", "fasttext", "glove", "turkish")
    }
    distill: Command = ["distill", TEACHER, text, "--cache", options.work / "lessons"]
    made |= {f"MiniLM {method}": [*distill, "--method", method] for method in ("isolated", "averaged", "x2static")}
    made |= {f"MiniLM x2static, subwords {kind}": [*distill, "--subwords", kind] for kind in ("none", "ngrams")}
    made["MiniLM turkish"] = [*distill, "--method", "turkish"]
    for name, folder in (("ELMo", options.elmo), ("small encoder", options.encoder)):
        if folder:
            made[f"{name} isolated"] = ["distill", folder, text, "--method", "isolated"]
    return made


def probe_options(bench: Bench, items: int) -> Command:
    """Writes a seeded part of each probe's training set, and returns the options that name the probes."""

    def read(name: str, separator: str) -> list[str]:
        return (bench.data / name).read_text(encoding="utf-8").strip().split(separator)

    def shuffled(records: list[str]) -> list[str]:
        return random.Random(1).sample(records, len(records))

    header, *tweets = read("sentiment/kemik-17bin.tsv", "\n")
    tweets, treebank, names = shuffled(tweets), "ud/boun/tr_boun-ud-{}.conllu", "ner/milliyet-bracket/reyyan.{}.txt"
    files = {
        "sentiment-train.tsv": "\n".join([header, *tweets[2000:][:items]]),
        "sentiment.tsv": "\n".join([header, *tweets[:2000]]),
        "pos-train.conllu": "\n\n".join(shuffled(read(treebank.format("train"), "\n\n"))[:items]),
        "pos.conllu": "\n\n".join(read(treebank.format("test"), "\n\n")),
        "entities-train.txt": "\n".join(shuffled(read(names.format("train"), "\n"))[:items]),
        "entities.txt": "\n".join(read(names.format("test"), "\n")),
    }
    options: Command = []
    for name, content in files.items():
        (bench.work / name).write_text(content + "\n\n", encoding="utf-8")
        options += ["--probe" if "train" in name else "--probe-test", bench.work / name]
    return options


def once(bench: Bench, output: Path, *arguments: object) -> Path:
    """Runs anlam to make `output`, unless it is there."""
    if not output.exists():
        print(f"making {output}", file=sys.stderr)
        output.parent.mkdir(exist_ok=True)
        bench.anlam(*arguments, "-o", output)
    return output


def reported(bench: Bench, results: Iterable[Path]) -> dict[str, dict[str, Score]]:
    """Each model's main score on each task, as `anlam report` compares them."""
    models: dict[str, dict[str, Score]] = {}
    for score in json.loads(bench.anlam("report", *results, "--json").output)["scores"]:
        if score["category"] is None:
            models.setdefault(score["model"], {}).setdefault(score["task"], score)
    return models


def cell(score: Score) -> str:
    if score["value"] is None:
        return "n/a"
    text = f"{score['value']:.3f}"
    return {"best": f"**{text}**", "within_noise": f"{text} ≈"}.get(score["standing"], text)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] + ["--:"] * (len(header) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def scores_table(models: dict[str, dict[str, Score]], columns: dict[str, str]) -> str:
    rows = [[model, *(cell(scores[task]) for task in columns)] for model, scores in models.items()]
    rows.append(["*coverage*", *(f"*{models['turkish'][task]['coverage']:.0%}*" for task in columns)])
    return table(["Model", *columns.values()], rows)


def published_table() -> str:
    with (HERE / "published.csv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    cells = [[name, *(value and f"{float(value):.3f}" for value in values)] for name, *values in rows]
    return table(["Published", *COLUMNS, *PROBES.values()], cells)


def studies_table(bench: Bench, subjects: Sequence[object]) -> str:
    emotions = ("--emotions", bench.data / "emoji" / "emotag1200", "--emoji-names")
    studies = (*emotions, "--groups", HERE / "currencies.txt", "--subwords")
    results = [
        once(bench, bench.work / "studies" / f"{Path(str(subject)).name}.json", "eval", "vectors", subject, *studies)
        for subject in subjects
    ]
    tasks = ("EmoTag1200-scores M1", "EmoTag1200-scores M2", "currencies")
    # Vectors and encoders are scored under different conditions, so `report` does not rank them together.
    rows = [
        [model, *(cell(scores[task] | {"standing": None}) for task in tasks)]
        for model, scores in reported(bench, results).items()
    ]
    return table(["Model", "M1", "M2", "Currencies"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder of run.py")
    parser.add_argument("work", type=Path, help="where texts, models and scores are kept")
    parser.add_argument("--elmo", type=Path, help="an ELMo from `anlam train elmo`; else it is left out")
    parser.add_argument("--encoder", type=Path, help="an encoder from `anlam train encoder`; likewise")
    parser.add_argument("--words", type=int, default=4_500_000, help="the size of the text")
    parser.add_argument("--probe-items", type=int, default=2000, help="the sentences that a probe learns from")
    parser.add_argument("--probe-seeds", type=int, default=1)
    parser.add_argument("--anlam", type=Path, default=Path("anlam"), help="the program to run")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(options.anlam, options.data, options.work, None, Path(), options.threads)

    benchmarks = ["--analogy", bench.data / "analogy", "--similarity", bench.data / "similarity"]
    probes = [*probe_options(bench, options.probe_items), "--probe-seeds", options.probe_seeds]
    runs = {"whole": benchmarks, "test": [*benchmarks, "--half", "test"], "probes": probes}
    results: dict[str, list[Path]] = {kind: [] for kind in runs}
    for name, command in recipes(bench.text("sample", options.words), options).items():
        model = once(bench, bench.work / "models" / name, *command, "--min-count", MIN_COUNT, "--resume")
        for kind, tasks in runs.items():
            results[kind].append(once(bench, bench.work / kind / f"{name}.json", "eval", "vectors", model, *tasks))

    columns: dict[str, str] = dict(zip(TASKS, COLUMNS, strict=True))
    static = [bench.work / "models" / name for name in ("turkish", "MiniLM x2static", "MiniLM turkish")]
    tables = {
        "whole": scores_table(reported(bench, results["whole"] + results["probes"]), columns | PROBES),
        "published": published_table(),
        "test": scores_table(reported(bench, results["test"]), columns),
        "studies": studies_table(bench, [*static, TEACHER, *filter(None, (options.elmo, options.encoder))]),
    }
    page = PAGE.read_text(encoding="utf-8")
    for name, text in tables.items():
        page = re.sub(rf"(?<=<!-- {name} -->\n\n)(\|.*\n)*", text, page, count=1)
    PAGE.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
