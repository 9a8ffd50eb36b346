"""Predicts which of a document's words its summary will use, and how late in it.

It works on both sides of the sentence layers. Before them, it tells each sentence what its words are like; after
them, it judges each distinct word by the sentences that hold it. Words are hashed, not tokenized, so the head does
not depend on the encoder's vocabulary. With `word_vectors`, it also reads what the encoder made of each word.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn import functional

from ..configuration_ordersum import OrderSumConfig
from .optional import Head, Inputs
from .shapes import USUAL_WORDS, WORD_BUCKETS
from .targets import Targets
from .word_context import WordContext

_EMBEDDING, _HIDDEN, _FROM_SENTENCES = 4, 32, 8


class Terms(NamedTuple):
    """A batch's running words, and the distinct words (terms) of each document."""

    is_word: torch.Tensor
    """(documents, words); false for padding."""
    sentence: torch.Tensor
    """For each running word, its sentence's place among all the batch's."""
    term: torch.Tensor
    """For each running word, its term."""
    counts: torch.Tensor
    scale: torch.Tensor
    states: torch.Tensor
    context: torch.Tensor | float
    """What the encoder's states add to the judgement of each term."""


class WordScores(NamedTuple):
    """The first three are (documents, words)."""

    logits: torch.Tensor
    lateness: torch.Tensor
    shares: torch.Tensor
    """One over the word's count in its document, so that a term's occurrences add up to one; 0 for padding."""
    likeliest: torch.Tensor | float
    """(documents, sentences, width): a description of each sentence's likeliest words, for the precedence head."""


class WordEmbeddings(nn.Embedding):
    """They start at zero, so that a word which training never met says nothing."""


class WordHead(Head, name="word"):
    stored_as, output_name = "words", "word_logits"

    def __init__(self, config: OrderSumConfig, width: int) -> None:
        super().__init__()
        self.embeddings = WordEmbeddings(WORD_BUCKETS, _EMBEDDING)
        self.describe = nn.Linear(_EMBEDDING + 2, _HIDDEN)
        self.to_sentences = nn.Linear(_HIDDEN, width)
        self.from_sentences = nn.Linear(width, _FROM_SENTENCES)
        self.hidden = nn.Linear(_HIDDEN + 2 * _FROM_SENTENCES, _HIDDEN)
        self.classifier = nn.Linear(_HIDDEN, 2)
        self.to_order = nn.Linear(_HIDDEN, width) if config.precedence_head else None
        encoder_width = config.text_config.hidden_size
        self.in_context = WordContext(encoder_width, _HIDDEN, config.head_dropout) if config.word_vectors else None

    def read(self, inputs: Inputs) -> tuple[Terms, torch.Tensor]:
        """The terms, and what to add to each sentence's input (documents, sentences, width)."""
        word_ids, word_counts, word_vectors = inputs["word_ids"], inputs["word_counts"], inputs["word_vectors"]
        if word_ids is None or word_counts is None:
            raise ValueError("This model needs word_ids. Prepare the data with this model's config.")
        is_word, sentence = word_ids > 0, torch.repeat_interleave(word_counts.flatten())
        keys, term, counts = (sentence // word_counts.shape[1] * 2**31 + word_ids[is_word]).unique(
            return_inverse=True, return_counts=True
        )
        length = word_counts.sum(1)[keys // 2**31]
        scale = (USUAL_WORDS / length).clamp(max=1)
        numbers = torch.stack([2 * (counts * scale).log1p() - 2, (length * scale).log() - 6], dim=1)
        embedded = self.embeddings(keys % WORD_BUCKETS)
        before = after = 0.0
        if self.in_context is not None:
            if word_vectors is None:
                raise ValueError("This model needs word_tokens. Prepare the data with this model's config.")
            before, after = self.in_context(word_vectors, is_word, term, counts)
        states = functional.gelu(self.describe(torch.cat([embedded, numbers.to(embedded.dtype)], dim=1)) + before)
        sums = states.new_zeros(word_counts.numel(), _HIDDEN).index_add(0, sentence, states.index_select(0, term))
        means = sums.view(*word_counts.shape, -1) / (word_counts[..., None] + 4)
        return Terms(is_word, sentence, term, counts, scale, states, after), self.to_sentences(4 * means)

    def forward(self, sentences: torch.Tensor, terms: Terms, results: Mapping[str, Any]) -> WordScores:
        """Judge each term by the most and the sum of what the sentences that hold it say."""
        votes = self.from_sentences(sentences).flatten(0, 1).float().sigmoid().index_select(0, terms.sentence)
        blank = votes.new_zeros(len(terms.states), _FROM_SENTENCES)
        most = blank.scatter_reduce(0, terms.term[:, None].expand_as(votes), votes, "amax")
        total = (blank.index_add(0, terms.term, votes) * terms.scale[:, None]).log1p()
        evidence = torch.cat([terms.states, (4 * torch.cat([most, total], dim=1) - 2).to(terms.states.dtype)], dim=1)
        states = functional.gelu(self.hidden(evidence) + terms.context)
        logits, lateness = self.classifier(states).float().unbind(1)
        padded, parts = logits.new_zeros(terms.is_word.shape), (logits, lateness, 1 / terms.counts)
        by_word, late, shares = (padded.masked_scatter(terms.is_word, part[terms.term]) for part in parts)
        if self.to_order is None:
            return WordScores(by_word, late, shares, 0.0)

        weighted = logits.detach().sigmoid()[:, None] * functional.pad(states, (1, 0), value=1)
        sums = weighted.new_zeros(sentences.shape[:2].numel(), 1 + _HIDDEN)
        sums = sums.index_add(0, terms.sentence, weighted.index_select(0, terms.term)).unflatten(0, sentences.shape[:2])
        likeliest = self.to_order((4 * sums[..., 1:] / (sums[..., :1] + 1)).to(states.dtype))
        return WordScores(by_word, late, shares, likeliest)

    def output(self, result: WordScores) -> torch.Tensor:
        return result.logits

    def loss(self, result: WordScores, targets: Targets) -> torch.Tensor:
        return word_loss(result, targets.rouge_ids)


def word_loss(words: WordScores, rouge_ids: torch.Tensor) -> torch.Tensor:
    """Two BCEs on (batch, words), each a mean over a document's distinct words.

    One is on whether the reference has the word. The other, for words that it has, is on how far along it first uses
    them, which is the order that `rouge_ids` numbers them in.
    """
    is_used = rouge_ids > 0
    places = (rouge_ids - 0.5).clamp(min=0) / rouge_ids.amax(1, keepdim=True).clamp(min=1)

    def mean(scores: torch.Tensor, targets: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        losses = functional.binary_cross_entropy_with_logits(scores, targets, weights, reduction="none")
        return losses.sum(1) / weights.sum(1).clamp(min=1)

    losses = mean(words.logits, is_used.float(), words.shares) + mean(words.lateness, places, words.shares * is_used)
    return (losses * is_used.any(1)).mean()
