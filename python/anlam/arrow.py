"""A job as a function from one Arrow batch to another, for Spark, Ray Data or a loop of your own."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pyarrow as pa

from anlam import _batches, _native
from anlam._columns import ArrowColumn
from anlam._options import Options, lookup
from anlam.errors import UsageError


def _classify(column: ArrowColumn, options: Options) -> dict[str, Any]:
    batch = _batches.classify(column, options).to_arrow()
    return dict(zip(batch.column_names, batch.columns, strict=True))


def _embed(column: ArrowColumn, options: Options) -> dict[str, Any]:
    vectors = _batches.embed(column, options)
    offsets, is_null = np.arange(len(vectors) + 1, dtype=np.int64) * vectors.shape[1], np.zeros(len(vectors), bool)
    is_null[column.nulls] = True
    lists = pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), vectors.reshape(-1), mask=pa.array(is_null))
    return {"vector": lists}


JOBS: dict[str, Callable[[ArrowColumn, Options], dict[str, Any]]] = {
    "normalize": lambda column, options: {"normalized": _batches.normalize(column, options)},
    "lemmatize": lambda column, options: {"lemmas": _batches.lemmatize(column, options)},
    "tag": _batches.tag_columns,
    "classify": _classify,
    "embed": _embed,
}


class Step:
    """Adds to a `RecordBatch` or a `Table` the columns that a command adds to a table. A null text gets nulls.

    `job` is normalize, lemmatize, tag, classify or embed, and `options` are that function's. `prefix` goes before the
    new columns' names. A step pickles without its model, which each process opens once.
    """

    def __init__(self, job: str, column: str = "text", *, prefix: str = "", **options: Any) -> None:
        if job not in JOBS:
            raise UsageError(f"the job must be one of {', '.join(JOBS)}, not {job!r}")
        for name in options:
            lookup(job, name)
        if options.get("level") == "word" or any(options.get(name) for name in ("output", "format", "json", "llm")):
            raise UsageError(
                "a step adds one value to each row in memory: leave out level, output, format, json and llm"
            )
        self.job, self.column, self.prefix, self.options = job, column, prefix, {"quiet": True, **options}

    def __call__(self, batch: Any) -> Any:
        if self.column not in batch.column_names:
            raise UsageError(f"there is no column {self.column!r}; choose from {', '.join(batch.column_names)}")
        added = JOBS[self.job](ArrowColumn(batch[self.column]), self.options)
        # Spark and most databases take no notice of a name's case.
        present = {name.lower() for name in batch.column_names}
        prefix = self.prefix
        if self.job == "classify" and not prefix and any(name.lower() in present for name in added):
            prefix = _native.TAKEN_PREFIX
        for name, values in added.items():
            if (prefix + name).lower() in present:
                raise UsageError(f'there is a column {prefix + name!r} already; pass a prefix, such as prefix="new_"')
            is_text = pa.types.is_large_string(values.type)
            batch = batch.append_column(prefix + name, values.cast(pa.string()) if is_text else values)
        return batch

    def fields(self, schema: Any) -> list[Any]:
        """The fields that it adds to a batch with this schema. It opens the model to learn them."""
        return list(self(schema.empty_table()).schema)[len(schema) :]

    def with_options(self, **options: Any) -> Self:
        """The same step with some options changed."""
        return type(self)(self.job, self.column, prefix=self.prefix, **{**self.options, **options})

    def __repr__(self) -> str:
        return f"Step({self.job!r}, {self.column!r}, prefix={self.prefix!r}, **{self.options!r})"
