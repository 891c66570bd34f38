"""The part of a class that a batch never names.

Such a class has all the batch's items, of which none is flagged and none has a positive label. Without that
part, a rare class would be judged on just the batches in which it appears.
"""

from dataclasses import replace

from fhat.stats.records.record import Audit, AuditCell, CategoryRecord, Record


def _all_negative(cell: AuditCell) -> AuditCell:
    """Return the cell with its items unflagged, and its positive labels turned negative."""
    return replace(cell.relabelled(1, 0), flagged=False)


def _audit(audit: Audit | None) -> Audit | None:
    return audit and replace(audit, cells=tuple(map(_all_negative, audit.cells)))


def absent_class(record: Record) -> CategoryRecord:
    """Return the part of any class that the record lacks. It borrows the sample of the first class."""
    lender = record.categories[0]
    return replace(
        lender,
        flagged=0.0,
        claimed=lender.claimed and (0.0, 0.0),
        reference=None,
        banded=(),
        audit=_audit(lender.audit),
        slices=tuple(replace(part, audit=_audit(part.audit)) for part in lender.slices),
    )
