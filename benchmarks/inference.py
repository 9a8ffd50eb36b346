"""What the pipeline costs beyond its encoder, and what a longer summary costs."""

from argparse import Namespace
from functools import partial
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from benchmarks.measuring import in_turns, news, print_table
from benchmarks.processes import in_new_process, peak_megabytes

_DOCUMENTS = 32
# A shared machine's speed drifts within seconds, so the timed turns are short.
_A_TURN = 4


def encode_all(encoder: Any, calls: list[dict[str, Any]]) -> None:
    with torch.no_grad():
        for call in calls:
            encoder(**{name: torch.from_numpy(values) for name, values in call.items()})


def bare_peak(name: str, calls: list[dict[str, Any]]) -> float:
    """In a process that imports nothing of ours."""
    encode_all(AutoModel.from_pretrained(name), calls)
    return peak_megabytes()


def pipeline_peak(texts: list[str]) -> float:
    from benchmarks.summarizers import load

    load("small")(texts)
    return peak_megabytes()


def encoder_calls(summarize: Any, texts: list[str]) -> list[dict[str, Any]]:
    calls = []

    def record(_: Any, __: Any, inputs: dict[str, torch.Tensor]) -> None:
        calls.append({name: tensor.numpy() for name, tensor in inputs.items()})

    with summarize.model.encoder.register_forward_pre_hook(record, with_kwargs=True):
        summarize(texts)
    return calls


def run(args: Namespace) -> None:
    from benchmarks.summarizers import load  # Not above: the bare encoder's process imports this module.

    texts, summarize = [row["article"] for row in news(args.data, args.split, _DOCUMENTS)], load("small")
    turns = [texts[start : start + _A_TURN] for start in range(0, len(texts), _A_TURN)]
    calls, times = [], []
    for some in turns:
        calls += (own := encoder_calls(summarize, some))
        times.append(in_turns([partial(encode_all, summarize.model.encoder, own), partial(summarize, some)], 5))
    bare, whole = np.sum(times, axis=0)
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
    searching = load("small", num_key_sentences=16, summary_sizes=[10])
    jobs = (summarize, 3), (summarize, 10), (searching, 10)
    times = [in_turns([partial(job, some, num_sentences=count) for job, count in jobs], 3) for some in turns[:2]]
    three, *tens = np.sum(times, axis=0)
    names = ["By expected ROUGE and the precedence head", "By exact search among 16 key sentences"]
    print_table(
        "Ten sentences against three",
        ["Ten chosen", "Ratio of times"],
        zip(names, [ten / three for ten in tens], strict=True),
    )
