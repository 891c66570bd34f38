"""The rule for every file that the command writes: it changes only a file of the same kind."""

import errno
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from fhat.cli.kinds import Kind, kind_of
from fhat.cli.writing import Output, errors_of, is_stream
from fhat.wire.errors import InputError, pointer
from fhat.words import say

_ADDED_TO = (Kind.RECORDS, Kind.STEP_SUMMARY)
_NEVER_CHANGED = {Kind.PLAN: "the plan that labels depend on", Kind.WORK_LIST: "labels"}
"""These kinds are only ever written again with the same bytes. Each has what would otherwise be lost."""


@dataclass(frozen=True)
class Destination:
    """A path that an option names, and the kind of content that the command has for it."""

    option: str
    path: Path
    kind: Kind

    def check(self, data: bytes | None = None) -> None:
        """Refuse a path that holds something to lose. `data` is the new content, once that is known."""
        with errors_of(self.option, self.path):
            if self.kind is Kind.STEP_SUMMARY or not self._has_content():
                return
            found = kind_of(self.path)
            if self.kind in _NEVER_CHANGED and found in (self.kind, None):
                if found is None or (data is not None and data != self.path.read_bytes()):
                    raise InputError(
                        "", say("file_irreplaceable", path=self.path, loss=_NEVER_CHANGED[self.kind])
                    )
            elif found is not self.kind:
                holds = f"something other than {self.kind.value}" if found is None else found.value
                raise InputError(pointer(self.option), say("file_of_other_kind", path=self.path, holds=holds))

    def output(self, data: bytes) -> Output:
        """Return what to write. The file is checked again, since it may have changed during the work."""
        self.check(data)
        return Output(self.option, self.path, data, is_addition=self.kind in _ADDED_TO)

    def _has_content(self) -> bool:
        if self.path.is_dir():
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        try:
            return self.path.stat().st_size > 0 and not is_stream(self.path)
        except FileNotFoundError:
            return False


def check(destinations: Sequence[Destination], inputs: Iterable[str]) -> None:
    """Before any work, refuse a file that is in use, or has something to lose."""
    refuse_in_use(destinations, inputs)
    for destination in destinations:
        if not is_stream(destination.path):
            destination.check()


def refuse_in_use(destinations: Sequence[Destination], inputs: Iterable[str]) -> None:
    """Refuse a file that is an input, or another output."""
    read = [Path(path) for path in inputs if path != "-"]
    written: list[Path] = []
    for destination in destinations:
        path = destination.path
        if is_stream(path):
            continue
        for use, others in (("read", read), ("written", written)):
            if any(_is_same_file(path, other) for other in others):
                raise InputError("", say("file_in_use", path=path, use=use))
        written.append(path)


def _is_same_file(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return os.path.normcase(os.path.realpath(path)) == os.path.normcase(os.path.realpath(other))
