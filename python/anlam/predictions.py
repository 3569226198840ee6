"""What a classifier says of texts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from anlam.results import Tabular

if TYPE_CHECKING:
    import numpy as np
    import pandas
    from numpy.typing import NDArray

    from anlam._options import Options

# The class of a null text, and of one below the threshold.
NO_CLASS = -1


class Prediction(NamedTuple):
    """One text's label and its probability. The label is `None` below the threshold."""

    label: str | None
    score: float
    probabilities: dict[str, float]
    explanation: str | None


class Predictions(Tabular, Sequence[Prediction]):
    """The predictions for many texts, in their order. A null text has no label, and NaN for its numbers."""

    classes: list[str]
    """The classifier's labels."""
    probabilities: NDArray[np.float32]
    """A row for each text, and a column for each of `classes`."""
    chosen: NDArray[np.int32]
    """The place of each text's label among `classes`, or -1 if it has none."""
    scores: NDArray[np.float32]
    """The probability of each text's likeliest label."""

    def __init__(
        self,
        classes: list[str],
        chosen: NDArray[np.int32],
        probabilities: NDArray[np.float32],
        explanations: list[str | None] | None,
        options: Options,
        index: Any = None,
    ) -> None:
        import numpy as np

        self.classes, self.probabilities = classes, probabilities
        self.scores = probabilities[np.arange(len(chosen)), chosen]
        self.chosen = np.where(self.scores >= (options.get("threshold") or 0), chosen, NO_CLASS)
        self._explanations, self._index = explanations, index
        self._top, self._all = min(options.get("top") or 1, len(classes)), bool(options.get("all"))

    @property
    def labels(self) -> NDArray[np.object_]:
        """Each text's label, or `None`."""
        return self._names(self.chosen)

    def _names(self, classes: NDArray[np.integer[Any]]) -> NDArray[np.object_]:
        import numpy as np

        return np.array([*self.classes, None], np.object_).take(classes)

    @overload
    def __getitem__(self, place: int) -> Prediction: ...
    @overload
    def __getitem__(self, place: slice) -> list[Prediction]: ...
    def __getitem__(self, place: int | slice) -> Prediction | list[Prediction]:
        if isinstance(place, slice):
            return [self[one] for one in range(len(self))[place]]
        label = None if self.chosen[place] == NO_CLASS else self.classes[self.chosen[place]]
        probabilities = dict(zip(self.classes, self.probabilities[place].tolist(), strict=True))
        explanation = self._explanations[place] if self._explanations else None
        return Prediction(label, float(self.scores[place]), probabilities, explanation)

    def __len__(self) -> int:
        return len(self.chosen)

    def __repr__(self) -> str:
        return f"<predictions for {len(self)} texts: {self.labels}>"

    def _columns(self, names: Callable[[Any], Any], numbers: Callable[[Any], Any]) -> dict[str, Any]:
        """The columns that `anlam classify` adds to a table."""
        import numpy as np

        columns = {"label": names(self.chosen), "score": numbers(self.scores)}
        if self._top > 1:
            ranking = np.argsort(-self.probabilities, axis=1, kind="stable")
            for rank in range(1, self._top):
                columns[f"label_{rank + 1}"] = names(np.where(np.isnan(self.scores), NO_CLASS, ranking[:, rank]))
                columns[f"score_{rank + 1}"] = numbers(self.probabilities[np.arange(len(self)), ranking[:, rank]])
        if self._all:
            columns |= {f"p_{name}": numbers(self.probabilities[:, place]) for place, name in enumerate(self.classes)}
        return columns if self._explanations is None else columns | {"explanation": self._explanations}

    def rows(self) -> Iterator[dict[str, Any]]:
        columns = self._columns(self._names, lambda numbers: map(float, numbers))
        return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))

    def to_pandas(self) -> pandas.DataFrame:
        """The columns that `anlam classify` adds to a table, on the index of the texts if they had one."""
        import pandas

        return pandas.DataFrame(self._columns(self._names, lambda numbers: numbers), index=self._index)

    def to_arrow(self) -> Any:
        """The same columns as a `pyarrow.RecordBatch`."""
        import pyarrow as pa

        classes = pa.array(self.classes, pa.string())
        columns = self._columns(
            lambda chosen: classes.take(pa.array(chosen, mask=chosen == NO_CLASS)),
            lambda numbers: pa.array(numbers, from_pandas=True),
        )
        typed = {name: pa.array(one, pa.string()) if isinstance(one, list) else one for name, one in columns.items()}
        return pa.record_batch(typed)
