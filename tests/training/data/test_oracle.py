import random
from itertools import permutations

import pytest
from rouge_score.rouge_scorer import RougeScorer

from ordersum_hf.measures.rouge import Overlap
from trainer_plugins.data.oracle import oracle, ordered_oracle, sentence_labels

SCORER = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)


def test_both_oracles_equal_plain_loops_over_rouge_score():
    rng = random.Random(0)
    for _ in range(25):
        sentences = [" ".join(rng.choices("abcdefghijklmnop", k=rng.randint(2, 6))) for _ in range(7)]
        reference = " ".join(rng.choices("abcdefghijkl", k=14))

        def score(indices, *measures, sentences=sentences, reference=reference):
            scores = SCORER.score(reference, " ".join(sentences[index] for index in indices))
            return round(sum(scores[measure].fmeasure for measure in measures), 10)

        expected = []
        while others := [sorted([*expected, index]) for index in range(7) if index not in expected]:
            best = max(others, key=lambda indices: score(indices, "rouge1", "rouge2"))
            if score(best, "rouge1", "rouge2") <= score(expected, "rouge1", "rouge2"):
                break
            expected = best

        overlap = Overlap(sentences, [reference])
        assert oracle(overlap) == expected
        ordered = ordered_oracle(overlap, expected)
        assert sorted(ordered) == expected
        assert score(ordered, "rougeL") == max(score(order, "rougeL") for order in permutations(expected))


def test_a_long_oracle_is_put_in_the_reference_s_order():
    sentences = [f"a{number} b{number}" for number in range(12)]
    order = random.Random(0).sample(range(12), 12)
    overlap = Overlap(sentences, [sentences[index] for index in order])
    assert ordered_oracle(overlap, oracle(overlap)) == order


def test_soft_labels_blend_membership_with_own_rouge():
    # ROUGE-1 + ROUGE-2 is 2 for the first sentence and 0.5 for the second.
    overlap = Overlap(["a b", "a x", "y z"], ["a b"])
    assert sentence_labels(overlap, [0], 0.4).tolist() == pytest.approx([1, 0.4 * 0.25, 0])
