"""A summary beside its source as one self-contained page, with no script and nothing fetched."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import Any
from zlib import crc32

from ..text.words import squeeze, without_surrogates
from .layout import OMITTED

# Every rule is under .ordersum, so that a notebook's own page is left alone.
STYLE = """
.ordersum{--ink:#1c1c1c;--paper:#fff;--faint:#555;--card:#fff8e1;--pick:#ffd866;
font:16px/1.65 system-ui,sans-serif;color:var(--ink);background:var(--paper);max-width:52rem;margin:0 auto;
padding:1rem 1.25rem;overflow-wrap:anywhere;text-align:start}
.ordersum h1{font-size:1.3rem;margin:.5rem 0;color:inherit}
.ordersum h2{font-size:.85rem;letter-spacing:.03em;color:var(--faint);margin:1.4rem 0 .4rem}
.ordersum h3{font-size:1.1rem;margin:1.2rem 0 .4rem;color:inherit}
.ordersum ol{margin:0;padding:.7rem 2.3rem;background:var(--card);border-radius:6px;list-style:decimal}
.ordersum ol :is(h3,h4,h5,h6){font-size:1rem;margin:.5rem 0 .1rem;color:inherit}
.ordersum ol h3{font-size:1.1rem}
.ordersum .context{list-style:none}
.ordersum .table,.ordersum .code{white-space:pre-wrap;font-family:ui-monospace,monospace;font-size:.9em}
.ordersum a{color:inherit;text-decoration:underline dotted #888}
.ordersum mark:is(:target,:focus){outline:2px solid var(--ink)}
.ordersum mark[data-place]::after{content:" (" attr(data-place) ")";font-size:.8em}
.ordersum mark{scroll-margin:30vh}
.ordersum p{margin:.6rem 0}
.ordersum small{color:var(--faint)}
.ordersum span,.ordersum mark{padding:.1em 0}
.ordersum mark{background:var(--pick);color:inherit}
.ordersum mark b{background:var(--ink);color:var(--paper);border-radius:1em;padding:0 .45em;margin:0 .3em;
font-size:.8em}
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
    key = crc32(ascii((title, result["sentences"])).encode())  # A notebook shows many on one page.
    return Page(page_start(title) + render_section(result, title, f"r{key:x}") + PAGE_END)


def document_name(number: int, names: Sequence[str] | None) -> str:
    return names[number] if names else f"document {number + 1}"


def places_of(sentence: Mapping[str, Any], names: Sequence[str] | None) -> Iterator[str]:
    if "document" in sentence:
        yield document_name(sentence["document"], names)
    yield from _page_or_time(sentence)


def _page_or_time(sentence: Mapping[str, Any]) -> Iterator[str]:
    if sentence.get("page") is not None:
        yield f"p. {sentence['page']}"
    if sentence.get("time") is not None:
        minutes, seconds = divmod(int(sentence["time"]), 60)
        yield f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def page_start(title: str) -> str:
    return (
        '<!doctype html>\n<html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{_text(title)}</title><style>{STYLE}</style></head><body>\n"
    )


def render_section(
    result: Mapping[str, Any], title: str, key: str, names: Sequence[str] | None = None, problem: str | None = None
) -> str:
    """`key` tells its links from those of other sections. `names` are those of a many-document result's documents."""
    parts = [f'<section class="ordersum"><h1 dir="auto">{_text(title)}</h1>']
    if problem:
        return f"{parts[0]}<p>Not summarized: {_text(problem)}</p></section>\n"

    parts.append('<div class="summary">')
    if "query" in result:
        parts.append(f'<h2>Question</h2><p dir="auto">{_text(result["query"])}</p>')
    numbers = {(s.get("document"), s["index"]): number for number, s in enumerate(result["sentences"], start=1)}
    if numbers:
        pieces = result.get("outline", result["sentences"])
        lines = (_line(own, numbers.get((own.get("document"), own["index"])), key, names) for own in pieces)
        parts += ["<ol>", *lines, "</ol>"]
        if unheard := ", ".join(document_name(number, names) for number in result.get("left_out", ())):
            parts.append(f"<p>Nothing was taken from {_text(unheard)}.</p>")
    else:
        parts.append(f"<p>{_text(result.get('note', 'No sentence was kept.'))}</p>")
    parts.append("<p><small>In the source, numbers give the summary's order, and a deeper blue a higher score.")
    parts.append('</small></p></div><div class="source">')

    scores = [sentence["score"] for sentence in result["source"] if sentence["score"] is not None]
    low, high = min(scores, default=0), max(scores, default=0)
    for document, sentences in groupby(result["source"], key=lambda sentence: sentence.get("document")):
        name = "Source" if document is None else names[document] if names else f"Document {document + 1}"
        parts.append(f"<h2>{_text(name)}</h2>")
        for _, paragraph in groupby(sentences, key=lambda sentence: sentence["paragraph"]):
            own = list(paragraph)
            # A heading is the first unit of the section that it names.
            tag = "h3" if squeeze(own[0]["text"]) == own[0].get("section") else "p"
            spans = (_sentence(s, numbers.get((document, s["index"])), key, low, high) for s in own)
            parts.append(f'<{tag} dir="auto">{_speaker(own[0])}{" ".join(spans)}</{tag}>')
    return "\n".join(parts) + "</div></section>\n"


def _line(piece: Mapping[str, Any], number: int | None, key: str, names: Sequence[str] | None) -> str:
    """A sentence of the summary, which links to its place; or, with no number, what a cut shows above one."""
    text, kind = _text(piece["text"]), piece.get("kind", "prose")
    if number:
        text = f'<a href="#{key}-{number}">{text}</a>'
    if kind == "heading":
        tag = f"h{min(6, 3 + piece['depth'])}"
        text = f"<{tag}>{text}</{tag}>"
    else:
        places = _text(", ".join(places_of(piece, names))) if number else ""
        text = _speaker(piece) + text + f" <small>({places})</small>" * bool(places)
        text += f" {OMITTED}" * piece.get("omits", False)
    opening = f'value="{number}" class="{escape(kind)}"' if number else f'class="context {escape(kind)}"'
    indent = f' style="margin-inline-start:{piece["depth"]:d}em"' if piece.get("depth") else ""
    return f'<li dir="auto" {opening}{indent}>{text}</li>'


def _speaker(sentence: Mapping[str, Any]) -> str:
    return f"<strong>{_text(sentence['speaker'])}:</strong> " if sentence.get("speaker") else ""


def _sentence(sentence: Mapping[str, Any], number: int | None, key: str, low: float, high: float) -> str:
    text, score = _text(sentence["text"]), sentence["score"]
    if score is None:
        return f'<span title="not read by the model">{text}</span>'
    if number:
        place = "".join(f' data-place="{_text(own)}"' for own in _page_or_time(sentence))
        return f'<mark id="{key}-{number}" title="score {score:.2f}"{place}><b>{number}</b>{text}</mark>'
    depth = 0.4 * (score - low) / ((high - low) or 1)
    return f'<span title="score {score:.2f}" style="background:rgba(66,133,244,{depth:.2f})">{text}</span>'


def _text(text: str) -> str:
    return escape(without_surrogates(text))
