"""Each criterion on an example small enough to work out by hand."""

import numpy as np
import pytest

from ordersum_hf.many.agglomeration import Adjacency, agglomerate
from ordersum_hf.many.clusters import read_cluster
from ordersum_hf.many.criteria import Criteria, chain_criteria, sentence_criteria

# Sentences 0-2 are one document and 3-5 another. These are their similarities.
SIMILARITY = np.array(
    [
        [1.0, 0.1, 0.0, 0.2, 0.3, 0.0],
        [0.1, 1.0, 0.1, 0.4, 0.05, 0.25],
        [0.0, 0.1, 1.0, 0.0, 0.5, 0.1],
        [0.2, 0.4, 0.0, 1.0, 0.1, 0.0],
        [0.3, 0.05, 0.5, 0.1, 1.0, 0.1],
        [0.0, 0.25, 0.1, 0.0, 0.1, 1.0],
    ]
)


def criteria(dates=(None, None)):
    cluster = read_cluster([{"sentences": ["a", "b", "c"], "date": date} for date in dates], "en", "sentences")
    return sentence_criteria(cluster, range(6), np.linalg.cholesky(SIMILARITY))


def between(first, second, dates=(None, None)):
    names = ("chronology", "topical", "antecedence", "succession", "logical")
    return dict(zip(names, chain_criteria(criteria(dates), [first, second])[0, 1], strict=True))


@pytest.mark.parametrize(
    ("first", "second", "dates", "expected"),
    [
        ([0], [2], (None, None), 1),
        ([2], [0], (None, None), 0),
        ([2], [3], ("2020-01-01", "2020-01-02"), 1),
        ([3], [2], ("2020-01-01", "2020-01-02"), 0),
        ([3], [2], ("2020-01-01", "2020-01-01"), 0.5),
        ([3], [2], ("2020-01-01", None), 0.5),
        # The last of the first chain meets the first of the second.
        ([4, 0], [1, 3], ("2020-01-01", "2020-01-02"), 1),
        ([0, 4], [1, 5], ("2020-01-01", "2020-01-02"), 0),
    ],
)
def test_chronology(first, second, dates, expected):
    assert between(first, second, dates)["chronology"] == expected


def test_topical_closeness():
    # Sentence 3 is closest to 1 (0.4), and 4 to 0 (0.3).
    assert between([0, 1], [3, 4])["topical"] == pytest.approx((0.4 + 0.3) / 2)


def test_antecedence():
    # Before 5 stand 3 and 4, of which 3 is closest to 1. Nothing stands before 3.
    assert between([1], [5])["antecedence"] == pytest.approx(0.4)
    assert between([1, 2], [3, 5])["antecedence"] == pytest.approx((0 + 0.5) / 2)


def test_succession():
    # After 0 stand 1 and 2, of which 2 is closest to 4. Nothing stands after 2.
    assert between([0], [4])["succession"] == pytest.approx(0.5)
    assert between([0, 2], [3, 5])["succession"] == pytest.approx((0.4 + 0) / 2)


def test_logical_closeness():
    # max(sim(0, 4), sim(2, 4), sim(1, 3), sim(1, 5)), though 1 and 4 themselves are far apart.
    assert between([1], [4])["logical"] == pytest.approx(max(0.3, 0.5, 0.4, 0.25))
    # 0 -> 3 is max(sim(1, 3), sim(0, 4)) = 0.4 and 2 -> 3 is max(sim(1, 3), sim(2, 4)) = 0.5;
    # 0 -> 5 is max(sim(1, 5), sim(0, 4)) = 0.3 and 2 -> 5 is max(sim(1, 5), sim(2, 4)) = 0.5.
    assert between([0], [3, 5])["logical"] == pytest.approx((0.4 + 0.3) / 2)
    assert between([0, 2], [3, 5])["logical"] == pytest.approx((0.5 + 0.5) / 2)


def test_strength_is_a_sigmoid_for_adjacent_chains_and_the_margin_otherwise():
    svm = Adjacency(np.array([1.0, 2.0]), bias=-1, slope=2, offset=0.5)
    strengths = svm.strength(np.array([[1, 0.5, 9, 9, 9], [0.5, 0.1, 9, 9, 9]]))
    assert strengths == pytest.approx([1 / (1 + np.exp(-2.5)), -0.3])


@pytest.mark.parametrize("bias", [0.0, -9.0], ids=["some adjacent", "none adjacent"])
def test_agglomeration_is_table_1(bias):
    rng = np.random.default_rng(0)
    for _ in range(10):
        pairs, svm = Criteria(*rng.random((5, 6, 6))), Adjacency(rng.uniform(-1, 1, 5), bias, 2, 0)
        chains = [[sentence] for sentence in range(6)]
        while len(chains) > 1:
            options = [(one, other) for one in chains for other in chains if one != other]
            one, other = options[np.argmax([svm.margins(chain_criteria(pairs, two)[0, 1]) for two in options])]
            chains.remove(other)
            one.extend(other)
        assert agglomerate(pairs, svm.strength) == chains[0]
