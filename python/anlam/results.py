"""Results that turn into a DataFrame and show as a table in a notebook."""

from __future__ import annotations

import itertools
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

    from anlam._sources import File

SHOWN_ROWS = 50


class Tabular(ABC):
    """A result that can be laid out as a table."""

    @abstractmethod
    def rows(self) -> Iterator[dict[str, Any]]:
        """Its rows, each by column name."""

    def to_pandas(self) -> pandas.DataFrame:
        """Its rows as a DataFrame."""
        import pandas

        return pandas.DataFrame(list(self.rows()))

    def _repr_html_(self) -> str:
        rows = list(itertools.islice(self.rows(), SHOWN_ROWS + 1))
        names = list(dict.fromkeys(name for row in rows for name in row))
        lines = ["".join(f"<td>{_cell(row.get(name))}</td>" for name in names) for row in rows[:SHOWN_ROWS]]
        heading = "".join(f"<th>{_cell(name)}</th>" for name in names)
        more = f"<p>The first {SHOWN_ROWS} rows; to_pandas() has all.</p>" if len(rows) > SHOWN_ROWS else ""
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        # Notebooks would set what lies between two dollar signs as mathematics.
        start = '<table class="dataframe tex2jax_ignore mathjax_ignore">'
        return f"{start}<thead><tr>{heading}</tr></thead><tbody>{body}</tbody></table>{more}"


def _cell(value: object) -> str:
    import html

    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else html.escape(str(value))


def _flat(fields: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        flat |= _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else {prefix + name: value}
    return flat


class Result(Tabular):
    """A command's result. It prints as on the command line, and is indexed like its `data`."""

    data: Any
    """The lists and dicts that the command prints under `--json`."""

    def __init__(self, data: Any, text: str, rows: str | None = None) -> None:
        """`rows` names the list in `data` that holds the table, if it is not all of `data`."""
        self.data, self._text, self._rows = data, text, rows

    def __getitem__(self, key: int | str | slice) -> Any:
        return self.data[key]

    def __iter__(self) -> Iterator[Any]:
        yield from self.data

    def __len__(self) -> int:
        return len(self.data)

    def __repr__(self) -> str:
        return self._text.rstrip("\n") or json.dumps(self.data, ensure_ascii=False)

    def rows(self) -> Iterator[dict[str, Any]]:
        table = self.data[self._rows] if self._rows else self.data
        for place, row in enumerate(table if isinstance(table, list) else [table]):
            yield from ({"group": place, **_flat(part)} for part in row) if isinstance(row, list) else [_flat(row)]


class Scores(Result):
    """What an evaluation or a report found. `anlam.report` compares several."""

    def __init__(self, data: Any, text: str) -> None:
        super().__init__(data, text, "scores")

    def rows(self) -> Iterator[dict[str, Any]]:
        """A row for each score, those of whole tasks first. `low` and `high` bound its 95% interval."""
        for score in sorted(self.data["scores"], key=lambda score: score["category"] is not None):
            low, high = score["interval"] or (None, None)
            first = {name: score[name] for name in ("model", "task", "category", "metric", "value")}
            rest = {name: value for name, value in score.items() if name not in ("interval", "resamples")}
            yield first | {"low": low, "high": high} | rest

    def save(self, path: File) -> None:
        """Writes the result file that `report` reads."""
        Path(path).write_text(json.dumps(self.data, ensure_ascii=False), encoding="utf-8")


class Picture(Result):
    """A plot. A notebook shows the picture, and `to_pandas()` gives the numbers behind it."""

    image: bytes
    """The SVG or PNG file."""

    def __init__(self, data: Any, rows: str, image: bytes) -> None:
        super().__init__(data, f"<a picture of {len(data[rows])} {rows}>", rows)
        self.image = image

    def _repr_mimebundle_(self, **_filters: object) -> dict[str, str]:
        import base64

        kind = "image/png" if self.image.startswith(b"\x89PNG") else "image/svg+xml"
        encoded = base64.b64encode(self.image).decode()
        return {"text/html": f'<img src="data:{kind};base64,{encoded}" style="max-width: 100%">'} | {
            kind: encoded if kind == "image/png" else self.image.decode()
        }
