"""The Python side of python_suites.py: python_jobs.py FUNCTION ARGUMENT... Each prints its figures."""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anlam


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    result = work()
    took = time.perf_counter() - start
    del result
    return took


def job(name: str, source: str, form: str, options: str) -> None:
    """One call, with the opening of its model, on a file or on texts that are in memory already."""
    texts: Any = source
    if form != "file":
        import numpy  # noqa: F401 - a notebook has it loaded

        texts = Path(source).read_text(encoding="utf-8").splitlines()
    if form == "arrow":
        import pyarrow.compute

        texts = pyarrow.array(texts)
    print(seconds(partial(getattr(anlam, name), texts, **json.loads(options))))


def most_similar(model: str, threads: str) -> None:
    """The median milliseconds of one query: ours, then gensim's, taking turns at twenty words each."""
    ours = anlam.Vectors.load(model)
    ours.threads, theirs = int(threads), ours.to_gensim()
    times: list[list[float]] = [[], []]
    for start in range(100, 300, 20):
        for vectors, taken in zip((ours, theirs), times, strict=True):
            taken += [seconds(partial(vectors.most_similar, word)) for word in ours.index_to_key[start : start + 20]]
            # BLAS threads spin for a while after their work.
            time.sleep(0.2)
    print(*(1000 * statistics.median(taken) for taken in times))


def spark(source: str, work: str, name: str, options: str) -> None:
    """From Parquet to Parquet: the seconds of one process, those of two executors, and 1 if their rows agree."""
    import pyarrow as pa
    import pyarrow.parquet as pq
    from anlam.arrow import Step
    from anlam.spark import apply
    from pyspark.sql import SparkSession

    lines, step = Path(source).read_text(encoding="utf-8").splitlines(), Step(name, **json.loads(options))
    for part in range(2):
        Path(work, "in").mkdir(parents=True, exist_ok=True)
        half = pa.table({"id": range(part, len(lines), 2), "text": lines[part::2]})
        pq.write_table(half, f"{work}/in/{part}.parquet")
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", SPARK_SCALA_VERSION="2.13")
    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config("spark.ui.enabled", False)
    session = builder.config("spark.ui.showConsoleProgress", False).getOrCreate()
    frame = session.read.parquet(f"{work}/in")
    # The executors start, and Java compiles its loops, before the clock does.
    apply(frame.sample(0.05), step).write.parquet(f"{work}/spark", mode="overwrite")
    theirs = seconds(lambda: apply(frame, step).write.parquet(f"{work}/spark", mode="overwrite"))
    session.stop()
    alone = step.with_options(threads=2)
    ours = seconds(lambda: pq.write_table(alone(pq.read_table(f"{work}/in")), f"{work}/alone.parquet"))
    rows = [pq.read_table(f"{work}/{output}").sort_by("id") for output in ("alone.parquet", "spark")]
    print(ours, theirs, int(rows[0].equals(rows[1])))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
