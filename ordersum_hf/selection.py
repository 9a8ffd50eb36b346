"""From one document's scores to its summary: which sentences, and in what order."""

from .choosing import Chooser, TokenCounter, rank_distinct, requested_count
from .configuration_ordersum import OrderSumConfig
from .demotion import can_open, with_opener_first
from .options import Options
from .precedence import order_by_precedence
from .reranking import Summary, rerank
from .scored import ScoredDocument


def select(
    document: ScoredDocument, config: OrderSumConfig, options: Options, counter: TokenCounter | None = None
) -> Summary:
    sentences = document.sentences
    summary = _choose(document, config, options, counter)
    if not summary.indices:
        return summary
    if config.demote and not any(can_open(sentences, index) for index in summary.indices):
        dependent = {index for index in range(len(sentences)) if not can_open(sentences, index)}
        summary = _choose(document.demote(dependent), config, options, counter)

    order = summary.indices
    if options.order == "document":
        return summary._replace(indices=sorted(order))
    if options.order == "score":
        logits = document.logits.tolist()
        return summary._replace(indices=sorted(order, key=lambda index: (-logits[index], index)))
    if document.precedence is not None:
        order = order_by_precedence(document.precedence, order)
    return summary._replace(indices=with_opener_first(sentences, order) if config.demote else order)


def _choose(
    document: ScoredDocument, config: OrderSumConfig, options: Options, counter: TokenCounter | None
) -> Summary:
    """The sentences, in the reranker's order at a trained size and otherwise in the document's."""
    ranked = rank_distinct(document.sentences, document.logits.numpy())
    if not ranked:
        return Summary([], None)
    block = config.block_trigrams if options.block_trigrams is None else options.block_trigrams
    chooser = Chooser(document.sentences, ranked, block)

    def arrange(chosen: list[int]) -> Summary:
        return rerank(document, config, chosen, [len(chosen)], block=False) or Summary(sorted(chosen), None)

    if options.max_words is not None:
        summary = arrange(chooser.by_words(options.max_words))
    else:
        count = requested_count(options, len(ranked))
        sizes = config.sizes if count is None else [count]
        keys = [index for index in ranked[: config.num_key_sentences] if index not in document.demoted]
        reranked = rerank(document, config, keys, sizes, block)
        summary = reranked or arrange(chooser.by_count(max(sizes), exactly=count is not None))
    if counter is not None:
        fitted = chooser.by_tokens(summary.indices, options.min_length or 0, options.max_length, counter)
        summary = summary if fitted == summary.indices else arrange(fitted)
    return summary
