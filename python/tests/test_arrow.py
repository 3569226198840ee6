import pickle
import subprocess
import sys

import anlam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from anlam.arrow import JOBS, Step
from conftest import TEXTS

BATCH = pa.record_batch({"id": range(5), "text": [*TEXTS, None]})


@pytest.mark.parametrize("job", JOBS)
def test_a_step_adds_what_the_command_adds_and_passes_nulls(job, classifier):
    options = {"classify": {"model": classifier, "top": 2, "explain": True}, "tag": {"entities": True}}.get(job, {})
    step = pickle.loads(pickle.dumps(Step(job, **options)))
    result = step(BATCH)
    result.validate(full=True)
    assert list(result.schema) == [*BATCH.schema, *step.fields(BATCH.schema)]
    assert step(pa.Table.from_batches([BATCH[:2], BATCH[2:]])).to_pylist() == result.to_pylist()
    assert set(result.to_pylist()[-1].values()) == {4, None}

    written = getattr(anlam, job)(pa.table(BATCH[:1]), output="out.parquet", **options)
    ours = result.to_pylist()[0]
    ours |= {f"dim_{place}": value for place, value in enumerate(ours.pop("vector", ()), 1)}
    assert ours == pytest.approx(pq.read_table(written).to_pylist()[0], abs=1e-5)


def test_no_column_is_overwritten(classifier):
    batch = pa.record_batch({"yorum": ["berbat"], "Label": ["x"], "lemmas": ["y"]})
    assert Step("classify", "yorum", model=classifier)(batch)["predicted_label"].to_pylist() == ["olumsuz"]
    assert Step("lemmatize", "yorum", prefix="new_")(batch).column_names[-1] == "new_lemmas"
    with pytest.raises(anlam.UsageError, match="pass a prefix"):
        Step("lemmatize", "yorum")(batch)
    with pytest.raises(anlam.UsageError, match="choose from yorum"):
        Step("lemmatize")(batch)


def test_it_knows_nothing_of_spark():
    program = "import anlam.arrow, sys; sys.exit('pyspark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
