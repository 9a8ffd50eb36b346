"""`pipeline("ordersum")`: a `Summarizer` on a model that transformers has loaded."""

import os
from functools import cache
from typing import Any

import torch
from transformers import Pipeline

from .hub.endpoint import KeepsPublished
from .hub.shipped_weights import WEIGHTS
from .hub.tokenizer import own_tokenizer
from .modeling_ordersum import OrderSumForExtractiveSummarization
from .options import Options, read_call_options, read_options
from .scoring.model import scorer_of
from .scoring.scorer import Scores
from .summarizer import Prepared, Request, Result, Summarizer

_SAMPLED = 61


class OrderSumPipeline(KeepsPublished, Pipeline):
    """Picks a document's key sentences and orders them. `docs/summarizing.md` describes inputs, options and results."""

    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _load_tokenizer = None  # If there is one; `own_tokenizer` covers a model given as an object.

    model: OrderSumForExtractiveSummarization
    tokenizer: Any

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        if model.config.model_type != "ordersum":
            raise ValueError(
                f"{model.name_or_path or type(model).__name__} is not an OrderSum checkpoint. Name no model to use "
                "the default, or train one from this encoder with OrderSumForExtractiveSummarization.from_encoder."
            )
        if not WEIGHTS:
            WEIGHTS.update(model._small_models())
        if tokenizer is None:
            tokenizer = own_tokenizer(model)
        if kwargs.pop("num_workers", None):
            raise ValueError("num_workers is not supported: preparing text takes a small part of the time.")
        kwargs.pop("local_files_only", None)  # `pipeline` has used it, and passes it on as well.
        super().__init__(model, tokenizer, **kwargs)
        self.summarizer = Summarizer(scorer_of(self.model, self.tokenizer))
        if self._batch_size is not None:
            self._preprocess_params |= read_options({"batch_size": self._batch_size})

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return read_options(kwargs), {}, {}

    @property
    def default_options(self) -> Options:
        """The options given when the pipeline was made."""
        return Options(**self._preprocess_params)

    def __call__(self, inputs: Any, **kwargs: Any) -> Any:  # type: ignore[override]
        """One result for each input: in a list, or lazily for a generator, an iterator or a torch dataset."""
        options = read_call_options(kwargs, self._preprocess_params)
        self.summarizer = Summarizer(scorer_of(self.model, self.tokenizer))  # The model may have been trained or moved.
        self.summarizer.edition = cache(lambda: _fingerprint(self.model))
        return self.summarizer.run(inputs, options, self.preprocess, self._forward, self.postprocess)

    def preprocess(self, input_: Any, options: Options) -> Prepared:  # type: ignore[override]
        return self.summarizer.prepare(input_, options)

    def _forward(self, group: list[Prepared], options: Options) -> list[list[Scores]]:  # type: ignore[override]
        with self.device_placement():
            return self.summarizer.score(group, options)

    def postprocess(self, scored: list[Scores], prepared: Request, options: Options) -> Result:  # type: ignore[override]
        return self.summarizer.finish(scored, prepared, options)

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Save the model and tokenizer. `Pipeline`'s own method would make every user pass `trust_remote_code`."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.tokenizer.save_pretrained(save_directory)


def _fingerprint(model: OrderSumForExtractiveSummarization) -> object:
    """Changes with the config, with the adapters in use, and with a step of training, which moves a whole tensor."""
    weights = [weight.detach().flatten() for weight in (*model.parameters(), *model.buffers())]
    sample = torch.cat([own[:: max(1, len(own) // _SAMPLED)].to(model.device, torch.float32) for own in weights])
    adapted = (module for module in model.modules() if hasattr(module, "adapter_layer_names"))
    adapters = [(list(module.active_adapters), module.disable_adapters) for module in adapted]  # type: ignore[arg-type]
    return sample.cpu().numpy().tobytes(), adapters, model.config.to_json_string(use_diff=False)
