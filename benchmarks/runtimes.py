"""Whether ONNX Runtime, OpenVINO or int8 beats the plain encoder on this CPU. Needs those libraries installed."""

import copy
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import torch

from .inference import load
from .measuring import in_turns, news, print_table, rouge_table

_TIMED = 12
_SCORED = 300
_INPUTS = ["input_ids", "attention_mask", "token_type_ids"]


class _Positional(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.encoder(**dict(zip(_INPUTS, inputs, strict=True)))[0]


def _on_arrays(call: Callable[..., Any]) -> Callable[..., Any]:
    return lambda **inputs: [torch.from_numpy(call({name: tensor.numpy() for name, tensor in inputs.items()})[0])]


def encoders(encoder: Any, folder: str) -> Iterator[tuple[str, Callable[..., Any]]]:
    yield "PyTorch", encoder.forward
    yield "PyTorch, int8", torch.ao.quantization.quantize_dynamic(copy.deepcopy(encoder), {torch.nn.Linear}).forward

    ids = torch.ones(2, 16, dtype=torch.long)
    example = (ids, torch.ones_like(ids).tril(10), torch.zeros_like(ids))
    axes = {name: {0: "windows", 1: "tokens"} for name in _INPUTS}
    plain, small = f"{folder}/plain.onnx", f"{folder}/int8.onnx"
    # Plain attention exports to fewer operators, in the pattern that ONNX Runtime can fuse.
    encoder = copy.deepcopy(encoder)
    encoder.set_attn_implementation("eager")
    torch.onnx.export(_Positional(encoder).eval(), example, plain, input_names=_INPUTS, dynamic_axes=axes, dynamo=False)
    fused = f"{folder}/fused.onnx"
    optimizer = import_module("onnxruntime.transformers.optimizer")
    optimizer.optimize_model(
        plain, "bert", encoder.config.num_attention_heads, encoder.config.hidden_size, opt_level=0
    ).save_model_to_file(fused)
    quantize = import_module("onnxruntime.quantization").quantize_dynamic
    settings = {"op_types_to_quantize": ["MatMul", "Attention"], "per_channel": True, "reduce_range": True}
    quantize(plain, small, **settings)
    quantize(fused, f"{folder}/fused_int8.onnx", extra_options={"DefaultTensorType": 1}, **settings)
    runtime = import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    for name, path in [("ONNX Runtime", fused), ("ONNX Runtime, int8", f"{folder}/fused_int8.onnx")]:
        session = runtime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        yield name, _on_arrays(lambda feed, session=session: session.run(None, feed))
    for name, path in [("OpenVINO", plain), ("OpenVINO, int8", small)]:
        yield name, _on_arrays(import_module("openvino").Core().compile_model(path, "CPU"))


def run(args: Namespace) -> None:
    rows, summarize = news(args.data, "validation", _SCORED), load()
    texts, encoder = [row["article"] for row in rows], summarize.model.encoder

    def through(forward: Callable[..., Any], some: list[str]) -> list[list[str]]:
        encoder.forward = forward
        return [[result["summary_text"]] for result in summarize(some)]

    with tempfile.TemporaryDirectory() as folder:
        forwards = dict(encoders(encoder, folder))
    times = in_turns([lambda forward=forward: through(forward, texts[:_TIMED]) for forward in forwards.values()], 3)
    table = []
    for (name, forward), time in zip(forwards.items(), times, strict=True):
        # Quality is worth measuring only where the speed would earn a place.
        is_scored = min(times) <= times[0] / 1.5 and (name == "PyTorch" or time <= times[0] / 1.5)
        scores = rouge_table(through(forward, texts), (row["highlights"] for row in rows)).mean(0) if is_scored else []
        table.append([name, times[0] / time, " / ".join(f"{score:.2f}" for score in scores)])
    print_table(
        "Other runtimes for the encoder", ["", "Times faster", f"ROUGE-1 / 2 / L, {_SCORED} validation rows"], table
    )
