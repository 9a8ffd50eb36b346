"""`ordersum serve`: the page and the API as one ASGI application, and a server for it."""

import ipaddress
import os
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import gradio as gr
import uvicorn
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.routing import Mount
from starlette.types import ASGIApp

from ..batch.terminal import tell
from ..hub.shipped import DEFAULT
from ..summarizer import Summarizer
from .answers import failure, refusal
from .api import api
from .dropping import dropping
from .gate import Gate
from .guard import Guard
from .page import looks, page
from .shelf import Shelf
from .work import Work

TOKEN = "ORDERSUM_TOKEN"
_QUIET = dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False)


def create_app(summarizer: Summarizer, *, token: str | None, allowed_hosts: Sequence[str] = ()) -> ASGIApp:
    """With `token=None`, anyone who can reach it can use it."""
    work, shelf = Work(summarizer), Shelf()

    @asynccontextmanager
    async def lifespan(_: Any) -> AsyncIterator[None]:
        yield
        await work.uploads.readers.close()

    app = FastAPIOffline(
        title="OrderSum",
        lifespan=lifespan,
        redoc_url=None,
        telemetry=_QUIET,
        exception_handlers={HTTPException: refusal, Exception: failure},
    )
    app.include_router(api(work))
    app.include_router(dropping(work, shelf))
    blocks = page(work, shelf)
    off = dict.fromkeys(("run_history", "show_error", "ssr_mode", "enable_monitoring", "pwa", "mcp_server"), False)
    gr.mount_gradio_app(app, blocks, "/", footer_links=[], app_kwargs={"telemetry": _QUIET}, **off | looks())
    events = {number: len(event.inputs) for number, event in blocks.fns.items() if event.fn}
    mount = app.router.routes[-1]
    assert isinstance(mount, Mount)
    mount.app = Gate(mount.app, events)
    return Guard(app, token, allowed_hosts)


def serve(
    model: str = DEFAULT,
    *,
    host: str = "127.0.0.1",
    port: int = 7860,
    allowed_hosts: Sequence[str] = (),
    no_token: bool = False,
    **options: Any,
) -> None:
    """Runs until it is stopped. `options` go to `Summarizer`."""
    token = None if no_token else os.environ.get(TOKEN, "").strip() or None
    with _bound(host, port, is_guarded=bool(token) or no_token) as listener:
        app = create_app(Summarizer(model, **options), token=token, allowed_hosts=[host, *allowed_hosts])
        # The access log would hold whatever a caller puts in a URL.
        config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=10)
        listener.listen(config.backlog)
        address, port = listener.getsockname()[:2]
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        tell(f"the page is at {url}, and the API's docs are at {url}/docs. Ctrl-C stops it.")
        uvicorn.Server(config).run([listener])


def _bound(host: str, port: int, is_guarded: bool) -> socket.socket:
    """Before the model loads, so that a refusal is quick."""
    if not 0 <= port < 2**16:
        raise ValueError(f"--port {port} must be from 0 to 65535.")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except OSError as error:
        raise OSError(f"--host {host} is no address of this machine: {error.strerror}.") from None
    family, kind, protocol, _, address = min(found, key=lambda own: own[0] != socket.AF_INET)
    if not (is_guarded or ipaddress.ip_address(address[0]).is_loopback):
        raise ValueError(
            f"Other machines can reach {host}, so it needs a token. Set {TOKEN} to a long secret, or pass --no_token "
            "to let anyone in."
        )
    listener = socket.socket(family, kind, protocol)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise OSError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    return listener
