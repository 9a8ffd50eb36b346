"""`OrderSumPostprocessor`, for LlamaIndex."""

from pathlib import PurePath
from typing import Any

try:
    from llama_index.core.postprocessor.types import BaseNodePostprocessor
    from llama_index.core.schema import MetadataMode, NodeWithScore, QueryBundle
    from pydantic import model_validator
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        'This needs LlamaIndex: pip install "ordersum-hf[llama-index]"', name=error.name
    ) from error

from .compressing import Compressing, Kept

__all__ = ["OrderSumPostprocessor"]


class OrderSumPostprocessor(Compressing, BaseNodePostprocessor):
    """Cuts retrieved nodes down to the sentences that answer. `docs/questions.md` has the settings."""

    @classmethod
    def class_name(cls) -> str:
        return "OrderSumPostprocessor"

    @model_validator(mode="before")
    @classmethod
    def _without_class_name(cls, data: Any) -> Any:
        """`to_dict` adds this key, which is no setting."""
        return {key: value for key, value in data.items() if key != "class_name"} if isinstance(data, dict) else data

    def to_dict(self, **kwargs: Any) -> dict[str, Any]:
        """The settings as plain values. A loaded pipeline or tokenizer is none, and stays the object that it is."""
        data = super().to_dict(**kwargs)
        data |= {key: str(value) for key, value in data.items() if isinstance(value, PurePath)}
        return data if isinstance(self.device, int | None) else data | {"device": str(self.device)}

    def to_json(self, **kwargs: Any) -> str:
        for name in ("model", "budget_tokenizer"):
            if not isinstance(getattr(self, name), str | PurePath | None):
                raise TypeError(f"{name} is a loaded object, which JSON cannot hold. Save it, and give its folder.")
        return super().to_json(**kwargs)

    def _postprocess_nodes(
        self, nodes: list[NodeWithScore], query_bundle: QueryBundle | None = None
    ) -> list[NodeWithScore]:
        """Copies of those that keep a sentence, in their order. One with no text, such as a picture, is unchanged."""
        texts = [found.node.get_content(MetadataMode.NONE) for found in nodes]
        kept = self._keep(texts, query_bundle.query_str if query_bundle else None)
        return [
            _cut(found, kept[number]) if number in kept else found
            for number, found in enumerate(nodes)
            if number in kept or not texts[number]
        ]


def _cut(found: NodeWithScore, kept: Kept) -> NodeWithScore:
    node = found.node.model_copy(deep=True)
    node.set_content(kept.text)
    node.metadata |= kept.metadata
    # Otherwise the offsets would go into the prompt.
    for hidden in (node.excluded_llm_metadata_keys, node.excluded_embed_metadata_keys):
        hidden += [key for key in kept.metadata if key not in hidden]
    return NodeWithScore(node=node, score=found.score)
