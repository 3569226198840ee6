"""The jobs that work text by text.

Each takes one text, or many: a list, a generator, a pandas or Arrow column, or a `pathlib.Path` to read. With an
`output` file it runs as on the command line, streams, and keeps a table's other columns; a `str` then names a file.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from anlam import _batches, _native, _sources
from anlam._call import call
from anlam._columns import Column
from anlam._options import Options, arguments, command, spelled
from anlam._watch import Watcher
from anlam.errors import UsageError
from anlam.results import Result

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from anlam._sources import File, Source
    from anlam.annotations import Batch, Tagged, Tokenized
    from anlam.options import (
        ClassifyOptions,
        EmbedOptions,
        LemmatizeOptions,
        NormalizeOptions,
        TagOptions,
        TokenizeOptions,
    )
    from anlam.predictions import Prediction, Predictions

    Texts = os.PathLike[str] | Iterable[Any]

OF_READING = ("text_column", "no_header", "sheet", "encoding")


def _run(name: str, job: Callable[[Column, Options], Any], texts: Source, output: File | None, options: Options) -> Any:
    if options.get("dry_run"):
        return Result(*call(name, _sources.files(texts), options))
    if output is not None:
        call(name, _sources.files(texts), options, output)
        return Path(output)
    arguments(name, {option: None for option in options})
    if options.get("format") or options.get("json"):
        raise UsageError("format and json choose how a file is written; pass output too")
    if options.get("llm"):
        raise UsageError("llm needs an output file, beside which each answer is kept as it arrives")
    if not isinstance(texts, str):
        return job(_column(name, texts, options), options)
    results = job(Column([texts]), options)
    return results if options.get("level") == "word" else results[0]


def _column(name: str, texts: Any, options: Options) -> Column:
    if _sources.is_table(texts):
        if not isinstance(options.get("text_column"), str):
            raise UsageError('pass one column of the table, as in table["text"], or give its name as text_column')
        return Column.of(texts[options["text_column"]])
    if isinstance(texts, os.PathLike):
        texts = [texts]
    if isinstance(texts, list | tuple) and texts and isinstance(texts[0], os.PathLike):
        reading = arguments(name, {option: options.get(option) for option in OF_READING})
        texts = _native.read_texts([*reading, "--", *map(spelled, texts)], name == "classify", Watcher(options))
    return Column.of(texts)


@overload
def tokenize(texts: Source, *, output: File, **options: Unpack[TokenizeOptions]) -> Path: ...
@overload
def tokenize(texts: str, *, output: None = None, **options: Unpack[TokenizeOptions]) -> Tokenized: ...
@overload
def tokenize(texts: Texts, *, output: None = None, **options: Unpack[TokenizeOptions]) -> Batch[Tokenized]: ...
@command("tokenize")
def tokenize(texts: Source, *, output: File | None = None, **options: Unpack[TokenizeOptions]) -> Any:
    """Splits texts into sentences and tokens."""
    return _run("tokenize", _batches.tokenize, texts, output, options)


@overload
def normalize(texts: Source, *, output: File, **options: Unpack[NormalizeOptions]) -> Path: ...
@overload
def normalize(texts: str, *, output: None = None, **options: Unpack[NormalizeOptions]) -> str: ...
@overload
def normalize(
    texts: list[str] | os.PathLike[str], *, output: None = None, **options: Unpack[NormalizeOptions]
) -> list[str]: ...
@overload
def normalize(texts: Texts, *, output: None = None, **options: Unpack[NormalizeOptions]) -> Any: ...
@command("normalize")
def normalize(texts: Source, *, output: File | None = None, **options: Unpack[NormalizeOptions]) -> Any:
    """Repairs, lower-cases or stems texts, or restores their Turkish letters.

    A pandas or Arrow column comes back as one, and other texts as a list.
    """
    return _run("normalize", _batches.normalize, texts, output, options)


@overload
def lemmatize(texts: Source, *, output: File, **options: Unpack[LemmatizeOptions]) -> Path: ...
@overload
def lemmatize(texts: str, *, output: None = None, **options: Unpack[LemmatizeOptions]) -> str: ...
@overload
def lemmatize(
    texts: list[str] | os.PathLike[str], *, output: None = None, **options: Unpack[LemmatizeOptions]
) -> list[str]: ...
@overload
def lemmatize(texts: Texts, *, output: None = None, **options: Unpack[LemmatizeOptions]) -> Any: ...
@command("lemmatize")
def lemmatize(texts: Source, *, output: File | None = None, **options: Unpack[LemmatizeOptions]) -> Any:
    """Replaces each token by its lower-case lemma, with a space between them.

    A pandas or Arrow column comes back as one, and other texts as a list.
    """
    return _run("lemmatize", _batches.lemmatize, texts, output, options)


@overload
def tag(texts: Source, *, output: File, **options: Unpack[TagOptions]) -> Path: ...
@overload
def tag(texts: str, *, output: None = None, **options: Unpack[TagOptions]) -> Tagged: ...
@overload
def tag(texts: Texts, *, output: None = None, **options: Unpack[TagOptions]) -> Batch[Tagged]: ...
@command("tag")
def tag(texts: Source, *, output: File | None = None, **options: Unpack[TagOptions]) -> Any:
    """Gives each word its lemma, part of speech and features, and with `entities=True` finds names."""
    return _run("tag", _batches.tag, texts, output, options)


@overload
def classify(texts: Source, *, output: File, **options: Unpack[ClassifyOptions]) -> Path: ...
@overload
def classify(texts: str, *, output: None = None, **options: Unpack[ClassifyOptions]) -> Prediction: ...
@overload
def classify(texts: Texts, *, output: None = None, **options: Unpack[ClassifyOptions]) -> Predictions: ...
@command("classify")
def classify(texts: Source, *, output: File | None = None, **options: Unpack[ClassifyOptions]) -> Any:
    """Gives each text a label and its probability. `llm` needs an `output`; `dry_run` returns its estimate."""
    return _run("classify", _batches.classify, texts, output, options)


@overload
def embed(texts: Source, *, output: File, **options: Unpack[EmbedOptions]) -> Path: ...
@overload
def embed(texts: str | Texts, *, output: None = None, **options: Unpack[EmbedOptions]) -> NDArray[np.float32]: ...
@command("embed")
def embed(texts: Source, *, output: File | None = None, **options: Unpack[EmbedOptions]) -> Any:
    """Gives each text a row of a matrix, NaN for a null. With `level="word"`, each token of `tokenize` gets one."""
    return _run("embed", _batches.embed, texts, output, options)
