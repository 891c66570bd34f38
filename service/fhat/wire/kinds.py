"""The kinds of per-item column. Each arrives as JSON bytes, a list or an array, and leaves checked."""

import re
import struct
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np
import pyarrow as pa
from pydantic import GetCoreSchemaHandler, PlainValidator, ValidationInfo, WithJsonSchema
from pydantic_core import CoreSchema

from fhat.stats.data.columns import Strata
from fhat.stats.data.ids import name_text
from fhat.stats.types import LARGEST_WHOLE, Floats, Ints
from fhat.wire.column import Column, Words
from fhat.wire.errors import InputError, entry_error, within
from fhat.wire.limits import Limits
from fhat.words import say

_SLICE = 256 * 1024
"""Bytes of JSON decoded at once: a few megabytes of Python objects."""
_ROW_SLACK = 100
"""A row is refused before it is decoded only if it is this many times too wide. Later checks are exact."""
_MATRIX = re.compile(rb"\[\s*\[")
_COMMA = re.compile(rb",")
_ROW_END = re.compile(rb"\]\s*,")
_STRINGS = re.compile(rb'\[\s*"')
_STRING_END = re.compile(rb'"\s*,')
_POSITION = re.compile(r"\[(\d+)\]")
_NUMBERS = msgspec.json.Decoder(list[float])
_ROWS = msgspec.json.Decoder(list[list[float]])
_NAMES = msgspec.json.Decoder(list[int | float | str])
_LABELS = msgspec.json.Decoder(list[bool | float | int | str | list[int | str] | None])
_SLICE_VALUES = msgspec.json.Decoder(list[bool | int | float | str | None])


@dataclass(frozen=True)
class SentLabels:
    """Labels as they came: one per item, or one per position in `index`."""

    column: Column
    index: Ints | None = None

    def rows(self, places: Ints) -> Ints:
        """Return the items that the labels at these places are of."""
        return places if self.index is None else self.index[places]


def slices(raw: msgspec.Raw) -> Iterator[bytes]:
    """Yield a long JSON array as short ones, cut at any comma."""
    view = memoryview(raw)
    start = 1
    while cut := _COMMA.search(view, start + _SLICE):
        yield b"".join((b"[", view[start : cut.end() - 1], b"]"))
        start = cut.end()
    yield b"".join((b"[", view[start:]))


def _as_json(value: Any) -> memoryview:
    """Return the column as JSON text. Python lists take the same path, so both are held to the same rules."""
    if isinstance(value, msgspec.Raw):
        return memoryview(value)
    if not isinstance(value, list | tuple | np.ndarray) or getattr(value, "ndim", 1) == 0:
        raise InputError("", say("not_a_list", value=value))
    try:
        return memoryview(msgspec.json.encode(value, enc_hook=lambda item: item.tolist()))
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise InputError("", say("not_plain_values")) from None


