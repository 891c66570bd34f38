"""How the tables were read, in a line or two."""

from fhat.reports.rows import Notice
from fhat.reports.words import counted, some
from fhat.wire.reading import Agreement, Input, TableReading

_JOINS = {"id": "joined by id", "position": "joined by position", "order": "matched in order"}
_WHOSE = {"scores": "The model", "baseline": "The baseline"}
_CUTS = {
    "given": "flags scores of {:g} or more",
    "default": "flags scores of {:g} or more, by default",
    "decisions": "gives its own decisions",
    "top_class": "gives its top class",
}
_MOST_AGREEMENTS = 3
"""The most categories whose raters' agreement is shown. Those with the least agreement are chosen."""


def _table(table: TableReading) -> str:
    parts = [f"{role.replace('_', ' ')} {some(names)}" for role, names in table.columns.items()]
    parts += [_JOINS[table.joined_by]] if table.joined_by else []
    unused = f"; unused {some(table.unused)}" if table.unused else ""
    return f"From {some([table.name])}: {', '.join(parts)}{unused}."


def _raters(agreement: Agreement) -> str:
    within = "" if agreement.category is None else f" of {some([agreement.category])}"
    alpha = "" if agreement.alpha is None else f" (Krippendorff's alpha {agreement.alpha:.2f})"
    agreed = agreement.items - len(agreement.differing)
    return f"The raters{within} agree on {agreed:,} of {counted(agreement.items, 'item')}{alpha}."


def notice(reading: Input) -> Notice:
    """Return a note on how the tables were read. `reading` is an answer's `input`."""
    of_models = [table for table in reading.tables if table.part == "scores"]
    is_of_several = len(of_models) > 1 or any("system" in table.columns for table in of_models)
    sentences = list(map(_table, reading.tables))
    for model, whose in _WHOSE.items():
        cuts = [cut for cut in reading.thresholds if cut.model == model]
        ways = [_CUTS[cut.source].format(cut.threshold) for cut in cuts]
        if ways and not (model == "scores" and is_of_several):
            sentences.append(f"{whose} {'decides in several ways' if ways[1:] else ways[0]}.")
    agreement = sorted(reading.agreement, key=lambda raters: raters.agreed)
    sentences += map(_raters, agreement[:_MOST_AGREEMENTS])
    if rest := agreement[_MOST_AGREEMENTS:]:
        sentences.append(f"In the other {len(rest):,} they agree at least as often.")
    return Notice("input", False, " ".join(sentences), ())
