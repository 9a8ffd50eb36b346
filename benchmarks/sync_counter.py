"""Counts the calls that would make the host wait for a GPU. It needs no GPU."""

from collections import Counter
from typing import Any
from unittest.mock import patch

import torch
from torch.overrides import TorchFunctionMode

from ordersum_hf.encoder import windows

# These hand a value to Python, or make a tensor whose shape depends on values.
_READS = {"item", "tolist", "cpu", "__bool__", "__int__", "__float__", "__index__", "equal", "allclose", "new_tensor"}
_SHAPES = {"nonzero", "argwhere", "unique", "unique_consecutive", "masked_select", "repeat_interleave", "bincount"}


class Syncs(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.counts: Counter[str] = Counter()

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(func, "__name__", "")
        if name in _READS | _SHAPES:
            self.counts[name] += 1
        elif name in ("__getitem__", "__setitem__", "index_put", "index_put_"):
            for index in args[1] if isinstance(args[1], tuple) else args[1:2]:
                # A list of indices is copied to the device, and the host waits for that too.
                if isinstance(index, list) or (torch.is_tensor(index) and index.dtype == torch.bool):
                    self.counts["indexing"] += 1
        return func(*args, **(kwargs or {}))


def count_syncs(trainer: Any, examples: Any) -> Counter[str]:
    """In the second phase, with windows grouped as they are on a GPU."""
    batch, groups = trainer._prepare_inputs(trainer.data_collator(examples)), windows._groups
    with patch.object(windows, "_groups", lambda lengths, size, _: groups(lengths, size, False)), Syncs() as syncs:
        trainer.compute_loss(trainer.model.train(), batch).backward()
    return syncs.counts
