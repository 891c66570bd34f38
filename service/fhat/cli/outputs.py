"""An answer on standard output, and in the reports that `--report` asks for."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fhat import reports
from fhat.cli.destinations import Destination
from fhat.cli.kinds import Kind, kind_of_answer
from fhat.cli.options import FORMATS
from fhat.operations import to_json
from fhat.wire.errors import InputError, pointer
from fhat.words import say

_ENDINGS = {
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".xml": "junit",
    ".json": "json",
    ".txt": "text",
}


@dataclass(frozen=True)
class Report:
    """A file to write, from `--report [FORMAT=]FILE`."""

    format: str
    path: Path

    @classmethod
    def parse(cls, text: str) -> "Report":
        name, _, path = text.partition("=")
        if name in FORMATS and not path:
            raise InputError(pointer("report"), say("report_unnamed", text=text))
        if name in FORMATS:
            return cls(name, Path(path))
        if (ending := Path(text).suffix.lower()) not in _ENDINGS:
            raise InputError(
                pointer("report"),
                say("report_format", text=text, endings=", ".join(_ENDINGS), formats=", ".join(FORMATS)),
            )
        return cls(_ENDINGS[ending], Path(text))

    def destination(self, route: str) -> Destination:
        """Return the report's file, with the kind of content that it gets."""
        summary = os.environ.get("GITHUB_STEP_SUMMARY")
        if summary and os.path.realpath(summary) == os.path.realpath(self.path):
            return Destination("report", self.path, Kind.STEP_SUMMARY)
        kind = kind_of_answer(route) if self.format == "json" else Kind.REPORT
        return Destination("report", self.path, kind)

    def content(self, answer: object, steps: Sequence[str]) -> bytes:
        """Return the whole report, as its file holds it."""
        return rendered(answer, self.format, verbose=True, steps=steps).encode()


def rendered(answer: object, format: str, verbose: bool, steps: Sequence[str], color: bool = False) -> str:
    """Return the answer in that format, with a last line end."""
    if format == "json":
        return to_json(answer).decode() + "\n"
    text = reports.render(answer, format, color, verbose, steps)
    return text.rstrip("\n") + "\n"


def show(answer: object, format: str, verbose: bool, steps: Sequence[str]) -> None:
    """Print the answer. Text is in the terminal's encoding, and the other formats are UTF-8."""
    # Beside text, the steps go to standard error.
    text = rendered(answer, format, verbose, () if format == "text" else steps, _wants_color())
    try:
        if format == "text":
            sys.stdout.write(text)
        else:
            sys.stdout.buffer.write(text.encode())
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # `| head` does not change a verdict.
            raise


def _wants_color() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
