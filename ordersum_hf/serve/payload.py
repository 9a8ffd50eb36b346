"""A request in the form of the Hub's summarization task, for the server and for an Inference Endpoint."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from ..options import Options, read_options

MAX_INPUTS = 100
# Each is looked for in every sentence.
_MAX_KEPT = 100
# A caller could make the first two load a file or a model, and the third take any amount of memory.
_THE_OPERATOR_S = ("budget_tokenizer", "orderer", "batch_size")
PARAMETERS = tuple(field.name for field in fields(Options) if field.name not in _THE_OPERATOR_S)
# The Hub's older clients send `options`, which says whether to wait for a model or use a cache.
_KEYS = ("inputs", "parameters", "options")


class TooLarge(ValueError):
    pass


def read_payload(payload: Any) -> tuple[list[Any], dict[str, Any]]:
    """The inputs and the options of a call. JSON holds no paths, so every string stays text.

    >>> read_payload({"inputs": "It rained.", "parameters": {"generate_parameters": {"max_length": 40}}})
    (['It rained.'], {'max_length': 40})
    """
    if not isinstance(payload, Mapping) or "inputs" not in payload:
        raise ValueError('The request must be an object with "inputs", and may have "parameters".')
    if others := [key for key in payload if key not in _KEYS]:
        raise ValueError(f'The request has the key {others[0]!r:.60}. Options go under "parameters".')
    inputs = payload["inputs"] if isinstance(payload["inputs"], list) else [payload["inputs"]]
    if not all(isinstance(item, str | Mapping) for item in inputs):
        raise TypeError('"inputs" must be a text, {"sentences": [...]} or {"documents": [...]}, or a list of those.')
    if len(inputs) > MAX_INPUTS:
        raise TooLarge(f"A request can have {MAX_INPUTS} inputs, not {len(inputs):,}.")
    return inputs, read_parameters(payload.get("parameters"))


def read_parameters(parameters: Any) -> dict[str, Any]:
    given = _as_object(parameters, "parameters")
    nested = _as_object(given.pop("generate_parameters", None), "generate_parameters")
    if twice := given.keys() & nested.keys():
        raise ValueError(f"{min(twice)} is in both parameters and generate_parameters. Give it once.")
    options = given | nested
    if refused := [name for name in _THE_OPERATOR_S if name in options]:
        raise ValueError(f"A request cannot set {refused[0]}.")
    if len(read_options(options).get("keep", ())) > _MAX_KEPT:
        raise TooLarge(f"keep can have {_MAX_KEPT} strings in a request.")
    return options


def _as_object(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, Mapping | None):
        raise TypeError(f'"{name}" must be an object, not {type(value).__name__}.')
    return dict(value or {})
