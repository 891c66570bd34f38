"""The kinds of per-item column. Each arrives as JSON bytes, a list or an array, and leaves checked."""

import re
import struct
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import GetCoreSchemaHandler, PlainValidator, ValidationInfo, WithJsonSchema
from pydantic_core import CoreSchema

from fhat.stats.data.columns import Labels, Strata
from fhat.stats.data.ids import name_text
from fhat.stats.types import SKIP, Bools, Floats, Ints
from fhat.wire.errors import InputError, entry_error, shown, within
from fhat.wire.limits import Limits
from fhat.wire.names import folded

_SLICE = 256 * 1024
"""Bytes of JSON decoded at once: a few milliseconds of the GIL, and a few megabytes of Python objects."""
_ROW_SLACK = 100
"""A row is refused before it is decoded only if it is this many times too wide. Later checks are exact."""
_LARGEST_WHOLE = 2**53
"""Up to here, a float holds every whole number."""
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
_FINITE = "Send a finite number for every item; none may be missing."
SKIP_WORDS = ("skip", "?", "<skip>")
"""The labels of an item that nobody could judge. The later ones serve where a class has an earlier name."""
LEFT_OUT = "(left out)"
"""How a table passes on `ignore_label`, in whichever spelling it had it."""
_OPINIONS = {"yes": 1, "true": 1, "no": 0, "false": 0, "skip": None, "": None}
_UNLABELLED = 3
_LABEL_CODES = {0: 0, 1: 1, "skip": SKIP, None: _UNLABELLED}


class Checked(list[Any]):
    """Names or labels that a table's reader has checked, so that they need not pass through JSON."""


@dataclass(frozen=True)
class SentLabels:
    """Labels as they came: one per item, or one per position in `index`."""

    values: list[Any] | NDArray[Any]
    index: Ints | None = None
    ignored: Ints | None = None
    """The items that had `ignore_label`, and now have null."""


def slices(raw: msgspec.Raw) -> Iterator[bytes]:
    """A long JSON array as short ones, cut at any comma."""
    view = memoryview(raw)
    start = 1
    while cut := _COMMA.search(view, start + _SLICE):
        yield b"".join((b"[", view[start : cut.end() - 1], b"]"))
        start = cut.end()
    yield b"".join((b"[", view[start:]))


def _as_json(value: Any) -> memoryview:
    """Python lists take the same path as JSON, so both are held to the same rules."""
    if isinstance(value, msgspec.Raw):
        return memoryview(value)
    if not isinstance(value, list | tuple | np.ndarray) or getattr(value, "ndim", 1) == 0:
        raise InputError("", f"Send a list with one entry per item, not {shown(value)}.")
    try:
        return memoryview(msgspec.json.encode(value, enc_hook=lambda item: item.tolist()))
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise InputError("", "Send a list of plain numbers or strings.") from None


def _decoded(
    text: memoryview, decoder: msgspec.json.Decoder[list[Any]], limits: Limits, remedy: str
) -> Iterator[list[Any]]:
    """A JSON array's entries, a slice at a time. This keeps memory low and lets other threads run."""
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
            raise entry_error(f": {cause}. {remedy}", done + first, *inner) from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            if cut is None:
                raise InputError(
                    "", f"An item from position {done} on is of the wrong kind. {remedy}"
                ) from None
            size = 2 * (end - start)  # The cut fell inside a string or an inner list.
            continue
        yield values
        start, size, done = end, _SLICE, done + len(values)


