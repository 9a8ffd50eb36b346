"""The weights that put a model's losses on one scale."""

from math import comb, perm

from ..configuration_ordersum import OrderSumConfig

# About the sentence loss of a head that has learned only how rare the labels are.
_USUAL_LOSS = 0.5


def sample_size(config: OrderSumConfig, keys: int) -> tuple[int, int]:
    """Eq. 13: how many anchors, and how many other orderings, a document with so many key sentences trains on."""
    sizes = [size for size in config.sizes if config.reranker != "none"]
    anchors = sum(comb(keys, size) for size in sizes)
    others = sum(perm(keys, size) for size in sizes) - anchors
    factor = 1 if config.reranker == "colo" else config.sampling_factor
    if factor is None:
        return anchors, others
    anchors = min(anchors, config.max_anchors)
    return anchors, min(others, anchors * (factor - 1))


def loss_weight(config: OrderSumConfig, part: str) -> float:
    weight = (config.loss_weights or {}).get(part, 1.0)
    return _ranking_weight(config) if weight == "auto" else float(weight)


def _ranking_weight(config: OrderSumConfig) -> float:
    """Eq. 8 grows with the candidates. This makes it a mean of its terms, and no more than usual when cosines tie."""
    count = sum(sample_size(config, config.num_key_sentences))
    if config.ranking_reduction == "gap_mean":
        terms, gaps = count - 1, comb(count, 2)
    else:
        terms, gaps = comb(count, 2), comb(count + 1, 3)
    return 1 / max(1, terms, config.margin * gaps / _USUAL_LOSS)
