"""Other ways to run the encoder on a CPU: the pipeline's speed with each, and ROUGE with the fastest."""

import copy
import tempfile
from argparse import Namespace
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import torch

from benchmarks.measuring import in_turns, news, print_table, rouge_table, with_interval
from benchmarks.onnx_encoder import OnnxEncoder, export_onnx, with_defaults
from benchmarks.summarizers import load

_TIMED = 10
_SCORED = 600
_FASTEST = "ONNX Runtime, int8"


def openvino(encoder: Any) -> Callable[..., Any]:
    with tempfile.TemporaryDirectory() as folder:
        export_onnx(encoder, Path(folder, "encoder.onnx"))
        compiled = import_module("openvino").Core().compile_model(f"{folder}/encoder.onnx", "CPU")
    return lambda **given: [torch.from_numpy(compiled({k: v.numpy() for k, v in with_defaults(given).items()})[0])]


def run(args: Namespace) -> None:
    rows, summarize = news(args.data, "validation", _SCORED), load("multilingual")
    texts, plain = [row["article"] for row in rows], summarize.model.encoder
    encoders = {
        "PyTorch": plain.forward,
        "PyTorch, int8": torch.ao.quantization.quantize_dynamic(copy.deepcopy(plain), {torch.nn.Linear}).forward,
        "OpenVINO": openvino(plain),
        "ONNX Runtime": OnnxEncoder(plain, int8=False).forward,
        _FASTEST: OnnxEncoder(plain).forward,
    }

    def through(name: str, some: list[str]) -> list[list[str]]:
        plain.forward = encoders[name]
        return [[result["summary_text"]] for result in summarize(some)]

    times = in_turns([partial(through, name, texts[:_TIMED]) for name in encoders], 5)
    print_table("Other runtimes", ["", "Times faster"], zip(encoders, [times[0] / time for time in times], strict=True))
    before, after = (
        rouge_table(through(name, texts), (row["highlights"] for row in rows)) for name in ("PyTorch", _FASTEST)
    )
    header = [f"{_SCORED} validation rows", "ROUGE-1", "ROUGE-2", "ROUGE-L"]
    print_table(f"{_FASTEST}, less PyTorch", header, [["Change", *map(with_interval, (after - before).T)]])
