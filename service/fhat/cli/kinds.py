"""The kinds of file that the command writes, and how each is known by its content, whatever its name."""

import enum
import re
from pathlib import Path

import msgspec

from fhat.reports.marks import is_report


class Kind(enum.Enum):
    """What a file holds, in the words of a message."""

    REPORT = "a report"
    PLAN = "a plan"
    WORK_LIST = "a work list"
    WRONG_ITEMS = "a list of wrong items"
    CALIBRATOR = "a calibrator"
    RECORDS = "records"
    # These two answers are more than reports, since `--plan` and `--calibrator` take them.
    PLAN_ANSWER = "the answer of fhat plan"
    CALIBRATE_ANSWER = "the answer of fhat calibrate"
    STEP_SUMMARY = "GitHub's step summary"
    """Other commands add to this file too, so it is known by its path, and may hold anything."""


_HEAD = 2**16
"""The bytes that show whether a file may be ours, so that a large table is not read to its end."""
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_RECORD_START = b'{"version":1,"time":'
_WRONG_ITEMS = re.compile(rb'"mistake","(id|position)","category","label","decision","score","newly_wrong"')
"""A spreadsheet saves this header without its quotes, so a list that someone has edited is not replaced."""
_WORK_LIST = re.compile(rb'\[\s*\{\s*"data":\s*\{\s*"fhat_|[^\n{]*,"?(list_)*order"?[,\r\n]')
"""The first task of a list for Label Studio, or the header of one in CSV."""
_KEYS = (
    ({"version", "batch_id", "categories"}, Kind.RECORDS),
    ({"version", "seed", "stopping", "checksum"}, Kind.PLAN),
    ({"summary", "plan", "items"}, Kind.PLAN_ANSWER),
    ({"verdict", "checks", "estimate"}, Kind.REPORT),
    ({"verdict", "chosen", "candidates"}, Kind.REPORT),
    ({"overall", "macro", "notices"}, Kind.REPORT),
    ({"certified_counts", "precision_levels"}, Kind.REPORT),
    ({"methods", "sign_tests"}, Kind.REPORT),
    ({"false_alarm_every", "summary", "notices"}, Kind.REPORT),
)
"""Keys that only one kind of JSON object has together. The reports are the answers of the other routes."""


def kind_of_answer(route: str) -> Kind:
    """Return the kind of a file that holds the route's answer as JSON."""
    return {"plan": Kind.PLAN_ANSWER, "calibrate": Kind.CALIBRATE_ANSWER}.get(route, Kind.REPORT)


def kind_of(path: Path) -> Kind | None:
    """Return the kind of a file's content, or None if it is not known to be any."""
    with path.open("rb") as file:
        head = file.read(_HEAD).removeprefix(_BYTE_ORDER_MARK).lstrip()
        if not head.startswith(b"{"):
            if is_report(head.decode(errors="replace")):
                return Kind.REPORT
            if _WRONG_ITEMS.match(head):
                return Kind.WRONG_ITEMS
            return Kind.WORK_LIST if _WORK_LIST.match(head) else None
        first_line, _, rest = (head + file.readline()).partition(b"\n")
        first = _members(first_line)
        if first is not None and _kind_of_object(first) is Kind.RECORDS:
            return Kind.RECORDS
        rest += file.read()
    if not rest and is_cut_record(first_line):
        return Kind.RECORDS
    whole = _members(first_line + b"\n" + rest)
    kind = None if whole is None else _kind_of_object(whole)
    return None if kind is Kind.RECORDS else kind  # A record on several lines is no file to add lines to.


def is_cut_record(line: bytes) -> bool:
    """Tell whether this is the beginning of a record, without its end."""
    start = re.sub(rb"\d+", b"1", line, count=1)  # The version makes no difference.
    begins_alike = start.startswith(_RECORD_START) or _RECORD_START.startswith(start)
    return bool(line) and begins_alike and _members(line) is None


def _members(text: bytes) -> dict[str, msgspec.Raw] | None:
    """Return the members of a JSON object, or None if the text is anything else."""
    try:
        return msgspec.json.decode(text, type=dict[str, msgspec.Raw])
    except (msgspec.MsgspecError, RecursionError, UnicodeError):
        return None


class _Calibrated(msgspec.Struct):
    name: str
    calibrator: dict[str, msgspec.Raw]


def _kind_of_object(members: dict[str, msgspec.Raw]) -> Kind | None:
    for keys, kind in _KEYS:
        if keys <= members.keys():
            return kind
    if {"version", "method", "score_range"} <= members.keys():
        return Kind.CALIBRATOR
    try:
        msgspec.json.decode(members["categories"], type=list[_Calibrated])
    except (KeyError, msgspec.MsgspecError):
        return None
    return Kind.CALIBRATE_ANSWER if "input" in members else Kind.CALIBRATOR
