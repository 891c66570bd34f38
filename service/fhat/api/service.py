"""Calling a running service."""

import gzip
import http.client
import ipaddress
import math
import os
import random
import socket
import ssl
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

import msgspec
import numpy as np

from fhat import __version__, operations
from fhat.wire.column import Column, Words
from fhat.wire.errors import Fault, Flaw, InputError, TooLarge, Unreadable, Unsupported
from fhat.wire.limits import is_slight
from fhat.words import Message, front_ends, say

TIMEOUT = 300
"""Seconds to wait. The service is silent while it computes, which takes minutes for a large batch."""
RETRIES = 3
_REFUSALS = {kind.status: kind for kind in (InputError, Unreadable, TooLarge, Unsupported)}
_OF_ANOTHER_HOST = (62, 64)
"""OpenSSL's codes for a certificate that has another host name, or another IP address."""
_WITHOUT_TLS = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")
"""What OpenSSL before and since 3.2 makes of an answer in plain HTTP."""
_PASSING_TROUBLE = (429, 502, 503)
_PROMPT = 5.0
"""Seconds after which a 502 or a broken connection was likely caused by the work, which would do it again."""
_OF_A_PROXY = (413, 502, 504)
"""The statuses that a proxy gives in fhat's place."""
_FIRST_PAUSE = 0.5
"""Seconds before the first retry. The pause doubles, so the default retries wait 3.5 s in all."""
_LONGEST_PAUSE = 30.0
"""The most seconds between two tries. A larger `Retry-After` must not stall a CI job."""
_MOST_DOUBLINGS = 10
"""The most times that a pause doubles: enough for the longest, and no overflow after a thousand retries."""
_JITTER = 1.25
"""The most by which a pause is stretched, so that clients turned away together do not return together."""
_LONGEST_TIMEOUT = 1e9
"""The limit on a timeout, in seconds. Sockets refuse much more."""


class ServiceError(RuntimeError):
    """The service gave no answer. This says nothing about the model."""

    def __init__(self, message: Message | str, status: int | None = None) -> None:
        super().__init__(str(message))
        self.code = message.code if isinstance(message, Message) else None
        """The cause, for programs."""
        self.status = status
        """The HTTP status, if there was one."""


class _Problem(msgspec.Struct):
    detail: str
    errors: list[Fault]


class _StayPut(urllib.request.HTTPRedirectHandler):
    """A handler that follows no redirect, which would lose the body and take the token elsewhere."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


class Service:
    """The service at an address. No answer depends on an earlier request, so any may be sent again."""

    def __init__(self, url: str, token: str | None, timeout: float, retries: int) -> None:
        self.url = _checked(url)
        self.timeout = timeout
        self.retries = retries
        if not 0 < timeout < _LONGEST_TIMEOUT:
            raise InputError("/timeout", say("timeout_invalid"))
        self._headers = {
            "Content-Type": "application/json",
            "Accept": "application/json",
            "User-Agent": f"fhat/{__version__}",
        }
        if token := (os.environ.get("FHAT_API_TOKEN", "") if token is None else token).strip():
            if not (token.isascii() and token.isprintable()):
                raise InputError("", say("token_invalid"))
            self._headers["Authorization"] = f"Bearer {token}"
        self._opener = urllib.request.build_opener(
            _StayPut, urllib.request.ProxyHandler({} if _is_loopback(self.url) else None)
        )

    def post(self, route: str, document: Mapping[str, Any]) -> Any:
        """Return the route's answer."""
        body = _encoded(document)
        headers = self._headers | {front_ends.HEADER: front_ends.current().name}
        if not is_slight(packed := gzip.compress(body, 1)):  # A slight body would be allowed less work.
            body, headers["Content-Encoding"] = packed, "gzip"
        status, reply = self._send(urllib.request.Request(f"{self.url}/v1/{route}", body, headers))
        if status != 200:
            raise self._refusal(status, reply, len(body))
        try:
            return operations.from_json(route, reply)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            raise ServiceError(say("not_fhat", url=self.url, error=error), status) from None

    def _send(self, request: urllib.request.Request) -> tuple[int, bytes]:
        attempt = 0
        while True:
            pause = _FIRST_PAUSE * 2.0 ** min(attempt, _MOST_DOUBLINGS)
            is_last = attempt >= self.retries
            deadline = time.monotonic() + _PROMPT
            try:
                try:
                    response = self._opener.open(request, timeout=self.timeout)
                except urllib.error.HTTPError as error:
                    response = error
                is_last |= response.status == HTTPStatus.BAD_GATEWAY and time.monotonic() > deadline
                with response:
                    if response.status not in _PASSING_TROUBLE or is_last:
                        return response.status, response.read()
                    if (asked := response.headers.get("Retry-After", "")).isdecimal():
                        pause = float(asked)
            except (OSError, http.client.HTTPException) as error:
                cause = getattr(error, "reason", error)
                if isinstance(cause, TimeoutError):
                    raise ServiceError(say("service_silent", url=self.url, seconds=self.timeout)) from None
                if refusal := _of_tls(self.url, cause):
                    raise refusal from None
                was_cut_off = isinstance(cause, BrokenPipeError | ConnectionResetError)
                if is_last or (was_cut_off and time.monotonic() > deadline):
                    key = "service_unreached.cut_off" if was_cut_off else "service_unreached"
                    raise ServiceError(say(key, url=self.url, cause=cause)) from None
            time.sleep(min(pause, _LONGEST_PAUSE) * random.uniform(1, _JITTER))
            attempt += 1

    def _refusal(self, status: int, reply: bytes, size: int) -> Exception:
        said = {"url": self.url, "status": status}
        if status == HTTPStatus.UNAUTHORIZED:
            return ServiceError(say("token_needed", **said), status)
        try:
            problem = msgspec.json.decode(reply, type=_Problem)
        except (msgspec.MsgspecError, UnicodeDecodeError):
            key = f"proxy_refused.{status}" if status in _OF_A_PROXY else "not_fhat.status"
            return ServiceError(say(key, size=size, **said), status)
        if status in _REFUSALS and problem.errors:
            flaws = (
                Flaw(fault.pointer, Message(fault.code, fault.parameters, fault.detail))
                for fault in problem.errors
            )
            return _REFUSALS[status].of(*flaws)
        return ServiceError(say("service_refused", detail=problem.detail, **said), status)