def _decoded(
    text: memoryview, decoder: msgspec.json.Decoder[list[Any]], limits: Limits, remedy: str
) -> Iterator[list[Any]]:
    """Yield a JSON array's entries, a slice at a time. This keeps memory low.

    `remedy` is the code of the advice for an entry of another type.
    """
    boundary = _STRING_END if _STRINGS.match(text) else _ROW_END if _MATRIX.match(text) else _COMMA
    start, size, done = 1, _SLICE, 0
    while start < len(text):
        cut = boundary.search(text, start + size)
        end = cut.end() if cut else len(text)
        piece = b"".join((b"[", text[start : end - 1], b"]"))
        if decoder is _ROWS and len(piece) > 2 * _SLICE:
            limits.check("max_categories", piece.count(b",", _SLICE) // _ROW_SLACK, "columns")
        try:
            values = decoder.decode(piece)
        except msgspec.ValidationError as error:
            cause, _, path = str(error).partition(" - at ")  # msgspec gives the path only as text.
            first, *inner = [int(step) for step in _POSITION.findall(path)] or [0]
            raise entry_error(
                say("entry_type", cause=cause, remedy=say(remedy)), done + first, *inner
            ) from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            if cut is None:
                raise InputError("", say("entry_type.later", position=done, remedy=say(remedy))) from None
            size = 2 * (end - start)  # The cut fell inside a string or an inner list.
            continue
        yield values
        start = end
        size = _SLICE
        done = done + len(values)


def _json_numbers(text: memoryview, limits: Limits) -> Floats:
    is_matrix = _MATRIX.match(text) is not None
    packed = bytearray()
    rows = 0
    width = 0
    for values in _decoded(text, _ROWS if is_matrix else _NUMBERS, limits, "use_numbers"):
        if is_matrix:
            width = width if rows else len(values[0])
            for at, row in enumerate(values, rows):
                if len(row) != width:
                    raise entry_error(say("row_length", length=len(row), first=width), at)
            packed += np.array(values, dtype=np.float64).tobytes()
        else:
            packed += struct.pack(f"{len(values)}d", *values)
        rows += len(values)
        limits.check("max_rows", rows, "numbers in one column")
        limits.check("max_class_scores", len(packed) // 8, "numbers in one column")
    numbers = np.frombuffer(packed, dtype=np.float64)
    return numbers.reshape(rows, width) if is_matrix else numbers


def _entries(value: Any, decoder: msgspec.json.Decoder[list[Any]], limits: Limits, remedy: str) -> list[Any]:
    entries: list[Any] = []
    for values in _decoded(_as_json(value), decoder, limits, remedy):
        # Labels and decisions repeat a few names, and a copy for each item would take 60 bytes.
        are_few_names = decoder is _LABELS and all(isinstance(entry, str) for entry in values)
        entries += map(sys.intern, values) if are_few_names else values
        limits.check("max_rows", len(entries), "entries in one column")
    return entries


def _is_array(value: Any, kinds: str, dimensions: int = 1) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in kinds and 1 <= value.ndim <= dimensions


def _scores(sent: Column, limits: Limits) -> Column:
    values = sent.values
    if not _is_array(values, "fiu", dimensions=2):
        return Column(_json_numbers(_as_json(values), limits))
    limits.check("max_rows", len(values), "numbers in one column")
    limits.check("max_class_scores", values.size, "numbers in one column")
    sent.require(np.isfinite(values), "not_finite")
    return replace(sent, values=np.asarray(values, np.float32 if values.dtype == np.float32 else np.float64))


def _numbers(sent: Column, limits: Limits) -> Column:
    column = _scores(sent, limits)
    if column.values.ndim != 1:
        raise column.error(say("not_one_number"), 0)
    return replace(column, values=column.values.astype(np.float64, copy=False))


def _counts(sent: Column, limits: Limits) -> Column:
    column = _numbers(sent, limits)
    numbers = column.values
    column.require((numbers >= 0) & (numbers == np.floor(numbers)) & (numbers <= LARGEST_WHOLE), "not_whole")
    return column


def _names(sent: Column, limits: Limits) -> Column:
    if _is_array(sent.values, "i"):
        return replace(sent, values=np.asarray(sent.values, np.int64))
    if isinstance(sent.values, Words):  # A table's reader has checked these.
        return replace(sent, values=sent.tolist())
    names = _entries(sent.values, _NAMES, limits, "use_names")
    kinds = set(map(type, names))
    if kinds == {int} and min(names) >= -(2**63) and max(names) < 2**63:
        return Column(np.array(names, dtype=np.int64))
    longest = max(map(len, names if kinds == {str} else map(str, names)), default=0)
    limits.check("max_name_length", longest, "characters in an id or a stratum's name")
    return Column(names)


def _slice_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or value != value else name_text(value).strip()


def _slices(sent: Column, limits: Limits) -> Strata:
    """Return a column's slices. Whole numbers are put in their order, and anything else in the alphabet's."""
    value = sent.values
    if isinstance(value, pa.Array) or _is_array(value, "bfiu"):
        coded = pa.array(value).dictionary_encode(null_encoding="encode")
        distinct = coded.dictionary.to_pylist()
        codes = coded.indices.to_numpy()
    else:
        values = _entries(value, _SLICE_VALUES, limits, "use_slice_values")
        places = {entry: at for at, entry in enumerate(dict.fromkeys(values))}
        distinct = list(places)
        codes = np.fromiter(map(places.__getitem__, values), np.int64, len(values))
    limits.check("max_categories", len(distinct), "slices of a column")
    texts = list(map(_slice_text, distinct))
    if all(text.endswith(".0") and text[:-2].lstrip("-").isdecimal() for text in texts if text):
        texts = [text.removesuffix(".0") for text in texts]  # As pandas writes whole numbers beside a blank.
    limits.check("max_name_length", max(map(len, texts), default=0), "characters in a slice's value")
    names = sorted(set(texts), key=lambda text: (len(text) * text.isdecimal(), text))
    positions = {name: at for at, name in enumerate(names)}
    return Strata(tuple(names), np.array([positions[text] for text in texts], np.int64)[codes])


def _traits(sent: Column, limits: Limits) -> Column:
    """Return a column of names, numbers or text as Arrow's text, in which a missing value is empty."""
    value = sent.values
    if not (isinstance(value, pa.Array) or _is_array(value, "bfiu")):
        value = list(map(_slice_text, _entries(value, _SLICE_VALUES, limits, "use_slice_values")))
    return Column(pa.array(value, from_pandas=True).cast(pa.string()).fill_null(""))


def _answers(sent: Column, limits: Limits) -> Column:
    if isinstance(sent.values, Words) or _is_array(sent.values, "bfiu"):
        return sent
    return Column(_entries(sent.values, _LABELS, limits, "use_answers"))


def _labels(sent: Column, limits: Limits) -> SentLabels:
    if not isinstance(sparse := sent.values, dict):
        return SentLabels(_answers(sent, limits))
    if set(sparse) != {"index", "value"}:
        raise InputError("", say("sparse_keys"))
    with within("/index"):
        index = _counts(Column(sparse["index"]), limits).values
    with within("/value"):
        column = _answers(Column(sparse["value"]), limits)
    if len(index) != len(column):
        raise InputError("/value", say("sparse_lengths", positions=len(index), values=len(column)))
    return SentLabels(column, index.astype(np.int64))


@dataclass(frozen=True)
class Kind:
    """Marks a type as a per-item column, and has pydantic check it with `read`."""

    cells: Literal["numbers", "counts", "names", "decisions", "labels", "opinions"]
    """What the cells of a table hold."""
    read: Callable[[Column, Limits], Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return PlainValidator(self._validate).__get_pydantic_core_schema__(source, handler)

    def _validate(self, value: Any, info: ValidationInfo) -> Any:
        assert info.context is not None
        return self.read(value if isinstance(value, Column) else Column(value), info.context)


def _array(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


_NUMBER_LIST = _array({"type": "number"})
_COUNT_LIST = _array({"type": "integer", "minimum": 0})
_CLASS_LIST = _array({"type": ["string", "integer"]})
_LABEL_LIST = _array({"anyOf": [{"type": ["number", "boolean", "string", "null"]}, _CLASS_LIST]})
_SPARSE = {
    "type": "object",
    "properties": {"index": _COUNT_LIST, "value": _LABEL_LIST},
    "required": ["index", "value"],
    "additionalProperties": False,
}

ScoreColumn: TypeAlias = Annotated[
    Column, Kind("numbers", _scores), WithJsonSchema({"anyOf": [_NUMBER_LIST, _array(_NUMBER_LIST)]})
]
NumberColumn: TypeAlias = Annotated[Column, Kind("numbers", _numbers), WithJsonSchema(_NUMBER_LIST)]
CountColumn: TypeAlias = Annotated[Column, Kind("counts", _counts), WithJsonSchema(_COUNT_LIST)]
NameColumn: TypeAlias = Annotated[
    Column, Kind("names", _names), WithJsonSchema(_array({"type": ["string", "number"]}))
]
SliceColumn: TypeAlias = Annotated[
    Strata, Kind("names", _slices), WithJsonSchema(_array({"type": ["string", "number", "boolean", "null"]}))
]
TraitColumn: TypeAlias = Annotated[
    Column, Kind("names", _traits), WithJsonSchema(_array({"type": ["string", "number", "boolean", "null"]}))
]
ClassNames: TypeAlias = Annotated[NameColumn, WithJsonSchema(_CLASS_LIST)]
DecisionColumn: TypeAlias = Annotated[Column, Kind("decisions", _answers), WithJsonSchema(_LABEL_LIST)]
LabelColumn: TypeAlias = Annotated[
    SentLabels, Kind("labels", _labels), WithJsonSchema({"anyOf": [_LABEL_LIST, _SPARSE]})
]
JudgeColumn: TypeAlias = Annotated[Column, Kind("opinions", _answers), WithJsonSchema(_LABEL_LIST)]
