"""Turns the precedence head's output into "a before b" scores, and those into an order."""

import torch

_RANK = 8
PRECEDENCE_WIDTH = 2 * _RANK + 2
# How many places a sentence can move up. It keeps the ordering of a very long summary linear.
_REACH = 16


def precedence_scores(factors: torch.Tensor, positions: torch.Tensor) -> torch.Tensor:
    """(..., n, PRECEDENCE_WIDTH) and source positions (..., n) to antisymmetric logits (..., n, n) of "a before b"."""
    query, key, earliness, inertia = factors.split([_RANK, _RANK, 1, 1], dim=-1)
    source_order = (positions[..., None, :] - positions[..., :, None]).sign()
    one_way = (query[..., :, None, :] * key[..., None, :, :]).sum(-1) / _RANK + earliness
    one_way = one_way + source_order * (inertia + 0.25)
    return one_way - one_way.transpose(-1, -2)


def order_by_precedence(factors: torch.Tensor, chosen: list[int]) -> list[int]:
    """Take the sentences in source order and insert each where it gains the most precedence score."""
    order: list[int] = []
    for sentence in sorted(chosen):
        nearest = torch.tensor([sentence, *order[: -_REACH - 1 : -1]])
        places = int(precedence_scores(factors[nearest], nearest)[0].cumsum(0).argmax())
        order.insert(len(order) - places, sentence)
    return order
