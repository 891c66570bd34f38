"""A JSON body as a document: options decoded, per-item columns left as bytes until their type is known."""

import itertools
import json
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec

from fhat.wire.errors import Flaw, InputError, Unreadable, pointer
from fhat.wire.item_fields import ROLES
from fhat.wire.kinds import slices
from fhat.wire.limits import Limits
from fhat.wire.requests import LIMIT_FIELDS
from fhat.words import say

_COLUMNS = frozenset({*ROLES, "probabilities", "held_out", "index", "value"})
_PARTS = frozenset(
    {
        "reference",
        "baseline",
        "training",
        "labels",
        "costs",
        "error_costs",
        "slices",
        "explain",
        *LIMIT_FIELDS,
    }
)
_NAMED_PARTS = frozenset({"categories", "systems", "candidates"})
_MAX_DEPTH = 7
"""Each level is one more pass over the body. The deepest valid object is a system's category's
reference's labels, at 6."""
_MAX_KEYS = 100
"""The most keys in an object other than `categories` and `systems`: well over the fields of any request."""
_OBJECT_BYTES = 16
"""What a key, a list or an object is charged beyond its text."""
_RUN_BYTES = 256
"""The bytes allowed for a backtest's run: enough for all its fields, at full precision and indented."""
_NOT_A_NUMBER = re.compile(rb"NaN|Infinity")
_STRING = rb'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rb'(?P<key>%s)\s*:|%s|[][{}]|[^][{}"]{1,65536}' % (_STRING, _STRING))
"""A key, a string, a bracket, or a run of other text that is short enough to copy."""
_MAX_TOKENS = 2_000_000
"""The most tokens that are searched for the place of an error. They take a second or two."""


def read_json(body: bytes | bytearray | memoryview, limits: Limits) -> dict[str, Any]:
    """Return the document in `body`, for `model.validate`. It borrows the body's memory."""
    view = memoryview(body)
    if bytes(view[: len(BOM_UTF8)]) == BOM_UTF8:
        view = view[len(BOM_UTF8) :]
    try:
        return _Reader(len(view), limits).object(view, ())
    except _Stop as stop:
        raise stop.args[0] from None
    except msgspec.ValidationError as error:
        raise InputError("", say("not_an_object.body", error=error)) from None
    except RecursionError:
        raise Unreadable("", say("json_too_deep")) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise _malformed(view, error) from None


def _malformed(view: memoryview, error: Exception) -> InputError:
    """Return the error for invalid JSON. NaN and Infinity, which `json.dumps` writes, are named as values."""
    _, found, offset = str(error).rstrip(")").rpartition("(byte ")
    word = _NOT_A_NUMBER.match(view, int(offset)) if found and offset.isdigit() else None
    if word is None:
        return Unreadable("", say("json_invalid", error=error))
    path = _path_to_end(view[: word.start()])
    row = next((step for step in path if isinstance(step, int)), None)
    key = "not_json_number.label" if "labels" in path else "not_json_number"
    message = say(key, value=word[0].decode(), byte=word.start())
    return InputError.of(Flaw(pointer(*path), message, entry=row))


def _path_to_end(start: memoryview) -> list[str | int]:
    """Return the path of the value that follows `start`, the beginning of a JSON text, or [] if far in.

    msgspec gives only the byte. The standard `json` would find the value, but outside every limit,
    and in as much as 22 times the body's memory.
    """
    path: list[Any] = []
    for tokens, token in enumerate(_TOKEN.finditer(start)):
        if tokens > _MAX_TOKENS:
            return []
        if token[0] in (b"[", b"{"):
            path.append(0 if token[0] == b"[" else "")
        elif token[0] in (b"]", b"}"):
            del path[-1:]
        elif token["key"] and path:
            key = json.loads(token["key"].decode(errors="replace"), strict=False)
            path[-1] = key.encode(errors="replace").decode()  # An escape may spell a lone surrogate.
        elif path and isinstance(path[-1], int) and token[0][:1] != b'"':
            path[-1] += token[0].count(b",")
    return path


class _Key:
    """An object key that equals no other, so that the decoder keeps a repeated one."""

    def __init__(self, text: str) -> None:
        self.text = text


_MEMBERS = dict[_Key, msgspec.Raw]


class _Stop(Exception):
    """Carries a refusal out of the decoder, which would reword a `ValueError`."""


def _entries(raw: msgspec.Raw) -> Iterator[int]:
    """Yield how many values each slice of a column holds, at any depth, without decoding them."""
    inside = False
    for piece in slices(raw):
        if inside or b'"' in piece:  # A comma in a string parts nothing.
            parts = piece.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')
            piece = b"".join(parts[inside::2])
            inside = inside == len(parts) % 2
        yield piece.count(b",") + (not inside)


class _Reader:
    """Charges each part of a body to a limit before it is decoded, when it may grow a hundredfold."""

    def __init__(self, size: int, limits: Limits) -> None:
        self.limits = limits
        self.may_have_too_many = size > 2 * limits.max_rows  # An entry takes a digit and a comma.
        self.option_bytes = 0
        self.entries: Counter[str] = Counter()

    def object(self, raw: Any, path: tuple[str, ...], named: bool = False) -> dict[str, Any]:
        document: dict[str, Any] = {}
        has_slices = path[-1:] in (("slices",), ("explain",))
        for key, value in self._members(raw, path, named).items():
            here = (*path, key.text)
            if key.text in document:
                raise InputError(pointer(*here), say("key_twice", text=key.text))
            first = memoryview(value)[0]
            nested = named or key.text in _PARTS or key.text in _NAMED_PARTS
            if nested and first == ord("{") and len(here) < _MAX_DEPTH:
                document[key.text] = self.object(value, here, not named and key.text in _NAMED_PARTS)
            elif here == ("records",) and first == ord("["):  # They have a limit of their own.
                document[key.text] = value
            elif here == ("runs",) and first == ord("["):
                document[key.text] = self._runs(value)
            elif not named and (has_slices or key.text in _COLUMNS) and first == ord("["):
                document[key.text] = self._column(value, here)
            else:
                document[key.text] = self._option(value, here)
        return document

    def _members(self, raw: Any, path: tuple[str, ...], named: bool) -> dict[_Key, msgspec.Raw]:
        count = itertools.count(1)

        def key(_type: type, text: str) -> _Key:
            try:
                self._spend(len(text) + _OBJECT_BYTES, path)
                if named:
                    self.limits.check("max_categories", next(count), "categories", pointer(*path))
                elif next(count) > _MAX_KEYS:
                    raise InputError(pointer(*path), say("too_many_keys"))
            except InputError as error:
                raise _Stop(error) from None
            return _Key(text)

        return msgspec.json.decode(raw, type=_MEMBERS, dec_hook=key)

    def _column(self, raw: msgspec.Raw, path: tuple[str, ...]) -> msgspec.Raw:
        """Return the column undecoded. Over all the categories, each kind has a limit on its entries."""
        if self.may_have_too_many:
            kind = path[-1]
            limit = "max_class_scores" if kind.endswith(("scores", "probabilities")) else "max_rows"
            for entries in _entries(raw):
                self.entries[kind] += entries
                self.limits.check(limit, self.entries[kind], f"entries in `{kind}`", pointer(*path))
        return raw

    def _runs(self, raw: msgspec.Raw) -> Any:
        """Decode a backtest's runs, each of which brings its own allowance of bytes."""
        self.limits.check("max_runs", runs := bytes(raw).count(b'"truth"'), "runs", "/runs")
        self.option_bytes -= _RUN_BYTES * runs
        return self._option(raw, ("runs",))

    def _option(self, raw: msgspec.Raw, path: tuple[str, ...]) -> Any:
        self._spend(len(raw), path)
        text = bytes(raw)
        self._spend(_OBJECT_BYTES * (text.count(b"[") + text.count(b"{")), path)
        return msgspec.json.decode(text)

    def _spend(self, size: int, path: tuple[str, ...]) -> None:
        self.option_bytes += size
        self.limits.check("max_option_bytes", self.option_bytes, "bytes of options", pointer(*path))
