"""Responses in the Hub's form, where a refusal is `{"error": cause}`."""

import json
import logging
import traceback
from typing import Any

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from ..batch.row_formats import as_json, encoded


def answer(value: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(encoded(as_json(value)), status, headers, "application/json")


def refusal(request: Request | None, error: Any) -> Response:
    return answer({"error": error.detail}, error.status_code, error.headers)


def failure(request: Request | None, error: Exception) -> Response:
    return Response(status_code=400) if isinstance(error, ClientDisconnect) else answer({"error": logged(error)}, 500)


def logged(error: Exception) -> str:
    """Logs the place and not the message, which may quote a document. Gives what to tell the caller."""
    where = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("ordersum_hf.serve").error("A request failed with %s:\n%s", type(error).__name__, where)
    return f"The server failed with {type(error).__name__}. Its log says where."


def from_json(text: str | bytes, what: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise HTTPException(400, f"{what} is nested too deeply.") from None
    except ValueError as error:
        raise HTTPException(400, f"{what} is not JSON: {error}.") from None
