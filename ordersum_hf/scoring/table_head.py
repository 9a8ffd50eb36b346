"""`heads.stack.OrderSumHead` for one document, in NumPy. The torch modules say what each step is for."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..candidates.coverage import WordOdds
from ..heads.shapes import ATTENTION_HEADS, BLOCK, PHRASE_BUCKETS, PHRASE_WIDTH, USUAL_WORDS, WORD_BUCKETS
from ..measures.arithmetic import sigmoid, unit_vector
from ..settings import Settings

Array = np.ndarray
Layer = Callable[[Array], Array]

# Abramowitz and Stegun's 7.1.26, halved: the normal distribution's tail to within 1e-7. NumPy has no erf.
_TAIL, _TAIL_SCALE = (0.5307027145, -0.7265760135, 0.7107068705, -0.142248368, 0.127414796), 0.3275911 / 2**0.5


def gelu(values: Array) -> Array:
    """In place wherever it can be, since new arrays cost more than the arithmetic."""
    size = np.minimum(np.abs(values), 10)
    step = size + 1 / _TAIL_SCALE
    np.divide(1 / _TAIL_SCALE, step, out=step)
    tail = _TAIL[0] * step
    for factor in _TAIL[1:]:
        tail += factor
        tail *= step
    tail *= size
    size *= size
    size *= -0.5
    tail *= np.exp(size, out=size)
    return np.subtract(np.maximum(values, 0, out=step), tail, out=tail)


def run_sums(table: Array, rows: Array, counts: Array) -> Array:
    """(runs, width): the sum of the table's `rows`, which come in runs of `counts`."""
    edges, sums = np.concatenate([[0], counts.cumsum()]), np.zeros((len(counts), table.shape[1]), dtype=table.dtype)
    for first in range(0, len(counts), BLOCK):
        own = counts[first : first + BLOCK]
        members = np.eye(len(own), dtype=table.dtype).repeat(own, axis=1)
        sums[first : first + BLOCK] = members @ table.take(rows[edges[first] : edges[first + len(own)]], axis=0)
    return sums


class _Weights(NamedTuple):
    all: Mapping[str, Array]
    prefix: str

    def within(self, name: str) -> "_Weights":
        return _Weights(self.all, f"{self.prefix}{name}.")

    def linear(self, name: str, joint: str = ".") -> Layer:
        weight, bias = (self.all[f"{self.prefix}{name}{joint}{part}"].T for part in ("weight", "bias"))
        return lambda values: values @ weight + bias

    def norm(self, name: str, epsilon: float = 1e-5) -> Layer:
        weight, bias = (self.all[f"{self.prefix}{name}.{part}"] for part in ("weight", "bias"))
        mean = np.full((len(weight), 1), 1 / len(weight), dtype=np.float32)

        def normed(values: Array) -> Array:
            centred = values - values @ mean
            return centred / np.sqrt(np.square(centred) @ mean + epsilon) * weight + bias

        return normed


def _transformer_layer(weights: _Weights) -> Layer:
    first, second = weights.norm("norm1"), weights.norm("norm2")
    inward, outward = weights.linear("self_attn.in_proj", "_"), weights.linear("self_attn.out_proj")
    widen, narrow = weights.linear("linear1"), weights.linear("linear2")

    def layer(states: Array) -> Array:
        query, key, value = inward(first(states)).reshape(len(states), 3, ATTENTION_HEADS, -1).transpose(1, 2, 0, 3)
        attention = key @ query.swapaxes(1, 2) * query.shape[-1] ** -0.5  # (heads, keys, queries)
        attention = np.exp(attention - attention.max(1, keepdims=True))
        attention /= attention.sum(1, keepdims=True)
        states = states + outward((attention.swapaxes(1, 2) @ value).swapaxes(0, 1).reshape(states.shape))
        return states + narrow(gelu(widen(second(states))))

    return layer


