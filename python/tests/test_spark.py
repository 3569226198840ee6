import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anlam
import anlam.spark
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from anlam.arrow import Step
from conftest import TEXTS, TINY, made_up_reviews
from pyspark import TaskContext

ROWS, PARTS = 1_000_000, 8


def executors(spark):
    """The process ids of this session's executors, which are children of its own JVM."""
    threads = Path(f"/proc/{spark.sparkContext._gateway.proc.pid}/task")
    children = [int(child) for listed in threads.glob("*/children") for child in listed.read_text().split()]
    return {child for child in children if b"ExecutorBackend" in Path(f"/proc/{child}/cmdline").read_bytes()}


def test_every_job_gives_one_processs_rows_with_models_that_only_the_driver_had(spark, reviews):
    shutil.copytree(TINY / "bert", "encoder")
    anlam.train_classifier(*reviews, method="head", encoder="encoder", output="head.anlam")
    jobs = [
        ("normalize", {"lower": True, "restore_diacritics": True}),
        ("lemmatize", {"stop_words": ["kitap"]}),
        ("tag", {"entities": True, "prefix": "tag_"}),
        ("classify", {"model": anlam.train_classifier(*reviews), "top": 2, "threshold": 0.6}),
        ("classify", {"model": "head.anlam"}),
        ("embed", {"model": "encoder"}),
    ]
    expected = pa.table({"id": range(5), "yorum": [*TEXTS, None], "extra": [[1.5]] * 5})
    frame = spark.createDataFrame(expected).repartition(2)
    for job, options in jobs:
        frame = getattr(anlam.spark, job)(frame, "yorum", **options)
        expected = Step(job, "yorum", **options)(expected)
    shutil.rmtree("encoder")
    os.remove("head.anlam")
    assert frame.toArrow().sort_by("id").to_pylist() == expected.to_pylist()


def test_a_worker_maps_its_model_once_and_keeps_to_the_tasks_cpus(spark, classifier):
    class Spy(Step):
        def __call__(self, batch):
            batch = super().__call__(batch)
            seen = f"{self.options['threads']} thread, {Path('/proc/self/maps').read_text().count('.tar/spied')} map"
            return batch.append_column("seen", pa.array([seen] * len(batch), pa.string()))

    # Workers outlive a test, and may hold other models under the fixture's name.
    classifier.save("spied.anlam")
    frame = spark.range(0, 50_000, numPartitions=6).selectExpr("'harika' as text")
    for _ in range(2):
        rows = anlam.spark.apply(frame, Spy("classify", model="spied.anlam", threads=16)).toArrow()
        assert set(rows["seen"].to_pylist()) == {"1 thread, 1 map"}


def test_mistakes_show_on_the_driver(spark):
    frame = spark.range(1).selectExpr("id", "'ev' as text")
    with pytest.raises(FileNotFoundError):
        anlam.spark.classify(frame, model="absent.anlam")
    with pytest.raises(anlam.UsageError, match="choose from id, text"):
        anlam.spark.lemmatize(frame, "metin")
    with pytest.raises(TypeError, match="holds int64"):
        anlam.spark.lemmatize(frame, "id")


def test_a_million_rows_are_one_processs_also_when_an_executor_is_killed(spark, classifier, tmp_path):
    texts = made_up_reviews(9973)[0]
    texts = [None if row % 1000 == 7 else f"{texts[row % 9973].upper()} {row}" for row in range(ROWS)]
    table = pa.table({"id": range(ROWS), "text": texts})
    pq.write_table(table, "in.parquet", row_group_size=ROWS // PARTS)
    steps = Step("normalize", lower=True), Step("classify", "normalized", model=classifier)
    expected = steps[1](steps[0](table))

    spark.conf.set("spark.sql.files.minPartitionNum", PARTS)
    spark.conf.set("spark.sql.files.openCostInBytes", 0)
    frame = anlam.spark.apply(anlam.spark.apply(spark.read.parquet(str(tmp_path / "in.parquet")), steps[0]), steps[1])
    frame.write.parquet(str(tmp_path / "calm"))
    assert pq.read_table("calm").sort_by("id").equals(expected)

    def stall(batches):
        """Holds each executor in the middle of a later task, until one has been killed."""
        for batch in batches:
            yield batch
            if (part := TaskContext.get().partitionId()) >= 2:
                (tmp_path / f"stalled-{part}").touch()
                while not (tmp_path / "go").exists():
                    time.sleep(0.05)

    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(frame.mapInArrow(stall, frame.schema).write.parquet, str(tmp_path / "rough"))
        try:
            deadline = time.monotonic() + 300
            while len(list(tmp_path.glob("stalled-*"))) < 2:
                assert not job.done() and time.monotonic() < deadline
                time.sleep(0.05)
            victim, _survivor = executors(spark)
            os.kill(victim, signal.SIGKILL)
        finally:
            (tmp_path / "go").touch()
        job.result()
    assert victim not in executors(spark)
    assert pq.read_table("rough").sort_by("id").equals(expected)
