"""Reading the objects that callers store and send back: plans and calibrators."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
from pydantic import PlainValidator

from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.planning.plan import FORMATS, CategoryPlan3, Plan
from fhat.stats.types import Stopping
from fhat.wire.errors import InputError
from fhat.wire.names import Finder
from fhat.words import route, say


@dataclass(frozen=True)
class AnyPlan:
    """Store it as it is, and send it as `plan` with the same items and their labels."""

    version: Literal[1, 2, 3]
    """2 if it rests on a judge or on clusters, and 3 if it has a named budget or a strict confidence."""
    seed: int
    stopping: Stopping
    categories: tuple[CategoryPlan3, ...]
    checksum: str


def _unknown_key(sent: Any, known: Any) -> str | None:
    """Return a key whose value was not read. Generated clients add empty keys of later formats."""
    if isinstance(sent, dict):
        filled = (key for key, value in sent.items() if value not in (None, []))
        found = (key if key not in known else _unknown_key(sent[key], known[key]) for key in filled)
    elif isinstance(sent, list) and sent and isinstance(sent[0], dict):
        found = (_unknown_key(*pair) for pair in zip(sent, known, strict=True))
    else:
        return None
    return next((key for key in found if key is not None), None)


def _stored(formats: Sequence[type], published: type, made_by: str) -> PlainValidator:
    """Return the validator of a stored object.

    `formats` has a type for each version, from 1 on. The contract shows one type that holds them all.
    """
    kind = formats[0]
    name = kind.__name__.lower()

    def read(value: Any) -> Any:
        if isinstance(value, kind):
            return value
        version = value.get("version") if isinstance(value, dict) else None
        if isinstance(version, int) and version > len(formats):
            raise InputError("", say("version_too_new", name=name, version=version))
        try:
            stored: Any = msgspec.convert(
                value, formats[version - 1] if isinstance(version, int) and version > 0 else kind
            )
        except (msgspec.ValidationError, OverflowError) as error:
            raise InputError(
                "", say("stored_invalid", name=name, error=error, made_by=route(made_by))
            ) from None
        if (key := _unknown_key(value, msgspec.to_builtins(stored))) is not None:
            raise InputError("", say("stored_key_unknown", name=name, key=key, made_by=route(made_by)))
        return stored

    return PlainValidator(read, json_schema_input_type=published)


StoredPlan: TypeAlias = Annotated[Plan, _stored(FORMATS, AnyPlan, "plan")]
StoredCalibrator: TypeAlias = Annotated[Calibrator, _stored([Calibrator], Calibrator, "calibrate")]


def plan_in(stored: Any) -> Any:
    """Return the plan in `stored`, which is a plan or a whole answer of `plan`."""
    return stored.get("plan", stored) if isinstance(stored, dict) else stored


def planned_names(stored: Any) -> list[str]:
    """Return the categories of a plan that is yet to be checked, or none if it is no plan."""
    try:
        return [str(category["name"]) for category in msgspec.to_builtins(plan_in(stored))["categories"]]
    except (KeyError, TypeError):
        return []


def calibrators_in(stored: Any, known: Sequence[str], positive: str | None = None) -> dict[str | None, Any]:
    """Return the calibrators by the `known` categories, from one calibrator or calibrate's whole answer.

    Where one class is the `positive`, the others need none.
    """
    if positive is not None and (at := Finder(known).find(positive)) is not None:
        known = [known[at]]
    if not isinstance(stored, dict) or "categories" not in stored:
        if len(known) > 1:
            raise InputError("/calibrator", say("calibrator_per_category"))
        return {known[0] if known else None: stored}
    try:
        by_name = {entry["name"]: entry["calibrator"] for entry in stored["categories"]}
    except (KeyError, TypeError):
        raise InputError("/calibrator", say("not_a_calibrator")) from None
    if not known and len(by_name) == 1:
        return {None: next(iter(by_name.values()))}
    if absent := [name for name in known or ["default"] if name not in by_name]:
        raise InputError("/calibrator", say("calibrator_missing", absent=absent, by_name=by_name))
    return {name: by_name[name] for name in known}
