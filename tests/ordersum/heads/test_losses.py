import math
from collections import Counter
from itertools import combinations

import pytest
import torch
from rouge_score.rouge_scorer import RougeScorer
from torch.overrides import TorchFunctionMode

from ordersum_hf.heads.precedence import PRECEDENCE_WIDTH, precedence_loss, precedence_scores
from ordersum_hf.heads.ranking import ranking_loss
from ordersum_hf.heads.sentence import sentence_loss
from ordersum_hf.summary.order import order_by_precedence
from tests.equations import candidate_embedding, cosine, triplet_loss
from tests.helpers import batch_of, new_model, uneven_rows


def test_sentence_loss_is_equation_7_averaged_per_document():
    logits = torch.tensor([[0.5, -1.0, 2.0], [1.5, 9.0, 9.0]])
    labels = torch.tensor([[1, 0, 0.25], [0, -100, -100]])

    def equation_7(pairs):
        probabilities = [(1 / (1 + math.exp(-logit)), y) for logit, y in pairs]
        return -sum(y * math.log(p) + (1 - y) * math.log(1 - p) for p, y in probabilities) / len(pairs)

    expected = (equation_7([(0.5, 1), (-1, 0), (2, 0.25)]) + equation_7([(1.5, 0)])) / 2
    assert float(sentence_loss(logits, labels)) == pytest.approx(expected)


@pytest.mark.parametrize("reduction", ["sum", "gap_mean"])
@pytest.mark.parametrize("levels", [3, 10**6])
def test_ranking_loss_is_equation_8(reduction, levels):
    torch.manual_seed(levels)
    cosines, scores, counts = 0.1 * torch.randn(3, 12), torch.randint(levels, (3, 12)).float(), [12, 5, 0]
    real = torch.arange(12) < torch.tensor(counts)[:, None]
    expected = [
        triplet_loss(c[:n].tolist(), s[:n].tolist(), 0.01, reduction)
        for c, s, n in zip(cosines, scores, counts, strict=True)
    ]
    assert float(ranking_loss(cosines, scores, real, 0.01, reduction)) == pytest.approx(sum(expected) / 3, rel=1e-5)


def test_gap_mean_is_a_mean_for_each_gap_summed_over_gaps():
    torch.manual_seed(0)
    ranked = 0.1 * torch.randn(10)
    expected = sum(torch.relu(ranked[gap:] - ranked[:-gap] + 0.01 * gap).mean() for gap in range(1, 10))
    loss = ranking_loss(ranked[None], -torch.arange(10.0)[None], torch.ones(1, 10, dtype=torch.bool), 0.01, "gap_mean")
    torch.testing.assert_close(loss, expected)


def test_tied_candidates_cost_nothing():
    assert ranking_loss(torch.randn(1, 6), torch.ones(1, 6), torch.ones(1, 6, dtype=torch.bool), 0.01, "sum") == 0


def test_precedence_loss_weighs_each_pair_by_its_rouge_l_difference():
    torch.manual_seed(0)
    scores = precedence_scores(torch.randn(1, 4, PRECEDENCE_WIDTH), torch.arange(4)[None])
    rouge_l = torch.rand(1, 4, 4)
    expected = 0.0
    for a, b in combinations(range(3), 2):
        gain = float(rouge_l[0, a, b] - rouge_l[0, b, a])
        expected += abs(gain) * math.log(1 + math.exp(-math.copysign(1, gain) * scores[0, a, b])) / 3
    loss = precedence_loss(scores, rouge_l, torch.tensor([[True, True, True, False]]))
    assert float(loss) == pytest.approx(20 * expected, rel=1e-5)


