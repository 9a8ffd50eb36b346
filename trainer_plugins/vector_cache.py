"""Keeps a frozen encoder's sentence vectors on disk, so that each document is encoded once."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants
from safetensors import SafetensorError
from safetensors.torch import load, save

from ordersum_hf.backbone import fingerprint
from ordersum_hf.encoding import TOKEN_INPUTS, pad
from ordersum_hf.windows import encode_windows

_LAYOUT_VERSION = 1


class VectorCache:
    """One file a document, in a folder named for the encoder's weights, the precision and the pooling.

    A file is named for the document's token ids and their layout, which covers the tokenizer, markers and windows.

    Args:
        autocast: The mixed precision to encode in, if any. Vectors are pooled and stored in fp32 either way.
    """

    def __init__(self, model: Any, root: str | None = None, autocast: torch.dtype | None = None) -> None:
        self.encoder, self.config, self.autocast = model.encoder, model.config, autocast
        key = [_LAYOUT_VERSION, fingerprint(self.encoder), self.config.pooling, self.config.alternate_segments]
        key += [str(autocast)] if autocast else []
        base = Path(root) if root else Path(constants.HF_HOME, "ordersum", "vectors")
        self.folder = base / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32]
        self.folder.mkdir(parents=True, exist_ok=True)

    @torch.no_grad()
    def vectors(self, batch: Mapping[str, Any]) -> torch.Tensor:
        """What `encode_windows` gives for this batch."""
        input_ids, attention_mask, sentence_ids = (batch[name] for name in TOKEN_INPUTS)
        lengths = attention_mask.sum(1).tolist()
        both = torch.stack([input_ids, sentence_ids], dim=2).cpu().numpy()
        names = [
            hashlib.sha256(row[:length].tobytes()).hexdigest()[:32] for row, length in zip(both, lengths, strict=True)
        ]
        found = {name: vectors for name in names if (vectors := self._read(name)) is not None}
        missing = [row for row, name in enumerate(names) if name not in found]
        if missing:
            self.encoder.eval()
            inputs = input_ids[missing], attention_mask[missing], sentence_ids[missing]
            with torch.autocast(input_ids.device.type, self.autocast, enabled=self.autocast is not None):
                encoded = encode_windows(self.encoder, self.config, *inputs).cpu()
            for row, vectors in zip(missing, encoded, strict=True):
                found[names[row]] = vectors[: max(1, both[row, :, 1].max()) + 1]
                self._write(names[row], found[names[row]])
        hidden = (self.config.text_config.hidden_size,)
        return pad([found[name] for name in names], 0, torch.float32, hidden).to(input_ids.device)

    def serve(self, model: torch.nn.Module) -> None:
        """From now on, answer the model's forward passes from the cache."""

        def add_vectors(_: Any, args: Any, inputs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
            return args, inputs | {"encoder_vectors": self.vectors(inputs)}

        model.register_forward_pre_hook(add_vectors, with_kwargs=True)

    def _read(self, name: str) -> torch.Tensor | None:
        try:
            return load((self.folder / name).read_bytes())["vectors"]
        except (FileNotFoundError, SafetensorError):
            return None

    def _write(self, name: str, vectors: torch.Tensor) -> None:
        # Other processes share the folder, and a run can be killed: a file appears whole or not at all.
        partial = self.folder / f"{name}.{os.getpid()}.partial"
        partial.write_bytes(save({"vectors": vectors.contiguous()}))
        partial.replace(self.folder / name)
