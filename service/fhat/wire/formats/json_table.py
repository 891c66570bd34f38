"""A table in JSON or JSON Lines: records, columns, or what pandas writes."""

import itertools
import json
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from fhat.wire.errors import Unreadable
from fhat.wire.formats.grid import CELLS_PER_SCORE, COLUMNS_PER_CLASS, OBJECT_GROWTH, Cells, Grid, Source
from fhat.wire.formats.rows import cell_text
from fhat.wire.formats.text import decode
from fhat.wire.layout import Layout
from fhat.words import say

_SPACE = re.compile(r"\s*")
_LINE = re.compile(r"[^\n]*")
_USUAL = Layout()
_RECORDS_AT_ONCE = 5000
"""The number of records that are held as Python objects before their cells are packed."""


def read_json_table(data: bytes, source: Source) -> Grid:
    """Return a row per record, and a column for each key that any record has."""
    source.limits.check_slow_table(source.name, len(data), "records")
    values = _values(decode(data, source), source)
    first, unit = list(itertools.islice(values, 2)), "line"
    if not first:
        raise source.error(say("empty"))
    numbered: Iterator[tuple[int, Any]] = itertools.chain(first, values)
    if len(first) == 1 and (whole := _records(first[0][1], source)) is not None:
        numbered, unit = enumerate(whole, 1), "record"
    lines = array("q")
    pieces = list[tuple[int, dict[str, Cells]]]()
    names, several = dict[str, None](), set[str]()
    while some := list(itertools.islice(numbered, _RECORDS_AT_ONCE)):
        rows = [_row(record, several, source, line, unit) for line, record in some]
        keys = dict.fromkeys(itertools.chain.from_iterable(rows))
        names |= keys
        lines.extend(line for line, _ in some)
        source.limits.check("max_rows", len(lines), "rows in a table")
        _check_size(len(lines), len(names), source)
        pieces.append((len(rows), {name: _packed([row.get(name) for row in rows]) for name in keys}))
    if not lines:
        raise source.error(say("empty"))
    headings = [name for name in names if name not in several]  # Those would be empty where it matters.

    def column(at: int) -> Cells:
        return pa.concat_arrays([piece.get(headings[at], pa.repeat("", rows)) for rows, piece in pieces])

    return Grid(source, headings, column, lines, unit, omits_blanks=True)


def _row(record: Any, several: set[str], source: Source, line: int, unit: str) -> dict[str, Any]:
    # An item may be nothing but its list of classes, each with a score.
    if isinstance(record, list) and record and isinstance(record[0], dict):
        record = {"score": record}
    if not isinstance(record, dict):
        raise source.error(say("not_a_record"), line=line, unit=unit)
    pairs = list(_flattened(record, several))
    if len(row := dict(pairs)) < len(pairs):
        raise source.error(say("key_twice.nested", twice=_commonest_key(pairs)), line=line, unit=unit)
    return row


def _commonest_key(pairs: list[tuple[str, Any]]) -> str:
    return Counter(key for key, _ in pairs).most_common(1)[0][0]


def _packed(values: list[Any]) -> Cells:
    """Return the values as text. Numbers are text already."""
    try:
        return pa.array(values, pa.string()).fill_null("")
    except (pa.ArrowException, UnicodeError):
        return pa.array(map(cell_text, values), pa.string())


