"""The commands that ask a model one question, or move files."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from anlam._call import call
from anlam._options import command, listed
from anlam._sources import File, Source, files
from anlam.results import Result

if TYPE_CHECKING:
    from anlam import options as o


@command("near")
def near(words: str | Iterable[str], **options: Unpack[o.NearOptions]) -> Result:
    """The words closest to a word or a sum of words, or the stored documents closest to a text.

    It opens the model for each call; `Vectors.most_similar` keeps it open.
    """
    return Result(*call("near", listed(words), options))


@command("analogy")
def analogy(a: str, b: str, c: str, **options: Unpack[o.AnalogyOptions]) -> Result:
    """The answers to "a is to b as c is to what?"."""
    return Result(*call("analogy", [a, b, c], options))


@command("similarity")
def similarity(a: str, b: str, **options: Unpack[o.SimilarityOptions]) -> float:
    """The cosine between two words."""
    return float(call("similarity", [a, b], options)[0]["score"])


@command("fill-mask")
def fill_mask(text: str, **options: Unpack[o.FillMaskOptions]) -> Result:
    """For each `[MASK]` in a text, the tokens that a masked language model would put there."""
    return Result(*call("fill-mask", [text], options))


@command("corpus")
def corpus(texts: Source, *, output: File, **options: Unpack[o.CorpusOptions]) -> Result:
    """Turns raw text, tables, web pages or a Wikipedia dump into a clean, shuffled training text."""
    return Result(*call("corpus", files(texts), options, output))


@command("convert")
def convert(model: File, output: File, **options: Unpack[o.ConvertOptions]) -> Result:
    """Writes word vectors in another format, or merges an adapter into its encoder."""
    return Result(*call("convert", [model, output], options))


@command("info")
def info(model: File, **options: Unpack[o.InfoOptions]) -> Result:
    """A model's format, size, settings, sources and scores."""
    return Result(*call("info", [model], options))


@command("data list")
def data_list(**options: Unpack[o.DataListOptions]) -> Result:
    """What can be downloaded, under which licence, and what the cache holds."""
    return Result(*call("data list", [], options))


@command("data get")
def data_get(names: str | Iterable[str], **options: Unpack[o.DataGetOptions]) -> list[Path]:
    """Downloads data sets from their publishers into the cache, and returns their paths."""
    return [Path(entry["path"]) for entry in call("data get", listed(names), options)[0]]
