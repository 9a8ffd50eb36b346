"""The reader head's loss and its choice of a set, against the score of each set written out."""

import random
from itertools import combinations, pairwise

import numpy as np
import pytest
import torch

from ordersum_hf.candidates import sets
from ordersum_hf.candidates.links import CLOSES, OPENS, OWN, READER_WIDTH, link
from ordersum_hf.candidates.reranking import Candidates
from ordersum_hf.encoder.batches import pad
from ordersum_hf.heads import stack
from ordersum_hf.heads.reader import set_loss
from ordersum_hf.settings import Settings
from tests.helpers import READER, as_if_trained, batch_of, chosen, new_model, summarizer_of, synthetic_rows


def reader_score(factors, places):
    places = sorted(places)
    links = sum(link(factors[one], factors[other], other - one) for one, other in pairwise(places))
    return factors[places[0], OPENS] + factors[places, OWN].sum() + links + factors[places[-1], CLOSES]


def test_the_loss_ranks_the_reader_s_set_against_every_swap():
    torch.manual_seed(0)
    counts, picks = [7, 4, 1, 5, 3], [[5, 0, 6], [2], [0], [], [0, 1, 2]]
    factors, logits = torch.randn(5, 7, READER_WIDTH), torch.randn(5, 7)
    ours = set_loss(factors, logits, torch.arange(7) < torch.tensor(counts)[:, None], pad(picks, -1))
    for row, (count, picked) in enumerate(zip(counts, picks, strict=True)):
        losses = []
        for pick in picked:
            rest = [other for other in picked if other != pick]
            rivals = [[*rest, new] for new in range(count) if new not in rest]
            scores = torch.stack(
                [reader_score(factors[row], own) + logits[row, own].sum() for own in [picked, *rivals]]
            )
            losses.append(scores[1:].logsumexp(0) - scores[0])
        assert float(ours[row]) == pytest.approx(float(sum(losses) / max(1, len(losses))), abs=1e-5)


@pytest.mark.parametrize("count", [1, 4, 6])
def test_the_best_set_is_that_of_a_full_search(count):
    rng = np.random.default_rng(count)
    for _ in range(10):
        factors, logits, vectors = rng.normal(size=(30, READER_WIDTH)), rng.normal(size=30), rng.normal(size=(31, 8))
        document = Candidates(Settings(), [f"w{number}" for number in range(30)], vectors, None, logits)
        ranked = np.argsort(-logits).tolist()
        summary = sets.best_set(document, sets.Reader(factors, np.zeros(30), frozenset(), ranked), count, block=False)
        rivals = map(sorted, combinations(ranked[: count + sets._SPARE], count))
        assert summary.indices == max(
            rivals, key=lambda own: logits[own].sum() + sets._READER * reader_score(factors, own)
        )


def test_the_reader_s_order_is_the_best_candidate_of_the_triplet_loss(encoder, monkeypatch):
    model, seen, loss = new_model(encoder, sampling_factor=1, **READER), [], stack.candidates_loss
    monkeypatch.setattr(stack, "candidates_loss", lambda *given: seen.append(given[1]) or loss(*given))
    rows = [{"text": row["text"], "picks": row["places"]} for row in synthetic_rows(6, sentences=12)]
    model(**batch_of(rows, model))
    (targets,) = seen
    for row, keys, patterns, rouge in zip(rows, targets.keys, targets.patterns, targets.rouge(), strict=True):
        assert keys[patterns[rouge.sum(1).argmax()]].tolist() == row["picks"]


@pytest.fixture(scope="module")
def reader(encoder):
    return summarizer_of(as_if_trained(new_model(encoder, grow_summaries=True, **READER)))


def test_every_count_is_met_and_the_default_runs_from_one_sentence_to_a_ceiling(reader):
    text = synthetic_rows(1, sentences=40)[0]["text"]
    for count in (1, 2, 3, 7, sets.LONGEST_SET, sets.LONGEST_SET + 1, 38):
        assert len(set(chosen(reader(text, num_sentences=count))[0])) == count
    short, long = (synthetic_rows(1, sentences=count)[0]["text"] for count in (3, 400))
    assert list(map(len, chosen(reader([short, long])))) == [1, sets.CEILING]


def test_sizes_that_a_user_chose_hold(encoder):
    fixed = summarizer_of(as_if_trained(new_model(encoder, summary_sizes=[2], **READER)))
    assert len(chosen(fixed(synthetic_rows(1, sentences=90)[0]["text"]))[0]) == 2


def test_a_repeat_is_taken_only_to_complete_a_count(reader):
    sentences = [f"w1 w2 w3 w4 w5 w6 w7 w{number}." for number in range(10, 30)] + ["w40 w41 w42.", "w50 w51 w52."]
    random.Random(0).shuffle(sentences)
    three, five = (reader({"sentences": sentences}, num_sentences=count)[0]["summary_text"] for count in (3, 5))
    assert (three.count("w7"), five.count("w7")) == (1, 3)
