"""The routes behind the page's drop zone.

Gradio's own uploads stay on disk, where a URL serves them to anyone, and its file inputs fetch URLs.
"""

import asyncio
from collections.abc import AsyncIterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse
from starlette.datastructures import FormData, UploadFile

from ..batch.row_formats import as_json, encoded
from .answers import from_json
from .api import files_in
from .shelf import Shelf
from .uploads import Upload
from .work import Work


def dropping(work: Work, shelf: Shelf) -> APIRouter:
    router = APIRouter(prefix="/page", include_in_schema=False)

    async def take(file: UploadFile, news: asyncio.Queue[dict[str, object]]) -> None:
        def progress(done: int, total: int) -> None:
            news.put_nowait({"status": f"Reading page {done} of {total}", "share": done / total})

        upload = await work.uploads.read(file.filename, file.file, progress)
        if not upload.problem:
            news.put_nowait({"status": "Choosing sentences"})
            try:  # The document keeps its scores. Warnings about it come only this once.
                upload.warnings.extend((await work.summarize(upload.document, {})).get("warnings", ()))
            except ValueError as error:
                upload = Upload.failed(upload.name, str(error))
        news.put_nowait({"key": shelf.put(upload), "problem": upload.problem})

    async def lines(form: FormData, file: UploadFile) -> AsyncIterator[bytes]:
        """If the visitor leaves, this is cancelled, and the reading with it."""
        news: asyncio.Queue[dict[str, object]] = asyncio.Queue()
        task = asyncio.create_task(take(file, news))
        task.add_done_callback(lambda _: news.put_nowait({}))
        try:
            while line := await news.get():
                yield encoded(as_json(line) + "\n")
            task.result()
        finally:
            task.cancel()
            await form.close()

    @router.post("/files")
    async def drop(request: Request) -> Response:
        """Reads one file. It answers with lines of progress, of which the last has the file's key."""
        form = await request.form(max_files=1)
        unbuffered = {"X-Accel-Buffering": "no"}
        return StreamingResponse(lines(form, files_in(form)[0]), headers=unbuffered, media_type="application/jsonl")

    @router.post("/forget", status_code=204)
    async def forget(request: Request) -> None:
        shelf.drop(str(from_json(await request.body(), "The key")))

    return router
