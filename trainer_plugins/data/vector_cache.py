"""Keeps a frozen encoder's vectors on disk, so that each document is encoded once."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants

from ordersum_hf.encoder.backbone import fingerprint
from ordersum_hf.encoder.batches import pad
from ordersum_hf.encoder.windows import encode_windows
from ordersum_hf.encoding.documents import TOKEN_INPUTS

from ..arguments import VECTOR_CACHE_GB
from .file_store import FileStore

_LAYOUT_VERSION = 1
_KEY_BREAK = torch.tensor([-1])


class VectorCache:
    """One file a document, in a folder named for the encoder's weights, the precision and the pooling.

    A file is named for the document's token ids and their layout, which covers the tokenizer, markers and windows; and
    for the places of its words, if the head reads their vectors.

    Args:
        autocast: The mixed precision to encode in, if any. Word vectors are stored in it, and the rest in fp32.
        gigabytes: The most that `root` may hold, for all encoders together.
    """

    def __init__(
        self,
        model: Any,
        root: str | None = None,
        autocast: torch.dtype | None = None,
        gigabytes: float = VECTOR_CACHE_GB,
    ) -> None:
        self.encoder, self.config, self.autocast = model.encoder, model.config, autocast
        key = [_LAYOUT_VERSION, fingerprint(self.encoder), self.config.pooling, self.config.alternate_segments]
        key += [str(autocast)] if autocast else []
        key += ["query"] if self.config.reads_query else []
        base = Path(root) if root else Path(constants.HF_HOME, "ordersum", "vectors")
        self.store = FileStore(base / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:32], int(gigabytes * 1e9))

    @torch.no_grad()
    def vectors(self, batch: Mapping[str, Any]) -> dict[str, torch.Tensor]:
        """What `encode_windows` gives for this batch, as arguments for the model."""
        inputs = [batch[name] for name in TOKEN_INPUTS]
        input_ids, attention_mask, sentence_ids = (tensor.cpu() for tensor in inputs)
        both = torch.stack([input_ids, sentence_ids], dim=2)
        keys = [row[:length].flatten() for row, length in zip(both, attention_mask.sum(1), strict=True)]
        word_counts = [0] * len(keys)
        if with_words := self.config.word_vectors and "word_tokens" in batch:
            inputs.append(batch["word_tokens"])
            word_counts = batch["word_counts"].sum(1).tolist()
            places = zip(keys, batch["word_tokens"].cpu(), word_counts, strict=True)
            keys = [torch.cat([key, _KEY_BREAK, row[:count]]) for key, row, count in places]
        names = [hashlib.sha256(key.numpy().tobytes()).hexdigest()[:32] for key in keys]

        found = {name: entry for name in names if (entry := self.store.read(name)) is not None}
        device = inputs[0].device
        if missing := [row for row, name in enumerate(names) if name not in found]:
            self.encoder.eval()
            with torch.autocast(device.type, self.autocast, enabled=self.autocast is not None):
                pooled, words = encode_windows(self.encoder, self.config, *(tensor[missing] for tensor in inputs))
            for place, row in enumerate(missing):
                entry = {"vectors": pooled[place, : max(1, int(sentence_ids[row].max())) + 1].cpu()}
                if words is not None:
                    entry["words"] = words[place, : word_counts[row]].to("cpu", self.autocast)
                found[names[row]] = entry
                self.store.write(names[row], entry)

        def padded(part: str) -> torch.Tensor:
            rows = [found[name][part] for name in names]
            return pad(rows, 0, torch.float32, (self.config.vector_width,)).to(device)

        return {"encoder_vectors": padded("vectors")} | ({"word_vectors": padded("words")} if with_words else {})

    def serve(self, model: torch.nn.Module) -> None:
        """From now on, answer the model's forward passes from the cache."""

        def add_vectors(_: Any, args: Any, inputs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
            return args, inputs | self.vectors(inputs)

        model.register_forward_pre_hook(add_vectors, with_kwargs=True)
