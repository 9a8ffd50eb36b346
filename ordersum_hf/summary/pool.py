"""The scored sentences that a summary is chosen from, whether they come from one document or many."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ..candidates.coverage import WordOdds
from ..candidates.reranking import Candidates
from ..candidates.sets import Reader, usual_count
from ..settings import Settings
from ..text.words import canonical, count_words
from .scored import ScoredDocument

_MOST_EXTRA_SENTENCES = 4
# A byline or a "see also" may stand above the real opening, and is short.
_OPENINGS_TRIED, _SHORTEST_OPENING = 3, 7


@dataclass(frozen=True)
class Pool:
    """A sentence's place is its number, counted straight through the documents."""

    sentences: list[str]
    sources: list[tuple[int, int]]
    """Each sentence's document, and its index there."""
    logits: list[float]
    eligible: list[int]
    last_resorts: list[int]
    """Both run from best to worst. Blank sentences, all but the best copy of a repeated one, and those under
    `min_score` are in neither."""
    distinct: int
    """How many there would be without `min_score`."""
    dependent: frozenset[int]
    """Sentences that should not open a summary."""
    leaning: frozenset[int]
    """Those that need their neighbour directly before them."""
    lead: frozenset[int]
    """The texts' own abstracts or leads."""
    opening: int | None
    """The sentence by which a single text says what it is about, if its layout shows one."""
    documents: int
    sizes: list[int]
    """The lengths to choose among when none is asked for."""
    usual_words: int | None
    """In their place, for a long text and a model whose summaries grow."""
    blocks_trigrams: bool
    """Whether the model's own choice does."""
    words: list[WordOdds]
    """Each document's, if the model has a word head."""
    subject: int | None
    """If the model has learned from a reader: its best opening, of the fullest text. A short text's scores run high."""
    candidates: Candidates | None
    precedence: np.ndarray | None
    reader: Reader | None = None
    """The last three compare sentences within a document, so a pool of several has none."""

    def __len__(self) -> int:
        return len(self.eligible) + len(self.last_resorts)


def build_pool(scored: Sequence[ScoredDocument], config: Settings, min_score: float = 0.0) -> Pool:
    documents = [document for document in scored if document.sentences]
    sentences = [sentence for document in documents for sentence in document.sentences]
    sources = [(number, index) for number, document in enumerate(scored) for index in range(len(document.sentences))]
    logits = [logit for document in documents for logit in document.logits.tolist()]
    starts = list(accumulate((len(document.sentences) for document in documents), initial=0))

    def places(marked: Callable[[ScoredDocument], Iterable[int]]) -> frozenset[int]:
        return frozenset(start + index for start, own in zip(starts, documents, strict=False) for index in marked(own))

    dependent, leaning = places(lambda own: own.dependent), places(lambda own: own.leaning)
    best: dict[str, int] = {}
    for place in np.argsort(np.negative(logits), kind="stable").tolist():
        best.setdefault(canonical(sentences[place]), place)
    best.pop("", None)
    distinct = len(best)
    if min_score:
        scores = [score for document in documents for score in document.scores]
        best = {text: place for text, place in best.items() if scores[place] >= min_score}
    eligible = set(best.values()) - places(lambda own: own.clutter)
    readable = [place for place in best.values() if place in eligible]
    for place in sorted(leaning & dependent):
        if place - 1 not in eligible:
            eligible.discard(place)

    subject = None
    if documents and documents[0].reader is not None:
        fullest = max(range(len(scored)), key=lambda number: sum(map(len, scored[number].sentences)))
        openers = (place for place in readable if place not in dependent)
        subject = next((place for place in openers if sources[place][0] == fullest), None)

    candidates = precedence = reader = opening = usual_words = None
    sizes = config.sizes
    if len(documents) == 1:
        (only,) = documents
        precedence, opening = only.precedence, _opening(only, eligible - dependent)
        usual_words = only.usual_words
        if only.vectors is not None and config.reranker != "none":
            candidates = Candidates(config, sentences, only.vectors, only.words, logits)
            if only.reader is not None and only.leans is not None:
                reader, usual_words = Reader(only.reader, only.leans, only.leaning, readable), None
                count = usual_count(only.logits, only.reader, len(readable))
                sizes = [count if config.grow_summaries else min(sizes, key=lambda size: abs(size - count))]
    elif documents:
        sizes = [max(sizes) + min(len(documents) - 1, _MOST_EXTRA_SENTENCES)]
    return Pool(
        sentences=sentences,
        sources=sources,
        logits=logits,
        eligible=[place for place in best.values() if place in eligible],
        last_resorts=[place for place in best.values() if place not in eligible],
        distinct=distinct,
        dependent=dependent,
        leaning=leaning,
        lead=places(lambda own: own.lead.places),
        opening=opening,
        documents=len(documents),
        sizes=sizes,
        usual_words=usual_words,
        blocks_trigrams=config.block_trigrams,
        words=[document.words for document in documents if document.words is not None],
        subject=subject,
        candidates=candidates,
        precedence=precedence,
        reader=reader,
    )


def _opening(document: ScoredDocument, openers: set[int]) -> int | None:
    first = () if document.lead.is_abstract else document.lead.places[:_OPENINGS_TRIED]
    whole = (place for place in first if count_words(document.sentences[place]) >= _SHORTEST_OPENING)
    return next((place for place in whole if place in openers), None)
