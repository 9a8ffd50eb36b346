"""The HTTP API: the Hub's summarization task, the same for files, and a health check."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from starlette.datastructures import FormData, UploadFile

from ..batch.row_formats import Result
from . import limits
from .answers import answer, from_json
from .payload import MAX_INPUTS, PARAMETERS, TooLarge, read_parameters, read_payload
from .uploads import Upload
from .work import Work, as_one, check_total

_OPTIONS = f"The options of a call: {', '.join(PARAMETERS)}."
_TEXTS = {
    "inputs": {
        "description": f'A text, {{"sentences": [...]}} or {{"documents": [...]}}; or a list of up to {MAX_INPUTS}.',
        "anyOf": [{"type": "string"}, {"type": "object"}, {"type": "array", "items": {}}],
        "example": "The pier closed on Monday. Divers had found cracks in it. Repairs will take nine weeks.",
    },
    "parameters": {"type": "object", "description": _OPTIONS, "example": {"num_sentences": 2}},
}
_FILES = {
    "files": {"type": "array", "items": {"type": "string", "format": "binary"}, "maxItems": limits.MAX_FILES},
    "parameters": {"type": "string", "description": f"JSON. {_OPTIONS}", "default": "{}"},
    "together": {"type": "boolean", "description": "Make one summary of them all.", "default": False},
}
_RESPONSES: dict[int | str, Any] = {
    200: {"description": "A list with a result for each input: `summary_text`, `sentences`, and any `warnings`."},
    "4XX": {"description": '`{"error": cause}`. 413 is past a limit of size or count, and 429 past the queue\'s.'},
}


def _described(kind: str, fields: dict[str, Any]) -> dict[str, Any]:
    """The routes read their own bodies, since FastAPI's refusals would send the text back in place of a cause."""
    schema = {"type": "object", "properties": fields, "required": [next(iter(fields))]}
    body = {"required": True, "content": {kind: {"schema": schema}}}
    return {"responses": _RESPONSES, "openapi_extra": {"requestBody": body}}


def api(work: Work) -> APIRouter:
    router = APIRouter()

    @router.post("/", **_described("application/json", _TEXTS))
    async def summarize(request: Request) -> Response:
        """Summarize texts, as the Hub's summarization task does."""
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise HTTPException(415, "This takes JSON. Send files to /files.")
        with _refusing():
            inputs, options = read_payload(from_json(await request.body(), "The request"))
            check_total(inputs)
        results = []
        for number, item in enumerate(inputs):
            with _refusing(f"Input {number}: " * (len(inputs) > 1)):
                results.append(await work.summarize(item, options))
        return answer(results)

    @router.post("/files", **_described("multipart/form-data", _FILES))
    async def summarize_files(request: Request) -> Response:
        """Summarize files. Beside good ones, a bad one gets an `error` in place of its result."""
        async with request.form() as form:
            with _refusing():
                files, options, is_together = _read_form(form)
                uploads: list[Upload] = []
                for file in files:
                    uploads.append(await work.uploads.read(file.filename, file.file))
                    check_total([upload.document for upload in uploads])
        if is_together:
            return answer([await _together(work, uploads, options)])
        results = [await _apart(work, upload, options) for upload in uploads]
        if all("error" in result for result in results):
            raise HTTPException(422, "; ".join(f"{result['file']}: {result['error']}" for result in results))
        return answer(results)

    @router.get("/health")
    @router.head("/health", include_in_schema=False)
    async def health() -> dict[str, str]:
        """Answers once the model has loaded. It needs no token."""
        return {"status": "ok"}

    return router


@contextmanager
def _refusing(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise HTTPException(413 if isinstance(error, TooLarge) else 400, f"{prefix}{error}") from None


def files_in(form: FormData) -> list[UploadFile]:
    files = form.getlist("files")
    if not files or not all(isinstance(file, UploadFile) for file in files):
        raise HTTPException(400, 'Send each file itself, as a part named "files" of a multipart form.')
    if len(files) > limits.MAX_FILES:
        raise HTTPException(413, f"A request can have {limits.MAX_FILES} files, not {len(files):,}.")
    return [file for file in files if isinstance(file, UploadFile)]


def _read_form(form: FormData) -> tuple[list[UploadFile], dict[str, Any], bool]:
    files = files_in(form)
    if others := [name for name in form if name not in _FILES]:
        raise ValueError(f"The form has the field {others[0]!r:.60}. It can have {', '.join(_FILES)}.")
    parameters, together = (form.get(name) or "" for name in ("parameters", "together"))
    if not isinstance(parameters, str) or str(together).lower() not in ("", "true", "false"):
        raise ValueError('"parameters" must be JSON text, and "together" true or false.')
    return files, read_parameters(from_json(parameters or "{}", '"parameters"')), str(together).lower() == "true"


async def _apart(work: Work, upload: Upload, options: dict[str, Any]) -> Result:
    if upload.problem:
        return {"file": upload.name, "error": upload.problem}
    try:
        return {"file": upload.name} | _warned(await work.summarize(upload.document, options), [upload])
    except ValueError as error:
        return {"file": upload.name, "error": str(error)}


async def _together(work: Work, uploads: list[Upload], options: dict[str, Any]) -> Result:
    """A bad file is refused, since the summary would lack it."""
    if problems := [f"{upload.name}: {upload.problem}" for upload in uploads if upload.problem]:
        raise HTTPException(422, "; ".join(problems))
    with _refusing():
        result = await work.summarize(as_one(uploads), options)
    return {"files": [upload.name for upload in uploads]} | _warned(result, uploads)


def _warned(result: Result, uploads: list[Upload]) -> Result:
    warnings = [warning for upload in uploads for warning in upload.warnings] + result.get("warnings", [])
    return result | {"warnings": warnings} if warnings else result
