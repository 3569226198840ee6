"""The jobs that make models.

They read files (a name, a `Path`, or a list of those) or what Python holds: texts, lists of tokens, dicts, or a pandas
or Arrow column or table. With no `output`, the model stays in a temporary file until it is saved or forgotten.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from anlam._call import call
from anlam._options import Options, command, listed, spelled
from anlam._scratch import Scratch
from anlam._sources import File, Source, files
from anlam.errors import UsageError
from anlam.models import Classifier, Embedder, Model, Tagger
from anlam.vectors import Vectors

if TYPE_CHECKING:
    from anlam import options as o

Made = TypeVar("Made", bound=Model)


def _make(kind: type[Made], name: str, inputs: Iterable[object], output: File | None, options: Options) -> Made:
    if isinstance(encoder := options.get("encoder"), Model) and encoder.is_temporary:
        raise UsageError("a model only names its encoder, and this one is temporary; save the encoder first")
    place = Scratch(name.split()[-1]) if output is None else output
    call(name, inputs, options, place)
    return kind(place if isinstance(place, Scratch) else os.path.abspath(spelled(place)))


@command("train vectors")
def train_vectors(texts: Source, *, output: File | None = None, **options: Unpack[o.TrainVectorsOptions]) -> Vectors:
    """Trains word vectors. Ctrl-C leaves a checkpoint beside `output`, which `resume=True` goes on from."""
    return _make(Vectors, "train vectors", files(texts), output, options)


@command("train documents")
def train_documents(
    texts: Source, *, output: File | None = None, **options: Unpack[o.TrainDocumentsOptions]
) -> Embedder:
    """Trains paragraph vectors."""
    return _make(Embedder, "train documents", files(texts), output, options)


@command("train tagger")
def train_tagger(
    treebanks: File | Iterable[File], *, output: File | None = None, **options: Unpack[o.TrainTaggerOptions]
) -> Tagger:
    """Trains a tagger on CoNLL-U files, or on files of entities."""
    return _make(Tagger, "train tagger", listed(treebanks), output, options)


@command("train classifier")
def train_classifier(
    texts: Source,
    labels: Iterable[Any] | None = None,
    *,
    output: File | None = None,
    **options: Unpack[o.TrainClassifierOptions],
) -> Classifier:
    """Trains a classifier on texts and their `labels`, or on files or a table that hold both."""
    return _make(Classifier, "train classifier", files(texts, labels), output, options)


@command("train tokenizer")
def train_tokenizer(texts: Source, *, output: File | None = None, **options: Unpack[o.TrainTokenizerOptions]) -> Model:
    """Learns a byte-pair tokenizer."""
    return _make(Model, "train tokenizer", files(texts), output, options)


@command("train encoder")
def train_encoder(texts: Source, *, output: File | None = None, **options: Unpack[o.TrainEncoderOptions]) -> Embedder:
    """Trains a masked language model, or with `from_` goes on training one."""
    return _make(Embedder, "train encoder", files(texts), output, options)


@command("train elmo")
def train_elmo(texts: Source, *, output: File | None = None, **options: Unpack[o.TrainElmoOptions]) -> Embedder:
    """Trains an ELMo."""
    return _make(Embedder, "train elmo", files(texts), output, options)


@command("distill")
def distill(
    encoder: File, texts: Source, *, output: File | None = None, **options: Unpack[o.DistillOptions]
) -> Vectors:
    """Makes word vectors from an encoder and a text."""
    return _make(Vectors, "distill", [encoder, *files(texts)], output, options)


@command("merge")
def merge(models: Iterable[File], *, output: File | None = None, **options: Unpack[o.MergeOptions]) -> Vectors:
    """Makes one set of word vectors of several."""
    return _make(Vectors, "merge", listed(models), output, options)
