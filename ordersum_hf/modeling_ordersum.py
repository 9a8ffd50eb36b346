"""OrderSum (Kwon and Lee): a sentence head and an order-aware reranker on one encoder."""

import copy
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import nn
from torch.nn import functional
from transformers import PreTrainedConfig, PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .adapters import find_adapter, merge_adapter
from .backbone import bare_encoder, build_encoder, load_encoder, longest_window
from .configuration_ordersum import PRESET_OPTIONS, OrderSumConfig, option_names, unknown_name
from .head import PARTS, OrderSumHead
from .losses import sentence_loss, word_loss
from .reranking_losses import RankingInputs, reranking_losses
from .storage import HUB_OPTIONS, add_remote_code, pack_settings, read_head_only, save_head_only
from .windows import encode_windows
from .word_head import WordHead


@dataclass
class OrderSumOutput(ModelOutput):
    """
    Attributes:
        loss: The sum of the four parts below, when `labels` are given.
        logits: (batch, sentences). The sigmoid is a sentence's probability. Padding has the lowest float.
        vectors: (batch, 1 + sentences, width). The document's vector, then each sentence's, as the reranker reads them.
        precedence: (batch, sentences, factors), from the precedence head if there is one.
        word_logits: (batch, words), from the word head if there is one: whether the summary will use the word.
        sentence_loss: Eq. 7.
        ranking_loss: Eq. 8, when `patterns` are given too.
        precedence_loss: The precedence head's loss, when `patterns` are given too.
        word_loss: The word head's loss, when `patterns` are given too.
    """

    loss: torch.Tensor | None = None
    logits: torch.Tensor | None = None
    vectors: torch.Tensor | None = None
    precedence: torch.Tensor | None = None
    word_logits: torch.Tensor | None = None
    sentence_loss: torch.Tensor | None = None
    ranking_loss: torch.Tensor | None = None
    precedence_loss: torch.Tensor | None = None
    word_loss: torch.Tensor | None = None


