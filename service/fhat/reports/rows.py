"""The one form behind every format. Its strings are raw: each format escapes them as it writes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from fhat.reports.words import BASES
from fhat.stats.types import Basis, Verdict


@dataclass(frozen=True)
class Span:
    """An interval to draw, on an axis from `least` to `most`."""

    value: float
    low: float
    high: float
    basis: Basis
    verdict: Verdict | None = None
    limit: float | None = None
    claim: float | None = None
    """The value by the scores alone, where better evidence replaced it."""
    least: float = 0.0
    most: float = 1.0
    is_maximum: bool = False
    """Whether `limit` is a maximum, which the value must not exceed."""
    is_bar: bool = False
    """Whether it is a bar from 0 to the value, and no interval."""

    @property
    def is_share(self) -> bool:
        return (self.least, self.most) == (0, 1) and not self.is_bar


@dataclass(frozen=True)
class Cell:
    """A table's `text`, with a lesser `detail` after it. Other fields are for formats that can show more."""

    text: str
    detail: str = ""
    kind: Literal["text", "prose", "number", "category", "names", "verdict", "basis"] = "text"
    span: Span | None = None
    heat: float | None = None
    """The cell's shade in a heat map, from -1 to 1."""
    behind: Sequence[tuple[str, Sequence[str]]] = ()
    """Lists of names, each under its heading."""
    names: Sequence[str] = ()
    """All the categories of which `text` names the first few."""
    place: str = ""
    """Which cell of which heat map it is, to stand above the lists of `behind`."""
    is_detail: bool = False
    """Whether a brief text leaves the cell out."""

    @property
    def whole(self) -> str:
        return f"{self.text} {self.detail}" if self.detail else self.text


Row: TypeAlias = Mapping[str, Cell]
"""Cells by the heading of their column."""


@dataclass(frozen=True)
class Table:
    """Rows under a title. The most important come first, since a format may fold or cut the last."""

    title: str
    rows: Sequence[Row]
    note: str = ""
    brief_rows: int | None = None
    """How many rows a brief text shows. By default, all."""
    fine_print: str = ""
    """The end of the note, which a brief text leaves out."""

    @property
    def whole_note(self) -> str:
        return f"{self.note} {self.fine_print}".strip()

    @property
    def columns(self) -> list[str]:
        """The headings of the columns in which some row has something."""
        used = {name for row in self.rows for name, cell in row.items() if cell.whole}
        return [name for name in dict.fromkeys(name for row in self.rows for name in row) if name in used]

    @property
    def numeric(self) -> set[str]:
        return {name for row in self.rows for name, cell in row.items() if cell.kind == "number"}

    @property
    def spans(self) -> list[Span]:
        return [cell.span for row in self.rows for cell in row.values() if cell.span]

    def cells(self) -> list[list[Cell]]:
        columns = self.columns
        return [[row.get(name, Cell("")) for name in columns] for row in self.rows]


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    tip: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    mark: Literal["line", "dots", "bars", "band", "rule"]
    """A band is a line within its points' bounds, and a rule marks an event."""
    points: Sequence[Point]
    faint: bool = False
    """Whether it is a backdrop for the other series."""


@dataclass(frozen=True)
class Chart:
    """A chart, whose x runs from 0 to 1 and y from `bottom` to `top`. Only the page draws charts."""

    title: str
    x: str
    y: str
    series: Sequence[Series]
    note: str
    top: float = 1.0
    bar_width: float = 0.1
    ticks: Sequence[str] = ()
    """Six texts to stand along x, in place of its numbers."""
    bottom: float = 0.0
    shaded: Sequence[tuple[float, float]] = ()
    """Ranges of x to set off."""


Block: TypeAlias = Table | Chart


@dataclass(frozen=True)
class Section:
    """Blocks that belong together."""

    title: str
    blocks: Sequence[Block]
    folds: Callable[[], Iterable["Fold"]] = tuple
    """Detail that only the page has room for, and so is built when asked for."""
    rank: Literal["lead", "body", "detail"] = "body"
    """The lead stands before the notices, and a brief text leaves out the detail."""

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table) and block.rows]


@dataclass(frozen=True)
class Fold:
    """A part of the page that opens to show all about one category or method."""

    name: str
    tags: Sequence[Cell]
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Notice:
    """All the notices of one code."""

    code: str
    serious: bool
    text: str
    """Which categories have it, and the first one's message."""
    messages: Sequence[tuple[str, Sequence[str]]]
    """Each different message, and the categories that have it."""
    is_detail: bool = False
    """Whether a brief text leaves the notice out."""

    @property
    def title(self) -> str:
        return "Asking again" if self.code == "one_look" else self.code.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Case:
    """A check, as a test."""

    group: str
    name: str
    verdict: Verdict
    message: str
    binding: bool = True
    """False where the gate passed without it."""


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    facts: Sequence[str]
    notices: Sequence[Notice]
    sections: Sequence[Section]
    next_step: str = ""
    verdict: Verdict | None = None
    cases: Sequence[Case] = ()
    steps: Sequence[str] = ()
    """The command line's files to fill in, and its next commands, which are indented."""
    has_blockers: bool = False
    """Whether the first section says what holds the release up."""
    tone: str = "neutral"
    """The style of the page's head where there is no verdict: `alarm`, `undecided` or `neutral`."""

    def tables(self, *ranks: str) -> list[Table]:
        """Return the tables of the sections with these ranks."""
        return [table for section in self.sections if section.rank in ranks for table in section.tables]

    @property
    def bases(self) -> dict[str, str]:
        """The bases that the report's tables name, with their meanings."""
        rows = (row for section in self.sections for table in section.tables for row in table.rows)
        used = {cell.text for row in rows for cell in row.values() if cell.kind == "basis"}
        return {basis: meaning for basis, meaning in BASES.items() if basis in used}


def brief(report: Report) -> Report:
    """Return the report without its detail, and with its long tables cut."""

    def cut(table: Table) -> Table:
        rows = ({name: cell for name, cell in row.items() if not cell.is_detail} for row in table.rows)
        table = replace(table, rows=list(filter(None, rows)), fine_print="")
        most = table.brief_rows or len(table.rows)
        if len(table.rows) <= most + 1:  # To name one more row takes as much room as to show it.
            return table
        return replace(
            table, title=f"{table.title} (the first {most} of {len(table.rows):,})", rows=table.rows[:most]
        )

    sections = [
        replace(section, blocks=list(map(cut, section.tables)))
        for section in report.sections
        if section.rank != "detail"
    ]
    return replace(
        report, sections=sections, notices=[notice for notice in report.notices if not notice.is_detail]
    )
