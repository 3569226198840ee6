"""Jobs on a column of a Spark DataFrame. Each returns the DataFrame with new columns; a null text gets nulls.

Models are sent to each executor once, and each task uses as many threads as `spark.task.cpus` gives it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Unpack

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_type
from pyspark.sql.types import StructType

from anlam._shipping import shipped
from anlam.arrow import Step

if TYPE_CHECKING:
    from anlam import options as o


def apply(frame: DataFrame, step: Step, *, ship: bool = True) -> DataFrame:
    """Runs a step on every row. With `ship=False`, executors open its models where they are, as on a shared disk."""
    # Only the text's type matters here. A wrong option or model shows now, on the driver.
    types = {
        field.name: to_arrow_type(field.dataType) if field.name == step.column else pa.null() for field in frame.schema
    }
    added = from_arrow_schema(pa.schema(step.fields(pa.schema(types))))
    if ship:
        step = step.with_options(**shipped(frame.sparkSession.sparkContext, step.job, step.options))

    def run(batches: Any) -> Iterator[Any]:
        task = TaskContext.get()
        cpus = task.cpus() if task else 1
        return map(step.with_options(threads=min(step.options.get("threads") or cpus, cpus)), batches)

    return frame.mapInArrow(run, StructType([*frame.schema, *added]))


def normalize(
    frame: DataFrame, column: str = "text", *, prefix: str = "", **options: Unpack[o.NormalizeOptions]
) -> DataFrame:
    """Adds `normalized`. The options are those of `anlam.normalize`."""
    return apply(frame, Step("normalize", column, prefix=prefix, **options))


def lemmatize(
    frame: DataFrame, column: str = "text", *, prefix: str = "", **options: Unpack[o.LemmatizeOptions]
) -> DataFrame:
    """Adds `lemmas`, with a space between them. The options are those of `anlam.lemmatize`."""
    return apply(frame, Step("lemmatize", column, prefix=prefix, **options))


def tag(frame: DataFrame, column: str = "text", *, prefix: str = "", **options: Unpack[o.TagOptions]) -> DataFrame:
    """Adds `words`, `lemmas`, `upos` and `feats`, each with a space between words, and if asked `entities`.

    The options are those of `anlam.tag`.
    """
    return apply(frame, Step("tag", column, prefix=prefix, **options))


def classify(
    frame: DataFrame, column: str = "text", *, prefix: str = "", **options: Unpack[o.ClassifyOptions]
) -> DataFrame:
    """Adds `label` and `score`, or `predicted_label` and `predicted_score` if those names are taken.

    The options are those of `anlam.classify`.
    """
    return apply(frame, Step("classify", column, prefix=prefix, **options))


def embed(frame: DataFrame, column: str = "text", *, prefix: str = "", **options: Unpack[o.EmbedOptions]) -> DataFrame:
    """Adds `vector`, an array of floats. The options are those of `anlam.embed`."""
    return apply(frame, Step("embed", column, prefix=prefix, **options))
