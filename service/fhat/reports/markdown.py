"""For a GitHub step summary or a merge request."""

import re
from collections.abc import Iterator
from itertools import islice

from fhat.reports.rows import Cell, Report, Table
from fhat.reports.words import counted, pieces, plain

_MOST_BYTES = 500_000
"""Half of what GitHub takes from a step, which other commands may share."""
_MOST_ROWS = 2048
"""The most rows of one table, and also the most tables. It is halved until the report fits."""
_FEWEST_TABLES = 20
"""This many tables are never cut. A report has more only if it compares several systems."""
_OPEN_ROWS = 30
"""The most rows of a further table that stays unfolded: about a screenful."""
_SIGNS = {"pass": "✅", "fail": "❌", "undecided": "❔"}
# Words that neither Markdown nor a forge acts on. Others go in code: a backslash would not stop a mention.
_INERT = re.compile(
    r"(?!.*(?:www\.|--))[('\"\[]?(?:[<>](?=\d))?(?:[^\W_]|[-+.,=/'])*(?:(?<=\w)_[^\W_]+)*%?[)\]'\"]*[.,:;?]?",
    re.I,
)


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or text != text.strip() else f"`{text}`"


def _is_inert(word: str) -> bool:
    return word == "P&R" or bool(_INERT.fullmatch(word))


def _prose(text: str) -> str:
    """Return the text as safe Markdown. It must not start a line, where a dash or number begins a list."""
    marked = "".join(f"`{piece}`" if is_field else piece for piece, is_field in pieces(text))

    def word(match: re.Match[str]) -> str:
        return match[0] if match[1] or _is_inert(match[0]) else _code(match[0])

    return re.sub(r"(\(?`(?:--)?\w[-\w.:=, ]*`[).,:;]*)(?!\S)|\S+", word, marked)


def _name(text: str) -> str:
    text = plain(text)
    return text if all(map(_is_inert, text.split(" "))) else _code(text)


def _cell(cell: Cell) -> str:
    text = f"{_SIGNS[cell.text]} {cell.whole}" if cell.kind == "verdict" else _name(cell.whole)
    return text.replace("|", "\\|")


def _table(table: Table, most: int, folded: bool) -> Iterator[str]:
    columns, numeric = table.columns, table.numeric
    lines = [
        [_cell(Cell(name)) for name in columns],
        ["--:" if name in numeric else ":--" for name in columns],
        *([_cell(cell) for cell in row] for row in islice(table.cells(), most)),
    ]
    yield f"### {_prose(table.title)}"
    if folded:
        yield f"<details><summary>Show {counted(len(table.rows), 'row')}</summary>"
    yield "\n".join(f"| {' | '.join(line)} |" for line in lines)
    if len(table.rows) > most:
        yield f"**Left out: {counted(len(table.rows) - most, 'more row')}.** The other formats have them all."
    if table.whole_note:
        yield f"<sub>{_prose(table.whole_note)}</sub>"
    if folded:
        yield "</details>"


def _step(line: str) -> str:
    """Return a line of the steps. A command is set as a block of code, which GitHub offers to copy."""
    return f"    {plain(line.strip())}" if line.startswith(" ") else _prose(line)


def _paragraphs(report: Report, most: int) -> Iterator[str]:
    verdict = f"{_SIGNS[report.verdict]} {report.verdict.upper()}: " if report.verdict else ""
    yield f"## {verdict}{_prose(report.title)}"
    yield f"**Summary:** {_prose(report.summary)}"
    if report.next_step:
        yield f"**Next:** {_prose(report.next_step)}"
    yield from map(_step, report.steps)
    yield f"<sub>{_prose('; '.join(report.facts))}</sub>"
    leading = report.tables("lead")[:1]
    others = report.tables("lead")[1:] + report.tables("body", "detail")
    for table in leading:
        yield from _table(table, most, folded=False)
    for notice in report.notices:
        lead = "⚠️ **Warning**" if notice.serious else "**Note**"
        yield f"> {lead} {_code(notice.code)}: {_prose(notice.text)}"
    # The first table is the answer. Of the rest, only what is short and belongs with it stays open.
    beside = report.tables("lead") or next(
        (section.tables for section in report.sections if section.tables), []
    )
    shown = others[: max(most, _FEWEST_TABLES)]
    for place, table in enumerate(shown, len(leading)):
        is_open = place == 0 or (place < len(beside) and len(table.rows) <= _OPEN_ROWS)
        yield from _table(table, most, folded=not is_open)
    if left_out := len(others) - len(shown):
        yield f"**Left out: {counted(left_out, 'more table')}.**"
    yield "\n".join(f"- Rests on {basis}: {meaning}" for basis, meaning in report.bases.items())


def render(report: Report) -> str:
    """Return the report as Markdown. Long tables lose their last rows, and say so, until it all fits."""
    most = _MOST_ROWS
    while len((text := "\n\n".join(filter(None, _paragraphs(report, most)))).encode()) > _MOST_BYTES and most:
        most //= 2
    return text + "\n\n"  # The next report may be appended.
