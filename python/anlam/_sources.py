"""From what Python holds to the files that commands read. Generators are written out as they come."""

import functools
import itertools
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from json.encoder import encode_basestring
from typing import Any, TypeAlias

from anlam._columns import is_arrow, is_null, is_pandas
from anlam._scratch import Scratch
from anlam.errors import InputError, UsageError

File: TypeAlias = str | os.PathLike[str]
# One or more files; texts, lists of tokens or dicts; or a table or a column from pandas or Arrow.
Source: TypeAlias = File | Iterable[Any]


def is_table(source: object) -> bool:
    if is_pandas(source):
        return getattr(source, "ndim", 1) == 2
    return is_arrow(source) and (hasattr(source, "column_names") or hasattr(source, "columns"))


def files(source: Source, labels: Iterable[Any] | None = None) -> list[File]:
    """The files that `source` names, or a temporary one that holds it."""
    if isinstance(source, str | os.PathLike) or is_table(source):
        if labels is not None:
            raise UsageError("labels go with a list or a column of texts; for a file or a table, use label_column")
        return [source if isinstance(source, str | os.PathLike) else _table(source)]
    rows = values(source)
    head = list(itertools.islice(rows, 1))
    if not head:
        raise InputError("there are no texts; a generator can be read only once")
    rows = itertools.chain(head, rows)
    if labels is None and not is_pandas(source) and not is_arrow(source) and _names_file(head[0]):
        return list(rows)
    scratch = Scratch("texts.jsonl")
    with scratch.path.open("w", encoding="utf-8") as out:
        out.writelines(map(_line, rows) if labels is None else _labelled_lines(rows, values(labels)))
    return [scratch]


@functools.lru_cache(maxsize=16)
def word_list(words: frozenset[str]) -> Scratch:
    scratch = Scratch("words.txt")
    scratch.path.write_text("\n".join(sorted(words)), encoding="utf-8")
    return scratch


def _names_file(value: object) -> bool:
    # A bare word such as `data` may be a text, even if a folder has that name.
    if not isinstance(value, str):
        return isinstance(value, os.PathLike)
    return value.strip("./") != "" and ("." in value or "/" in value or os.sep in value) and os.path.exists(value)


def values(column: Iterable[Any]) -> Iterator[Any]:
    if is_arrow(column):
        import pyarrow

        return (value for chunk in pyarrow.chunked_array(column).chunks for value in chunk.to_pylist())
    return iter(column)


def _table(table: Any) -> Scratch:
    if is_pandas(table):
        scratch = Scratch("table.jsonl")
        table.to_json(scratch.path, orient="records", lines=True, force_ascii=False, date_format="iso")
    else:
        import pyarrow.parquet

        scratch = Scratch("table.parquet")
        pyarrow.parquet.write_table(pyarrow.table(table), scratch.path)
    return scratch


def _text(value: Any) -> str:
    """A text, or a list of tokens as gensim takes them, as a JSON string."""
    if isinstance(value, str):
        return encode_basestring(value)
    if is_null(value):
        return '""'
    if isinstance(value, list) or hasattr(value, "sentences") or hasattr(value, "ndim") and value.ndim == 1:
        return encode_basestring(" ".join(value))
    raise TypeError(f"a text is a str or a list of tokens, not {type(value).__name__}: {value!r:.60}")


def _line(row: Any) -> str:
    if not isinstance(row, str) and isinstance(row, Mapping):
        return json.dumps(dict(row), ensure_ascii=False, default=str) + "\n"
    return f'{{"text":{_text(row)}}}\n'


def _labelled_lines(texts: Iterator[Any], labels: Iterator[Any]) -> Iterator[str]:
    end = object()
    for count, (text, label) in enumerate(itertools.zip_longest(texts, labels, fillvalue=end)):
        if text is end or label is end:
            raise InputError(
                f"each text needs one label, but the {'texts' if text is end else 'labels'} end at {count}"
            )
        yield f'{{"text":{_text(text)},"label":{encode_basestring("" if is_null(label) else str(label))}}}\n'
