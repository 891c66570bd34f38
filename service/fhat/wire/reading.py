"""How tables were read. Attribute docstrings are the API's reference."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from pydantic import ConfigDict, PlainValidator, with_config

from fhat.stats.types import LARGEST_WHOLE, Notice
from fhat.wire.errors import InputError
from fhat.words import say


@dataclass(frozen=True, slots=True)
class TableReading:
    """One table."""

    part: str
    """What it is for, such as `scores` or `labels`."""
    name: str
    """Its file, or its part of a form."""
    columns: dict[str, tuple[str, ...]]
    """By role: its column, or its column for each class."""
    unused: tuple[str, ...]
    """The first hundred of the other columns."""
    joined_by: Literal["id", "position", "order"] | None
    """How its rows were matched to the scores': by one of those two columns, or as they come."""
    join_assumed: bool = False
    """Nothing vouches for that match: the rows were taken as they come, or by numbers that count them."""


@dataclass(frozen=True, slots=True)  # Without slots, msgspec drops a default between reading and writing.
class Cut:
    """How a model's decisions came about. There is one for each different way among the categories."""

    model: Literal["scores", "baseline"]
    source: Literal["given", "default", "decisions", "top_class"]
    """A threshold from an option or a policy, the scale's default, the model's own answers, or its highest
    score."""
    threshold: float | None = None


@dataclass(frozen=True)
class Agreement:
    """How far the raters of one category agree. A rater who skips an item has not rated it."""

    category: str | None
    """Null for a batch's only category, and for the classes of a multiclass model."""
    rule: Literal["unanimous", "majority"]
    """Where they differ, the item is a skip, or has their vote."""
    items: Annotated[int, msgspec.Meta(ge=0, lt=LARGEST_WHOLE)]
    """Those that several raters have labelled."""
    agreed: float
    """The share of these on which all agree."""
    alpha: float | None
    """Krippendorff's alpha: 1 if they always agree, and 0 if no more than by chance. Null if these items all
    have one and the same label."""
    differing: tuple[str, ...]
    """The ids, or else the positions, of the items on which they differ."""
    unsettled: tuple[str, ...]
    """Those of them that no table without raters gives a label. They need a second look."""


@dataclass(frozen=True, slots=True)
class TableDoubt:
    """A sign that a table may mean something other than what it was read as."""

    code: str
    message: str
    """It names the option that settles the doubt."""
    role: str | None = None
    """With `column`: the entry of the option `columns` that gives the other reading, if one does."""
    column: str | None = None
    parameters: dict[str, Any] = field(default_factory=dict, hash=False)

    @staticmethod
    def of(notice: Notice, role: str | None = None, column: str | None = None) -> "TableDoubt":
        """Return the doubt that has this notice."""
        return TableDoubt(notice.code, notice.message, role, column, notice.parameters)

    @property
    def notice(self) -> Notice:
        """The notice that each category gives of this doubt."""
        return Notice(self.code, self.message, self.parameters)

    @property
    def reading(self) -> str:
        """The key of the other reading in a gate's `readings`."""
        return f"{self.role}={self.column}"


@with_config(ConfigDict(extra="ignore", use_attribute_docstrings=True))  # As `_read` does.
@dataclass(frozen=True, slots=True)
class Input:
    """How the tables were read."""

    tables: tuple[TableReading, ...]
    thresholds: tuple[Cut, ...]
    notices: tuple[Notice, ...]
    """Each category has these too."""
    doubts: tuple[TableDoubt, ...]
    """Each category has these as notices. A gate gives only the verdicts that hold under both readings."""
    agreement: tuple[Agreement, ...] = ()
    """For each category in which several raters have labelled one item."""
    classes_seen: bool = False
    """The classes are those that appear in the decisions and the labels, since nothing named them."""


def _read(value: Any) -> Input:
    try:
        return value if isinstance(value, Input) else msgspec.convert(value, Input)
    except msgspec.ValidationError as error:
        raise InputError("", say("input_invalid", error=error)) from None


SentInput: TypeAlias = Annotated[Input, PlainValidator(_read, json_schema_input_type=Input)]