class OrderSumForExtractiveSummarization(PreTrainedModel):
    """Start a new model with `from_encoder`; load a trained one, or an adapter, with `from_pretrained`."""

    config_class = OrderSumConfig
    config: OrderSumConfig
    supports_gradient_checkpointing = True
    # The losses are means over documents. Without this, Trainer multiplies gradients by the accumulation steps.
    accepts_loss_kwargs = False
    _supports_sdpa = True
    _supports_flash_attn = True
    _supports_flex_attn = True
    _no_split_modules = ["OrderSumHead"]  # noqa: RUF012
    _encoder_has_moved = False

    def __init__(self, config: OrderSumConfig, encoder: PreTrainedModel | None = None) -> None:
        if getattr(config, "text_config", None) is None:
            raise ValueError("The config describes no encoder. Start a model with from_encoder, or set text_config.")
        config.check()
        super().__init__(config)
        if encoder is None:
            encoder = build_encoder(config.text_config)
        else:
            for module in encoder.modules():
                module._is_hf_initialized = True  # type: ignore[assignment]
        if (longest := longest_window(encoder)) and config.window_size > longest:
            if config.window_size != OrderSumConfig.window_size:
                raise ValueError(f"window_size={config.window_size} is over this encoder's {longest}.")
            config.window_size = longest
        self.encoder = encoder
        self.head = OrderSumHead(config)
        self.register_state_dict_pre_hook(_store_settings)
        self.post_init()
        if config.freeze_encoder:
            self.encoder.requires_grad_(False)

    @classmethod
    def from_encoder(
        cls, encoder: str | os.PathLike[str] | PreTrainedModel, preset: str = "cnn_dailymail", **options: Any
    ) -> "OrderSumForExtractiveSummarization":
        """Put an untrained head on an encoder, or on the encoder of an encoder-decoder model.

        Args:
            encoder: A Hub id, a folder or a loaded model.
            preset: "cnn_dailymail", "xsum", "wikihow" or "pubmed"; or "auto" to read summary sizes from the data.
            options: `OrderSumConfig` options; and `dtype`, `attn_implementation`, `trust_remote_code` and the usual
                download options for the encoder.
        """
        dtype = options.pop("dtype", None)
        loading = _take(options, (*HUB_OPTIONS, "attn_implementation", "trust_remote_code"))
        OrderSumConfig(preset=preset, **options)  # Report a misspelling before a long download.
        if isinstance(encoder, PreTrainedModel):
            name, module = encoder.name_or_path or "", bare_encoder(encoder)
        else:
            name, module = os.fspath(encoder), load_encoder(os.fspath(encoder), **loading)
        name = os.path.abspath(name) if os.path.isdir(name) else name
        if dtype not in (None, "auto"):
            module.to(getattr(torch, dtype) if isinstance(dtype, str) else dtype)
        config = OrderSumConfig(preset=preset, text_config=module.config, encoder_name=name or None, **options)
        config.name_or_path = name
        model = cls(config, module)
        model.head.to(module.device)
        return model.eval()

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a whole checkpoint, a head-only one, or an adapter (merged). Config options override its own."""
        name = pretrained_model_name_or_path and os.fspath(pretrained_model_name_or_path)
        options = _take(kwargs, option_names())
        if "preset" in kwargs:
            preset = OrderSumConfig(preset=kwargs.pop("preset"))
            options = {name: getattr(preset, name) for name in PRESET_OPTIONS} | options
        wants_report = kwargs.pop("output_loading_info", False)
        try:
            config, weights, origin = cls._locate(name, kwargs)
            config.update(options)
            if weights is not None:
                name, kwargs["state_dict"] = None, weights
                _take(kwargs, ("adapter_kwargs", "subfolder"))
            loaded: Any = super().from_pretrained(name, *args, config=config, output_loading_info=True, **kwargs)
        except SafetensorError as error:
            raise OSError(
                f"The weights file of {pretrained_model_name_or_path} is truncated or damaged ({error}). "
                "Copy or download it again."
            ) from error
        except TypeError as error:
            unknown = [key for key in kwargs if f"unexpected keyword argument '{key}'" in str(error)]
            if unknown:
                raise ValueError(unknown_name("OrderSumConfig option", unknown[0], option_names())) from None
            raise
        model, report = loaded
        if report["missing_keys"]:
            missing = ", ".join(sorted(report["missing_keys"])[:8])
            raise ValueError(f"{pretrained_model_name_or_path} lacks weights that its config calls for: {missing}.")
        # PEFT records this name as an adapter's base model.
        model.name_or_path = model.config.name_or_path = os.path.abspath(origin) if os.path.isdir(origin) else origin
        if model.config.freeze_encoder:
            model.encoder.requires_grad_(False)
        return (model, report) if wants_report else model

    @classmethod
    def _locate(cls, name: str | None, kwargs: dict[str, Any]) -> tuple[Any, dict[str, torch.Tensor] | None, str]:
        """The config, the weights if they are not in one plain file, and the name that the encoder's weights go by."""
        hub_options = {key: kwargs[key] for key in HUB_OPTIONS if key in kwargs}
        config = kwargs.pop("config", None)
        if name and (adapter := find_adapter(name, hub_options)):
            merged = merge_adapter(cls, name, adapter, hub_options)
            return merged.config, merged.state_dict(), name
        if not isinstance(config, PreTrainedConfig):
            saved = OrderSumConfig.get_config_dict(str(config or name), **hub_options)[0]
            config = OrderSumConfig.from_dict(saved) if saved.get("model_type") == "ordersum" else None
        if getattr(config, "model_type", None) != "ordersum":
            raise ValueError(
                f"{name} is not an OrderSum checkpoint. To start a model on it, use from_encoder({name!r})."
            )
        config = copy.deepcopy(config)
        if not name or config.encoder_fingerprint is None:
            return config, None, name or ""
        weights = read_head_only(name, config, hub_options)
        config.encoder_fingerprint = None
        return config, weights, config.encoder_name

    def save_pretrained(  # type: ignore[override]
        self,
        save_directory: str | os.PathLike[str],
        is_main_process: bool = True,
        head_only: bool = False,
        **kwargs: Any,
    ) -> None:
        """Save a self-contained folder; or, with `head_only`, just the head and a fingerprint of its encoder."""
        folder = Path(save_directory)
        folder.mkdir(parents=True, exist_ok=True)
        if head_only and kwargs.get("push_to_hub"):
            raise ValueError("head_only=True cannot be combined with push_to_hub=True. Upload the saved folder.")
        if head_only and is_main_process:
            save_head_only(self, folder)
        elif not head_only:
            add_remote_code(self.config, folder if is_main_process else None)
            # Trainer resumes from the names in the file, so they must be the model's own.
            kwargs.setdefault("save_original_format", False)
            super().save_pretrained(os.fspath(save_directory), is_main_process=is_main_process, **kwargs)

    def _get_files_timestamps(self, working_dir: str | os.PathLike[str]) -> dict[str, float]:
        """Count the code, which is copied first, among the files that `save_pretrained(push_to_hub=True)` uploads."""
        stamps = super()._get_files_timestamps(working_dir)
        return {name: stamp for name, stamp in stamps.items() if not name.endswith(".py") and "orderer_" not in name}

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, OrderSumHead):
            init.zeros_(module.trained)
            init.zeros_(module.settings)
        elif isinstance(module, WordHead):
            init.zeros_(module.embeddings.weight)  # So that words never seen in training are all alike.
        elif isinstance(module, nn.Linear):
            init.normal_(module.weight, std=0.5 * module.in_features**-0.5)
            init.zeros_(module.bias)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=0.2)
        else:
            super()._init_weights(module)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def encoder_trains(self) -> bool:
        """Whether any encoder weight or adapter takes gradients."""
        return any(parameter.requires_grad for parameter in self.encoder.parameters())

    def train(self, mode: bool = True) -> "OrderSumForExtractiveSummarization":
        super().train(mode)
        if mode and not self.encoder_trains():
            self.encoder.eval()
        return self

    def trained_parts(self) -> set[str]:
        """Which of "sentence", "ranking", "precedence" and "word" have ever been trained. Only those are used."""
        return {part for part, trained in zip(PARTS, self.head.trained.tolist(), strict=True) if trained}

    def forward(
        self,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        sentence_ids: torch.Tensor,
        sentence_features: torch.Tensor | None = None,
        word_ids: torch.Tensor | None = None,
        word_counts: torch.Tensor | None = None,
        labels: torch.Tensor | None = None,
        patterns: torch.Tensor | None = None,
        rouge_ids: torch.Tensor | None = None,
        rouge_lengths: torch.Tensor | None = None,
        reference_ids: torch.Tensor | None = None,
        encoder_vectors: torch.Tensor | None = None,
        window_batch_size: int | None = None,
        word_tokens: torch.Tensor | None = None,
        word_vectors: torch.Tensor | None = None,
        **kwargs: Any,
    ) -> OrderSumOutput:
        """Score the sentences of a batch from `DataCollatorForOrderSum`, whose docstring gives the shapes.

        Args:
            encoder_vectors: (batch, 1 + sentences, hidden). The encoder's pooled output, if it is already known.
            window_batch_size: The most windows to encode at once.
            word_vectors: (batch, words, hidden). The encoder's states at `word_tokens`; goes with `encoder_vectors`.
        """
        if encoder_vectors is None:
            inputs = input_ids, attention_mask, sentence_ids, word_tokens if self.config.word_vectors else None
            encoder_vectors, word_vectors = encode_windows(self.encoder, self.config, *inputs, window_batch_size)
        # A slice of a batch, as DataParallel makes, is padded wider than its own longest document.
        by_sentence = (tensor for tensor in (labels, sentence_features, word_counts) if tensor is not None)
        width = next(by_sentence, encoder_vectors[:, 1:]).shape[1]
        encoder_vectors = functional.pad(encoder_vectors, (0, 0, 0, width + 1 - encoder_vectors.shape[1]))
        mask = torch.arange(width, device=input_ids.device) < sentence_ids.amax(1, keepdim=True)
        head = self.head(encoder_vectors, mask, sentence_features, word_ids, word_counts, word_vectors)
        logits = head.logits.masked_fill(~mask, torch.finfo(torch.float32).min)
        word_logits = None if head.words is None else head.words.logits
        if labels is None:
            return OrderSumOutput(None, logits, head.vectors, head.precedence, word_logits)

        inclusion = sentence_loss(head.logits, labels)
        ranking = precedence = words = None
        if patterns is not None:
            if rouge_ids is None or rouge_lengths is None or reference_ids is None:
                raise ValueError("patterns need rouge_ids, rouge_lengths and reference_ids to be ranked by.")
            targets = RankingInputs(patterns, rouge_ids, rouge_lengths, reference_ids)
            ranking, precedence = reranking_losses(head, mask, targets, self.config)
            words = None if head.words is None else word_loss(head.words, rouge_ids)
        else:
            # DDP waits for a gradient for every weight.
            inclusion = sum((0 * part.sum() for part in (head.precedence, word_logits) if part is not None), inclusion)
        parts = inclusion, ranking, precedence, words
        if self.training:
            self._record_training(*parts)
        loss = sum((part for part in parts[1:] if part is not None), inclusion)
        return OrderSumOutput(loss, logits, head.vectors, head.precedence, word_logits, *parts)

    def _record_training(self, *losses: torch.Tensor | None) -> None:
        """Mark each part as trained once a gradient passes through its loss."""
        if not hasattr(self, "peft_config"):
            self._encoder_has_moved |= self.encoder_trains()
        elif not self.head.classifier.weight.requires_grad:
            raise ValueError("PEFT has frozen the head and would not save it. Pass modules_to_save=['head'].")
        elif self._encoder_has_moved:
            warnings.warn(
                f"The encoder has been trained since it was loaded, so the adapter's recorded base, "
                f"{self.name_or_path}, is wrong. Save the model and load it again before adding an adapter.",
                stacklevel=2,
            )
        for index, (part, loss) in enumerate(zip(PARTS, losses, strict=True)):
            # On a frozen encoder, the cosine has weights to train only if there are sentence layers.
            can_learn = part != "ranking" or self.config.sentence_layers or self.encoder_trains()
            if loss is not None and loss.requires_grad and can_learn:

                def mark(gradient: torch.Tensor, flag: torch.Tensor = self.head.trained[index]) -> None:
                    flag.bitwise_or_(gradient != 0)

                loss.register_hook(mark)


def _store_settings(model: OrderSumForExtractiveSummarization, *_: Any) -> None:
    model.head.settings.copy_(pack_settings(model.config))


def _take(options: dict[str, Any], names: Any) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}