def _json_numbers(text: memoryview, limits: Limits) -> Floats:
    is_matrix = _MATRIX.match(text) is not None
    packed, rows, width = bytearray(), 0, 0
    for values in _decoded(text, _ROWS if is_matrix else _NUMBERS, limits, _FINITE):
        if is_matrix:
            width = width if rows else len(values[0])
            for at, row in enumerate(values, rows):
                if len(row) != width:
                    raise entry_error(f" has {len(row)} numbers, and row 0 has {width}.", at, noun="Row")
            packed += np.array(values, dtype=np.float64).tobytes()
        else:
            packed += struct.pack(f"{len(values)}d", *values)
        rows += len(values)
        limits.check("max_rows", max(rows, len(packed) // 8), "numbers in one column")
    numbers = np.frombuffer(packed, dtype=np.float64)
    return numbers.reshape(rows, width) if is_matrix else numbers


def _entries(value: Any, decoder: msgspec.json.Decoder[list[Any]], limits: Limits, remedy: str) -> list[Any]:
    if isinstance(value, Checked):
        return value
    entries: list[Any] = []
    for values in _decoded(_as_json(value), decoder, limits, remedy):
        entries += values
        limits.check("max_rows", len(entries), "entries in one column")
    return entries


def _is_array(value: Any, kinds: str, dimensions: int = 1) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in kinds and 1 <= value.ndim <= dimensions


def require_all(valid: Bools, values: NDArray[Any], remedy: str) -> None:
    """Refuse the first entry of `values` that is not `valid`."""
    if not valid.all():
        place = [int(step) for step in np.unravel_index(int(valid.argmin()), valid.shape)]
        raise entry_error(f" is {values[tuple(place)]}. {remedy}", *place)


def _scores(value: Any, limits: Limits) -> NDArray[Any]:
    if not _is_array(value, "fiu", dimensions=2):
        return _json_numbers(_as_json(value), limits)
    limits.check("max_rows", len(value), "numbers in one column")
    limits.check("max_class_scores", value.size, "numbers in one column")
    require_all(np.isfinite(value), value, _FINITE)
    return np.asarray(value, np.float32 if value.dtype == np.float32 else np.float64)


def _numbers(value: Any, limits: Limits) -> Floats:
    numbers = _scores(value, limits)
    if numbers.ndim != 1:
        raise InputError("/0", "Send one number per item, not a list of them.")
    return numbers.astype(np.float64, copy=False)


def _counts(value: Any, limits: Limits) -> Floats:
    numbers = _numbers(value, limits)
    valid = (numbers >= 0) & (numbers == np.floor(numbers)) & (numbers <= _LARGEST_WHOLE)
    require_all(valid, numbers, "Send a whole number from 0 up, never a weight.")
    return numbers


def _names(value: Any, limits: Limits) -> list[int | float | str] | Ints:
    if _is_array(value, "i"):
        return np.asarray(value, np.int64)
    names = _entries(value, _NAMES, limits, "Send a string or a number for every item.")
    kinds = set(map(type, names))
    if kinds == {int} and min(names) >= -(2**63) and max(names) < 2**63:
        return np.array(names, dtype=np.int64)
    longest = max(map(len, names if kinds == {str} else map(str, names)), default=0)
    limits.check("max_name_length", longest, "characters in an id or a stratum's name")
    return names


def _slice_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or value != value else name_text(value).strip()


def _slices(value: Any, limits: Limits) -> Strata:
    """Whole numbers are put in their order, and anything else in the alphabet's."""
    if isinstance(value, pa.Array) or _is_array(value, "bfiu"):
        coded = pa.array(value).dictionary_encode(null_encoding="encode")
        distinct, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    else:
        values = _entries(value, _SLICE_VALUES, limits, "Send a string, a number or null for every item.")
        places = {each: at for at, each in enumerate(dict.fromkeys(values))}
        distinct, codes = list(places), np.fromiter(map(places.__getitem__, values), np.int64, len(values))
    limits.check("max_categories", len(distinct), "slices of a column")
    texts = list(map(_slice_text, distinct))
    if all(each.endswith(".0") and each[:-2].lstrip("-").isdecimal() for each in texts if each):
        texts = [each.removesuffix(".0") for each in texts]  # As pandas writes whole numbers beside a blank.
    limits.check("max_name_length", max(map(len, texts), default=0), "characters in a slice's value")
    names = sorted(set(texts), key=lambda text: (len(text) * text.isdecimal(), text))
    positions = {name: at for at, name in enumerate(names)}
    return Strata(tuple(names), np.array([positions[text] for text in texts], np.int64)[codes])


def skip_word(classes: Iterable[str]) -> str:
    """Return the label for a skip that is not also the name of a class."""
    taken = set(map(folded, classes))
    return next((word for word in SKIP_WORDS if word not in taken), SKIP_WORDS[-1])


def _label_values(value: Any, limits: Limits) -> list[Any] | NDArray[Any]:
    if _is_array(value, "bfiu"):
        return np.asarray(value)
    return _entries(value, _LABELS, limits, 'Send 0, 1, true, false, null, "skip" or class names.')


def _opinions(value: Any, limits: Limits) -> list[Any] | NDArray[Any]:
    if _is_array(value, "bfiu"):
        return np.asarray(value)
    return _entries(value, _LABELS, limits, "Send a number, a class name or null for every item.")


def _labels(value: Any, limits: Limits) -> SentLabels:
    if not isinstance(value, dict):
        return SentLabels(_label_values(value, limits))
    if set(value) != {"index", "value"}:
        raise InputError("", 'Sparse labels have exactly two keys: {"index": [...], "value": [...]}.')
    with within("/index"):
        index = _counts(value["index"], limits)
    with within("/value"):
        values = _label_values(value["value"], limits)
    if len(index) != len(values):
        sizes = f"{len(index)} positions and {len(values)} values"
        raise InputError("/value", f"There are {sizes}. Send one value per position.")
    return SentLabels(values, index.astype(np.int64))


def _label_codes(values: list[Any] | NDArray[Any]) -> NDArray[np.int8]:
    """0, 1, `SKIP` or `_UNLABELLED` for each binary label. In an array, NaN stands for null."""
    remedy = 'Send 0, 1, true, false, null for no label, or "skip". Class names need `classes`.'
    if isinstance(values, np.ndarray):
        missing = values != values
        require_all((values == 0) | (values == 1) | missing, values, remedy)
        return np.asarray((values == 1).view(np.int8) + missing.view(np.int8) * np.int8(_UNLABELLED))
    try:
        return np.frombuffer(bytes(map(_LABEL_CODES.__getitem__, values)), dtype=np.int8)
    except (KeyError, TypeError):
        at = next(i for i, v in enumerate(values) if isinstance(v, list) or v not in _LABEL_CODES)
        raise entry_error(f" is {shown(values[at])}. {remedy}", at) from None


def binary_labels(values: list[Any] | NDArray[Any]) -> Labels:
    """The labels that are there, with their positions in `values`."""
    codes = _label_codes(values)
    drawn = np.flatnonzero(codes != _UNLABELLED)
    return Labels(drawn, codes[drawn])


def binary_decisions(values: list[Any] | NDArray[Any]) -> Bools:
    """Flagged or not."""
    if isinstance(values, np.ndarray) and values.dtype == np.bool_:
        return values
    is_array = isinstance(values, np.ndarray)
    valid = np.isin(values, (0, 1)) if is_array else np.array([each in (0, 1) for each in values])
    if not valid.all():
        at = int(valid.argmin())
        raise entry_error(f" is {shown(values[at])}. A decision is 0, 1, true or false.", at)
    return np.array(values, dtype=np.bool_)


def _is_huge(value: Any) -> bool:
    return isinstance(value, int) and abs(value) > _LARGEST_WHOLE


def graded_opinions(values: list[Any] | NDArray[Any]) -> Floats:
    """A judge's, as numbers with NaN where it gave none."""
    remedy = "Send 0 or 1, a grade, a probability, or null. Class names need `classes`."
    if isinstance(values, list):
        values = [
            _OPINIONS.get(each.strip().lower(), each) if isinstance(each, str) else each for each in values
        ]
        for at, each in enumerate(values):
            if isinstance(each, list | str) or _is_huge(each):
                raise entry_error(f" is {shown(each)}. {remedy}", at)
    grades = np.array(values, np.float64)
    require_all(~(np.abs(grades) > _LARGEST_WHOLE), grades, remedy)
    return grades


@dataclass(frozen=True)
class Kind:
    """Marks a type as a per-item column, and has pydantic check it with `read`."""

    cells: Literal["numbers", "counts", "names", "decisions", "labels", "opinions"]
    """What the cells of a table hold."""
    read: Callable[[Any, Limits], Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return PlainValidator(self._validate).__get_pydantic_core_schema__(source, handler)

    def _validate(self, value: Any, info: ValidationInfo) -> Any:
        assert info.context is not None
        return self.read(value, info.context)


def _array(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}


_NUMBER_LIST = _array({"type": "number"})
_COUNT_LIST = _array({"type": "integer", "minimum": 0})
_CLASS_LIST = _array({"type": ["string", "integer"]})
_DECISION = {"type": ["number", "boolean", "string"]}
_LABEL_LIST = _array({"anyOf": [{"type": ["number", "boolean", "string", "null"]}, _CLASS_LIST]})
_SPARSE = {
    "type": "object",
    "properties": {"index": _COUNT_LIST, "value": _LABEL_LIST},
    "required": ["index", "value"],
    "additionalProperties": False,
}

ScoreColumn: TypeAlias = Annotated[
    NDArray[Any], Kind("numbers", _scores), WithJsonSchema({"anyOf": [_NUMBER_LIST, _array(_NUMBER_LIST)]})
]
NumberColumn: TypeAlias = Annotated[Floats, Kind("numbers", _numbers), WithJsonSchema(_NUMBER_LIST)]
CountColumn: TypeAlias = Annotated[Floats, Kind("counts", _counts), WithJsonSchema(_COUNT_LIST)]
NameColumn: TypeAlias = Annotated[
    Any, Kind("names", _names), WithJsonSchema(_array({"type": ["string", "number"]}))
]
SliceColumn: TypeAlias = Annotated[
    Strata, Kind("names", _slices), WithJsonSchema(_array({"type": ["string", "number", "boolean", "null"]}))
]
ClassNames: TypeAlias = Annotated[NameColumn, WithJsonSchema(_CLASS_LIST)]
DecisionColumn: TypeAlias = Annotated[
    Any, Kind("decisions", _label_values), WithJsonSchema(_array({"anyOf": [_DECISION, _CLASS_LIST]}))
]
LabelColumn: TypeAlias = Annotated[
    SentLabels, Kind("labels", _labels), WithJsonSchema({"anyOf": [_LABEL_LIST, _SPARSE]})
]
JudgeColumn: TypeAlias = Annotated[Any, Kind("opinions", _opinions), WithJsonSchema(_LABEL_LIST)]
