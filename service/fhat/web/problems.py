"""Errors as RFC 9457 problem details."""

import random
from collections.abc import Sequence
from http import HTTPStatus

import msgspec
from flask import Response, request
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound, ServiceUnavailable

from fhat.web.logs import log
from fhat.wire.errors import Fault, InputError
from fhat.wire.openapi import PROBLEM, Problem

_RETRY_SECONDS = (1, 5)
"""The range of `Retry-After`. It is spread out, so that refused clients don't return together."""


class ClientGone(HTTPException):
    """The client has left, with NGINX's status. Nobody reads the answer, but the log and metrics show it."""

    code = 499
    name = "Client Closed Request"


def busy(setting: str) -> ServiceUnavailable:
    """Return the refusal of a request that the setting of this name had no room for."""
    detail = f"The service is busy. Try again shortly, add replicas, or raise {setting}."
    return ServiceUnavailable(detail, retry_after=random.randint(*_RETRY_SECONDS))


def logged(error: Exception, request_id: str) -> str:
    """Log a fault of fhat's own, and return what the client is told of it."""
    log.error("A request failed.", exc_info=error, extra={"fields": {"request_id": request_id}})
    return f"fhat failed. Its log has the place, under {request_id}."


def encode(status: int, detail: str, faults: Sequence[Fault] = ()) -> bytes:
    """Return the body of an error. Without `faults`, `detail` is about the request as a whole."""
    errors = tuple(faults) or (Fault("", detail),)
    return msgspec.json.encode(Problem("about:blank", HTTPStatus(status).phrase, status, detail, errors))


def of_input(error: InputError) -> Response:
    return Response(encode(error.status, str(error), error.faults), error.status, content_type=PROBLEM)


def of_http(error: HTTPException) -> Response:
    status = error.code or 500
    detail = error.description or ""
    if isinstance(error, NotFound):
        detail = "There is no such route. /docs lists them all."
    elif isinstance(error, MethodNotAllowed):
        wanted = "POST" if "POST" in (error.valid_methods or ()) else "GET"
        detail = f"Use {wanted} on {request.path}. /docs has examples."
    elif isinstance(error, ClientGone):
        return Response(status=f"{status} {error.name}")
    return Response(encode(status, detail), status, error.get_headers(), content_type=PROBLEM)
