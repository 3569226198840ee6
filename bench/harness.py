"""Timing whole processes, and scoring what they write."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
TASKS = ("verb", "noun", "semantic", "anlamver", "wordsimtr")


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float
    output: str = ""
    cpu_seconds: float = 0


def timed(*command: object, environment: Mapping[str, str] | None = None, keep_output: bool = True) -> Timing:
    """The wall time and peak memory of one process."""
    start = time.perf_counter()
    stdout = subprocess.PIPE if keep_output else subprocess.DEVNULL
    env = {**os.environ, **(environment or {})}
    process = subprocess.Popen([str(part) for part in command], stdout=stdout, env=env, text=True)
    output = process.stdout.read() if process.stdout else ""
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Timing(time.perf_counter() - start, usage.ru_maxrss / 1024, output, usage.ru_utime + usage.ru_stime)


def median(timings: list[Timing]) -> Timing:
    seconds = statistics.median(timing.seconds for timing in timings)
    cpu_seconds = statistics.median(timing.cpu_seconds for timing in timings)
    return Timing(seconds, max(timing.peak_mb for timing in timings), timings[-1].output, cpu_seconds)


def flags(options: Mapping[str, object]) -> list[str]:
    """Python's keywords as the command line's options."""
    return [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in options.items()]


def around(ours: Callable[[], Timing], theirs: Callable[[], Timing]) -> tuple[Timing, Timing]:
    """Ours twice before and twice after one run of a slow peer, so that both meet the same noise."""
    before, peer, after = [ours(), ours()], theirs(), [ours(), ours()]
    return median(before + after), peer


def alternating(rounds: int, *contenders: Callable[[], Timing]) -> list[Timing]:
    runs = [[contender() for contender in contenders] for _ in range(rounds)]
    return [median(list(timings)) for timings in zip(*runs, strict=True)]


@dataclass(frozen=True)
class Bench:
    binary: Path
    data: Path
    work: Path
    glove: Path | None
    measure: Path
    threads: int
    match: str = ""

    def anlam(self, *arguments: object, threads: int = 0, simd: str = "", keep_output: bool = True) -> Timing:
        command = (self.binary, *arguments, "--quiet", "--threads", threads or self.threads)
        return timed(*command, environment={"ANLAM_SIMD": simd}, keep_output=keep_output)

    def train(self, *arguments: object, simd: str = "") -> Timing:
        """Trains `self.model`."""
        self.model.unlink(missing_ok=True)
        return self.anlam("train", "vectors", *arguments, "-o", self.model, simd=simd)

    @property
    def model(self) -> Path:
        return self.work / "model.anlam"

    def script(self, name: str, *arguments: object) -> Timing:
        """Runs a script of this folder. If it prints a number, that is the time that counts."""
        run = timed(sys.executable, HERE / name, *arguments, environment={"OPENBLAS_NUM_THREADS": str(self.threads)})
        is_figure = run.output.strip().replace(".", "").isdigit()
        return Timing(float(run.output) if is_figure else run.seconds, run.peak_mb)

    def figures(self, *command: object) -> list[float]:
        """The numbers that a program, or a script of this folder, prints last."""
        program = (sys.executable, HERE / str(command[0])) if str(command[0]).endswith(".py") else command[:1]
        output = timed(*program, *command[1:], environment={"RAYON_NUM_THREADS": str(self.threads)}).output
        return [float(number) for number in output.splitlines()[-1].split()]

    def text(self, kind: str, size: int = 0) -> Path:
        """A text from texts.py, made in another process so that this one stays small."""
        path = self.work / f"{kind}-{size}.txt"
        if not path.exists():
            self.script("texts.py", kind, size, self.data / "corpus", path)
        return path

    def scores(self, model: Path | str, *options: object) -> list[str]:
        """A cell for each of `TASKS`."""
        tasks = ("--analogy", self.data / "analogy", "--similarity", self.data / "similarity")
        result = json.loads(self.anlam("eval", "vectors", model, *tasks, *options, "--json").output)
        cells = {}
        for score in result["scores"]:
            if score["category"] is None and score["metric"] == "mrr@10":
                cells[score["task"]] = f"{score['value']:.3f}"
            elif score["category"] is None and score["metric"] == "spearman":
                known = round(score["coverage"] * score["items"])
                cells[score["task"]] = f"{100 * score['value']:.1f} ({known})" if known >= 50 else "too few"
        return [cells[task] for task in TASKS]
