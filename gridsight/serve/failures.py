"""Every failure as an HTTP status and a body in OpenAI's shape."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException

from gridsight.errors import GridsightError, InputError, ModelError, NoTableError, SetupError
from gridsight.models.chat import PromptError


class TooLargeError(InputError):
    """The request is past one of the server's limits."""


class ClientLeftError(GridsightError):
    """Nobody waits for the reply any more."""


class Failure(BaseModel):
    message: str
    type: str
    param: str | None = None
    code: str | None = None


class ErrorBody(BaseModel):
    error: Failure


_KINDS = (
    (TooLargeError, 413, "too_large"),
    (NoTableError, 400, "no_table"),
    (InputError, 400, "bad_input"),
    (PromptError, 400, "prompt_refused"),
    (ClientLeftError, 499, "client_left"),
    (ModelError, 502, "model_failed"),
    (SetupError, 503, "not_set_up"),
)
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
HANDLED = (GridsightError, HTTPException, RequestValidationError, ValidationError, Exception)


def as_json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # ASCII, because a request may hold half of a surrogate pair, which UTF-8 cannot write.
    return Response(json.dumps(content), status, headers, "application/json")


def error_body(status: int, message: str, code: str | None, param: str | None = None) -> dict[str, Any]:
    kind = _TYPES.get(status, "server_error" if status >= 500 else "invalid_request_error")
    return {"error": {"message": message, "type": kind, "param": param, "code": code}}


def explain(error: Exception) -> tuple[int, dict[str, Any]]:
    for kind, status, code in _KINDS:
        if isinstance(error, kind):
            return status, error_body(status, str(error), code)
    if isinstance(error, HTTPException):
        return error.status_code, error_body(error.status_code, error.detail, None)
    if isinstance(error, RequestValidationError | ValidationError):
        # Where a value fits none of several forms, the form that it followed furthest says most.
        fault = max(error.errors(), key=lambda fault: len(fault["loc"]))
        param = ".".join(str(part) for part in fault["loc"] if part != "body" and "[" not in str(part))
        hint = " Send Content-Type: application/json." if isinstance(fault["input"], bytes) else ""
        message = f"{param or 'The request'}: {fault['msg']}.{hint}"
        return 400, error_body(400, message, "bad_input", param or None)
    return 500, error_body(500, "The server failed on this request. Its log has the cause.", None)


async def respond(_: object, error: Exception) -> Response:
    status, body = explain(error)
    return as_json(body, status, error.headers if isinstance(error, HTTPException) else None)
