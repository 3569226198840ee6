"""Columns of texts on their way to the native code, and its strings on their way back."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from anlam._native import _Strings, _Texts


def is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.Series | pandas.DataFrame)


def is_arrow(value: object) -> bool:
    return not is_pandas(value) and (hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__"))


def is_null(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or (isinstance(value, float) and value != value) or (pandas is not None and value is pandas.NA)


class Column:
    """Texts in a list. A null is read as an empty text, and its result is a null again."""

    texts: _Texts
    # The places of the nulls.
    nulls: Any
    # A pandas column's.
    index: Any = None

    def __init__(self, values: Any) -> None:
        self.texts = texts = list(values)
        self.nulls = [] if set(map(type, texts)) == {str} else _non_strings(texts)
        for place in self.nulls:
            texts[place] = ""

    @staticmethod
    def of(values: Any) -> Column:
        if not is_pandas(values):
            return ArrowColumn(values) if is_arrow(values) else Column(values)
        is_stored_by_arrow = getattr(values.dtype, "storage", None) == "pyarrow"
        column = ArrowColumn(values.array.__arrow_array__()) if is_stored_by_arrow else Column(values.tolist())
        column.index = values.index
        return column

    def strings(self, strings: _Strings) -> Any:
        """The native code's answer, as the kind of column that the texts came in."""
        column = self._with_nulls(strings)
        if self.index is None:
            return column
        pandas = sys.modules["pandas"]
        return pandas.Series(pandas.array(column, dtype="str" if pandas.__version__ >= "3" else "string"), self.index)

    def with_nulls(self, values: list[Any]) -> list[Any]:
        for place in self.nulls:
            values[place] = None
        return values

    def _with_nulls(self, strings: Any) -> Any:
        return self.with_nulls(strings)


class ArrowColumn(Column):
    """Texts that are read in Arrow's own buffers."""

    def __init__(self, values: Any) -> None:
        import numpy as np
        import pyarrow as pa

        column = pa.chunked_array(values if hasattr(values, "__arrow_c_stream__") else [pa.array(values)])
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        if kind not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
            raise TypeError(f"texts are strings, and this column holds {column.type}")
        column, self.nulls = column.cast(pa.large_string()), np.empty(0, np.intp)
        if column.null_count:
            column, self.nulls = column.fill_null(""), np.flatnonzero(column.is_null().to_numpy())
        self.texts = tuple(
            (
                np.frombuffer(chunk.buffers()[1], np.int64)[chunk.offset : chunk.offset + len(chunk) + 1],
                np.frombuffer(chunk.buffers()[2] or b"", np.uint8),
            )
            for chunk in column.chunks
            if len(chunk)
        )

    def _with_nulls(self, strings: Any) -> Any:
        import numpy as np
        import pyarrow as pa

        count, valid = len(strings[0]) - 1, None
        if len(self.nulls):
            is_valid = np.ones(count, bool)
            is_valid[self.nulls] = False
            valid = pa.py_buffer(np.packbits(is_valid, bitorder="little"))
        return pa.Array.from_buffers(pa.large_string(), count, [valid, *map(pa.py_buffer, strings)])


def _non_strings(values: list[Any]) -> list[int]:
    places = [place for place, value in enumerate(values) if not isinstance(value, str)]
    for place in places:
        if not is_null(value := values[place]):
            raise TypeError(
                f"a text is a str or None, but item {place} is of type {type(value).__name__}: {value!r:.60}"
            )
    return places