def _cues(weights: _Weights) -> Callable[[Mapping[str, Array]], Array]:
    """`heads.cues.Cues`."""
    table, projection = weights.all[f"{weights.prefix}embeddings.weight"], weights.linear("projection")

    def described(inputs: Mapping[str, Array]) -> Array:
        ids, counts = inputs["phrase_ids"], inputs["word_counts"]
        embedded = table.take(ids % PHRASE_BUCKETS, axis=0) * (ids > 0)[..., None]
        sums = run_sums(embedded.reshape(-1, ids.shape[1] * PHRASE_WIDTH), np.arange(len(ids)), counts)
        phrases = sums / np.sqrt(counts[:, None] + 2, dtype=np.float32)
        heading = phrases[inputs["heading_ids"] - 1, :PHRASE_WIDTH] * (inputs["heading_ids"] > 0)[:, None]
        return projection(np.concatenate([inputs["cue_features"], phrases, heading], axis=1))

    return described


class _Context:
    """`heads.layers.SentenceLayers`."""

    def __init__(self, settings: Settings, weights: _Weights) -> None:
        self.norm, self.projection = weights.norm("norm"), weights.linear("projection")
        self.positions = weights.all[f"{weights.prefix}positions.weight"]
        self.features = weights.linear("features") if settings.sentence_features else None
        self.structure = weights.linear("structure") if settings.structure_features else None
        self.cues = _cues(weights.within("cues")) if settings.cue_features else None
        self.neighbours = weights.linear("cues.neighbours") if settings.cue_features else None
        self.layers = [_transformer_layer(weights.within(f"layers.{n}")) for n in range(settings.sentence_layers)]

    def embed(self, vectors: Array, inputs: Mapping[str, Array]) -> Array:
        """The document's row, then each sentence's."""
        vectors = np.concatenate([vectors.sum(0, keepdims=True) / len(vectors), vectors])
        states = self.projection(self.norm(vectors)) + self.positions.take(np.arange(len(vectors)), 0, mode="clip")
        if self.structure:
            states[1:] += self.structure(inputs["structure_features"])
        if self.cues:
            states[1:] += self.cues(inputs)
        if self.features:
            units = unit_vector(vectors)
            states[1:] += self.features(np.concatenate([inputs["sentence_features"], units[1:] @ units[:1].T], axis=1))
        return states

    def beside(self, sentences: Array) -> Array | float:
        if self.neighbours is None:
            return 0.0
        centred = sentences - sentences.mean(1, keepdims=True)
        normed = np.zeros((len(sentences) + 2, sentences.shape[1]), np.float32)
        normed[1:-1] = centred / np.sqrt(np.square(centred).mean(1, keepdims=True) + 1e-5)
        return self.neighbours(np.concatenate([normed[:-2], normed[2:]], axis=1))

    def read(self, embedded: Array) -> Array:
        """Block by block, each with the document's row. The document's vector is that of its first block."""
        read: list[Array] = []
        for start in range(1, len(embedded), BLOCK):
            states = np.concatenate([embedded[:1], embedded[start : start + BLOCK]])
            for layer in self.layers:
                states = layer(states)
            read.append(states[bool(read) :])
        return np.concatenate(read)


class _Terms(NamedTuple):
    term: Array
    """For each running word."""
    by_term: Array
    """The running words' numbers, sorted by their terms."""
    starts: Array
    """Where each term begins among those."""
    scale: float
    states: Array


