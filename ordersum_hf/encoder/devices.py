"""Copies from the host to a device."""

import torch


def sent(values: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Only CUDA is known to be done with the source when a copy that does not block returns. It is freed next."""
    return values.to(device, non_blocking=device.type == "cuda")
