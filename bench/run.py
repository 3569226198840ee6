#!/usr/bin/env python3
"""Run anlam and its peers in turn, and print the tables of docs/performance.md.

Example: python bench/run.py DATA --glove GloVe/build
"""

import argparse
import importlib
import itertools
import subprocess
import tempfile
from pathlib import Path

from harness import Bench

ROOT = Path(__file__).resolve().parent.parent
MODULES = [importlib.import_module(path.stem) for path in sorted(ROOT.glob("bench/*suites.py"))]
ALL = {name: suite for module in MODULES for name, suite in module.ALL.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "data", type=Path, help="a folder with corpus/*.zst, analogy/, similarity/, ud/ and labelled sets"
    )
    parser.add_argument("--glove", type=Path, help="the folder of Stanford's built GloVe tools; else it is left out")
    parser.add_argument("--only", nargs="+", choices=ALL, default=list(ALL), help="the suites to run")
    parser.add_argument("--match", default="", help="for `commands`: a regular expression that chooses its rows")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--work", type=Path, help="keep texts and models here, and reuse the texts")
    parser.add_argument("--build", type=Path, help="the folder of a build to time, in place of a fresh release build")
    options = parser.parse_args()

    if options.build is None:
        subprocess.run(["cargo", "build", "--release", "--locked", "--bins", "--examples"], cwd=ROOT, check=True)
    build = (options.build or ROOT / "target" / "release").resolve()
    with tempfile.TemporaryDirectory(prefix="anlam-bench-") as scratch:
        work = options.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        glove, measure = options.glove and options.glove.resolve(), build / "examples" / "measure"
        data, work = options.data.resolve(), work.resolve()
        bench = Bench(build / "anlam", data, work, glove, measure, options.threads, options.match)
        for name in options.only:
            print(f"\n### {name}\n")
            rows = ALL[name](bench)
            header = next(rows)
            for line in itertools.chain([header, ["---"] + ["--:"] * (len(header) - 1)], rows):
                print(f"| {' | '.join(line)} |", flush=True)


if __name__ == "__main__":
    main()
