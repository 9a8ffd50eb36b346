"""The model's output for a batch, as one record for each document."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from ..candidates.coverage import WordOdds
from ..text.blocks import ELIGIBLE, Kind
from ..text.demotion import find_clutter
from ..text.languages import splitter_language
from ..text.leaning import find_dependent
from ..text.outline import Lead, find_lead
from ..text.scraps import favoured_turns, find_chatter, find_scraps

# Taken from the logit of clutter. A probability of 0.7 becomes 0.006, below that of any ordinary sentence.
_DEMOTION = 6.0
# Added to the logits of a text's own abstract or lead, which the training sets had taken out.
_PROMOTION = 1.5


@dataclass(frozen=True)
class ScoredDocument:
    """What an untrained or absent part of the model would supply is None."""

    sentences: Sequence[str]
    logits: torch.Tensor
    vectors: torch.Tensor | None = None
    """The document's vector, then each sentence's."""
    precedence: torch.Tensor | None = None
    words: WordOdds | None = None
    clutter: frozenset[int] = frozenset()
    dependent: frozenset[int] = frozenset()
    """Sentences that should not open a summary."""
    leaning: frozenset[int] = frozenset()
    """Those of them that need their neighbour directly before them."""
    lead: Lead = field(default_factory=Lead)
    share_read: float = 1.0
    """Of the text's sentences. Below 1 for a model that truncates."""
    is_asked: bool = False
    """Whether the logits are of relevance to a query."""

    @property
    def scores(self) -> list[float]:
        return self.logits.sigmoid().tolist()


def follows_english_rules(config: Any, language: str) -> bool:
    return config.demote and splitter_language(language) == "en"


def checked(values: torch.Tensor, model: Any) -> torch.Tensor:
    """On the host."""
    values = values.detach().cpu()
    if values.isnan().any():
        raise ValueError(
            f"The model's scores are not numbers. Its training diverged, or its encoder overflows in {model.dtype}; "
            "for the second, load it with dtype='bfloat16' or 'float32'."
        )
    return values


def relevant_document(
    sentences: Sequence[str], logits: torch.Tensor, kinds: Sequence[str], in_english: bool
) -> ScoredDocument:
    """Scored for a query. Any scrap may hold the answer, so only headings are clutter."""
    headings = frozenset(index for index, kind in enumerate(kinds) if kind == Kind.HEADING)
    leaning = find_dependent(sentences if in_english else (), kinds)[0]
    leaning = {index for index in leaning if index - 1 not in headings and kinds[index] in ELIGIBLE}
    return ScoredDocument(sentences, logits, clutter=headings, leaning=frozenset(leaning), is_asked=True)


def scored_documents(
    model: Any,
    inputs: Mapping[str, Any],
    outputs: Any,
    sentences: Sequence[Sequence[str]],
    kinds: Sequence[Sequence[str]] | None = None,
    languages: Sequence[str] | None = None,
) -> list[ScoredDocument]:
    """`sentences` are those that the model saw. `kinds` are their blocks'; without them, all are prose.

    `languages` are the documents'; without them, all are in the config's.
    """
    trained = model.trained_parts()
    logits = checked(outputs.logits, model)
    vectors, precedence, word_logits = (
        outputs[name].detach().cpu() if part in trained and name in outputs else None
        for part, name in (("ranking", "vectors"), ("precedence", "precedence"), ("word", "word_logits"))
    )
    documents = []
    for row, texts in enumerate(sentences):
        in_english = follows_english_rules(model.config, languages[row] if languages else model.config.language)
        own_kinds = kinds[row][: len(texts)] if kinds else [Kind.PROSE] * len(texts)
        if "match_features" in inputs and inputs["match_features"][row].any():
            documents.append(relevant_document(texts, logits[row, : len(texts)], own_kinds, in_english))
            continue
        words = None
        if word_logits is not None:
            ids, counts = (inputs[name][row].cpu().numpy() for name in ("word_ids", "word_counts"))
            words = WordOdds(ids[ids > 0], word_logits[row].sigmoid().numpy()[ids > 0], counts[: len(texts)])
        clutter = {index for index, kind in enumerate(own_kinds) if kind not in ELIGIBLE}
        if model.config.demote:
            clutter |= find_scraps(texts, own_kinds)
        judged = texts if in_english else ()
        clutter |= find_clutter(judged) | find_chatter(judged, own_kinds)
        leaning, dependent = find_dependent(judged, own_kinds)
        lead = find_lead(texts, own_kinds) if model.config.demote else Lead()
        shifts = np.zeros(len(texts), dtype=np.float32)
        if model.config.demote and (turns := favoured_turns(texts, own_kinds)):
            shifts[list(turns)] = list(turns.values())
        shifts[list(lead.places)] = _PROMOTION
        shifts[list(clutter)] = -_DEMOTION
        document = ScoredDocument(
            texts,
            logits[row, : len(texts)] + torch.from_numpy(shifts),
            None if vectors is None else vectors[row, : len(texts) + 1],
            None if precedence is None else precedence[row, : len(texts)],
            words,
            frozenset(clutter),
            frozenset(dependent),
            frozenset(leaning),
            lead,
            len(texts) / len(kinds[row]) if kinds and texts else 1.0,
        )
        documents.append(document)
    return documents
