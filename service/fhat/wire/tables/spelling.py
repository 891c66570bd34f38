"""Names on their way through a spreadsheet."""

import re

from fhat.wire.names import Finder, as_number

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?", re.ASCII)
_KEPT = re.compile(r"-?\d{1,11}|\d{1,11}\.\d{0,3}[1-9]", re.ASCII)
"""Spreadsheets save longer numbers as 1.23457E+11."""
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_REREAD = re.compile(
    rf"[$€£(]?\d[\d\s.,:/+\-%et)]*|\.\d+|true|false|'.*"
    rf"|({_MONTH})[a-z]{{0,6}}[\s\-/.]?\d{{1,4}}|\d{{1,2}}[\s\-/.]?({_MONTH})[a-z]{{0,6}}([\s\-/.]?\d+)?",
    re.IGNORECASE | re.DOTALL,
)


def as_text(cell: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


class Guard(Finder):
    """Writes known names so that they can be found again."""

    def guarded(self, name: str) -> str:
        """A CSV cell from which `find` gets `name` back, also after a spreadsheet has saved it."""
        if _KEPT.fullmatch(name) and (name == as_number(name) or self._near[self._key(name)] is not None):
            return name
        return "'" + name if _REREAD.fullmatch(name) or _FORMULA.match(name) else name
