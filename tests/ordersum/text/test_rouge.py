import random
import re
from itertools import permutations

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from ordersum_hf.measures.overlap import candidate_rouge
from ordersum_hf.measures.rouge import Overlap, rouge
from tests.helpers import DATA, needs_data

SCORER = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
PIECES = ["run", "runs", "Running", "the", "THE", "was", "ponies", "pony", "3.5", "U.S.", "don't", "a_b", "--", "x-ray"]


def expected(summary, reference):
    return [score.fmeasure for score in SCORER.score(" ".join(reference), " ".join(summary)).values()]


def test_candidates_equal_rouge_score():
    rng = random.Random(0)
    for _ in range(100):
        sentences = [" ".join(rng.choices(PIECES, k=rng.randrange(6))) for _ in range(5)]
        reference = [" ".join(rng.choices(PIECES, k=rng.randrange(7))) for _ in range(2)]
        candidates = [rng.sample(range(5), rng.randrange(5)) for _ in range(6)]
        scores = Overlap(sentences, reference).score(np.array([c + [-1] * (4 - len(c)) for c in candidates]))
        wanted = [expected([sentences[index] for index in candidate], reference) for candidate in candidates]
        np.testing.assert_allclose(scores, wanted, atol=1e-12)


@needs_data
def test_news_equals_rouge_score():
    from datasets import load_dataset

    rows = load_dataset(str(DATA / "cnn_cased"), split="validation[:40]")
    pairs = [([row["article"][:600]], [row["highlights"]]) for row in rows]
    pairs = [pair for pair in pairs if (pair[0][0] + pair[1][0]).isascii()]
    assert len(pairs) > 20
    for pair in pairs:
        assert list(rouge(*pair).values())[:3] == pytest.approx(expected(*pair))


def appendix_sentences():
    paper = DATA.parent / "papers" / "ordersum.txt"
    if not paper.exists():
        pytest.skip("the paper's text is not beside the repository")
    line = next(line for line in paper.read_text().splitlines() if line.startswith("0. [0]"))
    # The figures come from the dataset's tokenized form of the sentences.
    return re.split(r" \[\d\] ", line.replace("n't", " n't"))[1:]


def sentences_of_the_same_lengths():
    return [" ".join(f"s{number}w{at}" for at in range(length)) for number, length in enumerate((26, 20, 27))]


@pytest.mark.parametrize("source", [appendix_sentences, sentences_of_the_same_lengths])
def test_appendix_1(source):
    """Only whole-text ROUGE-L tells the six orders of three sentences apart."""
    sentences = source()
    orders = list(permutations(sentences))
    scores = [rouge(one, other) for one, other in permutations(orders, 2)]
    assert {score["rouge1"] for score in scores} == {score["rougeL_norm"] for score in scores} == {1.0}
    assert {round(score["rouge2"], 4) for score in scores} == {0.9722, 0.9861}
    assert max(score["rougeL"] for score in scores) == pytest.approx(53 / 73)


def test_equation_11_takes_each_reference_sentence_s_best_match():
    # LCS("a b c d", "a c d e") = 3 and LCS("e f", "f x e f") = 2, over 6 + 8 words.
    assert rouge(["f x e f", "a c d e"], ["a b c d", "e f"])["rougeL_norm"] == pytest.approx(2 * 5 / 14)


@pytest.mark.parametrize(
    ("summary", "reference", "rouge1"),
    [
        ("北码头关闭", "北码头开放", 0.6),
        ("घाट बंद किया गया", "घाट खोला गया।", 4 / 7),
        ("Причал закрыт", "причал открыт", 0.5),
        ("Die Brücke", "die Brocke", 0.5),
    ],
)
def test_other_scripts_get_real_scores(summary, reference, rouge1):
    assert rouge([summary], [reference])["rouge1"] == pytest.approx(rouge1)
    assert set(rouge([summary], [summary]).values()) == {1.0}


@pytest.mark.parametrize(("summary", "reference"), [([], ["a"]), (["a"], []), (["..."], ["?"])])
def test_empty_text_scores_zero(summary, reference):
    assert set(rouge(summary, reference).values()) == {0.0}


def test_token_numbers_in_the_surrogate_range():
    tokens = np.array([0xD800, 0xDC00, 0xE000])
    scores = candidate_rouge(tokens, np.array([1, 2]), tokens, np.array([[0, 1], [1, 0]]))
    np.testing.assert_allclose(scores, [[1, 1, 1], [1, 0.5, 2 / 3]])
