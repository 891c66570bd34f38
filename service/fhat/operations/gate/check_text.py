"""One check in words, and a gate's slices."""

from collections.abc import Mapping, Sequence

from fhat.operations.advice.needs import listing, named
from fhat.operations.gate.checks import Check, combine
from fhat.operations.gate.goals import SliceVerdict
from fhat.stats.types import Slice, Verdict
from fhat.wire.digits import Digits


def _subject(check: Check) -> str:
    name = check.title
    if check.kind == "max_gap":
        between = " between {!r} and {!r}".format(*check.between) if check.between else ""
        return f"the gap in {name} by {check.by}{between}"
    return f"the change in {name}" if check.kind == "max_drop" else name


def _in_brackets(reason: str | None) -> str:
    return f" ({reason[:1].lower()}{reason[1:].rstrip('.')})" if reason else ""


def _bound(side: str, number: str, confidence: float) -> str:
    """Return a bound with its level. A level that several checks share is an odd figure, and is left out."""
    percent = round(100 * confidence, 6)
    return f"{percent:g}% {side} bound {number}" if percent.is_integer() else f"{side} bound {number}"


def clause(check: Check) -> str:
    """Return a clause that gives the check's value, the bounds that matter and its limit."""
    name = _subject(check)
    if check.value is None:
        return f"{name} is {'undefined' if check.basis else 'unknown'}{_in_brackets(check.reason)}"
    assert check.low is not None and check.high is not None
    is_minimum = check.max is None
    digits = Digits(signed=check.kind == "max_drop", limit=check.limit, is_maximum=not is_minimum)
    value = digits.value(check.value)
    low, high = digits.bounds(check.low, check.high)
    limit = "minimum" if is_minimum else "maximum"
    if check.verdict != "undecided":
        is_above = is_minimum == (check.verdict == "pass")
        bound = (
            _bound("lower", low, check.low_confidence)
            if is_above
            else _bound("upper", high, check.high_confidence)
        )
        relation = "at" if check.value == check.limit else "above" if is_above else "below"
        return f"{name} is {value} ({bound}), {relation} the {limit} of {check.limit:g}"
    if check.suggests or check.basis != "labels":
        found = f"{name} is {value} ({low} to {high})"
        return f"going by the {check.basis}, {found} against a {limit} of {check.limit:g}"
    spread = f"but could be anywhere from {low} to {high}"
    return f"{name} is {value}, {spread}, and the {limit} is {check.limit:g}{_in_brackets(check.reason)}"


def clauses(checks: Sequence[Check], verdict: Verdict) -> str:
    """Return the clauses of the checks with that verdict, joined. `min_categories` gets none."""
    return "; ".join(
        clause(check) for check in checks if check.verdict == verdict and check.kind != "min_categories"
    )


def tally(verdicts: Sequence[Verdict], noun: str) -> str:
    """Return a clause that says how many have each verdict. `noun` is a plural."""
    passed = verdicts.count("pass")
    failed = verdicts.count("fail")
    total = len(verdicts)
    if passed == total > 1:
        return f"all {total} {noun} pass"
    others = [(failed, "fails", "fail"), (total - passed - failed, "is undecided", "are undecided")]
    parts = [f"{passed} of {total} {noun} {'passes' if passed == 1 else 'pass'}"]
    return ", ".join(
        parts + [f"{count} {singular if count == 1 else many}" for count, singular, many in others if count]
    )


def _shortfall(check: Check) -> float:
    """Return the check's lead as a sort key. Undefined comes last: nothing is known to be wrong there."""
    return float("inf") if check.value is None else check.lead(check.value)


def of_slices(owners: Mapping[str | None, Sequence[SliceVerdict]], verdict: Verdict, noun: str) -> list[str]:
    """Return sentences on the owners' slices. An owner is a category's name if that needs saying."""
    verdicts: dict[Slice, list[Verdict]] = {}
    alike = []
    for owner, slices in owners.items():
        for shown in slices:
            slice = Slice(shown.by, shown.value)
            verdicts.setdefault(slice, []).extend([shown.verdict] if shown.verdict else [])
            alike += [(check, slice, owner) for check in shown.checks if check.verdict == verdict]
    sentences = []
    if gated := [combine(of_slice) for of_slice in verdicts.values() if of_slice]:
        sentences.append(tally(gated, noun))
    if alike:
        alike.sort(key=lambda found: _shortfall(found[0]))
        check, worst, owner = alike[0]
        others = dict.fromkeys(str(found[1]) for found in alike)
        where = f"{worst}" + f" of {owner!r}" * (owner is not None)
        sentences.append(
            f"The {'closest' if verdict == 'pass' else 'worst'} is {where}, where {clause(check)}"
        )
        if verdict != "pass" and len(others) > 1:
            sentences.append(f"Next come{'s' * (len(others) == 2)} {listing(list(others)[1:])}")
    return sentences


def unchecked(owners: Sequence[tuple[Sequence[Check], Sequence[SliceVerdict]]], least: int) -> list[str]:
    """Return sentences on what a verdict does not say of the slices. An owner is its checks and slices."""
    small: dict[str, bool] = {}
    limits: dict[str, None] = {}
    columns: dict[str, None] = {}
    for checks, slices in owners:
        for small_slice in (slice for slice in slices if slice.items < least and not slice.checks):
            name = str(Slice(small_slice.by, small_slice.value))
            small[name] = small.get(name, False) or small_slice.would_fail
        if any(slice.items >= least or slice.checks for slice in slices):
            asked = {(check.kind, check.metric) for slice in slices for check in slice.checks}
            of_whole = (check for check in checks if check.kind in ("require", "at_most", "max_drop"))
            limits |= {_subject(check): None for check in of_whole if (check.kind, check.metric) not in asked}
        if compared := {check.by for check in checks if check.kind == "max_gap"}:
            columns |= {slice.by: None for slice in slices if slice.by not in compared}
    sentences = []
    if limits:
        sentences.append(f"Not required of slices: {listing(list(limits))}")
    if small:
        sentences.append(f"Not gated, with under {least:,} items: {listing(list(small))}")
    if failing := [name for name, fails in small.items() if fails]:
        sentences.append(f"Of those, {listing(failing)} would fail")
    if columns:
        sentences.append(f"No gap is checked by {named(columns)}, for lack of two gated slices")
    return sentences