def _check_size(rows: int, columns: int, source: Source) -> None:
    """Refuse a table over the limits. A few keys in each record can make a vast table of empty cells."""
    source.limits.check("max_categories", columns // COLUMNS_PER_CLASS, "classes in a table")
    source.limits.check("max_rows", rows * columns // CELLS_PER_SCORE, "rows' worth of cells")


def _values(text: str, source: Source) -> Iterator[tuple[int, Any]]:
    """Yield each top-level value after its line's number. Numbers stay text, so that long ids stay exact."""

    def once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise source.error(say("key_twice.record", twice=_commonest_key(pairs)))
        return found

    decoder = json.JSONDecoder(object_pairs_hook=once, parse_float=str, parse_int=str, parse_constant=str)
    start, end, line = 0, 0, 1
    longest = source.limits.max_body_bytes // OBJECT_GROWTH
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line = line + text.count("\n", start, space.end())
        start = space.end()
        try:
            if len(text) - start > longest:
                value, end = _in_its_line(decoder, text, start, line == 1, source)
            else:
                value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise source.error(
                say("json_invalid.table", msg=error.msg), Unreadable, line=error.lineno, character=error.colno
            ) from None
        except RecursionError:
            raise source.error(say("json_too_deep.table"), Unreadable, line=line) from None
        yield line, value


def _in_its_line(
    decoder: json.JSONDecoder, text: str, start: int, is_first: bool, source: Source
) -> tuple[Any, int]:
    """Return the value at `start` and its end, in a text that is too long to be read as one value."""
    what = "bytes of a JSON table, once it is read"
    line = _LINE.match(text, start)
    assert line is not None
    source.limits.check("max_body_bytes", OBJECT_GROWTH * (line.end() - start), what)
    try:
        value, length = decoder.raw_decode(line[0])
    except json.JSONDecodeError as error:
        if is_first:  # It goes on in further lines.
            source.limits.check("max_body_bytes", OBJECT_GROWTH * len(text), what)
        raise json.JSONDecodeError(error.msg, text, start + error.pos) from None
    return value, start + length


def _is_item(record: Any, source: Source) -> bool:
    """Tell whether this is a record with the model's output or the label."""
    return isinstance(record, dict) and source.layout.names_the_model(dict(_flattened(record, set())))


def _table_among(lists: list[list[Any]], source: Source) -> list[Any] | None:
    """Return the only list, if it has records, or else the only one with the model's output or the labels."""
    tables = [inner for inner in lists if inner and isinstance(inner[0], dict)]
    if len(lists) > 1:
        tables = [table for table in tables if _is_item(table[0], source)]
    return tables[0] if len(tables) == 1 else None


def _records(value: Any, source: Source) -> list[Any] | None:
    """Return the rows of a whole table in one of the shapes that pandas writes, or None for a lone record."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or not value:
        return None
    lists = [inner for inner in value.values() if isinstance(inner, list)]
    try:
        if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
            rows = [dict(zip(map(str, value["columns"]), row, strict=True)) for row in value["data"]]
            return _indexed(rows, value["index"]) if "index" in value else rows
        if (table := _table_among(lists, source)) is not None:
            return table
        if len(lists) == len(value):
            return [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
    except (TypeError, ValueError):
        raise source.error(say("column_lengths")) from None
    return _records_within(value, source)


def _records_within(value: dict[str, Any], source: Source) -> list[Any] | None:
    """Return the rows of an object that holds rows by index, a table deep inside, or columns by name."""
    are_objects = all(isinstance(inner, dict) for inner in value.values())
    are_rows = are_objects and _is_item(next(iter(value.values())), source)
    if are_rows and not source.layout.names_the_model(value):
        return _indexed(list(value.values()), value)
    lists = (inner for _, inner in _flattened(value, set()) if isinstance(inner, list) and len(inner) > 1)
    tables = [inner for inner in lists if _is_item(inner[0], source)]
    if len(tables) == 1 and not _is_item(value, source):
        return tables[0]
    if not are_objects:
        return None
    index = dict.fromkeys(itertools.chain.from_iterable(value.values()))
    _check_size(len(index), len(value), source)
    return _indexed([{name: column.get(key) for name, column in value.items()} for key in index], index)


def _indexed(rows: list[dict[str, Any]], index: Iterable[Any]) -> list[dict[str, Any]]:
    """Return the rows with pandas's index in a column without a name, as in CSV."""
    return [{"": key, **row} for key, row in zip(index, rows, strict=True)]


def _flattened(record: dict[str, Any], several: set[str], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the record's cells. {"score": {"cat": 0.9}} has the column `score_cat`.

    A list of just one object is that object too, unless it has the name of a role or holds a class's score.
    The columns that a longer list would give are added to `several`.
    """
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, several, f"{prefix}{key}_")
            continue
        yield prefix + key, value
        has_objects = isinstance(value, list) and value and isinstance(value[0], dict)
        if has_objects and "score" not in value[0] and not _USUAL.recognised([prefix + key]):
            if len(value) > 1:
                several.update(name for name, _ in _flattened(value[0], several, f"{prefix}{key}_"))
            else:
                yield from _flattened(value[0], several, f"{prefix}{key}_")
