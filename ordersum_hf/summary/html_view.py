"""A summary beside its source as one self-contained page, with no script and nothing fetched."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import groupby
from typing import Any

from ..text.words import squeeze, without_surrogates

# Every rule is under .ordersum, so that a notebook's own page is left alone.
_STYLE = """
.ordersum{font:16px/1.65 system-ui,sans-serif;color:#1c1c1c;background:#fff;max-width:52rem;margin:0 auto;
padding:1rem 1.25rem;overflow-wrap:anywhere;text-align:start}
.ordersum h1{font-size:1.3rem;margin:.5rem 0;color:inherit}
.ordersum h2{font-size:.85rem;letter-spacing:.03em;color:#555;margin:1.4rem 0 .4rem}
.ordersum h3{font-size:1.1rem;margin:1.2rem 0 .4rem;color:inherit}
.ordersum ol{margin:0;padding:.7rem 2.3rem;background:#fff8e1;border-radius:6px}
.ordersum p{margin:.6rem 0}
.ordersum small{color:#555}
.ordersum span,.ordersum mark{padding:.1em 0}
.ordersum mark{background:#ffd866;color:inherit}
.ordersum mark b{background:#1c1c1c;color:#fff;border-radius:1em;padding:0 .45em;margin:0 .3em;font-size:.8em}
"""
PAGE_END = "</body></html>\n"


class Page(str):
    """HTML that a notebook displays."""

    def _repr_html_(self) -> str:
        return str(self)


def to_html(result: Mapping[str, Any], title: str = "Summary") -> Page:
    """The page for one result of a pipeline called with `return_source=True`."""
    if not isinstance(result, Mapping) or "source" not in result:
        raise ValueError("to_html takes one result with its source: summarize(text, return_source=True)[0].")
    return Page(page_start(title) + render_section(result, title) + PAGE_END)


def page_start(title: str) -> str:
    return (
        '<!doctype html>\n<html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{_text(title)}</title><style>{_STYLE}</style></head><body>\n"
    )


def render_section(
    result: Mapping[str, Any], title: str, names: Sequence[str] | None = None, problem: str | None = None
) -> str:
    """`names` are those of a many-document result's documents."""
    parts = [f'<section class="ordersum"><h1>{_text(title)}</h1>']
    if problem:
        return f"{parts[0]}<p>Not summarized: {_text(problem)}</p></section>\n"

    def name(document: int) -> str:
        return _text(names[document]) if names else f"Document {document + 1}"

    if "query" in result:
        parts.append(f'<h2>Question</h2><p dir="auto">{_text(result["query"])}</p>')
    parts.append("<ol>" if result["sentences"] else "<p>No sentence was kept.</p><ol hidden>")
    for sentence in result["sentences"]:
        origin = f" <small>({name(sentence['document'])})</small>" if "document" in sentence else ""
        parts.append(f'<li dir="auto">{_text(sentence["text"])}{origin}</li>')
    parts.append(
        "</ol><p><small>Below, numbers give the summary's order, and a deeper blue a higher score.</small></p>"
    )

    numbers = {(s.get("document"), s["index"]): number for number, s in enumerate(result["sentences"], start=1)}
    scores = [sentence["score"] for sentence in result["source"] if sentence["score"] is not None]
    low, high = min(scores, default=0), max(scores, default=0)
    for document, sentences in groupby(result["source"], key=lambda sentence: sentence.get("document")):
        parts.append(f"<h2>{'Source' if document is None else name(document)}</h2>")
        for _, paragraph in groupby(sentences, key=lambda sentence: sentence["paragraph"]):
            own = list(paragraph)
            # A heading is the first unit of the section that it names.
            tag = "h3" if squeeze(own[0]["text"]) == own[0].get("section") else "p"
            spans = (_sentence(s, numbers.get((document, s["index"])), low, high) for s in own)
            parts.append(f'<{tag} dir="auto">{" ".join(spans)}</{tag}>')
    return "\n".join(parts) + "</section>\n"


def _sentence(sentence: Mapping[str, Any], number: int | None, low: float, high: float) -> str:
    text, score = _text(sentence["text"]), sentence["score"]
    if score is None:
        return f'<span title="not read by the model">{text}</span>'
    if number:
        return f'<mark title="score {score:.2f}"><b>{number}</b>{text}</mark>'
    depth = 0.4 * (score - low) / ((high - low) or 1)
    return f'<span title="score {score:.2f}" style="background:rgba(66,133,244,{depth:.2f})">{text}</span>'


def _text(text: str) -> str:
    return escape(without_surrogates(text))
