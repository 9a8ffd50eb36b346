"""Reads the OrderSum authors' PyTorch Lightning checkpoints."""

import pickle
from collections import OrderedDict
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer

from ordersum_hf import OrderSumConfig, OrderSumForExtractiveSummarization

_PREFIXES = {
    "model.base_model.": "encoder.",
    "model.head.last_layer.0.": "head.norm.",
    "model.head.last_layer.1.": "head.classifier.",
}
# The authors' model holds these but never uses them; the last two come with BERT.
_UNUSED = ("model.head.position_embedding.pe", "model.base_model.pooler.", "model.base_model.embeddings.position_ids")
# The tokens that they add, in order, and the marker that each stands for.
_ADDED = {
    "bart": {"<sep>": "separator_id", "<cls>": "sentence_marker_id", "<doc>": "document_marker_id"},
    "bert": {"[DOC]": "document_marker_id"},
}


def convert_lightning(path: str, encoder: str, preset: str, **options: Any) -> tuple[Any, Any]:
    """The model and its tokenizer."""
    theirs = {name: tensor for name, tensor in _read_tensors(path).items() if not name.startswith(_UNUSED)}
    text_config, tokenizer = AutoConfig.from_pretrained(encoder), AutoTokenizer.from_pretrained(encoder)
    if text_config.model_type not in _ADDED:
        raise ValueError(f"{encoder} is a {text_config.model_type} model; the authors trained BART and BERT.")
    added = _ADDED[text_config.model_type]
    tokenizer.add_tokens(list(added), special_tokens=True)
    text_config.vocab_size = len(tokenizer)
    markers = {"sentence_marker_id": None} | {
        option: tokenizer.convert_tokens_to_ids(token) for token, option in added.items()
    }
    config = OrderSumConfig(
        preset, text_config=text_config, slot_order="score", long_documents="truncate", **markers, **options
    )
    model = OrderSumForExtractiveSummarization(config)

    ours = model.state_dict()
    names = {
        their + name.removeprefix(our): name
        for name in ours
        for their, our in _PREFIXES.items()
        if name.startswith(our)
    }
    problems = {
        "missing": sorted(names.keys() - theirs.keys()),
        "left over": sorted(theirs.keys() - names.keys()),
        "of another shape": sorted(n for n in names.keys() & theirs.keys() if theirs[n].shape != ours[names[n]].shape),
    }
    if any(problems.values()):
        listed = "; ".join(f"{kind}: {', '.join(tensors)}" for kind, tensors in problems.items() if tensors)
        raise ValueError(f"The tensors of {path} do not fit an OrderSum model on {encoder}. Tensors {listed}.")
    model.load_state_dict(ours | {names[name]: tensor for name, tensor in theirs.items()})
    model.head.flag("sentence").fill_(1)
    model.head.flag("ranking").fill_(config.reranker != "none")
    return model.eval(), tokenizer


class _Inert:
    """Stands in for each class or function that the file names, such as those of its hyperparameters."""

    def __new__(cls, *_: Any, **__: Any) -> Any:
        return OrderedDict()


def _read_tensors(path: str) -> dict[str, torch.Tensor]:
    try:
        named = torch.serialization.get_unsafe_globals_in_checkpoint(path)
        with torch.serialization.safe_globals([(_Inert, name) for name in named]):
            checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, ValueError) as error:
        cause = next(
            (line for line in str(error).splitlines() if "WeightsUnpickler" in line), str(error).split("\n")[0]
        )
        raise ValueError(f"{path} is damaged, or cannot be read without running code in it: {cause}") from None
    tensors = checkpoint.get("state_dict") if isinstance(checkpoint, dict) else None
    if not isinstance(tensors, dict) or not all(map(torch.is_tensor, tensors.values())):
        raise ValueError(f"{path} is not a Lightning checkpoint: it has no state_dict of tensors.")
    return tensors
