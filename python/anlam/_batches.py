"""The row-by-row jobs, on one column of texts in memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from anlam import _native
from anlam._columns import Column
from anlam._opened import opened
from anlam._options import Options, check
from anlam._watch import Watcher
from anlam.annotations import Batch, Tagged, Tokenized
from anlam.predictions import Predictions

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


def tokenize(column: Column, options: Options) -> Batch[Tokenized]:
    return Batch(Tokenized, column.with_nulls(_native.tokenize(column.texts, Watcher(options))), column.index)


def normalize(column: Column, options: Options) -> Any:
    return column.strings(
        opened(_native.Rewriter.normalize, "normalize", options).apply(column.texts, Watcher(options))
    )


def lemmatize(column: Column, options: Options) -> Any:
    return column.strings(
        opened(_native.Rewriter.lemmatize, "lemmatize", options).apply(column.texts, Watcher(options))
    )


def tag(column: Column, options: Options) -> Batch[Tagged]:
    lines = opened(_native.Tagger, "tag", options).json(column.texts, Watcher(options))
    return Batch(Tagged, column.with_nulls(lines), column.index)


def tag_columns(column: Column, options: Options) -> dict[str, Any]:
    columns = opened(_native.Tagger, "tag", options).columns(column.texts, Watcher(options))
    return {name: column.strings(strings) for name, strings in columns}


def classify(column: Column, options: Options) -> Predictions:
    check("threshold", options.get("threshold"))
    check("top", options.get("top"))
    classifier, watcher = opened(_native.Classifier, "classify", options), Watcher(options)
    classes, (chosen, probabilities) = classifier.labels(), classifier.predict(column.texts, watcher)
    probabilities = probabilities.reshape(-1, len(classes))
    probabilities[column.nulls] = float("nan")
    explanations = None
    if options.get("explain"):
        explanations = column.with_nulls(classifier.explain(column.texts, chosen.tolist(), watcher))
    return Predictions(classes, chosen, probabilities, explanations, options, column.index)


def embed(column: Column, options: Options) -> NDArray[np.float32]:
    embedder, watcher = opened(_native.Embedder, "embed", options), Watcher(options)
    vectors = embedder.embed(column.texts, watcher).reshape(-1, embedder.dim())
    if options.get("level") != "word":
        vectors[column.nulls] = float("nan")
    if zeros := (~vectors[vectors[:, 0] == 0].any(axis=1)).sum():
        watcher.note(f"{zeros} of {len(vectors)} vectors are zeros, because the model knows nothing in them")
    return vectors
