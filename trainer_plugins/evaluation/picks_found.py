"""The share of a reader's picks that a summary has, when it is given as many sentences as they picked."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ordersum_hf.text.blocks import ELIGIBLE
from ordersum_hf.text.sources import Source

from ..data.picks import Picks, found
from .baselines import by_lexrank
from .intervals import bootstrap_interval

MODEL = "Model"


def found_in(source: Source, picks: Picks, choose: Callable[[int], list[int]]) -> dict[str, float]:
    """For one document, in percent, averaged over its readers. The baselines skip headings, as the model does."""
    prose = [index for index, kind in enumerate(source.kinds) if kind in ELIGIBLE]
    central = [prose[place] for place in by_lexrank([source.sentences[index] for index in prose])]
    systems = {"Lead": lambda count: prose[:count], "LexRank": lambda count: central[:count], MODEL: choose}
    return {
        name: 100 * float(np.mean([found(reader, system(len(reader))) for reader in picks.readers if reader]))
        for name, system in systems.items()
    }


def summed_up(documents: list[dict[str, float]]) -> dict[str, Any]:
    """Each system's mean with its interval, and the model's paired gain over each of the others."""
    table = {name: np.array([own[name] for own in documents]) for name in documents[0]}
    gains = {name: table[MODEL] - values for name, values in table.items() if name != MODEL}
    return {
        "documents": len(documents),
        "systems": {name: {"found": own.mean(), "interval": bootstrap_interval(own)} for name, own in table.items()},
        "gains": {name: {"gain": own.mean(), "interval": bootstrap_interval(own)} for name, own in gains.items()},
    }


def found_table(result: dict[str, Any]) -> str:
    lines = [f"| {result['documents']:,} documents with picks | Picks found, % | The model's gain |", "|---|---|---|"]
    for name, own in result["systems"].items():
        gain = result["gains"].get(name)
        shown = "{:+.1f} ({:+.1f} to {:+.1f})".format(gain["gain"], *gain["interval"]) if gain else ""
        low, high = own["interval"]
        lines.append(f"| {name} | {own['found']:.1f} ({low:.1f} to {high:.1f}) | {shown} |")
    return "\n".join([*lines, "\nEach system has as many sentences as were picked. Brackets hold 95% intervals."])
