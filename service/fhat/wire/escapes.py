"""How a user's text is written into a work list so that no program changes it, and how it is read back."""

import re

_SIGN = "[=+\\-@＝＋－＠]"
_FORMULA = re.compile(rf"[\s\x00-\x1f]*{_SIGN}|[\t\r]")
_INNER_FORMULA = re.compile(rf"([;\t\r\n][ \"\x00-\x08\x0b\x0c\x0e-\x1f\xa0]*)('?)(?={_SIGN})")
"""Where a spreadsheet that expects another separator than the comma sees a formula begin within a cell."""
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?", re.ASCII)
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_REREAD = re.compile(
    rf"[$€£(]?\d[\d\s.,:/+\-%et)]*|\.\d+|true|false|'.*"
    rf"|({_MONTH})[a-z]{{0,6}}[\s\-/.]?\d{{1,4}}|\d{{1,2}}[\s\-/.]?({_MONTH})[a-z]{{0,6}}([\s\-/.]?\d+)?",
    re.IGNORECASE | re.DOTALL,
)
"""What a spreadsheet turns into a number, a date or a truth value, or takes an apostrophe from."""
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
"""Characters that XML cannot hold, or that programs drop or turn into other line ends."""
_ASCII = re.compile(r"[ -~]")
_CODE = re.compile(r"\\u(00[0-9a-f]{2}|202[89]|fff[ef])")
_EXCEL_CODE = re.compile(r"_(?=x[0-9A-Fa-f]{1,4}_)")
"""In a workbook, _x0041_ stands for A. LibreOffice reads fewer digits too, as in tile_x12_y3."""
_EXCEL_UNDERSCORE = "_x005F_"


def as_text(cell: str) -> str:
    """Return a CSV cell in which no spreadsheet finds a formula, whatever separator it expects."""
    cell = _INNER_FORMULA.sub(r"\1'", cell)
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def as_name(cell: str) -> str:
    """Return a CSV cell that a spreadsheet neither runs, nor saves as a number or a date."""
    cell = _INNER_FORMULA.sub(r"\1'", cell)
    return "'" + cell if _is_at_risk(cell) else cell


def as_workbook_text(cell: str) -> str:
    """Return what a workbook must store for Excel to show this text."""
    return _EXCEL_CODE.sub(_EXCEL_UNDERSCORE, cell)


def without_controls(name: str) -> str:
    r"""Return the name with each control character as a visible code, such as \u0007."""
    return _CONTROL.sub(_code, name)


def in_codes(name: str) -> str:
    """Return the name with all of its ASCII in codes too, for when its usual form is another's name."""
    return without_controls(_ASCII.sub(_code, name))


def unescaped(cell: str) -> str:
    """Return the name for which one of the functions above wrote this cell."""
    if cell.startswith("'") and _is_at_risk(cell[1:]):
        cell = cell[1:]
    cell = _INNER_FORMULA.sub(r"\1", cell).replace(_EXCEL_UNDERSCORE, "_")
    return _CODE.sub(lambda code: chr(int(code[1], 16)), cell)


def _is_at_risk(cell: str) -> bool:
    return bool(_REREAD.fullmatch(cell) or _FORMULA.match(cell))


def _code(character: re.Match[str]) -> str:
    return f"\\u{ord(character[0]):04x}"
