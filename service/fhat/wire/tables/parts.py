"""The kinds of table, and the field that each of their columns fills. All follows from `requests`."""

from dataclasses import dataclass

from fhat.wire.fields import Role, marked
from fhat.wire.item_fields import ROLES, Baseline, CategoryFields, Reference, Training
from fhat.wire.kinds import Kind
from fhat.wire.model import Model


@dataclass(frozen=True)
class Slot:
    """What a table's column is read as, and where it goes."""

    role: str
    path: tuple[str, ...]
    """The path of its field, within a category."""
    cells: str
    shared: bool = False
    """Whether it is one column in wide form, where other roles have one per class."""


def _columns(model: type[Model], *path: str, prefix: str = "") -> list[Slot]:
    """Return the slots of the model's columns, but for ids and labels, which are joined and merged."""
    columns = []
    for name, kind in marked(model, Kind).items():
        role = ROLES.get(name, Role(name))
        if name not in ("ids", "labels", "probabilities"):
            columns.append(Slot(prefix + role.name, (*path, name), kind.cells, role.shared))
    return columns


ID = Slot("id", ("ids",), "names", shared=True)
BASELINE_SCORE = Slot("baseline_score", ("baseline", "scores"), "numbers")
PARTS = {
    "scores": _columns(CategoryFields) + _columns(Baseline, "baseline", prefix="baseline_"),
    "reference": _columns(Reference, "reference"),
    "training": _columns(Training, "training"),
    "baseline": _columns(Baseline, "baseline"),
    "plan_scores": [
        Slot("score", ("plan_scores",), "numbers"),
        Slot("decision", ("plan_decisions",), "decisions"),
    ],
    "labels": [],
}
