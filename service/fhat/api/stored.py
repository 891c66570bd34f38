"""Plans, calibrators and records, in whatever form they were kept."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from fhat.operations.calibrate import CalibrateAnswer
from fhat.operations.plan import PlanAnswer
from fhat.stats.data.ids import name_text
from fhat.wire.errors import InputError, pointer
from fhat.wire.formats.grid import Source
from fhat.wire.formats.records import read_records
from fhat.wire.formats.text import decode
from fhat.wire.limits import Limits
from fhat.wire.stored import calibrators_in, plan_in
from fhat.wire.tables.options import read_object
from fhat.words import say


def unwrapped(name: str, value: Any) -> Any:
    """Return the plan, the calibrator or calibrate's decoded answer that `value` holds."""
    if isinstance(value, PlanAnswer):
        value = value.plan
    if isinstance(value, CalibrateAnswer):
        kept = [{"name": category.name, "calibrator": category.calibrator} for category in value.categories]
        value = msgspec.json.encode({"categories": kept})
    if isinstance(value, Path):
        value = value.read_bytes()
    if isinstance(value, str):
        value = value.encode(errors="replace")
    if isinstance(value, bytes):
        text = decode(value, Source(name, name, Limits()))
        if not text.lstrip().startswith("{"):
            raise InputError(pointer(name), say("not_stored_object"))
        value = read_object(name, text, Limits())
    return plan_in(value) if name == "plan" else value


def spread_calibrators(document: dict[str, Any], path: tuple[str, ...]) -> None:
    """Give each category at `path` its calibrator from a whole answer, unless it has its own."""
    stored = document.get("calibrator")
    categories = document.get("categories", {})
    if not (isinstance(stored, dict) and "categories" in stored and isinstance(categories, Mapping)):
        return
    if path[-2:-1] == ("categories",):
        (document["calibrator"],) = calibrators_in(stored, [path[-1]]).values()
        return
    del document["calibrator"]
    names = [name_text(name) for name in document.get("classes", categories)]
    positive = None if document.get("positive") is None else name_text(document["positive"])
    for name, calibrator in calibrators_in(stored, names, positive).items():
        holder = document if name is None else document.setdefault("categories", {}).setdefault(name, {})
        if isinstance(holder, dict):
            holder.setdefault("calibrator", calibrator)


def _records_in(given: Any) -> list[Any]:
    """Return the records of a file, or the one that is given or that an answer holds, maybe as JSON."""
    if isinstance(given, Path):
        return read_records(given.read_bytes(), Source("records", str(given), Limits()))
    if isinstance(given, str | bytes):
        with suppress(msgspec.MsgspecError, KeyError):
            return [msgspec.json.decode(given, type=dict[str, msgspec.Raw])["record"]]
        return [msgspec.Raw(given)]
    return [given.get("record", given) if isinstance(given, Mapping) else getattr(given, "record", given)]


def as_records(records: Any) -> Any:
    """Return a trend's records, from a file, or from a list of whatever holds some."""
    if isinstance(records, Path):
        return _records_in(records)
    if isinstance(records, str | bytes | Mapping) or not isinstance(records, Iterable):
        raise InputError("/records", say("not_records.python"))
    return [record for given in records for record in _records_in(given)]
