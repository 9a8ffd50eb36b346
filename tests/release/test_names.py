"""A program written against a release keeps working: a name goes only with its upgrade step in the changelog."""

import inspect
from dataclasses import fields
from pkgutil import resolve_name

import pytest

from ordersum_hf import OrderSumConfig, checkpoint
from tests.helpers import ROOT, uneven_rows
from tests.release import record
from trainer_plugins import OrderSumTrainingArguments

_WEIGHTS = [f"{part}_loss_weight" for part in ("sentence", "ranking", "precedence", "word")]
REMOVED = {*_WEIGHTS, "--split", "--dataset", "--config", *(f"--{name}" for name in _WEIGHTS)}
REMOVED |= {f"--{name}".replace("_", "-") for name in _WEIGHTS}
CALLS = [
    *({"num_sentences": 2}, {"ratio": 0.5}, {"max_words": 20}, {"max_length": 40, "min_length": 5}),
    *({"max_new_tokens": 40, "min_new_tokens": 5}, {"block_trigrams": True}, {"language": "de"}, {"batch_size": 2}),
    *({"order": order} for order in ("model", "document", "score")),
    *({"split": unit} for unit in ("sentences", "lines")),
    *({"truncation": value} for value in (True, False, "longest_first", "only_first", "do_not_truncate")),
    {"do_sample": False, "return_text": True, "return_tensors": False, "clean_up_tokenization_spaces": False},
    *({"return_source": True}, {"orderer": None}),
    *({"ordering_method": m} for m in ("auto", "iagl", "agl", "chronological", "topical", "position")),
    *({"ordering_method": "random"}, {"ordering_method": "pairwise"}),
    *({"query": "cuea"}, {"max_tokens": 40, "budget_tokenizer": str.split}, {"min_score": 0.0}),
]


def test_exported_names_and_their_arguments(released):
    for name, then in released["signatures"].items():
        if name.endswith("apply_to_stock_trainer"):  # No doc showed it. It applied the loss weights that were removed.
            continue
        now = inspect.signature(resolve_name(name)).parameters
        now = {key: parameter for key, parameter in now.items() if key != "self" and "VAR" not in parameter.kind.name}
        positional = [key for key, parameter in now.items() if parameter.kind != parameter.KEYWORD_ONLY]
        assert set(then["named"]) - REMOVED <= now.keys(), name
        kept = [key for key in then["positional"] if key not in REMOVED]
        assert positional[: len(kept)] == kept, name
        assert {key for key, parameter in now.items() if parameter.default is parameter.empty} <= {*then["required"]}


def test_config_options_and_presets(released):
    for preset, options in released["presets"].items():
        # A new model's marker is the one default that has changed, as CHANGELOG.md says.
        assert options.items() <= OrderSumConfig(preset=preset or None, sentence_marker_id=None).options().items()
        assert options.items() <= OrderSumConfig(**options).options().items()


@pytest.mark.parametrize("options", CALLS, ids=str)
def test_options_of_a_call(tiny, options):
    assert tiny({"documents": [row["text"] for row in uneven_rows(2)]}, **options)[0]["summary_text"]


def test_result_keys(released):
    for then, now in zip(released["result_keys"], record.result_keys(), strict=True):
        assert all(set(old) <= set(new) for old, new in zip(then, now, strict=True))


@pytest.mark.parametrize("command", record.COMMANDS)
def test_flags_and_their_choices(released, command):
    now = record.flags(command)
    for flag, choices in released["flags"][command].items():
        assert flag in now or flag in REMOVED
        assert not now.get(flag) or set(choices) <= set(now[flag]), flag


def test_what_the_docs_name(since_format_2, tiny):
    named = since_format_2["documented"]
    assert all(map(resolve_name, named["names"]))
    assert all(map(checkpoint, named["checkpoints"]))
    assert tiny("Cuea w1 w2.", **dict.fromkeys(named["call_options"]))[0]["summary_text"]
    assert set(named["training_arguments"]) - REMOVED <= {field.name for field in fields(OrderSumTrainingArguments)}
    for name, settings in named["settings"].items():
        assert set(settings) <= resolve_name(name).model_fields.keys()


def test_each_removal_has_its_upgrade_step():
    changelog = (ROOT / "CHANGELOG.md").read_text()
    assert [name for name in (*_WEIGHTS, "--split", "--dataset", "--config") if f"`{name}`" not in changelog] == []
