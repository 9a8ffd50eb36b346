"""A BERT encoder in ONNX Runtime, with fused operators and optionally int8, for the `runtimes` part."""

import copy
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from onnxruntime import quantization
from onnxruntime.transformers import optimizer


class _Positional(torch.nn.Module):
    """The exporter passes inputs by position."""

    def __init__(self, encoder: Any, names: list[str]) -> None:
        super().__init__()
        self.encoder, self.names = encoder, names

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.encoder(**dict(zip(self.names, inputs, strict=True)))[0]


def export_onnx(encoder: Any, path: Path) -> None:
    names = ["input_ids", "attention_mask", "token_type_ids"][: 2 + (getattr(encoder.config, "type_vocab_size", 0) > 1)]
    encoder = copy.deepcopy(encoder).float()
    # Plain attention exports in the pattern that ONNX Runtime can fuse.
    encoder.set_attn_implementation("eager")
    ids = torch.zeros(2, 8, dtype=torch.long)
    example = (ids + 1, (ids + 1).tril(6), ids)[: len(names)]
    axes = {name: {0: "windows", 1: "tokens"} for name in names}
    with warnings.catch_warnings(action="ignore"):  # The tracer remarks on every check of a shape.
        torch.onnx.export(
            _Positional(encoder, names).eval(), example, path, input_names=names, dynamic_axes=axes, dynamo=False
        )


def with_defaults(inputs: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """An exported graph needs every input, and a batch without padding comes without a mask."""
    ids = inputs["input_ids"]
    return {"attention_mask": torch.ones_like(ids), "token_type_ids": torch.zeros_like(ids)} | inputs


def _quantize(path: Path) -> None:
    # Seven-bit weights cannot overflow on processors without VNNI. Fused operators' outputs are fp32 (type 1).
    settings = {"per_channel": True, "reduce_range": True, "extra_options": {"DefaultTensorType": 1}}
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)  # It advises the preprocessing that was just done.
    try:
        quantization.quantize_dynamic(path, path, ["MatMul", "Attention"], **settings)
    finally:
        logging.disable(level)


class OnnxEncoder(torch.nn.Module):
    """Called like the encoder it was made from. Making it takes some seconds."""

    def __init__(self, encoder: Any, int8: bool = True) -> None:
        super().__init__()
        self.width = encoder.config.hidden_size
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "encoder.onnx")
            export_onnx(encoder, path)
            shape = encoder.config.num_attention_heads, encoder.config.hidden_size
            optimizer.optimize_model(str(path), "bert", *shape, opt_level=0).save_model_to_file(str(path))
            if int8:
                _quantize(path)
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = torch.get_num_threads()
            # Its idle threads would take the cores from torch, which runs the head in between.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            self.session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def forward(self, **inputs: torch.Tensor) -> list[torch.Tensor]:
        """One window at a time: activations are scaled by their whole batch's range, which would change summaries."""
        inputs = with_defaults(inputs)
        states = torch.zeros(*inputs["input_ids"].shape, self.width)
        for row, length in enumerate(inputs["attention_mask"].sum(1).tolist()):
            feed = {port.name: inputs[port.name][row : row + 1, :length].numpy() for port in self.session.get_inputs()}
            states[row, :length] = torch.from_numpy(self.session.run(None, feed)[0][0])
        return [states]
