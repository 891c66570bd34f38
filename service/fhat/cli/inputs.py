"""The command's files and options as a request."""

from collections.abc import Sequence
from typing import Any

from fhat.cli.arguments import STORED, Arguments, name_of
from fhat.cli.whole_request import outline, request_body
from fhat.wire.errors import InputError, pointer
from fhat.wire.formats import read_grid
from fhat.wire.formats.files import parts_of, read_file, read_table
from fhat.wire.formats.grid import Grid, Source
from fhat.wire.formats.records import read_records
from fhat.wire.formats.text import decode
from fhat.wire.json_body import read_json
from fhat.wire.layout import Layout
from fhat.wire.limits import Limits
from fhat.wire.policy import read_policy, with_policy
from fhat.wire.table_options import settings_of
from fhat.wire.tables.options import read_object, read_options, take_layout
from fhat.wire.tables.request import TableRequest
from fhat.words import say

_OF_TABLES = ("columns", "classes", "positive", "raters")
"""The options that say how to read tables, and that a whole request may have no use for."""


class Inputs:
    """A reader of a command's inputs, which remembers enough to say later where a fault came from."""

    def __init__(self, arguments: Arguments, limits: Limits) -> None:
        self.arguments, self.limits = arguments, limits
        self.notes: list[str] = []
        self.from_policy: dict[str, Any] = {}
        self.request_file: str | None = None
        self.request = TableRequest([], {})
        self._layout = Layout()

    def read(self, more: dict[str, Any]) -> TableRequest:
        """Return the request. `more` has the settings that the output needs."""
        route = self.arguments.route
        if self.arguments.inputs().count("-") > 1:
            raise InputError("", say("two_standard_inputs"))
        settings = self._settings() | more
        self._layout = take_layout(settings, self.limits)
        if route == "trend":
            opened = (self._open("records", path) for path in self.arguments.all("files"))
            records = [record for file in opened for record in read_records(*file)]
            self.request = TableRequest([], settings).extend({"records": records}, None)
            return self.request
        grids, whole = [], None
        for system, path in self.arguments.scores():
            if parts_of(path):
                grids.append(read_table(path, self._source("scores", path, system)))
                continue
            data, source = self._open("scores", path, system)
            if system is None and (body := request_body(data, source)) is not None:
                self.request_file = source.name
                whole = read_json(body, self.limits)
            else:
                grids.append(read_grid(data, source))
        grids += [read_table(path, self._source(part, path)) for part, path in self.arguments.second_tables()]
        if whole is None:
            self.request = TableRequest(grids, settings).build(route)
        else:
            self.request = self._of_whole(whole, source, grids, settings)
        return self.request

    def _of_whole(
        self, whole: dict[str, Any], source: Source, grids: Sequence[Grid], settings: dict[str, Any]
    ) -> TableRequest:
        """Return a file's whole request, with the second tables joined to it and the settings over it."""
        route, layout = self.arguments.route, self._layout
        if layout.by:
            raise InputError("/by", say("by_beside_request"))
        if layout.explain:
            raise InputError("/explain", say("needs_table", name="explain"))
        for name, value in self.from_policy.items() if not self.arguments.has("policy") else ():
            if (
                name != "categories"
                and whole.get(name) is not None
                and name in settings
                and whole[name] != value
            ):
                raise InputError(pointer(name), say("policy_beside_request", name=name))
        if layout.ignore_label is not None:
            whole["ignore_label"] = layout.ignore_label
        needs_items = (
            grids or layout.positive or route == "plan" or settings.keys() & {"categories", "calibrator"}
        )
        items = outline(route, whole, source) if needs_items else None
        if items and items.classes and layout.positive:
            whole["positive"] = layout.positive
        for name in () if grids else _OF_TABLES:
            if (
                getattr(layout, name)
                and name not in self.from_policy
                and whole.get(name) != getattr(layout, name)
            ):
                raise InputError(pointer(name), say("option_beside_request", name=name))
        return TableRequest(grids, settings).extend(whole, items)

    def _settings(self) -> dict[str, Any]:
        settings = read_options(self.arguments.route, self.arguments.fields(), self.limits)
        for name in STORED:
            if (path := self.arguments.one(name)) is not None:
                settings[name] = read_object(name, decode(*self._open(name, path)), self.limits)
        if (path := self.arguments.policy()) is None:
            return settings
        policy = read_policy(*self._open("policy", path))
        has_several = len(self.arguments.all("files")) > 1
        has_reference = self.arguments.has("reference")
        merged = with_policy(settings, policy, settings_of(self.arguments.route), has_reference, has_several)
        self.from_policy = {name: value for name, value in merged.items() if name not in settings}
        if not self.arguments.has("policy"):
            self.notes.append(say("policy_found", path=path).text)
        return merged

    def _source(self, part: str, path: str, system: str | None = None) -> Source:
        return Source(part, name_of(path), self.limits, self._layout, system, self.notes)

    def _open(self, part: str, path: str, system: str | None = None) -> tuple[bytes, Source]:
        source = self._source(part, path, system)
        return read_file(path, source), source
