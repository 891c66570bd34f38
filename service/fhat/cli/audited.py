"""What a day's record keeps: its category's name, and the labels of its scores or those of its list."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from fhat.operations.estimate import EstimateAnswer
from fhat.stats.records.record import CategoryRecord, Record
from fhat.stats.types import SKIP, Floats, Notice
from fhat.wire.names import name_key


def named_as_before(record: Record, earlier: Collection[str], yes: str) -> Record:
    """Return the record with its one category named as on the `earlier` days.

    A model that says spam or ham has the category `default`. On a day with a third word, it is `spam`.
    """
    if len(earlier) != 1 or len(record.categories) != 1:
        return record
    (name,), (part,) = earlier, record.categories
    if {name_key(name), name_key(part.name)} != {"default", name_key(yes)}:
        return record
    return replace(record, categories=(replace(part, name=name),))


def _seen(part: CategoryRecord) -> Floats:
    """Return the category's random labels, by outcome."""
    cells = part.audit.cells if part.audit else ()
    return sum((np.array(cell.seen) for cell in cells), np.zeros(3))


def _on_flagged(part: CategoryRecord) -> float:
    """Return the category's random labels on flagged items, without the skips."""
    cells = part.audit.cells if part.audit else ()
    return sum(sum(cell.seen[:SKIP]) for cell in cells if cell.flagged)


def _is_audited(part: CategoryRecord, least: float) -> bool:
    """Tell whether the category has more than so many random labels, and any of them shows its precision."""
    return bool(_seen(part)[:SKIP].sum() > least and (_on_flagged(part) or not part.flagged))


def _says_more(part: CategoryRecord, listed: CategoryRecord) -> bool:
    """Tell whether the category's labels are more than its list's, and no fewer on the flagged items."""
    return _is_audited(part, _seen(listed).sum()) and _on_flagged(part) >= _on_flagged(listed)


def needs_list(record: Record, budget: int) -> bool:
    """Tell whether some category lacks random labels of its own. Classes share theirs."""
    audited = [_is_audited(part, budget) for part in record.categories]
    return not (any(audited) if record.are_classes else all(audited))


def _are_of_other_items(parts: Sequence[CategoryRecord]) -> bool:
    """Tell whether most of the planned items have no label, while more of the others have one."""
    *answers, skipped = sum(map(_seen, parts), np.zeros(3)).tolist()
    return bool(sum(answers) < skipped and 2 * sum(answers) < max(part.labeled for part in parts))


def with_list(listed: Record, earlier: Sequence[Record]) -> tuple[Record, str | None]:
    """Return the record with the list's labels, and what is wrong with those, if anything.

    A category keeps the labels of its `earlier` record if they say more.
    """
    by_name = {part.name: part for part in listed.categories}
    parts = (part for record in earlier for part in record.categories)
    own = {part.name: part for part in parts if part.name in by_name and _says_more(part, by_name[part.name])}
    new = [part for part in listed.categories if part.name not in own] or listed.categories
    merged = replace(listed, categories=tuple(own.get(part.name, part) for part in listed.categories))
    if _are_of_other_items(new):
        return merged, "other_items"
    return merged, None if any(_seen(part)[:SKIP].any() for part in new) else "blank"


def misreading_of(answer: EstimateAnswer) -> Notice | None:
    """Return the notice of a doubt about the day's table that would spoil every metric, if there is one.

    Scores that have turned round are no misreading, but a reason for the alarm.
    """
    assert answer.record is not None
    doubts = (doubt for part in answer.record.categories for doubt in part.doubts)
    codes = {doubt.code for doubt in doubts if "precision" in doubt.metrics} - {"scores_reversed"}
    notices = (notice for category in answer.categories for notice in category.notices)
    return next((notice for notice in notices if notice.code in codes), None)
