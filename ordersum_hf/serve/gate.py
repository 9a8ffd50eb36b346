"""Keeps Gradio to showing the page. Its other routes store, serve and fetch files, or share a visitor's inputs."""

import json
import re
from typing import Any

from fastapi import HTTPException, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .answers import from_json, refusal

_STATIC = re.compile(r"/(?:|config|theme\.css|favicon\.ico|manifest\.json|gradio_api/info|(?:assets|static|svelte)/.+)")
_EVENT = "/gradio_api/run/predict"


class Gate:
    def __init__(self, app: ASGIApp, events: dict[int, int]) -> None:
        """`events` has the number of inputs of each that the server answers."""
        self.app, self.events = app, events

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        try:
            if (scope["method"], path) == ("POST", _EVENT):
                receive = _giving(self._event(from_json(await Request(scope, receive).body(), "The request")))
                headers = [own for own in scope["headers"] if own[0] not in (b"content-type", b"content-length")]
                scope = {**scope, "headers": [*headers, (b"content-type", b"application/json")]}
            elif scope["method"] not in ("GET", "HEAD") or not _STATIC.fullmatch(path):
                raise HTTPException(404, "There is no such route. /docs lists them.")
        except HTTPException as error:
            return await refusal(None, error)(scope, receive, send)
        return await self.app({**scope, "query_string": b""}, receive, send)

    def _event(self, body: Any) -> bytes:
        """Without its session, Gradio remembers nothing of it. Without objects, it names no file."""
        match body:
            case {"fn_index": int(event), "data": list(data)} if len(data) == self.events.get(event) and _is_plain(
                data
            ):
                return json.dumps({"fn_index": event, "data": data}).encode()
        raise HTTPException(400, "This is not a request of the page's. Load the page again.")


def _is_plain(value: Any, depth: int = 3) -> bool:
    if isinstance(value, list):
        return depth > 0 and all(_is_plain(own, depth - 1) for own in value)
    return not isinstance(value, dict)


def _giving(body: bytes) -> Receive:
    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    return receive
