"""`pipeline("ordersum")`: text in, an ordered extractive summary out."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import torch
from transformers import Pipeline

from .encoding.documents import EncodedDocument, encode_sentences, pad_documents
from .encoding.readability import warn_if_unreadable
from .encoding.windows import encode_windows
from .encoding.with_query import encode_with_query
from .hub.tokenizer import own_tokenizer
from .many.clusters import Cluster, read_cluster
from .many.methods import check_method
from .modeling_ordersum import OrderSumForExtractiveSummarization
from .options import Options, read_call_options, read_options
from .readers.files import opened
from .summary.asking import Asked, ask, asked_documents, relevance
from .summary.results import build_result
from .summary.scored import ScoredDocument, checked, follows_english_rules, scored_documents
from .summary.summarize import summarize
from .text.languages import chosen_language
from .text.notices import Named, about, notice
from .text.passages import Passages, read_query
from .text.sources import Source, read_source, refuse_table

# Inputs are gathered until they fill this many batches, so that windows of like length can share one.
_BATCHES_GATHERED = 4
# A table does so little for each token that a call's fixed cost needs more text to hide it.
_TABLE_BATCHES = 16
_SHORTEST = 128
Item = TypeVar("Item")


class _Part(NamedTuple):
    source: Source
    encoded: EncodedDocument


class _Prepared(NamedTuple):
    """One input: a document, or those of a cluster."""

    sources: list[Source]
    encoded: list[EncodedDocument]
    """One for each source, unless there is a query."""
    cluster: Cluster | None
    asked: Asked | None
    name: str | None = None

    @property
    def length(self) -> int:
        if self.asked and not self.encoded:
            return sum(map(len, self.asked.passages.sentences))
        return sum(len(encoded.input_ids) for encoded in self.encoded)


class OrderSumPipeline(Pipeline):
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
        if tokenizer is None:
            tokenizer = own_tokenizer(model)
        if kwargs.pop("num_workers", None):
            raise ValueError("num_workers is not supported: preparing text takes a small part of the time.")
        kwargs.pop("local_files_only", None)  # `pipeline` has used it, and passes it on as well.
        super().__init__(model, tokenizer, **kwargs)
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
        refuse_table(inputs)
        if "sentence" not in self.model.trained_parts():
            warnings.warn(
                "This model's head is untrained, so its summaries are arbitrary. Train it, or use "
                'pipeline("ordersum") with no model named.',
                stacklevel=2,
            )
        if isinstance(inputs, torch.utils.data.Dataset) and not isinstance(inputs, Iterable):
            return self._summarize((inputs[index] for index in range(len(inputs))), options)  # type: ignore[arg-type]
        if isinstance(inputs, str | bytes | Mapping) or not isinstance(inputs, Iterable):
            inputs = [inputs]
        results = self._summarize(inputs, options)
        return results if isinstance(inputs, Iterator | torch.utils.data.Dataset) else list(results)

    def _summarize(self, inputs: Iterable[Any], options: Options) -> Iterator[dict[str, Any]]:
        for group in _groups(self._prepare_all(inputs, options), self._tokens_at_once(options), lambda p: p.length):
            plain = (zip(own.sources, own.encoded, strict=True) for own in group if not own.asked)
            scored = iter(self._forward([_Part(*part) for part in chain.from_iterable(plain)], options))
            read = iter(self._read([encoded for own in group if own.asked for encoded in own.encoded], options))
            for prepared in group:
                if asked := prepared.asked:
                    logits = relevance(asked, [next(read) for _ in prepared.encoded], self.model.config)
                    in_english = [follows_english_rules(self.model.config, own.language) for own in prepared.sources]
                    yield self.postprocess(asked_documents(asked, logits, in_english), prepared, options)
                else:
                    yield self.postprocess([next(scored) for _ in prepared.sources], prepared, options)

    def _tokens_at_once(self, options: Options) -> int:
        config = self.model.config
        return (_TABLE_BATCHES if config.has_table else _BATCHES_GATHERED) * options.batch_size * config.window_size

    def _prepare_all(self, inputs: Iterable[Any], options: Options) -> Iterator[_Prepared]:
        for position, given in enumerate(map(Named.of, inputs)):
            try:
                with about(given.name):
                    prepared = self.preprocess(given.item, options)
                yield prepared._replace(name=given.name)
            except (TypeError, ValueError) as error:
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(f"Input {position}: {error}") from None

    def preprocess(self, input_: Any, options: Options) -> _Prepared:  # type: ignore[override]
        config = self.model.config
        query, cluster = read_query(options.query), None
        if isinstance(input_, Mapping):
            query = read_query(input_.get("query")) or query
            if input_.keys().isdisjoint({"documents", "sentences"}) and {"text", "query"} <= input_.keys():
                input_ = input_["text"]
        reading = chosen_language(options.language, config.language), options.split or config.split, bool(query)
        if isinstance(input_, Mapping) and "documents" in input_:
            cluster = read_cluster(input_["documents"], *reading)
            if options.arrangement(bool(query)).order == "model" and sum(cluster.sizes > 0) > 1:
                # Refuse a count that the method cannot order before any text is encoded.
                count = options.budget(self.tokenizer).count(len(set(cluster.sentences)))
                check_method(options.ordering_method, count or 0)
        elif options.names_an_ordering:
            raise ValueError('ordering_method and orderer apply only to {"documents": [...]}. For one text, use order.')
        sources = cluster.sources if cluster else [read_source(opened(input_), *reading)]
        if not query:
            return _Prepared(sources, [self._encode(source, options) for source in sources], cluster, None)
        asked = ask(query, sources, self.tokenizer, config)
        if config.reads_query:
            warn_if_unreadable(asked.passages.sentences, asked.encoded[0], self.tokenizer, config)
        return _Prepared(sources, asked.encoded, cluster, asked)

    def _encode(self, source: Source, options: Options) -> EncodedDocument:
        config = self.model.config
        if config.reads_query:
            encoded = encode_with_query("", Passages.of([source]), self.tokenizer, config)
        else:
            asked = config.long_documents == "truncate" if options.truncation is None else options.truncation
            # Calls written for the old summarization pipeline all pass truncation=True, and most models need no cut.
            truncate = asked and config.long_documents != "windows"
            encoded = encode_sentences(source.sentences, self.tokenizer, config, truncate, source.kinds)
        with about(source.name):
            if encoded.cut_tokens:
                notice(
                    f"This model reads only a document's first {config.window_size} tokens, and the rest was cut. "
                    "Pass truncation=False to read all of it."
                )
            warn_if_unreadable(source.sentences, encoded, self.tokenizer, config)
        return encoded

    def _forward(self, parts: list[_Part], options: Options) -> list[ScoredDocument]:  # type: ignore[override]
        scored: list[ScoredDocument] = []
        with self.device_placement(), torch.no_grad(), _evaluating(self.model):
            for group in _groups(parts, self._tokens_at_once(options), lambda part: len(part.encoded.input_ids)):
                batch = self._batch([part.encoded for part in group])
                outputs = self.model(**batch, window_batch_size=options.batch_size)
                seen = [part.source.sentences[: len(part.encoded.token_counts)] for part in group]
                kinds = [part.source.kinds for part in group]
                languages = [part.source.language for part in group]
                scored += scored_documents(self.model, batch, outputs, seen, kinds, languages)
        return scored

    def _read(self, documents: list[EncodedDocument], options: Options) -> list[torch.Tensor]:
        """For a query: each one's sentences' logits if the model reads queries, and otherwise their vectors."""
        read: list[torch.Tensor] = []
        model, windows = self.model, options.batch_size
        with self.device_placement(), torch.no_grad(), _evaluating(model):
            for group in _groups(documents, self._tokens_at_once(options), lambda own: len(own.input_ids)):
                batch = self._batch(group)
                if model.config.reads_query:
                    values = model(**batch, window_batch_size=windows).logits
                else:
                    values = encode_windows(model.encoder, model.config, **batch, batch_size=windows)[0][:, 1:]
                read += (row[: len(own.token_counts)] for row, own in zip(checked(values, model), group, strict=True))
        return read

    def _batch(self, documents: list[EncodedDocument]) -> dict[str, Any]:
        batch = pad_documents([document.columns() for document in documents], self.tokenizer.pad_token_id)
        return self._ensure_tensor_on_device(batch, self.device)

    def postprocess(  # type: ignore[override]
        self, scored: list[ScoredDocument], prepared: _Prepared, options: Options
    ) -> dict[str, Any]:
        budget, cluster = options.budget(self.tokenizer), prepared.cluster
        arrangement = options.arrangement(prepared.asked is not None)
        with about(prepared.name):
            chosen, cosine = summarize(scored, self.model.config, budget, arrangement, options.block_trigrams, cluster)
        scores = [document.scores for document in scored]
        result = build_result(prepared.sources, scores, chosen, cosine, cluster is not None, options.return_source)
        return result | {"query": prepared.asked.query} if prepared.asked else result

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Save the model and tokenizer. `Pipeline`'s own method would make every user pass `trust_remote_code`."""
        self.model.save_pretrained(save_directory, **kwargs)
        self.tokenizer.save_pretrained(save_directory)


def _groups(items: Iterable[Item], tokens: int, length: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Runs of items that, padded to their longest, stay within `tokens`. A longer item is a run by itself."""
    group: list[Item] = []
    longest = _SHORTEST
    try:
        for item in items:
            if group and (len(group) + 1) * max(longest, length(item)) > tokens:
                yield group
                group, longest = [], _SHORTEST
            group.append(item)
            longest = max(longest, length(item))
    except Exception:
        yield group  # A bad input does not cost a lazy caller the good ones before it.
        raise
    if group:
        yield group


@contextmanager
def _evaluating(model: torch.nn.Module) -> Iterator[None]:
    """`Pipeline` does not turn dropout off, and a model straight from training has it on."""
    training = [module for module in model.modules() if module.training]
    for module in training:
        module.training = False
    try:
        yield
    finally:
        for module in training:
            module.training = True
