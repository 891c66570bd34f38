"""Records that can be added, by category and time."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from fhat.stats.records.absent import absent_class
from fhat.stats.records.audits import Audited, audits_of
from fhat.stats.records.record import CategoryRecord, Part, Record
from fhat.stats.types import SKIP, Notice, Slice
from fhat.wire.errors import InputError
from fhat.wire.names import first_spellings, name_key
from fhat.wire.slices import CROSS
from fhat.words import say


@dataclass(frozen=True)
class Moment:
    """One category's records of one time, or one slice's."""

    time: datetime
    parts: Sequence[Part]
    audits: Sequence[Audited]

    @property
    def wholes(self) -> list[CategoryRecord]:
        """The parts that are whole categories. A slice's moment has none."""
        return [part for part in self.parts if isinstance(part, CategoryRecord)]

    @property
    def unused(self) -> float:
        """The number of its labels that are part of no audit."""
        return sum(part.labeled for part in self.parts if not part.audit)


def when(time: datetime) -> str:
    """Return the time as messages write it: in UTC, and as a bare date at midnight."""
    text = f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return text.replace(" 00:00:00 UTC", "").replace(":00 UTC", " UTC")


def _has_random_labels(part: CategoryRecord) -> bool:
    return part.audit is not None and any(any(cell.seen[:SKIP]) for cell in part.audit.cells)


def _latest(versions: Sequence[Record]) -> Record:
    """Return one batch's record, in which each category is its last with random labels, or else its last."""
    first = versions[0]
    if len(versions) == 1:
        return first
    parts: dict[str, CategoryRecord] = {}
    for record in versions:
        if record.time != first.time:
            raise InputError(
                "/records",
                say(
                    "batch_id_reused",
                    batch_id=first.batch_id,
                    first=when(first.time),
                    second=when(record.time),
                ),
            )
        for part in record.categories:
            if _has_random_labels(part) or not _has_random_labels(parts.get(part.name, part)):
                parts[part.name] = part
    return replace(versions[-1], categories=tuple(parts.values()))


def _loses_something(versions: Sequence[Record], kept: Record) -> bool:
    """Tell whether a record that does not count has other items, a larger audit, or the last labels."""
    counted = {part.name: part for part in kept.categories}
    parts = [part for record in versions for part in record.categories]
    if any(part.items != counted[part.name].items for part in parts):
        return True
    if any(part.audit and part.labeled > counted[part.name].labeled for part in parts):
        return True
    return any(part.labeled and part != counted[part.name] for part in versions[-1].categories)


def _of_replaced(ids: Sequence[str]) -> Iterator[Notice]:
    if ids:
        yield Notice.of("record_replaced", ids=ids)


def distinct(records: Sequence[Record], model: str | None) -> tuple[list[Record], tuple[Notice, ...]]:
    """Return one record for each `batch_id`, in order of time, and a notice of what that leaves out."""
    _check_models(records, model)
    by_id: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        by_id[record.batch_id].append(record)
    kept = sorted(map(_latest, by_id.values()), key=lambda record: (record.time, record.batch_id))
    _check_thresholds(kept)
    replaced = [record.batch_id for record in kept if _loses_something(by_id[record.batch_id], record)]
    return kept, tuple(_of_replaced(replaced))


def _cut(part: CategoryRecord) -> str:
    if part.review:
        return f"the review band from {part.review[0]:g} to {part.review[1]:g}"
    return "its own decisions" if part.threshold is None else f"the threshold {part.threshold:g}"


def _check_models(records: Sequence[Record], model: str | None) -> None:
    models = sorted({name for name in (model, *(record.model for record in records)) if name})
    if len(models) > 1:
        raise InputError("/records", say("models_differ", models=models))


def _check_thresholds(records: Sequence[Record]) -> None:
    first: dict[str, CategoryRecord] = {}
    for record in records:
        for part in record.categories:
            earlier = first.setdefault(part.name, part)
            if earlier.operating_point != part.operating_point:
                raise InputError(
                    "/records",
                    say(
                        "thresholds_differ",
                        name=part.name,
                        earlier=_cut(earlier),
                        later=_cut(part),
                        time=when(record.time),
                    ),
                )


def _moments(parts: Iterable[tuple[datetime, Part]]) -> list[Moment]:
    by_time: dict[datetime, list[Part]] = defaultdict(list)
    for time, part in parts:
        by_time[time].append(part)
    return list(map(Moment, by_time, by_time.values(), audits_of(list(by_time.values()))))


def _by_name(records: Sequence[Record]) -> list[dict[str, CategoryRecord]]:
    """Return each record's parts by their names, with each class in one spelling."""
    classes = [[part.name for part in record.categories] for record in records if record.are_classes]
    spellings = first_spellings(name for names in classes for name in names)
    if any(len(set(map(spellings.__getitem__, names))) < len(names) for names in classes):
        spellings = {}  # A batch has kept them apart.
    return [{spellings.get(part.name, part.name): part for part in record.categories} for record in records]


def _has_positives(part: CategoryRecord) -> bool:
    return part.audit is not None and any(cell.seen[1] for cell in part.audit.cells)


class Histories:
    """The parts of `distinct` records. A class counts in the batches that never name it too."""

    def __init__(self, records: Sequence[Record], limited: Collection[str]) -> None:
        """Take the records, and the names that have limits of their own."""
        self._records = list(zip(records, _by_name(records), strict=True))
        seen = [parts for record, parts in self._records if record.classes_seen]
        self._classes = {
            name for parts in seen for name, part in parts.items() if name in limited or _has_positives(part)
        }
        """Any other name may be a stray answer, which is no class."""

    def added_parts(self) -> int:
        """Return how many parts, those of slices too, stand in for classes that a record lacks."""
        return sum(
            (len(self._classes) - len(parts.keys() & self._classes)) * (1 + len(record.categories[0].slices))
            for record, parts in self._records
            if record.classes_seen
        )

    def moments(self) -> dict[str, list[Moment]]:
        """Return each category's moments, in the order of their names."""
        found = defaultdict(list)
        for record, parts in self._records:
            if record.classes_seen and (lacking := self._classes - parts.keys()):
                parts = parts | dict.fromkeys(lacking, absent_class(record))
            for name, part in parts.items():
                found[name].append((record.time.astimezone(UTC), part))
        return {name: _moments(parts) for name, parts in sorted(found.items())}


def by_slice(moments: Sequence[Moment]) -> dict[Slice, list[Moment]]:
    """Return the moments of each slice of a category, in the order of their names."""
    found = defaultdict(list)
    parts = [(moment.time, record) for moment in moments for part in moment.wholes for record in part.slices]
    spellings = first_spellings(
        (record.value for _, record in parts), lambda value: tuple(map(name_key, value.split(CROSS)))
    )
    for time, record in parts:
        found[record.by, spellings[record.value]].append((time, record))
    return {Slice(*name): _moments(parts) for name, parts in sorted(found.items())}
