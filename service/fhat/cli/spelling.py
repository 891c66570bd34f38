"""The ids, categories and classes of a work list, each spelt so that it is found again when it comes back."""

import re
from collections.abc import Callable

from fhat.wire import escapes
from fhat.wire.names import Finder

_SHORT_NUMBER = re.compile(r"-?\d{1,11}|\d{1,11}\.\d{0,3}[1-9]", re.ASCII)
"""Spreadsheets save longer numbers as 1.23457E+11."""
_LEADING_ZEROS = re.compile(r"^(-?)0+(?=\d)")


def for_csv(name: str, finder: Finder) -> str:
    """Return a CSV cell in which `finder` finds the name, also after a spreadsheet has saved it."""
    if _SHORT_NUMBER.fullmatch(name) and finder.find(_LEADING_ZEROS.sub(r"\1", name)) == finder.find(name):
        return name
    return _spelt(name, finder, escapes.as_name)


def for_workbook(name: str, finder: Finder) -> str:
    """Return a workbook's cell in which `finder` finds the name."""
    return _spelt(name, finder, escapes.as_workbook_text)


def for_tasks(name: str, finder: Finder) -> str:
    """Return a text for Label Studio in which `finder` finds the name."""
    return _spelt(name, finder, str)


def _spelt(name: str, finder: Finder, protect: Callable[[str], str]) -> str:
    cell = protect(escapes.without_controls(name))
    return cell if finder.find(cell) == finder.find(name) else protect(escapes.in_codes(name))
