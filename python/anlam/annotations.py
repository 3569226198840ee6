"""Texts with their tokens, words and entities. Offsets count characters, so `text[start:end]` is the token."""

import json
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar, overload

from anlam.results import Tabular

Item = TypeVar("Item")


class Token(NamedTuple):
    """A token, as it is spelled in the text. `norm` is its form in a model's vocabulary."""

    text: str
    kind: str
    norm: str
    sentence: int
    start: int
    end: int


class Word(NamedTuple):
    """A syntactic word. The words of one token, such as `geliyor` and `du`, share that token's offsets."""

    form: str
    lemma: str | None
    upos: str | None
    feats: str | None
    entity: str | None
    sentence: int
    start: int
    end: int


class Entity(NamedTuple):
    """A name, a place, a date or the like."""

    text: str
    label: str
    start: int
    end: int


class _Annotated(Tabular, Sequence[Item]):
    """One text. Its Python objects are made when they are first asked for."""

    def __init__(self, line: bytes) -> None:
        self._line = line

    @cached_property
    def _data(self) -> Any:
        return json.loads(self._line)

    @property
    @abstractmethod
    def _items(self) -> list[Item]: ...

    @property
    def text(self) -> str:
        """The text as it was given."""
        return str(self._data["text"])

    @overload
    def __getitem__(self, place: int) -> Item: ...
    @overload
    def __getitem__(self, place: slice) -> list[Item]: ...
    def __getitem__(self, place: int | slice) -> Item | list[Item]:
        return self._items[place]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        return self._items == (other._items if isinstance(other, _Annotated) else other)

    def __repr__(self) -> str:
        return repr(self._items)


class Tokenized(_Annotated[str]):
    """A text's tokens, as a sequence of strings."""

    @cached_property
    def _items(self) -> list[str]:
        return [token for sentence in self.sentences for token in sentence]

    @property
    def sentences(self) -> list[list[str]]:
        """The tokens of each sentence."""
        return [[token["text"] for token in sentence["tokens"]] for sentence in self._data["sentences"]]

    @property
    def tokens(self) -> list[Token]:
        """The tokens with their kinds and offsets."""
        sentences = enumerate(self._data["sentences"])
        return [Token(sentence=place, **token) for place, sentence in sentences for token in sentence["tokens"]]

    def rows(self) -> Iterator[dict[str, Any]]:
        return (token._asdict() for token in self.tokens)


class Tagged(_Annotated[Word]):
    """A text's words, as a sequence."""

    @cached_property
    def _items(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence]

    @property
    def sentences(self) -> list[list[Word]]:
        """The words of each sentence."""
        return [list(_words(sentence, place)) for place, sentence in enumerate(self._data["sentences"])]

    @property
    def entities(self) -> list[Entity]:
        """What `entities=True` found."""
        found = (entity for sentence in self._data["sentences"] for entity in sentence.get("entities", ()))
        return [Entity(*(entity[field] for field in Entity._fields)) for entity in found]

    def rows(self) -> Iterator[dict[str, Any]]:
        return (word._asdict() for word in self)


def _words(sentence: Any, number: int) -> Iterator[Word]:
    labels = {place: entity["label"] for entity in sentence.get("entities", ()) for place in range(*entity["tokens"])}
    for place, token in enumerate(sentence["tokens"]):
        for word in token["words"]:
            tags = (word.get("lemma"), word.get("upos"), word.get("feats"), labels.get(place))
            yield Word(word["form"], *tags, number, token["start"], token["end"])


Text = TypeVar("Text", Tokenized, Tagged)


class Batch(Tabular, Sequence[Text], Generic[Text]):
    """The results for many texts, in their order. A null text's is `None`."""

    def __init__(self, kind: type[Text], lines: list[bytes | None], index: Any = None) -> None:
        self._kind: type[Text] = kind
        self._lines, self._index = lines, index

    @overload
    def __getitem__(self, place: int) -> Text: ...
    @overload
    def __getitem__(self, place: slice) -> "Batch[Text]": ...
    def __getitem__(self, place: int | slice) -> Any:
        if isinstance(place, slice):
            return Batch(self._kind, self._lines[place], None if self._index is None else self._index[place])
        line = self._lines[place]
        return line and self._kind(line)

    def __len__(self) -> int:
        return len(self._lines)

    def __repr__(self) -> str:
        return f"<{len(self)} {self._kind.__name__.lower()} texts>"

    def rows(self) -> Iterator[dict[str, Any]]:
        """A row for each token or word. `row` is its text's place, or its label in a pandas column's index."""
        for label, text in zip(range(len(self)) if self._index is None else self._index, self, strict=True):
            yield from ({"row": label, **row} for row in (text.rows() if text else ()))
