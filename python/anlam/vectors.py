"""Word vectors that answer the common calls of gensim's `KeyedVectors`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

from anlam import _native, tools
from anlam._scratch import Scratch
from anlam._watch import Watcher
from anlam.errors import UsageError
from anlam.models import Embedder

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from anlam._sources import File
    from anlam.options import ConvertOptions

    Floats = NDArray[np.float32]
    # A word, its index or a vector, perhaps with a weight.
    Term = str | int | NDArray[Any] | tuple[str | int | NDArray[Any], float]


class Vectors(Embedder):
    """Word vectors in anlam's, word2vec's, GloVe's or fastText's format.

    Words are looked up the Turkish way, so `IŞIK` finds `ışık`. A model with subwords also has vectors for words that
    are not `in` it.
    """

    threads: int | None = None
    """How many threads a search may use; `None` for all cores."""

    @classmethod
    def load(cls, name: File = "turkish") -> Self:
        """Opens a file, or by default the bundled vectors."""
        return super().load(name)

    @classmethod
    def from_arrays(cls, words: Iterable[str], vectors: ArrayLike, counts: Iterable[int] = ()) -> Self:
        """A model with a row of `vectors` for each word, and perhaps the words' frequencies."""
        import numpy as np

        scratch, matrix = Scratch("vectors.anlam"), np.ascontiguousarray(vectors, np.float32)
        if matrix.ndim != 2:
            raise UsageError(f"vectors must be a matrix with a row for each word, not of shape {matrix.shape}")
        _native.save_vectors(list(words), matrix, list(counts), os.fspath(scratch), Watcher({}))
        return cls.load(scratch)

    @classmethod
    def from_gensim(cls, keyed: Any) -> Self:
        """A copy of the words and vectors of a `gensim.models.KeyedVectors`."""
        counts = keyed.expandos.get("count", ())[: len(keyed)]
        return cls.from_arrays(map(str, keyed.index_to_key), keyed.vectors[: len(keyed)], map(int, counts))

    def to_gensim(self) -> Any:
        """A copy of its words and vectors as a `gensim.models.KeyedVectors`. Subwords stay behind."""
        import numpy as np
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.vector_size)
        keyed.index_to_key, keyed.key_to_index = list(self.index_to_key), dict(self.key_to_index)
        keyed.vectors, keyed.next_index = self.vectors.copy(), len(self)
        keyed.expandos["count"] = np.array(self._model.counts() or range(len(self), 0, -1), np.int64)
        return keyed

    def save(self, path: File, **options: Unpack[ConvertOptions]) -> Self:
        """Writes it in the format that the path's ending or `to` names, with the options of `anlam.convert`."""
        tools.convert(self, path, **options)
        return type(self)(os.path.abspath(path))

    @cached_property
    def _model(self) -> _native.Vectors:
        return _native.Vectors(os.fspath(self), self._watcher())

    def _open(self) -> object:
        return self._model

    def _watcher(self) -> Watcher:
        return Watcher({"threads": self.threads})

    @property
    def vector_size(self) -> int:
        """The length of a vector."""
        return self._model.dim()

    @cached_property
    def index_to_key(self) -> list[str]:
        """The words, as a rule the most frequent first."""
        return self._model.words()

    @cached_property
    def key_to_index(self) -> dict[str, int]:
        """Each word's row."""
        return {word: row for row, word in enumerate(self.index_to_key)}

    @property
    def vectors(self) -> Floats:
        """A read-only matrix with a row for each word. Floats are read in the mapped file; int8 is unpacked once."""
        import numpy as np

        self._model.unpack(self._watcher())
        return np.asarray(self._model)

    def __len__(self) -> int:
        return len(self._model)

    def __iter__(self) -> Iterator[str]:
        return iter(self.index_to_key)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._model.find(word) is not None

    def __getitem__(self, words: str | int | Iterable[str | int]) -> Floats:
        """A word's vector, or a matrix of several words' vectors."""
        import numpy as np

        if isinstance(words, str) or not isinstance(words, Iterable):
            return self.get_vector(words)
        return np.array([self.get_vector(word) for word in words], np.float32).reshape(-1, self.vector_size)

    def _word(self, key: str | int) -> str:
        return key if isinstance(key, str) else self.index_to_key[key]

    def get_vector(self, key: str | int, norm: bool = False) -> Floats:
        """A word's vector, with `norm` at unit length."""
        vector = self._model.vector(self._word(key), self._watcher())
        return _unit(vector) if norm else vector

    def most_similar(
        self,
        positive: Term | Sequence[Term] = (),
        negative: Term | Sequence[Term] = (),
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> list[tuple[str, float]]:
        """The `topn` words closest to the sum of `positive` less `negative`, with their cosines.

        The search is exact. `restrict_vocab` keeps it to that many of the first words.
        """
        import numpy as np

        terms = [*_weighted(positive, 1.0), *_weighted(negative, -1.0)]
        if not terms:
            raise UsageError("most_similar needs a word or a vector")
        query, left_out = np.zeros(self.vector_size, np.float32), []
        for term, weight in terms:
            if isinstance(term, np.ndarray):
                if term.shape != query.shape or not np.isfinite(term).all():
                    raise UsageError(f"a vector to search with must be {len(query)} finite numbers")
                query += weight * term
            else:
                query += weight * self.get_vector(term, norm=True)
                left_out.append(self._model.find(self._word(term)))
        known = [row for row in left_out if row is not None]
        return self._model.nearest(query.tolist(), known, max(topn, 0), restrict_vocab or None, self._watcher())

    def similar_by_word(self, word: str, topn: int = 10) -> list[tuple[str, float]]:
        """`most_similar` for one word."""
        return self.most_similar(word, topn=topn)

    def similar_by_vector(self, vector: NDArray[Any], topn: int = 10) -> list[tuple[str, float]]:
        """`most_similar` for one vector."""
        return self.most_similar(vector, topn=topn)

    def similarity(self, w1: str, w2: str) -> float:
        """The cosine between two words."""
        return float(self.get_vector(w1, norm=True) @ self.get_vector(w2, norm=True))

    def n_similarity(self, ws1: Iterable[str], ws2: Iterable[str]) -> float:
        """The cosine between the mean vectors of two sets of words."""
        return float(_unit(self[ws1].sum(axis=0)) @ _unit(self[ws2].sum(axis=0)))

    def doesnt_match(self, words: Iterable[str]) -> str:
        """The word that lies furthest from the mean of them all. Words with no vector are noted and left out."""
        units = {}
        for word in words:
            try:
                units[word] = self.get_vector(word, norm=True)
            except KeyError as unknown:
                self._watcher().note(f"{unknown}; it is left out")
        if not units:
            raise UsageError("the model has a vector for none of these words")
        mean = sum(units.values())
        return min(units, key=lambda word: (float(units[word] @ mean), word))


def _unit(vector: Floats) -> Floats:
    length = float(vector @ vector) ** 0.5
    return vector / length if length else vector


def _weighted(terms: Any, weight: float) -> list[tuple[Any, float]]:
    is_one = isinstance(terms, str) or not hasattr(terms, "__iter__") or _is_vector(terms)
    terms = [] if terms is None else [terms] if is_one else terms
    return [(term[0], term[1]) if isinstance(term, tuple | list) else (term, weight) for term in terms]


def _is_vector(value: Any) -> bool:
    return getattr(value, "ndim", 0) == 1 and value.dtype.kind == "f"
