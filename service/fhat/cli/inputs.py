"""The command's files and options as a request."""

from typing import Any

from fhat.cli.arguments import STORED, Arguments, name_of
from fhat.cli.whole_request import has_reference, request_body, with_tables
from fhat.wire.errors import InputError, pointer
from fhat.wire.formats import read_grid
from fhat.wire.formats.files import parts_of, read_file, read_table
from fhat.wire.formats.grid import Source
from fhat.wire.formats.records import read_records
from fhat.wire.formats.text import decode
from fhat.wire.json_body import read_json
from fhat.wire.layout import Layout
from fhat.wire.limits import Limits
from fhat.wire.policy import OF_REFERENCE, read_policy, with_policy
from fhat.wire.table_options import settings_of
from fhat.wire.tables.options import read_object, read_options, take_layout
from fhat.wire.tables.request import TableRequest
from fhat.words import say


class Inputs:
    """A reader of a command's inputs, which remembers enough to say later where a fault came from."""

    def __init__(self, arguments: Arguments, limits: Limits) -> None:
        self.arguments, self.limits = arguments, limits
        self.notes: list[str] = []
        self.from_policy: dict[str, Any] = {}
        self.request_file: str | None = None
        self.request = TableRequest([], {})
        self._layout = Layout()
        self._of_reference: list[str] = []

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
            self._check_policy_against(whole, settings)
            self.request = with_tables(route, whole, source, grids, settings, self.from_policy)
        return self.request

    def _check_policy_against(self, whole: dict[str, Any], settings: dict[str, Any]) -> None:
        """Refuse a policy that would be passed over, or that was not named and would override the request."""
        if self._of_reference and has_reference(whole) and not self.arguments.has("reference"):
            raise InputError("/reference", say("reference_needed.policy", key=self._of_reference[0]))
        overriding = {*settings, "positive", "ignore_label"} - {"categories"}
        for name, value in self.from_policy.items() if not self.arguments.has("policy") else ():
            if name in overriding and whole.get(name) not in (None, value):
                raise InputError(pointer(name), say("policy_beside_request", name=name))

    def _settings(self) -> dict[str, Any]:
        settings = read_options(self.arguments.route, self.arguments.fields(), self.limits)
        for name in STORED:
            if (path := self.arguments.one(name)) is not None:
                settings[name] = read_object(name, decode(*self._open(name, path)), self.limits)
        if (path := self.arguments.policy()) is None:
            return settings
        policy = read_policy(*self._open("policy", path))
        has_several = len(self.arguments.all("files")) > 1
        known = settings_of(self.arguments.route)
        merged = with_policy(settings, policy, known, self.arguments.has("reference"), has_several)
        self._of_reference = [name for name in OF_REFERENCE if getattr(policy, name) is not None]
        self.from_policy = {name: value for name, value in merged.items() if name not in settings}
        if not self.arguments.has("policy"):
            self.notes.append(say("policy_found", path=path).text)
        return merged

    def _source(self, part: str, path: str, system: str | None = None) -> Source:
        return Source(part, name_of(path), self.limits, self._layout, system, self.notes)

    def _open(self, part: str, path: str, system: str | None = None) -> tuple[bytes, Source]:
        source = self._source(part, path, system)
        return read_file(path, source), source
