"""The jobs that score models, compare their scores and draw pictures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from anlam._call import call
from anlam._options import Options, command, listed
from anlam._scratch import Scratch
from anlam._sources import File, Source, files
from anlam.results import Picture, Scores

if TYPE_CHECKING:
    from anlam import options as o


@command("eval vectors")
def eval_vectors(
    models: File | Iterable[File], *, output: File | None = None, **options: Unpack[o.EvalVectorsOptions]
) -> Scores:
    """Scores word vectors on analogies, word similarity or probes."""
    return Scores(*call("eval vectors", listed(models), options, output))


@command("eval tagger")
def eval_tagger(treebank: File, *, output: File | None = None, **options: Unpack[o.EvalTaggerOptions]) -> Scores:
    """Scores a tagger on annotated sentences."""
    return Scores(*call("eval tagger", [treebank], options, output))


@command("eval classifier")
def eval_classifier(
    texts: Source,
    gold: Iterable[Any] | None = None,
    *,
    output: File | None = None,
    **options: Unpack[o.EvalClassifierOptions],
) -> Scores:
    """Scores a classifier, or compares methods on folds.

    It takes texts and their `gold` labels, or files or a table that hold both. `grid` takes a dict, such as
    `{"cost": [0.1, 1]}`.
    """
    return Scores(*call("eval classifier", files(texts, gold), options, output))


@command("report")
def report(
    results: Scores | File | Iterable[Scores | File], *, output: File | None = None, **options: Unpack[o.ReportOptions]
) -> Scores:
    """Compares results. With no `output`, `str()` of the report is the document."""
    given = [results] if isinstance(results, Scores) else listed(results)
    return Scores(*call("report", map(_saved, given), options, output))


def _saved(result: Scores | File) -> File:
    if not isinstance(result, Scores):
        return result
    scratch = Scratch("scores.json")
    result.save(scratch)
    return scratch


def _draw(name: str, inputs: Iterable[object], rows: str, output: File | None, options: Options) -> Picture:
    place = Scratch("plot.svg") if output is None else output
    data, _ = call(name, inputs, options, place)
    return Picture(data, rows, Path(place).read_bytes())


@command("plot words")
def plot_words(
    groups: str | Iterable[str] | Mapping[str, str | Iterable[str]] = (),
    *,
    output: File | None = None,
    **options: Unpack[o.PlotWordsOptions],
) -> Picture:
    """Draws groups of words in a plane: `{"meyve": ["elma", "armut"]}`, or `["meyve: elma armut"]`."""
    if isinstance(groups, Mapping):
        groups = [f"{name}: {' '.join(listed(words))}" for name, words in groups.items()]
    return _draw("plot words", listed(groups), "points", output, options)


@command("plot timeline")
def plot_timeline(rows: Source, *, output: File | None = None, **options: Unpack[o.PlotTimelineOptions]) -> Picture:
    """Draws the daily mean of labels, from a table with a date and a label in each row. `values` takes a dict."""
    return _draw("plot timeline", files(rows), "days", output, options)
