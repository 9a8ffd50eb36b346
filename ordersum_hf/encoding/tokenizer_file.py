"""A checkpoint's tokenizer as `tokenizers` reads it, and one way to call either that or transformers' own."""

import json
from pathlib import Path
from typing import Any


class TokenizerFile:
    """`tokenizer.json`, with the special tokens that `tokenizer_config.json` names."""

    is_fast = True

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer  # After the language identifier, whose loading is the peak of memory.

        self.backend_tokenizer = backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
        backend.no_padding()
        backend.no_truncation()
        backend.encode_special_tokens = True  # type: ignore[misc]
        named = json.loads((folder / "tokenizer_config.json").read_bytes())
        for role in ("cls", "bos", "eos", "sep", "unk", "mask", "pad"):
            token = named.get(f"{role}_token")
            setattr(self, f"{role}_token_id", token and backend.token_to_id(token))

    def num_special_tokens_to_add(self) -> int:
        return self.backend_tokenizer.num_special_tokens_to_add(False)


def plain_tokens(tokenizer: Any, texts: list[str], with_spans: bool = False) -> tuple[list[list[int]], list[Any]]:
    """Each text's ids and, if asked for, their spans. No special token is added, and a literal "[SEP]" stays text."""
    if isinstance(tokenizer, TokenizerFile):
        found = [tokenizer.backend_tokenizer.encode(text, add_special_tokens=False) for text in texts]
        return [own.ids for own in found], [own.offsets if with_spans else () for own in found]
    batch = tokenizer(
        texts,
        add_special_tokens=False,
        split_special_tokens=True,
        return_attention_mask=False,
        return_token_type_ids=False,
        return_offsets_mapping=with_spans,
        verbose=False,
    )
    return batch["input_ids"], batch.get("offset_mapping", [()] * len(texts))
