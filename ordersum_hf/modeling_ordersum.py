"""OrderSum (Kwon and Lee): a sentence head and an order-aware reranker on one encoder."""

import os
import warnings
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from torch import nn
from torch.nn import functional
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.integrations import is_deepspeed_zero3_enabled
from transformers.utils import ModelOutput

from .configuration_ordersum import OrderSumConfig
from .encoder.backbone import (
    bare_encoder,
    build_encoder,
    is_cross_encoder,
    last_layers,
    load_cross_encoder,
    load_encoder,
    long_encoder_options,
    longest_window,
    switch_off_dropout,
)
from .encoder.windows import encode_windows
from .heads.relevance import Relevance
from .heads.scale import loss_weight
from .heads.sentence import IGNORE, sentence_loss
from .heads.stack import OrderSumHead, part_names
from .heads.targets import Targets, key_sentences, paired_sentences, picks_first, with_reader_s_order
from .heads.words import WordEmbeddings
from .hub.adapters import check_adaptable, pack_settings
from .hub.encoder_code import encoder_code
from .hub.endpoint import KeepsPublished
from .hub.folders import set_aside_adapter
from .hub.head_only import save_head_only
from .hub.quiet import without_loading_bars
from .hub.remote_code import is_of_the_copy, small_models, write_copy
from .hub.repository import HUB_OPTIONS, Repository
from .hub.stored import read_stored
from .hub.tokenizer import keep_tokenizer
from .settings import FOR_A_QUERY, FOR_FEW_ROWS, PRESET_OPTIONS, option_names, unknown_name, with_fixed_sizes


