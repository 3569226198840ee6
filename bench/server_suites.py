"""The server under `wrk` and under overload, all on loopback."""

import json
import os
import random
import re
import socket
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit

from harness import HERE, Bench, timed
from suites import Table

ROUNDS, SECONDS, OVERLOAD_SECONDS = 3, 3, 60
# Asks for each path of a file in turn.
WRK_SCRIPT = """
local requests, at = {}, 0
function init(args) for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format("GET", path) end end
function request() at = at % #requests + 1; return requests[at] end
"""


def fetch(url: str) -> bytes:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60) as response:
        return bytes(response.read())


@contextmanager
def anlam(bench: Bench, *models: object) -> Iterator[tuple[str, int]]:
    """The address and the process id of a server of these models, or of the bundled ones."""
    command = [str(bench.binary), "serve", *map(str, models), "--port", "0", "--quiet", "--threads", str(bench.threads)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip().rstrip("/"), server.pid
        finally:
            server.terminate()


@contextmanager
def gunicorn(vectors: Path, workers: int, blas_threads: int) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        options = ["--bind", f"fd://{listener.fileno()}", "--workers", str(workers), "--log-level", "error"]
        command = [sys.executable, "-m", "gunicorn", "--preload", *options, f"server_peer:create({str(vectors)!r})"]
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": str(blas_threads)}
        with subprocess.Popen(command, cwd=HERE, env=environment, pass_fds=[listener.fileno()]) as server:
            try:
                yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            finally:
                server.terminate()


def wrk(bench: Bench, url: str, connections: int, paths: list[str]) -> float:
    """Requests a second."""
    script, listed = bench.work / "paths.lua", bench.work / "paths.txt"
    script.write_text(WRK_SCRIPT)
    listed.write_text("\n".join(paths))
    report = timed("wrk", "-t1", f"-c{connections}", f"-d{SECONDS}s", "-s", script, url, "--", listed).output
    if "Non-2xx" in report:
        sys.exit(f"requests failed:\n{report}")
    # Waits out the requests that wrk left behind.
    fetch(url + paths[0])
    return float(re.findall(r"Requests/sec:\s+([\d.]+)", report)[0])


def serving(bench: Bench) -> Table:
    yield ["Neighbours of distinct words", "anlam, requests/s", "gensim, requests/s", "Speed-up"]
    vectors, labels = bench.work / "turkish.bin", bench.work / "turkish.txt"
    bench.anlam("convert", "turkish", vectors, "--force")
    bench.anlam("convert", "turkish", labels, "--to", "glove", "--force")
    with labels.open(encoding="utf-8") as lines:
        words = [word for line in lines if (word := line.split(" ", 1)[0]).isalpha()]
    random.Random(1).shuffle(words)
    paths = [f"/turkish/{quote(word)}/api/json/" for word in words]
    # gensim gets its better way to share the cores: among workers for many clients, within a product for one.
    for connections, workers in ((64, bench.threads), (1, 1)):
        with anlam(bench) as (ours, _), gunicorn(vectors, workers, bench.threads // workers) as peer:
            for word, path in zip(words[:20], paths, strict=False):
                scores = [json.loads(fetch(url + path))["turkish"][word].values() for url in (ours, peer)]
                assert all(abs(a - b) < 1e-5 for a, b in zip(*scores, strict=True)), word
            rounds = [[wrk(bench, url, connections, paths) for url in (ours, peer)] for _ in range(ROUNDS)]
        fast, slow = map(statistics.median, zip(*rounds, strict=True))
        yield [f"{connections} at once", f"{fast:,.0f}", f"{slow:,.0f}", f"{fast / slow:.1f}x"]


def megabytes(process: int, measure: str = "VmRSS") -> float:
    return int(re.findall(rf"{measure}:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024


def overload(bench: Bench) -> Table:
    yield [f"{OVERLOAD_SECONDS} s of overload", "Result"]
    with anlam(bench) as (url, process):
        idle, start, waits, sizes = megabytes(process), time.monotonic(), [], []
        command = [sys.executable, str(HERE / "server_load.py"), str(urlsplit(url).port), str(OVERLOAD_SECONDS)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as load:
            while (asked := time.monotonic()) < start + OVERLOAD_SECONDS:
                fetch(f"{url}/health")
                waits.append(1000 * (time.monotonic() - asked))
                sizes.append((int(asked - start) // 10, megabytes(process)))
                time.sleep(0.1)
            statuses = json.loads(load.communicate()[0])
    yield ["Responses", ", ".join(f"{status}: {count:,}" for status, count in statuses.items())]
    peaks = [max(size for part, size in sizes if part == own) for own in sorted({part for part, _ in sizes})]
    yield ["MB when idle; at most in each 10 s", f"{idle:.0f}; {', '.join(f'{peak:.0f}' for peak in peaks)}"]
    figures = (statistics.median(waits), statistics.quantiles(waits, n=100)[-1], max(waits))
    yield ["/health, ms: median, 99%, most", ", ".join(f"{figure:.1f}" for figure in figures)]


ALL: dict[str, Callable[[Bench], Table]] = {suite.__name__: suite for suite in (serving, overload)}
