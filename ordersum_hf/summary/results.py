"""The dictionary that the pipeline returns for one input."""

from typing import Any

from ..text.sources import Source, main_language
from ..text.words import join_sentences


def build_result(
    sources: list[Source],
    probabilities: list[list[float]],
    chosen: list[tuple[int, int]],
    cosine: float | None,
    is_cluster: bool,
    with_source: bool,
) -> dict[str, Any]:
    """`chosen` holds each summary sentence's document and its index there."""

    def describe(document: int, index: int) -> dict[str, Any]:
        source, scores = sources[document], probabilities[document]
        start, end = source.spans[index] if source.spans else (None, None)
        score = scores[index] if index < len(scores) else None
        sentence = {"text": source.sentences[index], "index": index, "score": score, "start": start, "end": end}
        sentence |= {name: values[index] for name, values in source.places.items()}
        return sentence | {"document": document} if is_cluster else sentence

    sentences = [describe(*place) for place in chosen]
    result: dict[str, Any] = {
        "summary_text": join_sentences([s["text"] for s in sentences]),
        "score": cosine,
        "sentences": sentences,
    }
    result["language"] = main_language(sources)
    if is_cluster:
        result["languages"] = [source.language for source in sources]
    if with_source:
        result["source"] = [
            describe(document, index) | {"paragraph": paragraph}
            for document, source in enumerate(sources)
            for index, paragraph in enumerate(source.paragraphs)
        ]
    return result
