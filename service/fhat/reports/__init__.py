"""Answers for people to read. `routes` turns an answer into rows, and each format lays those out."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from fhat.operations import route_of
from fhat.reports import reading
from fhat.reports.figures import as_frame, as_metrics
from fhat.reports.rows import Report
from fhat.reports.words import plain
from fhat.wire.errors import InputError
from fhat.words import say
from fhat.words.front_ends import PYTHON, worded_for

__all__ = [
    "UnsupportedFormat",
    "as_frame",
    "as_metrics",
    "check_format",
    "for_notebook",
    "plain",
    "render",
    "summary_of",
]

_FORMATS = ("text", "markdown", "junit", "html")


class UnsupportedFormat(InputError):
    """The route's answer has no report in that format."""


def check_format(route: str, format: str) -> None:
    """Refuse a format that `render` would refuse for this route, before there is an answer."""
    if format not in _FORMATS:
        raise UnsupportedFormat("", say("format_unknown", format=format, formats=", ".join(_FORMATS)))
    if format == "junit" and route not in ("gate", "choose"):
        raise UnsupportedFormat("", say("junit_needs_gate", name=route))


def _report(answer: object) -> Report:
    report: Report = import_module(f"fhat.reports.routes.{route_of(answer)}").report(answer)
    if read := getattr(answer, "input", None):
        report = replace(report, notices=[*report.notices, reading.notice(read)])
    return report


def summary_of(answer: object) -> str:
    """Return what an answer says, on one line."""
    return plain(getattr(answer, "summary", None) or _report(answer).summary)


@worded_for(PYTHON)
def for_notebook(answer: object) -> str:
    """Return an answer in brief, as HTML to stand inside another page."""
    return str(import_module("fhat.reports.html").fragment(_report(answer)))


def render(
    answer: object, format: str, color: bool = False, verbose: bool = False, steps: Sequence[str] = ()
) -> str:
    """Return a route's answer as a report.

    `color` and `verbose` are for `text`, and `steps` are lines to follow its advice.
    """
    check_format(route_of(answer), format)
    report = _report(answer)
    if steps:  # They say how to follow a gate's advice, and say better what the other routes would.
        report = replace(report, steps=steps, next_step=report.next_step if report.verdict else "")
    options = {"color": color, "verbose": verbose} if format == "text" else {}
    # Imported on demand, so that a line of text does not wait for the page's template engine.
    return str(import_module(f"fhat.reports.{format}").render(report, **options))
