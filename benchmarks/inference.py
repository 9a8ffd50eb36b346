"""What the pipeline costs beyond its encoder, and what a longer summary costs."""

from argparse import Namespace
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from .measuring import in_turns, news, print_table
from .processes import in_new_process, peak_megabytes

_DOCUMENTS = 32


def encode_all(encoder: Any, calls: list[dict[str, Any]]) -> None:
    with torch.no_grad():
        for call in calls:
            encoder(**{name: torch.from_numpy(values) for name, values in call.items()})


def bare_peak(name: str, calls: list[dict[str, Any]]) -> float:
    """In a process that imports nothing of ours."""
    encode_all(AutoModel.from_pretrained(name), calls)
    return peak_megabytes()


def pipeline_peak(texts: list[str]) -> float:
    from .summarizers import load

    load()(texts)
    return peak_megabytes()


def run(args: Namespace) -> None:
    from .summarizers import load  # Not above: the bare encoder's process imports this module.

    texts, summarize = [row["article"] for row in news(args.data, args.split, _DOCUMENTS)], load()
    encoder, calls = summarize.model.encoder, []

    def record(_: Any, __: Any, inputs: dict[str, torch.Tensor]) -> None:
        calls.append({name: tensor.numpy() for name, tensor in inputs.items()})

    with encoder.register_forward_pre_hook(record, with_kwargs=True):
        summarize(texts)
    bare, whole = in_turns([lambda: encode_all(encoder, calls), lambda: summarize(texts)], 5)
    least, most = (
        in_new_process(bare_peak, summarize.model.config.encoder_name, calls),
        in_new_process(pipeline_peak, texts),
    )
    padding = 1 - np.concatenate([call["attention_mask"].ravel() for call in calls]).mean()
    print_table(
        f"{len(texts)} articles from raw text; {padding:.1%} of the encoder's input is padding",
        ["", "Bare encoder", "Pipeline", "Ratio"],
        [
            ["Time", f"{bare:.2f} s", f"{whole:.2f} s", whole / bare],
            ["Peak memory", f"{least:.0f} MB", f"{most:.0f} MB", most / least],
        ],
    )

    # The same weights declared as trained at ten of sixteen, so that the exact search runs on real vectors.
    searching, some = load(num_key_sentences=16, summary_sizes=[10]), texts[:16]
    jobs = [
        lambda: summarize(some, num_sentences=3),
        lambda: summarize(some, num_sentences=10),
        lambda: searching(some, num_sentences=10),
    ]
    three, *tens = in_turns(jobs, 3)
    names = ["By score and the precedence head", "By exact search among 16 key sentences"]
    print_table(
        "Ten sentences against three",
        ["Ten chosen", "Ratio of times"],
        zip(names, [ten / three for ten in tens], strict=True),
    )
