"""The files and options of a command, as they were typed."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fhat.cli.options import OF_SEVERAL, options_of
from fhat.wire.errors import InputError, pointer
from fhat.wire.tables.request import TABLE_PARTS
from fhat.words import say

DEFAULT_POLICY = "fhat.toml"
STORED = ("plan", "calibrator")


def name_of(path: str) -> str:
    """Return what messages call the file."""
    return "standard input" if path == "-" else path


class Arguments:
    """One command's files and options."""

    def __init__(self, route: str, given: Mapping[str, Any]) -> None:
        self.route = route
        self.options = options_of(route)
        self.given = given

    def all(self, name: str) -> tuple[str, ...]:
        """Return the values of an option that may be repeated."""
        return tuple(self.given.get(name) or ())

    def one(self, name: str) -> str | None:
        """Return the value of an option that may not be repeated."""
        values = self.all(name)
        if len(values) > 1:
            raise InputError(pointer(name), say("given_twice.option"))
        return values[0] if values else None

    def has(self, name: str) -> bool:
        """Tell whether the option or the switch is there."""
        return bool(self.given.get(name))

    def fields(self) -> Iterator[tuple[str, str]]:
        """Yield the options that go into the request, as a query string would have them."""
        for name, option in self.options.items():
            if option.is_field and self.has(name):
                yield from ((name, text) for text in (("true",) if option.value is None else self.all(name)))

    def scores(self) -> list[tuple[str | None, str]]:
        """Return the files of scores, each with its system's name if several are compared."""
        files = self.all("files")
        if self.route == "trend":
            return [(None, file) for file in files]
        takes_several = self.route in (*OF_SEVERAL, "label")
        if not takes_several and len(files) > 1:
            raise InputError("", say("several_files", file=files[1]))
        found: list[tuple[str | None, str]] = []
        stems = [Path(file.removesuffix(".gz")).stem for file in files]
        for file, stem in zip(files, stems, strict=True):
            name, equals, path = file.partition("=")
            if takes_several and equals and not Path(file).exists():
                found.append((name, path))
            else:
                system = stem if stems.count(stem) == 1 else file
                found.append((system if len(files) > 1 else None, file))
        return found

    def second_tables(self) -> list[tuple[str, str]]:
        """Return the part and the path of each table other than those of scores."""
        return [
            (part, path)
            for part in TABLE_PARTS
            for path in (self.all(part) if part == "labels" else [self.one(part)])
            if path is not None
        ]

    def policy(self) -> str | None:
        """Return the policy file's path, or None if none is to be read."""
        if self.has("policy") and self.has("no_policy"):
            raise InputError(pointer("policy"), say("policy_and_none"))
        if "policy" not in self.options or self.has("no_policy"):
            return None
        if self.has("policy"):
            return self.one("policy")
        return DEFAULT_POLICY if Path(DEFAULT_POLICY).exists() else None

    def inputs(self) -> list[str]:
        """Return every path that is read."""
        paths = [path for _, path in (*self.scores(), *self.second_tables())]
        return paths + [path for path in (*map(self.one, STORED), self.policy()) if path is not None]