class _Words:
    """`heads.words.WordHead`."""

    def __init__(self, settings: Settings, weights: _Weights) -> None:
        self.embeddings = weights.all[f"{weights.prefix}embeddings.weight"]
        names = ("describe", "to_sentences", "from_sentences", "hidden", "classifier")
        self.describe, self.to_sentences, self.from_sentences, self.hidden, self.classifier = map(weights.linear, names)
        self.to_order = weights.linear("to_order") if settings.precedence_head else None

    def read(self, ids: Array, lengths: Array) -> tuple[_Terms, Array]:
        by_term, term = ids.argsort(), np.empty(len(ids), dtype=np.intp)
        starts = np.flatnonzero(np.diff(ids[by_term], prepend=0))
        keys, counts = ids[by_term[starts]], np.diff(starts, append=len(ids))
        term[by_term] = np.arange(len(keys)).repeat(counts)
        scale = min(1.0, USUAL_WORDS / max(1, len(ids)))
        given = np.empty((len(keys), self.embeddings.shape[1] + 2), dtype=np.float32)
        given[:, :-2] = self.embeddings.take(keys % WORD_BUCKETS, axis=0)
        given[:, -2], given[:, -1] = 2 * np.log1p(counts * scale) - 2, np.log(max(1, len(ids)) * scale) - 6
        states = gelu(self.describe(given))
        means = run_sums(states, term, lengths) / (lengths[:, None] + 4).astype(np.float32)
        return _Terms(term, by_term, starts, scale, states), self.to_sentences(4 * means)

    def judge(self, sentences: Array, terms: _Terms, lengths: Array) -> tuple[Array, Array | float]:
        """Each running word's probability, and each sentence's likeliest words."""
        holders = np.arange(len(lengths)).repeat(lengths)[terms.by_term]
        votes, starts = sigmoid(self.from_sentences(sentences)).take(holders, axis=0), terms.starts
        most, total = np.maximum.reduceat(votes, starts), np.log1p(np.add.reduceat(votes, starts) * terms.scale)
        states = gelu(self.hidden(np.concatenate([terms.states, 4 * most - 2, 4 * total - 2], axis=1)))
        likely = sigmoid(self.classifier(states)[:, :1])
        if self.to_order is None:
            return likely[terms.term, 0], 0.0
        sums = run_sums(np.concatenate([likely, likely * states], axis=1), terms.term, lengths)
        return likely[terms.term, 0], self.to_order(4 * sums[:, 1:] / (sums[:, :1] + 1))


class TableHead:
    def __init__(self, settings: Settings, stored: Mapping[str, Array]) -> None:
        weights = _Weights(stored, "head.")
        self.norm, self.classifier = weights.norm("norm", 1e-6), weights.linear("classifier")
        self.context = _Context(settings, weights.within("context")) if settings.sentence_layers else None
        self.words = _Words(settings, weights.within("words")) if settings.word_head else None
        self.precedence = weights.linear("precedence") if settings.precedence_head else None
        self.reader = weights.linear("reader") if settings.reader_head else None

    def __call__(self, marker: Array, sentences: Array, inputs: Mapping[str, Array]) -> tuple[Any, ...]:
        """The fields of `Scores`, from the vectors of the document's marker and of its sentences."""
        embedded = self.context.embed(sentences, inputs) if self.context else np.concatenate([marker[None], sentences])
        if self.words:
            terms, described = self.words.read(inputs["word_ids"], inputs["word_counts"])
            embedded[1:] += described
        if self.context:
            embedded[1:] += self.context.beside(embedded[1:])
        vectors = self.context.read(embedded) if self.context else embedded
        normed = self.norm(vectors[1:])
        logits = self.classifier(normed)[:, 0]
        if self.context and len(logits) > BLOCK:
            best = np.append(0, np.sort(np.argsort(-logits, kind="stable")[:BLOCK]) + 1)
            vectors[best] = self.context.read(embedded[best])
            normed[best[1:] - 1] = self.norm(vectors[best[1:]])
        odds, reader = None, self.reader(normed) if self.reader else None
        if self.words:
            probabilities, likeliest = self.words.judge(normed, terms, inputs["word_counts"])
            odds, normed = WordOdds(inputs["word_ids"], probabilities, inputs["word_counts"]), normed + likeliest
        return logits, vectors, self.precedence(normed) if self.precedence else None, odds, reader