@dataclass
class OrderSumOutput(ModelOutput):
    """
    Attributes:
        loss: The sum of the parts' losses, weighted by the config's `loss_weights`, when `labels` are given.
        logits: (batch, sentences). The sigmoid is a sentence's probability. Padding has the lowest float.
        vectors: (batch, 1 + sentences, width). The document's vector, then each sentence's, as the reranker reads them.
        precedence: (batch, sentences, factors), from the precedence head if there is one.
        word_logits: (batch, words), from the word head if there is one: whether the summary will use the word.
        sentence_loss: Eq. 7.
        ranking_loss: Eq. 8, when `patterns` are given too.
        precedence_loss: The precedence head's loss, when `patterns` are given too.
        word_loss: The word head's loss, when `patterns` are given too.
        others: The outputs and losses of any further heads, by name.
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
    others: dict[str, torch.Tensor] | None = None

    @classmethod
    def of(cls, **tensors: Any) -> "OrderSumOutput":
        named = _take(tensors, [field.name for field in fields(cls)])
        return cls(**named, others=tensors or None)

    def by_name(self) -> dict[str, torch.Tensor]:
        """Every output and loss that is there."""
        return {name: value for name, value in self.items() if name != "others"} | (self.others or {})


class OrderSumForExtractiveSummarization(KeepsPublished, PreTrainedModel):
    """Start a new model with `from_encoder`; load a trained one, or an adapter, with `from_pretrained`."""

    config_class = OrderSumConfig
    config: OrderSumConfig
    supports_gradient_checkpointing = True
    _supports_sdpa = True
    _supports_flash_attn = True
    _supports_flex_attn = True
    _no_split_modules = ["OrderSumHead"]  # noqa: RUF012
    # The losses are means over documents. Without this, Trainer multiplies gradients by the accumulation steps.
    accepts_loss_kwargs = False
    _origin = Repository()

    def __init__(
        self, config: OrderSumConfig, encoder: PreTrainedModel | None = None, *, _encoder_class: Any = None
    ) -> None:
        if getattr(config, "text_config", None) is None:
            raise ValueError("The config describes no encoder. Start a model with from_encoder, or set text_config.")
        config.check()
        super().__init__(config)
        if encoder is None:
            encoder = build_encoder(config.text_config, _encoder_class)
        else:
            for module in encoder.modules():
                module._is_hf_initialized = True  # type: ignore[assignment]
        if (longest := longest_window(encoder)) and config.window_size > longest:
            if config.window_size != OrderSumConfig.window_size:
                raise ValueError(f"window_size={config.window_size} is over this encoder's {longest}.")
            config.window_size = longest
        if not config.encoder_dropout:
            switch_off_dropout(encoder)
        self.encoder = encoder
        # A set, so that DataParallel's shallow copies of the model write to this one.
        self._moved: set[str] = set()
        self.head = OrderSumHead(config)
        self.register_state_dict_pre_hook(_store_settings)
        self.post_init()
        if config.freeze_encoder:
            self.encoder.requires_grad_(False)

    @classmethod
    def from_encoder(
        cls, encoder: str | os.PathLike[str] | PreTrainedModel, preset: str | None = None, **options: Any
    ) -> "OrderSumForExtractiveSummarization":
        """Put an untrained head on an encoder, or on the encoder of an encoder-decoder model.

        Args:
            encoder: A Hub id, a folder or a loaded model.
            preset: "cnn_dailymail", "xsum", "wikihow" or "pubmed" gives the paper's model. With none, the model is
                one that learns from a few thousand rows; with "auto", it also reads its summary sizes from them.
            options: `OrderSumConfig` options; and `dtype`, `attn_implementation`, `trust_remote_code` and the usual
                download options for the encoder.
        """
        dtype = options.pop("dtype", None)
        loading, attention = _take(options, HUB_OPTIONS), _take(options, ["attn_implementation"])
        options = FOR_A_QUERY | options if options.get("reads_query") else options
        OrderSumConfig(preset=preset, **options)  # Report a misspelling before a long download.
        if isinstance(encoder, PreTrainedModel):
            scoring = last_layers(encoder)
            origin, module = Repository.of(encoder.name_or_path, loading), bare_encoder(encoder)
        else:
            origin = Repository.of(encoder, loading).pinned()
            module = origin.load(load_encoder, **attention)
            scores = options.get("reads_query") and is_cross_encoder(module.config)
            scoring = last_layers(origin.load(load_cross_encoder)) if scores else []
        if dtype not in (None, "auto"):
            module.to(getattr(torch, dtype) if isinstance(dtype, str) else dtype)
        options = (FOR_FEW_ROWS if preset in (None, "auto") else {}) | long_encoder_options(module) | options
        config = OrderSumConfig(preset=preset, text_config=module.config, **options)
        if config.has_table:  # It is never fetched by name: every checkpoint holds its own.
            config.text_config.name_or_path = ""
        else:
            config.encoder_name, config.encoder_revision = origin.name or None, origin.revision
            config.encoder_subfolder = origin.subfolder
        model = cls(config, module)
        model._come_from(origin)
        if model.head.relevance is not None:
            model.head.relevance.start_from(scoring)
        model.head.to(module.device)
        return model.eval()

    @classmethod
    @without_loading_bars()
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a whole checkpoint, a head-only one, or an adapter (merged). Config options override its own."""
        name = pretrained_model_name_or_path and os.fspath(pretrained_model_name_or_path)
        # Given an adapter with no config beside it, AutoModel names its base, and passes the adapter on here.
        if adapter := (kwargs.get("adapter_kwargs") or {}).get("_adapter_model_path"):
            name, _ = os.fspath(adapter), _take(kwargs, ["adapter_kwargs"])
        options = _take(kwargs, option_names())
        if "preset" in kwargs:
            if kwargs["preset"] == "auto":  # The reranker is about to meet sizes that it has not learned.
                options.setdefault("extractor_weight", FOR_FEW_ROWS["extractor_weight"])
            preset = OrderSumConfig(preset=kwargs.pop("preset"))
            options = {name: getattr(preset, name) for name in PRESET_OPTIONS} | options
        wants_report = kwargs.pop("output_loading_info", False)
        try:
            config, weights, origin, own = read_stored(cls, Repository.of(name, kwargs), kwargs.pop("config", None))
            config.update(with_fixed_sizes(options))
            kwargs["_encoder_class"] = own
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
        model._come_from(origin)
        small_models(origin)
        if model.config.freeze_encoder:
            model.encoder.requires_grad_(False)
        return (model, report) if wants_report else model

    def _come_from(self, origin: Repository) -> None:
        self._origin = origin
        # PEFT records this name as an adapter's base model.
        self.name_or_path = self.config.name_or_path = origin.name

    def save_pretrained(  # type: ignore[override]
        self,
        save_directory: str | os.PathLike[str],
        is_main_process: bool = True,
        head_only: bool = False,
        **kwargs: Any,
    ) -> None:
        """Save a self-contained folder; or, with `head_only`, just the head and a fingerprint of its encoder.

        A table of word vectors and its tokenizer are saved either way.
        """
        folder = Path(save_directory)
        folder.mkdir(parents=True, exist_ok=True)
        if head_only and kwargs.get("push_to_hub"):
            raise ValueError("head_only=True cannot be combined with push_to_hub=True. Upload the saved folder.")
        if self.config.has_table and is_main_process:
            keep_tokenizer(self._origin, folder)
        if head_only and is_main_process:
            save_head_only(self, self._origin, folder)
        elif not head_only:
            if is_main_process:
                self._save_code(folder)
            # Trainer resumes from the names in the file, so they must be the model's own.
            kwargs.setdefault("save_original_format", False)
            super().save_pretrained(os.fspath(save_directory), is_main_process=is_main_process, **kwargs)

    def _save_code(self, folder: Path) -> None:
        """Make the folder ready for a whole checkpoint's config and weights."""
        set_aside_adapter(folder)
        write_copy(self.config, encoder_code(self.config, self.encoder), folder)

    def _small_models(self) -> dict[str, dict[str, Any]]:
        """For a pipeline, which transformers may have loaded from a second copy of the code."""
        return small_models(Repository.of(self.name_or_path, {}))

    def _get_files_timestamps(self, working_dir: str | os.PathLike[str]) -> dict[str, float]:
        """Count the code, which is copied first, among the files that `save_pretrained(push_to_hub=True)` uploads."""
        stamps = super()._get_files_timestamps(working_dir)
        return {name: stamp for name, stamp in stamps.items() if not is_of_the_copy(Path(working_dir, name))}

    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, OrderSumHead | Relevance):
            for record in module.buffers(recurse=False):
                init.zeros_(record)
        elif isinstance(module, nn.Linear):
            init.normal_(module.weight, std=0.5 * module.in_features**-0.5)
            init.zeros_(module.bias)
        elif isinstance(module, WordEmbeddings):
            init.zeros_(module.weight)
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
        elif mode and self.config.encoder_dropout and self.device.type == "mps":
            # There, fused attention has no dropout for a layer that takes no gradient, as those below an adapter do.
            self.encoder.set_attn_implementation("eager")
        return self

    def trained_parts(self) -> set[str]:
        """Which of "sentence", "ranking" and the optional heads have ever been trained. Only those are used."""
        return {part for part in part_names(self.config) if self.head.flag(part)}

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
        prepared_for: None = None,
        structure_features: torch.Tensor | None = None,
        match_features: torch.Tensor | None = None,
        picked: torch.Tensor | None = None,
        oracle_indices: torch.Tensor | None = None,
        cue_features: torch.Tensor | None = None,
        phrase_ids: torch.Tensor | None = None,
        heading_ids: torch.Tensor | None = None,
        sentence_texts: Any = None,
        sentence_kinds: Any = None,
        sentence_paragraphs: Any = None,
        **kwargs: Any,
    ) -> OrderSumOutput:
        """Score the sentences of a batch from `DataCollatorForOrderSum`, whose docstring gives the shapes.

        Args:
            encoder_vectors: (batch, 1 + sentences, hidden). The encoder's pooled output, if it is already known.
            window_batch_size: The most windows to encode at once.
            word_vectors: (batch, words, hidden). The encoder's states at `word_tokens`; goes with `encoder_vectors`.
            prepared_for, sentence_texts, sentence_kinds, sentence_paragraphs: Unused. Trainer hands the collator only
                the columns named here, and it needs these.
        """
        if is_deepspeed_zero3_enabled():
            raise ValueError(
                "DeepSpeed ZeRO-3 would hang: it needs every process to call the same layers, and OrderSum's calls "
                "depend on its documents' lengths. Use ZeRO-2 or FSDP."
            )
        if encoder_vectors is None:
            inputs = input_ids, attention_mask, sentence_ids, word_tokens if self.config.word_vectors else None
            encoder_vectors, word_vectors = encode_windows(self.encoder, self.config, *inputs, window_batch_size)
        # A slice of a batch, as DataParallel makes, is padded wider than its own longest document.
        by_sentence = (
            tensor for tensor in (labels, sentence_features, structure_features, word_counts) if tensor is not None
        )
        width = next(by_sentence, encoder_vectors[:, 1:]).shape[1]
        encoder_vectors = functional.pad(encoder_vectors, (0, 0, 0, width + 1 - encoder_vectors.shape[1]))
        mask = torch.arange(width, device=input_ids.device) < sentence_ids.amax(1, keepdim=True)
        words = {"word_ids": word_ids, "word_counts": word_counts, "word_vectors": word_vectors}
        features = {"sentence_features": sentence_features, "structure_features": structure_features}
        features |= {"cue_features": cue_features, "phrase_ids": phrase_ids, "heading_ids": heading_ids}
        head = self.head(encoder_vectors, mask, features | {"match_features": match_features} | words | kwargs)
        logits, optional = head.logits.masked_fill(~mask, torch.finfo(torch.float32).min), head.optional()
        if labels is None:
            return OrderSumOutput.of(logits=logits, vectors=head.vectors, **optional)

        losses = {"sentence": sentence_loss(head.logits, labels)}
        if patterns is not None:
            if rouge_ids is None or rouge_lengths is None or reference_ids is None:
                raise ValueError("patterns need rouge_ids, rouge_lengths and reference_ids to be ranked by.")
            ranked, texts = picks_first(logits, picked), (rouge_ids, rouge_lengths, reference_ids)
            keys, paired = key_sentences(ranked, self.config), paired_sentences(ranked, self.config)
            patterns = with_reader_s_order(patterns, keys, picked, self.config)
            targets = Targets(head.logits, keys, paired, mask, patterns, *texts, picked, oracle_indices)
            losses |= head.second_phase_losses(targets, self.config)
        else:
            # DDP waits for a gradient for every weight.
            losses["sentence"] = sum((0 * output.sum() for output in optional.values()), losses["sentence"])
        if self.training and torch.is_grad_enabled():
            self._record_training(losses, labels, patterns, encoder_vectors.requires_grad)
            self._record_marker(input_ids, sentence_ids)
        loss = sum(loss_weight(self.config, part) * loss for part, loss in losses.items())
        parts = {f"{part}_loss": loss for part, loss in losses.items()}
        return OrderSumOutput.of(loss=loss, logits=logits, vectors=head.vectors, **optional, **parts)

    def _record_marker(self, input_ids: torch.Tensor, sentence_ids: torch.Tensor) -> None:
        """A new model that is trained on rows prepared with another config keeps the marker that they have."""
        if self.config.sentence_marker_id == "auto" and self.config.text_layout == "markers":
            for marker in input_ids[sentence_ids == 1][:1].tolist():
                self.config.sentence_marker_id = marker

    def _record_training(
        self, losses: dict[str, torch.Tensor], labels: torch.Tensor, patterns: torch.Tensor | None, encodes: bool
    ) -> None:
        """Mark each part as trained once a batch has something to teach it.

        This goes by tensors alone, since DataParallel's copies of the model have no parameters. The first copy shares
        its buffers with the model.
        """
        has_adapter = hasattr(self, "peft_config")
        if has_adapter:
            check_adaptable(self.config)
        # Activation checkpointing makes even a frozen encoder's states take gradients.
        encodes = encodes and (has_adapter or not self.config.freeze_encoder or self.encoder_trains())
        if not has_adapter:
            self._moved |= {"encoder"} if encodes else set()
        elif not self.head.classifier.weight.requires_grad:
            raise ValueError("PEFT has frozen the head and would not save it. Pass modules_to_save=['head'].")
        elif any("classifier" in (adapter.modules_to_save or ()) for adapter in self.peft_config.values()):  # type: ignore[attr-defined]
            raise ValueError("PEFT would wrap the head's classifier twice and could not load it. Give no task_type.")
        elif self._moved:
            warnings.warn(
                f"The encoder has been trained since it was loaded, so the adapter's recorded base, "
                f"{self.name_or_path}, is wrong. Save the model and load it again before adding an adapter.",
                stacklevel=2,
            )
        teaches = (labels != IGNORE).any(1)
        for part, loss in losses.items():
            # On a frozen encoder, the cosine has weights to train only if there are sentence layers.
            can_learn = part != "ranking" or self.config.sentence_layers or encodes
            if loss.requires_grad and can_learn and loss_weight(self.config, part):
                rows = teaches & ((patterns[..., 0] >= 0).sum(1) > 1) if part == "ranking" else teaches  # type: ignore[index]
                self.head.flag(part).bitwise_or_(rows.any())


def _store_settings(model: OrderSumForExtractiveSummarization, *_: Any) -> None:
    model.head.settings.copy_(pack_settings(model.config, model._origin))


def _take(options: dict[str, Any], names: Any) -> dict[str, Any]:
    return {name: options.pop(name) for name in names if name in options}
