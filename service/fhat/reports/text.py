"""For a terminal or a CI log. Its own characters are ASCII."""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator

from fhat.reports.rows import Cell, Notice, Report, Table, brief
from fhat.reports.words import plain
from fhat.words import option

_WIDTH = 100
"""Columns of prose, which a CI log shows without wrapping."""
_SCREEN = 40
"""Lines after which the top of a report has scrolled out of a terminal."""
_CODES = {"pass": "1;32", "fail": "1;31", "undecided": "1;33", "scores": "33", "bold": "1", "dim": "2"}


def _width(text: str) -> int:
    """Return the text's columns in a terminal: none for a mark or format character, two for a wide one."""
    spacing = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in ("W", "F") else 1 for char in spacing)


class _Writer:
    def __init__(self, color: bool) -> None:
        self.color = color

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if self.color and text and style in _CODES else text

    def prose(self, text: str, lead: str = "", style: str = "", indent: str = "") -> Iterator[str]:
        """Yield the lines of a paragraph. `style` is for its `lead`, or without one for all of it."""
        lines = textwrap.wrap(
            plain(f"{lead} {text}".strip()),
            _WIDTH,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
        for at, line in enumerate(lines):
            end = len(line) if not lead else 0 if at else len(lead)
            yield self.paint(line[:end], style) + line[end:]

    def table(self, table: Table) -> Iterator[str]:
        if any(cell.kind == "prose" for cell in table.rows[0].values()):
            yield from self._paragraphs(table)
            return
        columns = table.columns
        rows = [[Cell(name) for name in columns], *table.cells()]
        texts = [[plain(cell.whole) for cell in row] for row in rows]
        widths = [max(map(_width, column)) for column in zip(*texts, strict=True)]
        numeric = table.numeric
        yield from self.prose(table.title, style="bold")
        for at, (row, row_texts) in enumerate(zip(rows, texts, strict=True)):
            padded = []
            for cell, text, width, name in zip(row, row_texts, widths, columns, strict=True):
                style = "dim" if at == 0 else cell.text if cell.kind in ("verdict", "basis") else ""
                gap = " " * (width - _width(text))
                painted = self.paint(text, style)
                padded.append(gap + painted if name in numeric else painted + gap)
            yield ("  " + "  ".join(padded)).rstrip()
        yield from self.prose(table.whole_note, style="dim")

    def _paragraphs(self, table: Table) -> Iterator[str]:
        """Yield a table whose cells are too long for columns, with a few lines for each row."""
        yield from self.prose(table.title, style="bold")
        for row in table.rows:
            (_, first), *others = [(name.strip(), cell) for name, cell in row.items() if cell.whole]
            short = ", ".join(f"{name}: {cell.whole}" for name, cell in others if cell.kind != "prose")
            yield from self.prose(f"{first.whole} {short}", "-", indent="  ")
            for name, cell in others:
                lines = self.prose(f"{name}: {cell.whole}", indent="  ") if cell.kind == "prose" else ()
                yield from (f"  {line}" for line in lines)
        yield from self.prose(table.whole_note, style="dim")

    def headline(self, report: Report) -> Iterator[str]:
        verdict = report.verdict or ""
        return self.prose(report.summary, verdict and f"{verdict.upper()}:", verdict)

    def notice(self, notice: Notice) -> Iterator[str]:
        lead = f"{'Warning' if notice.serious else 'Note'} ({notice.code}):"
        return self.prose(notice.text, lead, "undecided" if notice.serious else "bold", "  ")

    def next_step(self, report: Report) -> Iterator[str]:
        if report.next_step:
            yield from self.prose(report.next_step, "Next:", "bold")
        yield from map(plain, report.steps)

    def findings(self, report: Report) -> Iterator[Iterator[str]]:
        """Yield the paragraphs that come before the next step."""
        yield self.prose(f"({'; '.join(report.facts)})" if report.facts else "", report.title, "bold")
        yield self.headline(report)
        yield from map(self.table, report.tables("lead"))
        yield from map(self.notice, report.notices)
        yield from map(self.table, report.tables("body", "detail"))


def _rows(report: Report) -> int:
    return sum(len(table.rows) for section in report.sections for table in section.tables)


def _joined(paragraphs: Iterable[Iterable[str]]) -> str:
    return "\n\n".join(filter(None, ("\n".join(lines) for lines in paragraphs)))


def render(report: Report, color: bool, verbose: bool) -> str:
    """Return the report as text. The next step comes last, where a terminal stops."""
    writer = _Writer(color)
    shown = report if verbose else brief(report)
    # The summary has said all that a newcomer needs to know of labels.
    bases = {name: text for name, text in shown.bases.items() if verbose or name != "labels"}
    legend = [writer.paint(f"Rests on {name}: {text}", "dim") for name, text in bases.items()]
    text = _joined([*writer.findings(shown), legend])
    ending = list(writer.next_step(shown))
    if verbose and report.verdict and text.count("\n") > _SCREEN:
        ending = [*writer.headline(report), *ending]
    if len(shown.notices) < len(report.notices) or _rows(shown) < _rows(report):
        ending += writer.prose(f"{option('verbose')} shows the rest.", style="dim")
    return _joined([[text], ending]) + "\n"
