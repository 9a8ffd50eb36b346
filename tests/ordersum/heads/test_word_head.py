import random
from itertools import permutations

import numpy as np
import pytest
import torch
from scipy.stats import zscore

from tests.equations import pooled_cosines
from tests.helpers import (
    FILLER,
    SMALL_BUDGET,
    as_if_trained,
    batch_of,
    chosen,
    new_model,
    summarizer_of,
    synthetic_rows,
    training_arguments,
    uneven_rows,
)
from trainer_plugins import OrderSumTrainer


def word_probabilities(model, row):
    outputs = model(**batch_of([row], model))
    words = " ".join(row["sentences"]).split()
    return outputs, dict(zip(words, outputs.word_logits[0].sigmoid().tolist(), strict=True))


def random_row(rng):
    sentences = list({" ".join(rng.choices(FILLER[:20], k=rng.randint(2, 9))): None for _ in range(9)})
    return {"sentences": sentences, "summary": " ".join(sentences[0].split()[:1] + rng.sample(FILLER[:30], 6))}


def test_the_loss_is_bce_over_distinct_words(encoder):
    def bce(probability, target):
        return -target * np.log(probability) - (1 - target) * np.log(1 - probability)

    model, rng = new_model(encoder, **SMALL_BUDGET), random.Random(0)
    with torch.no_grad():  # Every word's lateness becomes sigmoid(1).
        model.head.words.classifier.weight[1], model.head.words.classifier.bias[1] = 0, 1
    rows, expected = [random_row(rng) for _ in range(3)], []
    for row in rows:
        odds, reference = word_probabilities(model, row)[1], list(dict.fromkeys(row["summary"].split()))
        places = np.array([place for place, word in enumerate(reference) if word in odds])
        inclusion = np.mean([bce(probability, word in reference) for word, probability in odds.items()])
        expected.append(inclusion + bce(1 / (1 + np.exp(-1)), (places + 0.5) / (places.max() + 1)).mean())
    assert model(**batch_of(rows, model)).word_loss.item() == pytest.approx(np.mean(expected), abs=1e-5)


@pytest.mark.parametrize("weight", [0, 0.5, 1])
def test_the_summary_has_the_best_blend_of_cosine_and_expected_rouge(encoder, weight):
    model, rng = as_if_trained(new_model(encoder, **SMALL_BUDGET, coverage_weight=weight)), random.Random(1)
    for row in (random_row(rng) for _ in range(10)):
        outputs, odds = word_probabilities(model, row)
        vectors, keys = outputs.vectors[0].detach(), outputs.logits[0].topk(5).indices.tolist()
        candidates = [candidate for size in (2, 3) for candidate in permutations(keys, size)]
        cosines = [float(pooled_cosines(vectors[0], vectors[1:], [candidate])) for candidate in candidates]
        texts = [" ".join(row["sentences"][index] for index in candidate).split() for candidate in candidates]
        expected = [sum(map(odds.get, set(text))) / (len(text) + 1.6 * sum(odds.values())) for text in texts]
        best = candidates[((1 - weight) * zscore(cosines) + weight * zscore(expected)).argmax()]
        results = summarizer_of(model)({"sentences": row["sentences"]}, block_trigrams=False, order="document")
        assert chosen(results) == [sorted(best)]


def test_with_too_many_candidates_to_list_the_cosine_chooses(encoder):
    texts, options = (
        [row["text"] for row in synthetic_rows(3, sentences=14)],
        {"num_key_sentences": 10, "summary_sizes": [7]},
    )
    with_words, without = (
        summarizer_of(as_if_trained(new_model(encoder, **SMALL_BUDGET, **options, coverage_weight=w))) for w in (1, 0)
    )
    assert with_words(texts) == without(texts)


def test_a_document_s_words_do_not_reach_another_s(encoder):
    model, rows = new_model(encoder, **SMALL_BUDGET), [*uneven_rows(3), {"text": "", "summary": "W1."}]
    together = model(**batch_of([*rows, rows[0]], model)).word_logits
    for logits, row in zip(together, rows[:3], strict=False):
        alone = model(**batch_of([row], model)).word_logits[0]
        torch.testing.assert_close(logits[: len(alone)], alone, atol=1e-5, rtol=0)


def test_it_learns_which_words_summaries_use(encoder, tmp_path):
    """Within one sentence, only a word's identity can tell it from its neighbours."""
    rng, wanted = random.Random(0), FILLER[:5]
    rows = [random_row(rng) | {"summary": " ".join(wanted)} for _ in range(200)]
    model = new_model(encoder, **SMALL_BUDGET | {"word_vectors": False}, freeze_encoder=True)
    args = training_arguments(tmp_path, max_steps=120, learning_rate=1e-2, first_phase_steps=0)
    OrderSumTrainer(model=model, args=args, train_dataset=rows).train()
    odds = word_probabilities(model.eval(), random_row(rng))[1]
    assert {word for word, probability in odds.items() if probability > 0.5} == odds.keys() & set(wanted) != set()
