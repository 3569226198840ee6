"""Saved models. Each can be passed wherever an option takes a model's name."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Self, Unpack

from anlam import _native, rows, tools
from anlam._opened import opened
from anlam._options import MODEL_NAMES, spelled
from anlam._scratch import Scratch
from anlam.errors import OutputExistsError, UsageError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from anlam._sources import File
    from anlam.options import ClassifyOptions, EmbedOptions, LemmatizeOptions, TagOptions
    from anlam.results import Result


class Model:
    """A bundled model, a file, a folder, or `hf:owner/name`.

    It pickles as its name, so a worker maps the same file. One that was trained with no `output` has only a temporary
    file, and pickles whole.
    """

    def __init__(self, name: File) -> None:
        if isinstance(name, Model):
            name = name._name
        elif not isinstance(name, Scratch):
            name = spelled(name)
            # It must outlast a change of the working directory.
            name = os.path.abspath(name) if name not in MODEL_NAMES and os.path.exists(name) else name
        self._name: File = name

    @classmethod
    def load(cls, name: File) -> Self:
        """Opens a model now, so that a wrong name or a damaged file shows at once."""
        model = cls(name)
        model._open()
        return model

    def _open(self) -> object:
        return self.info()

    @property
    def is_temporary(self) -> bool:
        """Whether its file goes when this object does."""
        return isinstance(self._name, Scratch)

    def info(self) -> Result:
        """Its size, settings, sources and scores."""
        return tools.info(self)

    def save(self, path: File, *, force: bool = False) -> Self:
        """Copies the model's file or folder to `path`, and returns the model that is there."""
        import shutil
        import tempfile

        if os.fspath(self) in MODEL_NAMES or not os.path.exists(self):
            raise UsageError(f"{os.fspath(self)} is no file or folder to copy; load it by its name")
        if os.path.isdir(path):
            raise OutputExistsError(f"{os.fspath(path)} is a folder; choose another path")
        if os.path.lexists(path) and not force:
            raise OutputExistsError(f"{os.fspath(path)} already exists; pass force=True to replace it")
        # Writing in place would damage the file for whoever has it mapped.
        with tempfile.TemporaryDirectory(prefix=".anlam-", dir=os.path.dirname(os.path.abspath(path))) as folder:
            copy = os.path.join(folder, "model")
            shutil.copytree(self, copy) if os.path.isdir(self) else shutil.copyfile(self, copy)
            os.replace(copy, path)
        return type(self)(os.path.abspath(path))

    def __fspath__(self) -> str:
        return os.fspath(self._name)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._name,)

    def __repr__(self) -> str:
        return f"anlam.{type(self).__name__}({os.fspath(self)!r})"

    def _with(self, options: Any) -> Any:
        return {**options, "model": self}


class Tagger(Model):
    """A model of lemmas, parts of speech and features, or of entities."""

    def _open(self) -> object:
        return opened(_native.Tagger, "tag", {"model": self})

    def tag(self, texts: Any, **options: Unpack[TagOptions]) -> Any:
        """`anlam.tag` with this model."""
        return rows.tag(texts, **self._with(options))

    def lemmatize(self, texts: Any, **options: Unpack[LemmatizeOptions]) -> Any:
        """`anlam.lemmatize` with this model."""
        return rows.lemmatize(texts, **self._with(options))


class Classifier(Model):
    """A model that labels texts."""

    def _open(self) -> _native.Classifier:
        return opened(_native.Classifier, "classify", {"model": self})

    @property
    def labels(self) -> list[str]:
        """The labels that it chooses among."""
        return self._open().labels()

    def classify(self, texts: Any, **options: Unpack[ClassifyOptions]) -> Any:
        """`anlam.classify` with this model."""
        return rows.classify(texts, **self._with(options))


class Embedder(Model):
    """A model that gives texts vectors: paragraph vectors, an encoder or word vectors."""

    def _open(self) -> object:
        return opened(_native.Embedder, "embed", {"model": self})

    def embed(self, texts: Any, **options: Unpack[EmbedOptions]) -> NDArray[np.float32]:
        """`anlam.embed` with this model."""
        vectors: NDArray[np.float32] = rows.embed(texts, **self._with(options))
        return vectors
