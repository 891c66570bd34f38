"""Reading the objects that callers store and send back: plans and calibrators."""

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Annotated, Any, TypeAlias

import msgspec
from pydantic import PlainValidator

from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.planning.plan import FORMATS, Plan
from fhat.wire.errors import InputError, shown
from fhat.wire.names import listed


def _unknown_key(sent: Any, known: Any) -> str | None:
    if isinstance(sent, dict):
        found = (key if key not in known else _unknown_key(sent[key], known[key]) for key in sent)
    elif isinstance(sent, list) and sent and isinstance(sent[0], dict):
        found = (_unknown_key(*pair) for pair in zip(sent, known, strict=True))
    else:
        return None
    return next((key for key in found if key is not None), None)


def _stored(formats: Sequence[type], route: str) -> PlainValidator:
    """`formats` has a type for each version, from 1 on."""
    kind = formats[0]
    name = kind.__name__.lower()
    remedy = f"Send the {name} object that {route} returned, unchanged."

    def read(value: Any) -> Any:
        if isinstance(value, kind):
            return value
        version = value.get("version") if isinstance(value, dict) else None
        if isinstance(version, int) and version > len(formats):
            raise ValueError(
                f"This {name} has format version {version}, which needs a newer release of fhat."
            )
        try:
            stored: Any = msgspec.convert(
                value, formats[version - 1] if isinstance(version, int) and version > 0 else kind
            )
        except (msgspec.ValidationError, OverflowError) as error:
            raise ValueError(f"This is not a valid {name}: {error}. {remedy}") from None
        if (key := _unknown_key(value, msgspec.to_builtins(stored))) is not None:
            raise ValueError(f"A {name} has no key {shown(key)}. {remedy}")
        return stored

    return PlainValidator(read, json_schema_input_type=reduce(or_, formats))


StoredPlan: TypeAlias = Annotated[Plan, _stored(FORMATS, "/v1/plan")]
StoredCalibrator: TypeAlias = Annotated[Calibrator, _stored([Calibrator], "/v1/calibrate")]


def plan_in(stored: Any) -> Any:
    """A plan, or that of plan's answer."""
    return stored.get("plan", stored) if isinstance(stored, dict) else stored


def calibrators_in(stored: Any, known: Sequence[str]) -> dict[str | None, Any]:
    """One calibrator, or the `categories` of calibrate's answer, by the batch's categories."""
    if not isinstance(stored, dict) or "categories" not in stored:
        if len(known) > 1:
            raise InputError("/calibrator", "Each category needs its own. Send calibrate's whole answer.")
        return {known[0] if known else None: stored}
    try:
        by_name = {entry["name"]: entry["calibrator"] for entry in stored["categories"]}
    except (KeyError, TypeError):
        raise InputError("/calibrator", "Send a calibrator, or the answer of calibrate.") from None
    if not known and len(by_name) == 1:
        return {None: next(iter(by_name.values()))}
    if absent := [name for name in known or ["default"] if name not in by_name]:
        detail = f"There is no calibrator for {listed(absent)}, only for {listed(by_name)}. Calibrate again."
        raise InputError("/calibrator", detail)
    return {name: by_name[name] for name in known}
