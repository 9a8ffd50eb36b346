from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
import torch

from ordersum_hf import OrderSumConfig
from tests.helpers import synthetic_rows
from trainer_plugins import DataCollatorForOrderSum, prepare_dataset
from trainer_plugins.data.sampling import sample_patterns


def sample(config, sentences=30, seed=0):
    patterns = sample_patterns(config, sentences, np.random.default_rng(seed))
    return [tuple(slot for slot in pattern if slot >= 0) for pattern in patterns.tolist()]


def every(choose, keys, sizes):
    return {pattern for size in sizes for pattern in choose(range(keys), size)}


@pytest.mark.parametrize(
    ("preset", "candidates", "sampled", "blocks"),
    [
        ("cnn_dailymail", 80, 80, True),
        ("xsum", 25, 25, True),
        ("wikihow", 300, 32, True),
        ("pubmed", 60_480, 72, False),
    ],
)
def test_preset_counts(preset, candidates, sampled, blocks):
    config = OrderSumConfig(preset=preset)
    assert len(every(permutations, config.num_key_sentences, config.sizes)) == candidates
    assert len(sample(config)) == len(set(sample(config))) == sampled
    assert config.block_trigrams is blocks


@pytest.mark.parametrize("preset", ["wikihow", "pubmed"])
@pytest.mark.parametrize("factor", [1, 2, 4, 8])
def test_equation_13(preset, factor):
    config = OrderSumConfig(preset=preset, sampling_factor=factor)
    anchors = every(combinations, config.num_key_sentences, config.sizes)
    patterns = sample(config)
    assert len(patterns) == len(set(patterns)) == factor * len(anchors)
    assert anchors <= set(patterns) <= every(permutations, config.num_key_sentences, config.sizes)


def test_other_orderings_are_drawn_uniformly():
    config = OrderSumConfig(preset="wikihow")
    counts = Counter(pattern for seed in range(1000) for pattern in sample(config, seed=seed)[16:])
    sizes = Counter(map(len, counts.elements()))
    assert len(counts) == 284
    assert [sizes[size] / 16_000 for size in (3, 4, 5)] == pytest.approx([50 / 284, 115 / 284, 119 / 284], abs=0.015)


def test_anchors_are_capped():
    patterns = sample(OrderSumConfig(num_key_sentences=16, summary_sizes=[10], sampling_factor=2, max_anchors=50))
    assert len(set(patterns)) == 100
    assert sum(list(pattern) == sorted(pattern) for pattern in patterns) == 50


@pytest.mark.parametrize("sentences", range(5))
def test_short_documents_use_only_the_slots_they_have(sentences):
    assert set(sample(OrderSumConfig(), sentences)) == every(permutations, sentences, [2, 3])


def test_the_baselines():
    assert set(sample(OrderSumConfig(reranker="colo"))) == every(combinations, 5, [2, 3])
    assert sample(OrderSumConfig(reranker="none")) == []


def test_too_many_candidates_are_refused():
    with pytest.raises(ValueError, match=r"60,480 candidates.*sampling_factor"):
        sample(OrderSumConfig(preset="pubmed", sampling_factor=None))


def test_a_sample_depends_on_document_and_epoch_even_in_persistent_workers(tokenizer):
    config = OrderSumConfig(preset="wikihow")
    rows, collator = prepare_dataset(synthetic_rows(2), tokenizer, config), DataCollatorForOrderSum(tokenizer, config)
    first = collator(rows)["patterns"]
    assert not first[0].equal(first[1])
    assert collator(rows[1:])["patterns"][0].equal(first[1])

    loader = torch.utils.data.DataLoader(rows, 2, collate_fn=collator, num_workers=1, persistent_workers=True)
    assert next(iter(loader))["patterns"].equal(first)
    collator.set_epoch(1)
    assert not next(iter(loader))["patterns"].equal(first)
