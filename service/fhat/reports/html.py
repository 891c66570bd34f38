"""One page that needs no network and runs no script."""

from collections.abc import Sequence
from itertools import count, islice

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from fhat import __version__
from fhat.reports.routes.blockers import MOST_NAMED
from fhat.reports.rows import Chart, Report, Span, brief
from fhat.reports.words import BASES, pieces, plain

_MOST = 250
"""The most folds in a section and names in a list, so that a page opens quickly. Tables keep every row."""
_LISTED = 10
"""The most folds in sight, about a screenful. The others are behind one more fold."""
_IN_NOTEBOOK = 12
"""The most rows of a table in a notebook, so that an answer fits a screen beside its cell."""


def _prose(text: str) -> Markup:
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if is_field else escape(piece)
        for piece, is_field in pieces(text)
    )


def _axis_start(spans: Sequence[Span]) -> float | None:
    """Return where a table's axis of shares starts, or None if it has no shares.

    Where they are all high, that is the tenth below them, and otherwise 0.
    """
    marks = [mark for span in spans if span.is_share for mark in (span.low, span.limit, span.claim)]
    lowest = min((mark for mark in marks if mark is not None), default=None)
    return None if lowest is None else min(int(10 * lowest), 9) / 10 if lowest >= 0.5 else 0.0


def _along(value: float, span: Span, start: float) -> str:
    least = start if span.is_share else span.least
    return f"{100 * (value - least) / (span.most - least):.1f}%"


def _finalize(value: object) -> object:
    return plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value


_TEMPLATES = Environment(
    loader=PackageLoader("fhat.reports", "page"),
    autoescape=True,
    finalize=_finalize,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"prose": _prose, "along": _along, "axis_start": _axis_start}
_TEMPLATES.tests["chart"] = lambda block: isinstance(block, Chart)
_TEMPLATES.globals |= {"MOST": _MOST, "LISTED": _LISTED, "MOST_NAMED": MOST_NAMED, "version": __version__}


def render(report: Report) -> str:
    """Return the report as a whole page of HTML."""
    sections = []
    anchors: dict[str, str] = {}
    for section in report.sections:
        folds = list(islice(section.folds(), _MOST + 1))
        anchors |= {fold.name: f"fold-{at}" for at, fold in enumerate(folds[:_MOST])}
        if folds or section.tables or any(isinstance(block, Chart) for block in section.blocks):
            sections.append((section, folds))
    return _TEMPLATES.get_template("page.html").render(
        report=report,
        sections=sections,
        anchors=anchors,
        next_id=count().__next__,
        bases=BASES if report.bases else {},
    )


def fragment(report: Report) -> str:
    """Return the verdict and the main tables. Every style is inline, so none reaches the page around it."""
    shown = brief(report)
    tables = [*shown.tables("lead"), *shown.tables("body")[:2]]
    return _TEMPLATES.get_template("fragment.html").render(report=shown, tables=tables, most=_IN_NOTEBOOK)
