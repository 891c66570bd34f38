"""The command's files and options as a request."""

import glob
import re
import sys
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from fhat.cli import managed_tables
from fhat.cli.arguments import STORED, Arguments, name_of
from fhat.cli.whole_request import outline, request_body
from fhat.wire.compression import GZIP_MAGIC, gunzip
from fhat.wire.errors import InputError
from fhat.wire.formats import read_grid
from fhat.wire.formats.grid import Grid, Source
from fhat.wire.formats.parquet import PARQUET_MAGIC
from fhat.wire.formats.parts import joined_parts
from fhat.wire.formats.records import read_records
from fhat.wire.formats.text import decode
from fhat.wire.json_body import read_json
from fhat.wire.layout import Layout
from fhat.wire.limits import Limits
from fhat.wire.policy import read_policy, with_policy
from fhat.wire.tables.options import known_options, read_object, read_options, take_layout
from fhat.wire.tables.request import TableRequest

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
"""What a folder's name has for a missing value."""
_Parts = dict[Path, dict[str, str]]
"""The files of one table, in order, each with the columns that its folders give it."""


def _parts_of(path: str) -> _Parts:
    """The Parquet files in a folder, or the files that a pattern matches."""
    root = Path(path)
    if root.is_dir():
        found = list(root.rglob("*.parquet"))
    elif path == "-" or root.exists():
        return {}
    else:
        found = list(map(Path, glob.glob(path, recursive=True)))
        root = next((each for each in root.parents if glob.escape(str(each)) == str(each)), Path())
    parts = {}
    for file in sorted(found, key=_in_counting_order):
        steps = file.relative_to(root).parts
        if file.is_file() and not any(map(_is_hidden, steps)):
            parts[file] = _columns_of(steps[:-1])
    return parts


def _in_counting_order(file: Path) -> list[str | int]:
    """So that part 2 comes before part 10."""
    pieces = re.split(r"([0-9]+)", str(file))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def _is_hidden(name: str) -> bool:
    """Writers begin the names of their own files so."""
    return name.startswith(("_", ".")) and name != ".."


def _columns_of(folders: tuple[str, ...]) -> dict[str, str]:
    """A folder named `key=value` gives its files a column, as in Hive."""
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {key: "" if value == _NO_VALUE else unquote(value) for key, value in pairs}


class Inputs:
    """Reads, and remembers enough to say later where a fault came from."""

    def __init__(self, arguments: Arguments, limits: Limits) -> None:
        self.arguments, self.limits = arguments, limits
        self.notes: list[str] = []
        self.from_policy: dict[str, Any] = {}
        self.request_file: str | None = None
        self.request = TableRequest([], {})
        self._layout = Layout()

    def read(self, more: dict[str, Any]) -> TableRequest:
        """The request. `more` is settings that the output needs."""
        route = self.arguments.route
        if self.arguments.inputs().count("-") > 1:
            raise InputError("", "Only one file can be standard input.")
        settings = self._settings() | more
        self._layout = take_layout(settings)
        if route == "trend":
            opened = (self._open("records", path) for path in self.arguments.all("files"))
            records = [record for each in opened for record in read_records(*each)]
            self.request = TableRequest([], settings).extend({"records": records}, None)
            return self.request
        grids, whole = [], None
        for system, path in self.arguments.scores():
            if parts := _parts_of(path):
                grids.append(self._joined("scores", path, parts, system))
                continue
            data, source = self._open("scores", path, system)
            if system is None and (body := request_body(data, source)) is not None:
                self.request_file = source.name
                whole = read_json(body, self.limits)
            else:
                grids.append(read_grid(data, source))
        for part, path in self.arguments.second_tables():
            parts = _parts_of(path)
            grids.append(self._joined(part, path, parts) if parts else read_grid(*self._open(part, path)))
        if whole is None:
            self.request = TableRequest(grids, settings).build(route)
        else:
            if self._layout.by:
                raise InputError("/by", "It names columns of a table. In a request, send `slices`.")
            if self._layout.ignore_label is not None:
                whole["ignore_label"] = self._layout.ignore_label
            needs_items = grids or route == "plan" or settings.keys() & {"categories", "calibrator"}
            items = outline(route, whole, source) if needs_items else None
            self.request = TableRequest(grids, settings).extend(whole, items)
        return self.request

    def _settings(self) -> dict[str, Any]:
        settings = read_options(self.arguments.route, self.arguments.fields(), self.limits)
        for name in STORED:
            if (path := self.arguments.one(name)) is not None:
                settings[name] = read_object(name, decode(*self._open(name, path)), self.limits)
        if (path := self.arguments.policy()) is None:
            return settings
        policy = read_policy(*self._open("policy", path))
        merged = with_policy(settings, policy, known_options(self.arguments.route))
        self.from_policy = {name: value for name, value in merged.items() if name not in settings}
        if not self.arguments.has("policy"):
            self.notes.append(f"Using the policy in {path}.")
        return merged

    def _joined(self, part: str, path: str, files: _Parts, system: str | None = None) -> Grid:
        grids = [(read_grid(*self._open(part, str(file))), columns) for file, columns in files.items()]
        return joined_parts(grids, Source(part, path, self.limits, self._layout, system, self.notes))

    def _open(self, part: str, path: str, system: str | None = None) -> tuple[bytes, Source]:
        """The file's content, out of its gzip if it has one."""
        source = Source(part, name_of(path), self.limits, self._layout, system, self.notes)
        if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
            raise source.error("Nothing is piped in. Give a file's name, or pipe a table in.")
        try:
            data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        except IsADirectoryError:
            remedy = "Give the table's file, or a pattern in quotes, such as 'out/*.csv'."
            raise source.error(f"This is a folder with no Parquet files. {remedy}") from None
        except OSError as error:
            raise source.error(f"{error.strerror}.") from None
        is_parquet_file = path != "-" and data.startswith(PARQUET_MAGIC)
        if is_parquet_file and (refusal := managed_tables.refusal(Path(path))):
            raise source.error(refusal)
        try:
            return gunzip(data, self.limits) if data.startswith(GZIP_MAGIC) else data, source
        except InputError as error:
            raise source.error(error.faults[0].detail) from None
