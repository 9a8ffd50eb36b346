"""Decides, before any route does, whether a request is heard at all."""

import base64
import ipaddress
import secrets
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

import anyio
from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from . import limits
from .answers import failure, refusal

# The browser itself then fetches nothing from elsewhere. Gradio needs inline scripts and `eval`, and a Space a frame.
_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data:; font-src 'self' data:; form-action 'self'; frame-ancestors 'self' https://huggingface.co"
)
_HEADERS = [(b"content-security-policy", _POLICY.encode()), (b"x-content-type-options", b"nosniff")]
_UPLOADS = ("/files", "/page/files")


def host_name(authority: str) -> str:
    """
    >>> host_name("Docs.Example.org.:8000"), host_name("[::1]:80")
    ('docs.example.org', '::1')
    """
    name, _, port = authority.lower().rpartition(":")
    return (name if name and port.isdigit() else authority.lower()).strip("[]").removesuffix(".")


class Guard:
    def __init__(self, app: ASGIApp, token: str | None, allowed_hosts: Sequence[str]) -> None:
        self.app, self.token, self.hosts = app, token, list(map(host_name, allowed_hosts))
        self.requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        has_begun = False

        async def with_headers(message: Message) -> None:
            nonlocal has_begun
            has_begun = True
            await send({**message, "headers": [*message["headers"], *_HEADERS]} if "headers" in message else message)

        try:
            await self._hear(scope, receive, with_headers)
        except Exception as error:
            if not has_begun:  # Otherwise the application has answered with it, and the server would log its message.
                respond = refusal if isinstance(error, HTTPException) else failure
                await respond(None, error)(scope, receive, with_headers)

    async def _hear(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, method = Headers(scope=scope), scope["method"]
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        self._check_site(headers, method)
        if path != "/health":
            self._check_token(headers.get("authorization", ""))
        if method != "POST":
            return await self.app(scope, receive, send)
        most = limits.MAX_UPLOAD_BYTES if path in _UPLOADS else limits.MAX_JSON_BYTES
        _check_bytes(int(headers.get("content-length", 0)), most)
        if self.requests >= limits.MAX_REQUESTS:
            cause = f"The server is busy with {limits.MAX_REQUESTS} requests. Try again in a moment."
            raise HTTPException(429, cause, {"Retry-After": "1"})
        self.requests += 1
        try:
            await self.app(scope, _limited(receive, most), send)
        finally:
            self.requests -= 1

    def _check_site(self, headers: Headers, method: str) -> None:
        authority = headers.get("host", "")
        if not self._admits(host := host_name(authority)):
            raise HTTPException(403, f"This server does not answer as {host!r:.80}. Admit it with --allowed_host.")
        # Another site may link to the page. Browsers say where a request is from in one of these two headers.
        is_a_link = method == "GET" and headers.get("sec-fetch-mode") == "navigate"
        if site := headers.get("sec-fetch-site"):
            is_own = site in ("same-origin", "none") or is_a_link
        else:
            is_own = headers.get("origin", f"://{authority}").partition("://")[2].lower() == authority.lower()
        if not is_own:
            raise HTTPException(403, "Requests from another site's pages are refused.")

    def _admits(self, host: str) -> bool:
        """Another site can point a name of its own at this machine, but it cannot pose as an address."""
        with suppress(ValueError):
            return bool(ipaddress.ip_address(host))
        return host == "localhost" or any(fnmatchcase(host, pattern) for pattern in self.hosts)

    def _check_token(self, authorization: str) -> None:
        if not self.token:
            return
        scheme, _, value = authorization.partition(" ")
        given = value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
        if scheme.lower() == "basic":
            with suppress(ValueError):
                given = base64.b64decode(value).partition(b":")[2]
        if not secrets.compare_digest(given, self.token.encode()):
            cause = "Send the token as `Authorization: Bearer TOKEN`. In a browser, it is the password for any name."
            raise HTTPException(401, cause, {"WWW-Authenticate": 'Basic realm="OrderSum", charset="UTF-8"'})


def _check_bytes(size: int, most: int) -> None:
    if size > most:
        raise HTTPException(413, f"The request is over the limit of {most / 1e6:g} MB.")


def _limited(receive: Receive, most: int) -> Receive:
    """A body need not state its length."""
    size, is_whole = 0, False

    async def counted() -> Message:
        nonlocal size, is_whole
        with anyio.move_on_after(None if is_whole else limits.SILENT_SECONDS):
            message = await receive()
            size, is_whole = size + len(message.get("body", b"")), not message.get("more_body")
            _check_bytes(size, most)
            return message
        raise HTTPException(408, f"Nothing of the request came for {limits.SILENT_SECONDS} seconds.")

    return counted
