"""Estimators for scikit-learn's `Pipeline`, `GridSearchCV` and the rest. They take texts, as its vectorizers do."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

import anlam
from anlam._columns import is_null
from anlam._options import Options, keywords, lookup, option_help
from anlam._sources import is_table, values
from anlam.errors import InputError

if TYPE_CHECKING:
    from anlam import options as o

# They are about files, which an estimator neither reads nor writes.
OF_FILES = ("output", "force", "resume", "text_column", "label_column", "label_map", "no_header", "sheet", "json")
# They bear on using a model as well as on training it.
OF_RUNNING = ("threads", "quiet", "precision", "device")


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """Its parameters are a command's options, and `None` stands for an option's default."""

    _command: str
    _names: list[str]

    def __init_subclass__(cls, command: str | None = None, **rest: Any) -> None:
        if command is not None:
            cls._command, cls._names = command, [name for name in keywords(command) if name not in (*OF_FILES, "level")]
            cls.__doc__ = (
                f"{cls.__doc__}\n\n    Parameters, as for `anlam {command}`:\n\n{option_help(command, cls._names)}"
            )
            # scikit-learn finds an estimator's parameters in this signature.
            parameters = [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
            parameters += [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in cls._names]
            vars(cls.__init__)["__signature__"] = inspect.Signature(parameters)
        super().__init_subclass__(**rest)

    def _store(self, options: Options) -> None:
        for name in options:
            if lookup(self._command, name).name not in self._names:
                raise TypeError(f"{type(self).__name__} has no parameter {name!r}")
        for name in self._names:
            setattr(self, name, options.get(name))

    def _options(self, names: tuple[str, ...] | None = None) -> Any:
        given = {name: getattr(self, name) for name in self._names if names is None or name in names}
        return {"quiet": True} | {name: value for name, value in given.items() if value is not None}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def _texts(X: Any) -> list[str]:
    """A missing text counts as an empty one, since every row needs an answer."""
    if isinstance(X, str):
        raise InputError("X is a list or a column of texts, not one text")
    if is_table(X) or getattr(X, "ndim", 1) == 2:
        if X.shape[1] != 1:
            raise InputError(f"X is one column of texts, not {X.shape[1]} columns")
        X = np.asarray(X)[:, 0]
    return ["" if is_null(text) else text for text in values(X)]


class TextClassifier(ClassifierMixin, _Estimator, command="train classifier"):  # type: ignore[misc]
    """Labels texts. After `fit`, `model_` is an `anlam.Classifier`, which can be saved for the command line."""

    def __init__(self, **options: Unpack[o.TrainClassifierOptions]) -> None:
        self._store(options)

    def fit(self, X: Any, y: Any) -> Self:
        """Trains on texts and their labels."""
        check_classification_targets(y := column_or_1d(y, warn=True))
        classes, places = np.unique(y, return_inverse=True)
        names = [" ".join(str(label).split()) for label in classes]
        model = anlam.train_classifier(_texts(X), (names[place] for place in places), **self._options())
        if sorted(model.labels) != sorted(names):
            lost = sorted(set(names) - set(model.labels)) or names
            raise InputError(f"these labels are blank, or differ from others only in case or spacing: {lost}")
        self.classes_, self.model_ = classes, model
        self._columns = [model.labels.index(name) for name in names]
        return self

    def _predictions(self, X: Any) -> anlam.Predictions:
        check_is_fitted(self)
        predictions: anlam.Predictions = self.model_.classify(_texts(X), **self._options(OF_RUNNING))
        return predictions

    def predict(self, X: Any) -> NDArray[Any]:
        """Each text's label."""
        chosen = self._predictions(X).chosen
        labels: NDArray[Any] = self.classes_[np.argsort(self._columns)[chosen]]
        return labels

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """A row for each text, with the probability of each of `classes_`."""
        probabilities = self._predictions(X).probabilities[:, self._columns].astype(np.float64)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities


class DocumentEmbedder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Estimator, command="train documents"):  # type: ignore[misc]
    """Trains paragraph vectors on the texts of `fit`, and gives any text its vector."""

    def __init__(self, **options: Unpack[o.TrainDocumentsOptions]) -> None:
        self._store(options)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Trains on texts."""
        self.model_ = anlam.train_documents(({"text": text} for text in _texts(X)), **self._options())
        self._n_features_out = self.model_.embed([]).shape[1]
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """A row for each text."""
        check_is_fitted(self)
        return self.model_.embed(_texts(X), **self._options(OF_RUNNING))


class TextEmbedder(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Estimator, command="embed"):  # type: ignore[misc]
    """Gives texts the vectors of a model that is trained already, such as an encoder."""

    def __init__(self, **options: Unpack[o.EmbedOptions]) -> None:
        self._store(options)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Opens the model, and learns nothing."""
        self.dim_ = self._n_features_out = anlam.embed([], **self._options()).shape[1]
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """A row for each text."""
        vectors: NDArray[np.float32] = anlam.embed(_texts(X), **self._options())
        return vectors
