import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import anlam
import pytest

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(sys.executable).with_name("anlam")
TINY = ROOT / "crates/anlam-nn/tests/tiny"
TEXTS = ["Ayşe dün İstanbul'a geliyordu. Kitapları okudu!", "", "IŞIK çok güzel 😀 değil mi?", "Yarin OGLEN gel."]
WORDS = {
    "olumlu": "harika mükemmel güzel sağlam hızlı beğendim kaliteli şahane",
    "olumsuz": "berbat bozuk kırık yavaş kötü pişmanım çürük rezalet",
    "soru": "acaba nerede hangi nasıl kaç neden kim mi",
}
NEUTRAL = "ürün kargo telefon kitap kulaklık satıcı paket bugün geldi çok bu ve"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def pytest_sessionfinish(session):
    if session.config.getoption("--no-skips") and session.config.pluginmanager.getplugin("terminalreporter").stats.get(
        "skipped"
    ):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def cli(*arguments, stdin=None):
    """What the wheel's command prints."""
    command = [COMMAND, *map(str, arguments)]
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def made_up_reviews(count):
    draw = random.Random(1)
    labels = [draw.choice(list(WORDS)) for _ in range(count)]
    words = [draw.sample(WORDS[label].split(), 3) + draw.sample(NEUTRAL.split(), 4) for label in labels]
    return [" ".join(draw.sample(some, len(some))) for some in words], labels


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANLAM_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def reviews():
    return made_up_reviews(300)


@pytest.fixture(scope="session")
def classifier(reviews, tmp_path_factory):
    return anlam.train_classifier(*reviews, output=tmp_path_factory.mktemp("models") / "reviews.anlam")


@pytest.fixture(scope="session")
def vectors(reviews, tmp_path_factory):
    output = tmp_path_factory.mktemp("models") / "words.anlam"
    return anlam.train_vectors(reviews[0], output=output, method="skipgram", dim=16, min_count=1, sample=0, threads=1)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Two executors, each a process with one core, on loopback."""
    if not shutil.which("java"):
        pytest.skip("Spark needs Java")
    from pyspark.sql import SparkSession

    folder = tmp_path_factory.mktemp("spark")
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="localhost", SPARK_SCALA_VERSION="2.13")
    os.environ["PYSPARK_PYTHON"] = sys.executable
    settings = {"spark.ui.enabled": False, "spark.local.dir": folder, "spark.sql.warehouse.dir": folder / "tables"}
    session = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings).getOrCreate()
    yield session
    session.stop()
