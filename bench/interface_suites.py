"""Every command through every interface, on a short input, a large one, and one ten times as large."""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import server_suites
from harness import Bench, Timing, alternating, flags
from interface_cases import CASES, OUT, Case, Options
from suites import Table

CALLS = "interface_calls.py"
ROW_BY_ROW = ("tokenize", "normalize", "lemmatize", "tag", "classify", "embed")
ENDINGS = {"text": "txt", "labelled": "csv", "dated": "csv", "treebank": "conllu", "vectors": "bin", "model": "anlam"}
# A job that is quicker than this is timed by the median of three.
QUICK = 0.25


def made(bench: Bench, kind: str, size: int) -> Path:
    path = bench.work / f"input-{kind}-{size}.{ENDINGS[kind]}"
    if kind == "model" and not path.exists():
        bench.anlam("convert", made(bench, "vectors", size), path)
    elif not path.exists():
        bench.script("inputs.py", kind, size, bench.data, bench.text("sample", 20_000_000), path)
    return path


def prepared(bench: Bench) -> dict[str, Path]:
    """The files that the cases name."""
    recipes: dict[str, tuple[object, ...]] = {
        "classifier": ("train", "classifier", bench.data / "sentiment/kemik-17bin.tsv"),
        "documents": ("train", "documents", bench.data / "sentiment/kemik-17bin.tsv"),
        "result": ("eval", "vectors", "turkish", "--analogy", bench.data / "analogy"),
    }
    paths = {name: bench.work / f"{name}.{'json' if name == 'result' else 'anlam'}" for name in recipes}
    for name, recipe in recipes.items():
        if not paths[name].exists():
            bench.anlam(*recipe, "-o", paths[name])
    return {**paths, "analogy": bench.data / "analogy"}


@dataclass(frozen=True)
class Job:
    """A case at one size."""

    bench: Bench
    case: Case
    arguments: list[str]
    options: Options
    output: Options

    @staticmethod
    def of(bench: Bench, case: Case, size: int) -> "Job":
        names = {**prepared(bench), "out": bench.work / "outputs" / f"out.{case.output}"}
        names |= {"in": made(bench, case.input, size)} if case.input else {}
        options = {key: it.format_map(names) if isinstance(it, str) else it for key, it in case.options.items()}
        output: Options = {"output": str(names["out"])} if case.output and OUT not in case.arguments else {}
        return Job(bench, case, [argument.format_map(names) for argument in case.arguments], options, output)

    def _clear(self) -> None:
        shutil.rmtree(self.bench.work / "outputs", ignore_errors=True)
        (self.bench.work / "outputs").mkdir()

    def command_line(self) -> Timing:
        self._clear()
        words = (*self.case.command.split(), *self.arguments, *flags(self.options | self.output))
        return self.bench.anlam(*words, keep_output=False)

    def python(self) -> Timing:
        self._clear()
        in_memory = self.case.command in ROW_BY_ROW and self.case.input == "text"
        keywords = {**self.options, **({} if in_memory else self.output), "threads": self.bench.threads, "quiet": True}
        name, form = re.sub("[ -]", "_", self.case.command), "list" if in_memory else "files"
        return self.bench.script(CALLS, "python", name, json.dumps(self.arguments), json.dumps(keywords), form)

    def http(self) -> Timing:
        models = [self.options["model"]] if "model" in self.options else []
        with server_suites.anlam(self.bench, *models) as (url, process):
            given = (urlsplit(url).port, self.case.route, self.arguments[0], 2 * self.bench.threads)
            seconds = self.bench.script(CALLS, "request", *given).seconds
            return Timing(seconds, server_suites.megabytes(process, "VmHWM"))


def measured(way: Callable[[], Timing]) -> Timing:
    first = way()
    return alternating(3, way)[0] if first.seconds < QUICK else first


def cell(timing: Timing) -> str:
    return f"{timing.seconds:.2g} ({timing.peak_mb:,.0f})"


def commands(bench: Bench) -> Table:
    sizes = [f"{size}: {way}" for size in ("Short", "Large", "Ten times") for way in ("command", "Python", "HTTP")]
    yield ["Seconds (peak MB)", "Large input", *sizes, "Cores busy"]
    for case in (case for case in CASES if re.search(bench.match, case.title)):
        cells, busy = [], ""
        for size in (case.short, case.large, 10 * case.large):
            if not size:
                cells += ["", "", ""]
                continue
            job = Job.of(bench, case, size)
            # Brings the input and the models into the page cache.
            job.command_line()
            own = measured(job.command_line)
            cells += [cell(own), cell(measured(job.python)), cell(measured(job.http)) if case.route else ""]
            busy = f"{own.cpu_seconds / own.seconds:.1f}"
        yield [case.title, f"{case.large:,}" if case.large else "", *cells, busy]


ALL: dict[str, Callable[[Bench], Table]] = {"commands": commands}
