"""Bad input: a message with its code, and the place that it is about.

A place is data, and each front end words it: by pointer and position for JSON, by file, line and column for a
table, by option on the command line.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from fhat.words import Message, shown

MAX_FAULTS = 20
"""The most faults in one error: enough to show a pattern, and few enough to read."""
_LONGEST_STEP = 300
"""A pointer's longest step. It is above the default limit on names, and keeps a huge key out of answers."""


@dataclass(frozen=True)
class Fault:
    """One thing to change in a request."""

    pointer: str
    """A JSON Pointer (RFC 6901) to the field. Empty for the request as a whole."""
    detail: str
    """What is wrong, and what to change."""
    code: str = ""
    """The kind of fault."""
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)
    """The values that `detail` speaks of."""


@dataclass(frozen=True)
class Spot:
    """A file, or a row, a column or a cell in it."""

    file: str
    line: int | None = None
    column: str | None = None
    unit: str = "line"
    """What the format calls a row."""
    character: int | None = None

    def __str__(self) -> str:
        line = self.line is not None and f"{self.unit} {self.line}"
        column = self.column is not None and f"column {shown(self.column)}"
        character = self.character is not None and f"character {self.character}"
        return ", ".join(part for part in (self.file, line, column, character) if part)


@dataclass(frozen=True)
class Flaw:
    """A fault before its place is worded."""

    pointer: str
    message: Message
    spot: Spot | None = None
    """Where the fault stands in a table. The pointer then names that table."""
    entry: int | None = None
    """Where the fault stands in a list."""
    category: str | None = None
    """The category that the fault shows in, when the field serves several."""
    options: Mapping[str, str] | None = None
    """The options that would mend the fault, as text."""

    def sentence(self) -> str:
        """Return the message with its entry and its category."""
        entry = "" if self.entry is None else f"Item {self.entry}: "
        scope = "" if self.category is None else f"For {shown(self.category)}: "
        return f"{scope}{entry}{self.message}"

    def fault(self) -> Fault:
        """Return the fault as the service and the Python API have it."""
        detail = f"{self.spot}: {self.sentence()}" if self.spot else self.sentence()
        return Fault(self.pointer, detail, self.message.code, dict(self.message.parameters))


class InputError(ValueError):
    """A request that gets no answer. `status` is its HTTP status."""

    status: ClassVar[int] = 422

    def __init__(self, pointer: str, message: Message) -> None:
        self._hold(Flaw(pointer, message))

    def _hold(self, *flaws: Flaw) -> None:
        self.flaws = flaws[:MAX_FAULTS]
        self.faults = tuple(flaw.fault() for flaw in self.flaws)
        self.args = (": ".join(filter(None, (self.faults[0].pointer, self.faults[0].detail))),)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, self.flaws

    @classmethod
    def of(cls, *flaws: Flaw) -> Self:
        """Return the error that has these flaws."""
        error = cls.__new__(cls)
        error._hold(*flaws)
        return error

    def changed(self, change: Callable[[Flaw], Flaw]) -> Self:
        """Return the same kind of error, with `change` applied to each flaw."""
        return self.of(*map(change, self.flaws))

    def below(self, at: str) -> Self:
        """Return the error of a part as that of the whole, in which the part stands at pointer `at`."""
        return self.changed(lambda flaw: flaw if flaw.spot else replace(flaw, pointer=at + flaw.pointer))


class Unreadable(InputError):
    """The bytes are not what their type says."""

    status = 400


class TooLarge(InputError):
    """The request is over a limit, which the message names."""

    status = 413


class Unsupported(InputError):
    """The media type or encoding is not one that fhat reads."""

    status = 415


@contextmanager
def within(at: str) -> Iterator[None]:
    """Let the code inside point at faults from `at` on, wherever in the request that is."""
    try:
        yield
    except InputError as error:
        raise error.below(at) from None


def entry_error(message: Message, position: int, *inner: int) -> InputError:
    """Return the error for one entry of a list."""
    return InputError.of(Flaw(pointer(position, *inner), message, entry=position))


def pointer(*path: str | int) -> str:
    """Return the JSON Pointer of a path of keys and positions."""
    return "".join("/" + str(step)[:_LONGEST_STEP].replace("~", "~0").replace("/", "~1") for step in path)


def path_of(at: str) -> list[str]:
    """Return the steps of a JSON Pointer."""
    return [step.replace("~1", "/").replace("~0", "~") for step in at.split("/")[1:]]