@pytest.mark.parametrize(("asked", "paired"), [(None, 5), (3, 3), (8, 8)])
def test_precedence_learns_from_every_pair_of_the_best_sentences(encoder, asked, paired):
    model = new_model(encoder, sentence_layers=1, precedence_head=True, precedence_sentences=asked).eval()
    batch = batch_of(uneven_rows(4), model)
    outputs, scorer, expected = model(**batch), RougeScorer(["rougeL"], use_stemmer=True), []
    assert max(map(len, batch["sentence_texts"])) > 5
    for row, (texts, reference) in enumerate(zip(batch["sentence_texts"], batch["reference_texts"], strict=True)):
        best = outputs.logits[row, : len(texts)].argsort(descending=True)[:paired].tolist()
        scores, losses = precedence_scores(outputs.precedence[row], torch.arange(outputs.logits.shape[1])).tolist(), []
        for a, b in combinations(best, 2):
            ab, ba = (scorer.score(" ".join(reference), f"{texts[x]} {texts[y]}") for x, y in ((a, b), (b, a)))
            gain = ab["rougeL"].fmeasure - ba["rougeL"].fmeasure
            losses.append(abs(gain) * math.log(1 + math.exp(-math.copysign(1, gain) * scores[a][b])))
        expected.append(20 * sum(losses) / max(1, len(losses)))
    assert outputs.precedence_loss.item() == pytest.approx(sum(expected) / 4, rel=1e-4)
    assert sum(expected) > 0


def test_precedence_keeps_source_order_unless_a_sentence_is_much_earlier():
    factors = torch.zeros(6, PRECEDENCE_WIDTH)
    assert order_by_precedence(factors, [4, 0, 2]) == [0, 2, 4]
    factors[4, -2] = 3
    assert order_by_precedence(factors, [4, 0, 2]) == [4, 0, 2]


@pytest.mark.parametrize("options", [{}, {"slot_order": "score"}, {"reranker": "colo"}, {"ranking_reduction": "sum"}])
def test_the_model_ranks_its_own_key_sentences_by_rouge(encoder, options):
    """The whole second phase against a plain loop, with `rouge-score` as the ranking function."""
    model, rows = new_model(encoder, **options), uneven_rows(3)
    batch = batch_of(rows, model)
    with torch.no_grad():
        outputs = model(**batch)
    is_colo = model.config.reranker == "colo"
    scorer = RougeScorer(["rouge1", "rouge2"] if is_colo else ["rouge1", "rouge2", "rougeL"], use_stemmer=True)

    losses = []
    for number, row in enumerate(rows):
        sentences, vectors = batch["sentence_texts"][number], outputs.vectors[number]
        keys = sorted(range(len(sentences)), key=lambda index: -outputs.logits[number, index])[:5]
        keys = keys if options.get("slot_order") == "score" else sorted(keys)
        cosines, scores = [], []
        for pattern in batch["patterns"][number].tolist():
            if candidate := [keys[slot] for slot in pattern if slot >= 0]:
                own = vectors[1:][candidate]
                cosines.append(float(cosine(vectors[0], own.mean(0) if is_colo else candidate_embedding(own))))
                rouge = scorer.score(row["summary"], " ".join(sentences[index] for index in candidate))
                scores.append(round(sum(measure.fmeasure for measure in rouge.values()), 9))
        losses.append(triplet_loss(cosines, scores, 0.01, model.config.ranking_reduction))

    assert float(outputs.ranking_loss) == pytest.approx(sum(losses) / 3, rel=1e-4)
    assert outputs.loss == outputs.sentence_loss + outputs.ranking_loss


class CountCalls(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.calls = Counter()

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.calls[function.__name__] += 1
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("paired", [None, 12])
def test_the_second_phase_adds_one_synchronization_and_no_work_for_each_candidate(encoder, paired):
    def calls(sampling_factor, with_patterns=True):
        options = {"sampling_factor": sampling_factor, "precedence_head": True, "precedence_sentences": paired}
        model = new_model(encoder, preset="pubmed", **options)
        batch = batch_of(uneven_rows(6), model) | ({} if with_patterns else {"patterns": None})
        with CountCalls() as counter:
            model(**batch)
        return counter.calls

    added = calls(2) - calls(2, with_patterns=False)
    assert sum(added[name] for name in ("cpu", "item", "tolist", "nonzero", "__bool__", "__int__", "__float__")) == 1
    assert calls(2) == calls(8)