def _checked(url: str) -> str:
    try:
        parts = urllib.parse.urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if "@" in url:
        raise InputError("/url", say("url_with_secret"))
    if not valid or not url.isascii() or set(url) & set("?# \t\r\n"):
        raise InputError("/url", say("url_invalid", url=url))
    return url.rstrip("/")


def _is_loopback(url: str) -> bool:
    """Tell whether the address is this machine's, which a proxy would take for its own."""
    host = (urllib.parse.urlsplit(url).hostname or "").rstrip(".")
    try:
        found = socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)  # It reads `127.1` too.
    except (OSError, UnicodeError):
        return host.rpartition(".")[2] == "localhost"
    address = ipaddress.ip_address(found[0][4][0])
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _has_infinity(values: Any) -> bool:
    """Tell whether a column has an infinite value. JSON would make it a blank, as it rightly does a NaN."""
    if isinstance(values, np.ndarray):
        return values.dtype.kind == "f" and bool(np.isinf(values).any())
    if isinstance(values, dict):
        values = list(values.values())
    if not isinstance(values, list | tuple):
        return isinstance(values, float) and math.isinf(values)
    if {list, tuple, dict, np.ndarray}.isdisjoint(map(type, values)):
        return math.inf in values or -math.inf in values
    return any(map(_has_infinity, values))


def _plain(value: Any) -> Any:
    """Return a request, or a part of it, with the values of each column in its place."""
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, float) and not math.isfinite(value):  # JSON would have null, which means left out.
        raise ValueError(f"{value} is no finite number")
    if _has_infinity(value.values if isinstance(value, Column) else value):
        raise ValueError("inf is no finite number")
    return value.tolist() if isinstance(value, Column | Words) else value


def _encoded(document: Mapping[str, Any]) -> bytes:
    try:
        return msgspec.json.encode(_plain(document), enc_hook=lambda array: array.tolist())
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError("", say("not_json_values", error=error)) from None


def _of_tls(url: str, cause: object) -> ServiceError | None:
    """Return the error for a failure of TLS that another try would not mend."""
    if isinstance(cause, ssl.SSLCertVerificationError):
        key = (
            "certificate_untrusted.host" if cause.verify_code in _OF_ANOTHER_HOST else "certificate_untrusted"
        )
        return ServiceError(say(key, url=url, cause=cause.verify_message.rstrip(".")))
    if isinstance(cause, ssl.SSLError) and cause.reason in _WITHOUT_TLS:
        return ServiceError(say("not_tls", url=url))
    return None
