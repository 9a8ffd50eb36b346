"""The page: Gradio's controls, and the one function that answers every change to them."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr
from anyio import to_thread

from ..summary.html_view import STYLE
from . import limits
from .answers import logged
from .shelf import Shelf
from .uploads import Upload
from .views import Shown, as_files, as_html, as_note
from .work import Work, as_one, check_total

_ASSETS = Path(__file__).with_name("assets")
_EXAMPLES = {"Minutes": "minutes", "An incident report": "incident", "A mail": "mail"}
_SUMMARY, _DIGEST, _APART, _TOGETHER = "Summary", "Digest by section", "Apart", "Together"
_PASTED, _MOST_SENTENCES = "Pasted text", 30
_GONE = "the server no longer holds it; remove it and drop it again"
_INTRODUCTION = "# OrderSum\nIt picks a document's key sentences, word for word. Click one to see it in its place."


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def looks() -> dict[str, Any]:
    """Gradio's default theme fetches its fonts from Google."""
    theme = gr.themes.Base(
        primary_hue="amber", font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]
    )
    return {"theme": theme.set(body_text_color_subdued="*neutral_600"), "css": STYLE + _asset("page.css")}


def page(work: Work, shelf: Shelf) -> gr.Blocks:
    with gr.Blocks(title="OrderSum", analytics_enabled=False, fill_width=True) as blocks:
        gr.Markdown(_INTRODUCTION)
        with gr.Row():
            with gr.Column():
                text = gr.Textbox(label="Text", placeholder="Paste text here", lines=4, max_lines=4, autoscroll=False)
                with gr.Row(elem_id="examples"):
                    for label, name in _EXAMPLES.items():
                        example = gr.Button(f"Try: {label.lower()}", size="sm", min_width=100)
                        example.click(None, outputs=text, js=f"() => {json.dumps(_asset(f'{name}.txt'))}")
            files = gr.HTML(
                [],
                html_template=_asset("files.html"),
                js_on_load=_asset("files.js"),
                apply_default_css=False,
                scale=1,
                min_width=320,
                most_files=limits.MAX_FILES,
                most_bytes=limits.MAX_UPLOAD_BYTES,
            )
        with gr.Row():
            length = gr.Slider(0, _MOST_SENTENCES, 0, step=1, label="Sentences", info="At 0, it decides", min_width=240)
            question = gr.Textbox(label="Question", info="Keeps only what answers it", max_lines=1, min_width=240)
            view = gr.Radio([_SUMMARY, _DIGEST], value=_SUMMARY, label="Show", min_width=280)
            several = gr.Radio([_APART, _TOGETHER], value=_APART, label="Several documents", min_width=220)
        with gr.Row(elem_id="take", visible=False) as take:
            offered = gr.JSON(visible=False)
            buttons = {"text": "Copy", "md": "Download Markdown", "csv": "Download spreadsheet"}
            for kind, label in buttons.items():
                script = f"(files) => ({_asset('take.js')})(files, {kind!r})"
                gr.Button(label, size="sm", min_width=100, elem_id=f"take-{kind}").click(None, offered, js=script)
        result = gr.HTML(js_on_load=_asset("result.js"), apply_default_css=False, elem_id="result")
        controls: list[Any] = [text, files, length, question, view, several]
        gr.on(
            [control.change for control in controls],
            partial(_respond, work, shelf),
            controls,
            [result, offered, take],
            api_name="show",
            queue=False,  # The guard and `Work` are the queue.
            preprocess=False,  # Gradio would log a value that it does not expect.
            trigger_mode="always_last",
            show_progress="minimal",
            show_progress_on=result,
        )
    return blocks


async def _respond(work: Work, shelf: Shelf, *controls: Any) -> tuple[str, dict[str, str] | None, Any]:
    try:
        results = await _results(work, shelf, *controls)
        html, files = await to_thread.run_sync(lambda: (as_html(results), as_files(results)))
        return html, files, gr.update(visible=bool(files["text"]))
    except (TypeError, ValueError) as error:
        return as_note(str(error)), None, gr.update(visible=False)
    except Exception as error:
        return as_note(logged(error)), None, gr.update(visible=False)


async def _results(
    work: Work, shelf: Shelf, text: str, files: list[list[str]], length: float, question: str, view: str, several: str
) -> list[Shown]:
    """`files` holds each one's name and key."""
    if len(files) > limits.MAX_FILES:
        raise ValueError(f"The page takes {limits.MAX_FILES} files at a time.")
    uploads = [shelf.get(key) or Upload.failed(name, _GONE) for name, key in files]
    uploads[:0] = [Upload.pasted(_PASTED, text)] if str(text or "").strip() else []
    options = {"num_sentences": round(length or 0) or None, "query": question or None, "return_source": True}
    options |= {"by": "section"} if view == _DIGEST else {}
    good = [upload for upload in uploads if not upload.problem]
    check_total([upload.document for upload in good])

    async def shown(title: str, item: Any, parts: list[Upload], **about: Any) -> Shown:
        try:
            result = await work.summarize(item, options)
        except ValueError as error:
            return Shown(title, problem=str(error))
        warnings = [warning for part in parts for warning in part.warnings] + result.get("warnings", [])
        return Shown(title, result, None, tuple(dict.fromkeys(warnings)), **about)

    if several == _TOGETHER and len(good) > 1:
        names = [upload.name for upload in good]
        together = await shown(f"{len(good)} documents together", as_one(good), good, names=names)
        return [together, *(Shown(upload.name, problem=upload.problem) for upload in uploads if upload.problem)]
    return [
        Shown(own.name, problem=own.problem)
        if own.problem
        else await shown(own.name, own.document, [own], facts=own.facts)
        for own in uploads
    ]
