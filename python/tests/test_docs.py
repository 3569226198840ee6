"""Runs each guide's Python examples in order. A line that ends in `# → value` must give that value."""

import doctest
import re
from pathlib import Path

import anlam
import pandas as pd
import pytest
from conftest import ROOT, TINY


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.S | re.M)


def expect(value, shown):
    assert doctest.OutputChecker().check_output(shown, repr(value), doctest.ELLIPSIS), f"{value!r} is not {shown}"


def run(blocks):
    assert blocks
    names = {"expect": expect}
    for block in blocks:
        exec(re.sub(r"^(\S.*?)  # → (.*)$", lambda line: f"expect(({line[1]}), {line[2]!r})", block, flags=re.M), names)


@pytest.fixture(autouse=True)
def _files_of_the_examples(_own_folder, reviews):
    table = pd.DataFrame({"text": reviews[0], "label": reviews[1]})
    table.to_csv("reviews.csv", index=False)
    table[["text"]].to_parquet("tweets.parquet")
    Path("news.txt").write_text("\n".join(reviews[0]), encoding="utf-8")
    Path("my-encoder").symlink_to(TINY / "bert")


def test_the_python_guide():
    run(examples("docs/python.md"))


def test_the_spark_guide(spark, reviews):
    anlam.train_classifier(*reviews, output="reviews.anlam")
    # Ray is no dependency of the tests.
    run([block for block in examples("docs/spark.md") if "import ray" not in block])
    assert len(pd.read_parquet("labelled")) == len(reviews[0])
