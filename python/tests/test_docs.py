"""Runs each guide's Python examples in order. A line that ends in `# → value` must give that value."""

import doctest
import re
from pathlib import Path

import anlam
import pandas as pd
import pytest
from conftest import ROOT, TINY

# What keeps the blocks that import these from running. They are only compiled.
NOT_RUN = {
    "ray": "it starts a cluster, and is no dependency of the tests",
    "openai": "crates/anlam-server/tests/test_clients.py makes these calls",
    "transformers": "it needs PyTorch",
}
SPARK_GUIDE = "docs/spark.md"


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.S | re.M)


def expect(value, shown):
    assert doctest.OutputChecker().check_output(shown, repr(value), doctest.ELLIPSIS), f"{value!r} is not {shown}"


def run(page):
    names = {"expect": expect}
    for block in examples(page):
        checked = re.sub(r"^(\S.*?)  # → (.*)$", lambda line: f"expect(({line[1]}), {line[2]!r})", block, flags=re.M)
        code = compile(checked, page, "exec")
        if not NOT_RUN.keys() & re.findall(r"^(?:import|from) (\w+)", block, re.M):
            exec(code, names)


def guides():
    pages = (path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
    return sorted(page for page in pages if examples(page) and page != SPARK_GUIDE)


@pytest.fixture(autouse=True)
def _files_of_the_examples(_own_folder, reviews, vectors):
    table = pd.DataFrame({"text": reviews[0], "label": reviews[1]})
    table.to_csv("reviews.csv", index=False)
    table[["text"]].to_parquet("tweets.parquet")
    Path("news.txt").write_text("\n".join(reviews[0]), encoding="utf-8")
    lines = (f"__label__{label} {text}\n" for text, label in zip(*reviews, strict=True))
    Path("reviews.train").write_text("".join(lines), encoding="utf-8")
    Path("m.anlam").symlink_to(vectors)
    Path("my-encoder").symlink_to(TINY / "bert")


@pytest.mark.parametrize("page", guides())
def test_a_guide(page):
    run(page)


def test_the_spark_guide(spark, reviews):
    anlam.train_classifier(*reviews, output="reviews.anlam")
    run(SPARK_GUIDE)
    assert len(pd.read_parquet("labelled")) == len(reviews[0])
