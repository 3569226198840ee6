"""A spaCy component: `nlp.add_pipe("anlam")` fills lemmas, tags, morphology, entities and sentences."""

import itertools
from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, MorphAnalysis, Span, Token
from spacy.util import filter_spans

import anlam
from anlam import _native
from anlam._opened import opened
from anlam._watch import Watcher

SPACE = "SPACE"


class Annotator:
    """Annotates spaCy's own tokens, each as one word. Sentences and entities that a `Doc` already has are kept."""

    def __init__(self, model: str | None = None, entities: bool | str = True, threads: int | None = None) -> None:
        self._options = {"model": model, "entities": entities, "threads": threads, "quiet": True}
        opened(_native.Tagger, "tag", self._options)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        """Annotates many documents at once, which is faster."""
        docs = iter(docs)
        while batch := list(itertools.islice(docs, batch_size)):
            self._split([doc for doc in batch if not doc.has_annotation("SENT_START")])
            sentences = [[token for token in sentence if not token.is_space] for doc in batch for sentence in doc.sents]
            given = [[(token.text, _touches_next(token)) for token in sentence] for sentence in sentences if sentence]
            tagger = opened(_native.Tagger, "tag", self._options)
            annotations = iter(tagger.annotate(given, Watcher(self._options)))
            for doc in batch:
                _annotate(doc, annotations)
            yield from batch

    def _split(self, docs: list[Doc]) -> None:
        for doc, tokenized in zip(docs, anlam.tokenize([doc.text for doc in docs], threads=1, quiet=True), strict=True):
            starts = set(
                {token.sentence: token.start for token in reversed(tokenized.tokens) if token.sentence}.values()
            )
            for token in doc:
                token.is_sent_start = token.i == 0 or token.idx in starts


def _touches_next(token: Token) -> bool:
    return not token.whitespace_ and token.i + 1 < len(token.doc) and not token.nbor().is_space


def _annotate(doc: Doc, annotations: Iterator[tuple[str | None, str | None, str | None, str | None]]) -> None:
    found: list[Span] = []
    is_open = has_entities = False
    for token in doc:
        if token.is_space:
            token.lemma_, token.pos_, token.tag_ = token.text, SPACE, SPACE
            continue
        lemma, upos, feats, entity = next(annotations)
        if lemma is not None:
            token.lemma_ = lemma
        if upos is not None:
            token.tag_, token.pos_ = upos, upos if upos in IDS else "X"
        # spaCy has no place for UniMorph's features, which have no names.
        if feats is not None and (not feats or "=" in feats):
            token.morph = MorphAnalysis(doc.vocab, feats)
        place, _, label = (entity or "").partition("-")
        if label:
            goes_on = is_open and place == "I" and found[-1].label_ == label and not token.is_sent_start
            found.append(Span(doc, found.pop().start if goes_on else token.i, token.i + 1, label))
        is_open, has_entities = bool(label), has_entities or entity is not None
    if has_entities:
        taken = {token.i for entity in doc.ents for token in entity}
        doc.set_ents(
            filter_spans([*doc.ents, *(span for span in found if taken.isdisjoint(range(span.start, span.end)))])
        )


@Language.factory(
    "anlam",
    default_config={"model": None, "entities": True, "threads": None},
    assigns=["token.lemma", "token.pos", "token.tag", "token.morph", "token.is_sent_start", "doc.ents"],
)
def make_annotator(nlp: Language, name: str, model: str | None, entities: bool | str, threads: int | None) -> Annotator:
    """`model` and `entities` are those of `anlam.tag`."""
    return Annotator(model, entities, threads)
