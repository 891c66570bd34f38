"""The options that say how to read a table, and the names by which its columns are known."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from fhat.wire.answers import is_no, is_number, is_yes
from fhat.wire.errors import InputError
from fhat.wire.item_fields import ROLES
from fhat.wire.names import heading_key, nearest
from fhat.wire.table_options import Raters
from fhat.words import say

RUN_ROLES = ("method", "trial", "estimate", "truth", "low", "high")
"""The roles of the columns in a backtest's table, and in no other."""
USUAL_NAMES: dict[str, tuple[str, ...]] = {
    "score": ("score", "scores"),
    "label": ("label", "labels"),
    "id": ("id", "ids"),
    "position": ("position",),
    "category": ("category", "categories"),
    "decision": ("decision", "decisions"),
    "count": ("count", "counts"),
    "stratum": ("stratum", "strata"),
    "inclusion_probability": ("inclusion_probability", "inclusion_probabilities"),
    "baseline_score": ("baseline_score", "baseline_scores"),
    "baseline_decision": ("baseline_decision", "baseline_decisions"),
    "plan_score": ("plan_score", "plan_scores"),
    "plan_decision": ("plan_decision", "plan_decisions"),
    **{role: (role,) for role in ("member", "held_out", "system", *RUN_ROLES)},
}
"""The roles that a column takes by its name alone. This list is closed: any other role needs `columns`,
so that a table which happens to have a column of that name keeps its answer."""

_MAIN_ROLES = ("score", "decision", "label", "estimate")
_ANSWERS = ("decision", "baseline_decision", "label")
HEADER_ROWS = 50
"""How far down a header is looked for. A title and notes above it take a few lines."""
_LEGEND_ROWS = 12
"""A legend of ten classes fits into so many rows, with the empty one below it."""
_EVERY_ROLE = dict.fromkeys(
    [
        "score",
        "label",
        "cluster",
        "weight",
        "judge",
        "rater",
        *USUAL_NAMES,
        *(role.name for role in ROLES.values()),
    ]
)


def _is_filled(row: Sequence[str]) -> bool:
    return any(map(str.strip, row))


def _is_legend(heading: Sequence[str], later: Sequence[Sequence[str]]) -> bool:
    """Tell whether this heads just a few rows above another table, which does not have all of its names."""
    size = len(list(takewhile(_is_filled, later)))
    if not 0 < size < _LEGEND_ROWS or not any(map(_is_filled, later[size:])):
        return False
    names = set(map(heading_key, filter(None, heading)))
    return not any(names <= set(map(heading_key, row)) for row in later)


@dataclass(frozen=True)
class Layout:
    """The options that the readers of tables go by."""

    columns: dict[str, str] = field(default_factory=dict)
    """A role's column, where it is not the usual one. `*` stands for a class, and "" for no column."""
    classes: list[str] = field(default_factory=list)
    by: list[str] = field(default_factory=list)
    explain: list[str] = field(default_factory=list)
    positive: str | None = None
    ignore_label: int | str | None = None
    encoding: str | None = None
    raters: Raters | None = None
    """What an item's label is when its raters differ."""

    def __post_init__(self) -> None:
        for role in self.columns:
            if role not in _EVERY_ROLE:
                raise InputError("/columns", say("role_unknown", role=role, hint=nearest(role, _EVERY_ROLE)))

    @cached_property
    def chosen(self) -> set[str]:
        """The keys of the names in `columns`."""
        return {heading_key(name) for name in self.columns.values() if name}

    @cached_property
    def taken(self) -> set[str]:
        """The keys of all names that give a column a role."""
        return self.chosen.union(*USUAL_NAMES.values())

    @cached_property
    def _known(self) -> tuple[set[str], tuple[str, ...]]:
        known = self.taken | {heading_key(name) for name in self.classes if name}
        return known, ("score_", "label_", *(key.partition("*")[0] for key in known if key.find("*") > 0))

    def recognised(self, names: Iterable[str]) -> int:
        """Return how many of `names` are those of columns that have a role."""
        known, families = self._known
        keys = map(heading_key, names)
        return sum(key in known or (key.startswith(families) and not re.search("[,;|]", key)) for key in keys)

    def rank_as_header(self, row: Sequence[str]) -> tuple[bool, int, int]:
        """Return how much the row looks like a header: by our names in it, and then by its cells.

        Several roles' names outrank any number of classes' names, which a row of labels has too.
        """
        cells = [cell for cell in row if cell.strip()]
        ours = self.recognised(cells)
        has_roles = len(self.taken.intersection(map(heading_key, cells))) > 1
        return (has_roles, ours, len(cells)) if ours else (False, 0, min(len(cells), 2))

    def names_the_model(self, names: Iterable[str]) -> bool:
        """Tell whether these names have that of the scores, the decisions or the labels."""
        keys = list(map(heading_key, names))
        chosen = (self.columns.get(role) or name for role in _MAIN_ROLES for name in USUAL_NAMES[role])
        return (
            any(heading_key(name) in keys for name in chosen)
            or sum(key.startswith("score_") for key in keys) > 1
        )

    def may_all_be_empty(self, names: Sequence[str]) -> bool:
        """Tell whether an item may leave all these columns empty, as a failed answer without a label does."""
        answers = {
            heading_key(self.columns.get(role) or name) for role in _ANSWERS for name in USUAL_NAMES[role]
        }
        keys = set(map(heading_key, names))
        by_class = {role: self._by_class(role, keys) for role in _ANSWERS}
        decision = heading_key(self.columns.get("decision") or "decision")
        if by_class["decision"] or decision in keys:
            answers = answers.union(*by_class.values())
        return len(names) == 1 or keys <= answers

    def _by_class(self, role: str, keys: set[str]) -> set[str]:
        """Return the keys that are the role's columns for several classes, if there are such."""
        before, star, after = heading_key(self.columns.get(role) or f"{role}_*").partition("*")
        found = {key for key in keys if star and key.startswith(before) and key.endswith(after)}
        return found if len(found) > 1 else set()

    def heads_rows(self, rows: Sequence[Sequence[str]], at: int) -> bool:
        """Tell whether row `at` is plainly a header: it names the model, and an item stands below it.

        All that follows such a row is data, even a line that looks more like a header.
        """
        row, later = rows[at], rows[at + 1 :]
        if not self.names_the_model(row):
            return False
        below = next(filter(_is_filled, later), [])
        if len(below) != len(row) or self.names_the_model(below) or _is_legend(row, later):
            return False
        has_roles, _, _ = self.rank_as_header(row)
        named = [cell for name, cell in zip(row, below, strict=True) if self.recognised([name])]
        return has_roles or any(is_number(cell) or is_yes(cell) or is_no(cell) for cell in named)

    def header_among(self, rows: Sequence[Sequence[str]]) -> int:
        """Return which of a table's first rows is its header.

        Unless a row names the model's output or the labels, that is the first that is as wide as the table,
        or one above it.
        """
        plain = next((at for at in range(len(rows)) if self.heads_rows(rows, at)), len(rows) - 1)
        ((width, _),) = Counter(len(row) for row in rows if row).most_common(1) or [(0, 0)]
        is_full = (len(row) >= width > 1 and all(map(str.strip, row[1:width])) for row in rows[:plain])
        last = next((at for at, full in enumerate(is_full) if full), plain)
        naming = [at for at, row in enumerate(rows[: plain + 1]) if self.names_the_model(row)]
        return max([*range(last + 1), *naming], key=lambda at: self.rank_as_header(rows[at]))
