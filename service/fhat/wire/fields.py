"""The marks that a field of `requests` can carry, and how the front ends look them up."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

Mark = TypeVar("Mark")


@dataclass(frozen=True)
class Role:
    """Marks a per-item field as a column of tables."""

    name: str
    """What the option `columns` calls the column."""
    shared: bool = False
    """Whether it describes the item, whatever the category. At the top level it then serves them all."""


class Help(StrEnum):
    """The sections of a command's help."""

    QUESTION = "The question"
    SLICES = "The slices"
    EVIDENCE = "The evidence"
    SCORES = "The scores"
    TIME = "Time"
    OUTPUT = "The output"


@dataclass(frozen=True)
class Flag:
    """Marks a setting as an option of every command whose request has a field of its name."""

    section: Help
    help: str
    """One line of help. A default that the field has is added."""
    value: str | None = None
    """What the help calls its value, unless it is a switch or a choice."""


@dataclass(frozen=True)
class InPolicy:
    """Marks a setting as a key of the policy file."""

    description: str | None = None
    """The key's description in the policy's schema, where the field's own does not fit."""


def mark_of(field: FieldInfo, kind: type[Mark]) -> Mark | None:
    """Return the field's mark of that kind, which may also come with its type."""
    of_types = (
        mark for argument in get_args(field.annotation) for mark in getattr(argument, "__metadata__", ())
    )
    return next((mark for mark in (*field.metadata, *of_types) if isinstance(mark, kind)), None)


def marked(model: type[BaseModel], kind: type[Mark]) -> dict[str, Mark]:
    """Return the marks of that kind on the model's fields, by field."""
    return {name: mark for name, field in model.model_fields.items() if (mark := mark_of(field, kind))}


def plain_types(annotation: Any) -> Iterator[Any]:
    """Yield the plain types that an annotation is made of. A model counts as an object of numbers."""
    origin = get_origin(annotation)
    if origin is Literal:
        yield str
    elif origin is Annotated:
        yield from plain_types(get_args(annotation)[0])
    elif origin is not None:
        yield origin
        for argument in get_args(annotation)[-1:] if origin is dict else get_args(annotation):
            yield from plain_types(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield from (dict, float)
    else:
        yield annotation
