"""Which of a table's columns has which role."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal

import pyarrow as pa

from fhat.wire.answers import is_yes
from fhat.wire.errors import InputError
from fhat.wire.formats.grid import Grid
from fhat.wire.layout import USUAL_NAMES
from fhat.wire.names import heading_key, is_row_index, name_key, nearest, tidy
from fhat.wire.reading import Agreement
from fhat.wire.tables import cells
from fhat.wire.tables.rows import TableColumn
from fhat.wire.tables.vectors import column_of_names, holds_vectors, spread, sum_to_one
from fhat.wire.vocabulary import Vocabulary
from fhat.words import Message, say, shown

ROW_INDEX = "index"
"""What `columns` calls a data frame's row numbers, which have no name of their own."""
_MANY_ROWS = 2_000_000
"""Below so many rows, the memory that Arrow keeps is not worth the time that it takes to give it back."""


class Sheet:
    """A grid, with its columns found by role."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.layout, self.limits = grid, grid.source.layout, grid.source.limits
        self.vocabulary = Vocabulary(self.limits, self.layout.positive, self.layout.ignore_label)
        self.used: set[int] = set()
        """The columns that have been found to have a role."""
        self.joined_by: Literal["id", "position", "order"] | None = None
        self.borrowed: set[str] = set()
        """The roles for which a second table has the column that this one lacks."""
        self.agreement: list[Agreement] = []
        self._is_first = grid.source.part == "scores"
        self._by_key: dict[str, list[int]] = {}
        for at, name in enumerate(grid.names):
            self._by_key.setdefault(heading_key(name), []).append(at)
        if indexes := [at for at, name in enumerate(grid.names) if is_row_index(name)]:
            self._by_key.setdefault(ROW_INDEX, indexes[:1])
        self._families: dict[str, dict[str, int]] = {}
        self._roles: dict[str, int | None] = {}
        self._read: dict[object, Any] = {}

    def spread_scores(self) -> None:
        """Give each class a column of its own, if one cell holds the scores of all."""
        at = None if self.grid.source.part == "labels" else self.find("score")
        if at is None or not holds_vectors(self.grid, at):
            return
        names_at = column_of_names(self.grid, at, self._labelled)
        self.grid, columns = spread(self.grid, at, self.layout.classes, names_at)
        if names_at is not None:
            # A zero-shot pipeline calls it `labels`, and as the truth it would make every flag right.
            self._by_key[heading_key(self.grid.names[names_at])].remove(names_at)
            self._roles.pop("label", None)
            self.used.add(names_at)
        self.used |= {at, *columns.values()}
        is_binary = self._last_is_yes(columns)
        self._roles["score"] = max(columns.values()) if is_binary else None
        self._families["score"] = {} if is_binary else columns

    def _labelled(self) -> set[str]:
        at = self.find("label")
        return set() if at is None else self.words_in(at)

    def _last_is_yes(self, columns: dict[str, int]) -> bool:
        """Tell whether a list's last score says it all. Of two logits, only the difference does."""
        if self.layout.classes or list(columns) not in (["0"], ["0", "1"]):
            return False
        if len(columns) == 1:
            return True
        if not is_yes(self.layout.positive or "1"):
            return False  # It could be either of the two.
        return sum_to_one(self.read(cells.numbers, at) for at in columns.values())

    def _once(self, read: Callable[[], Any], *key: object) -> Any:
        """Return what is read, which is kept for all categories and systems that read it on equal terms."""
        terms = tuple(
            tuple(term) if isinstance(term, list) else term for term in key if term is not self.vocabulary
        )
        if terms not in self._read:
            self._read[terms] = read()
        return self._read[terms]

    def read(self, reader: Callable[..., Any], at: object, *more: object) -> Any:
        """Return what `reader` makes of a column."""
        return self._once(lambda: reader(self.grid, at, *more), reader, at, *more)

    def column(self, at: int) -> TableColumn:
        """Return a column's cells as they are."""
        column: TableColumn = self.read(TableColumn.of, at)
        return column

    def answers(self, reader: Callable[..., Any], at: int, *more: object) -> Any:
        """Return what a method of the `vocabulary` makes of a column."""
        return self._once(lambda: reader(self.vocabulary, self.column(at), *more), reader, at, *more)

    def words_in(self, at: int, as_lists: bool = False) -> set[str]:
        """Return the keys of the names that a column has, without those that mean no answer."""
        return set(map(name_key, self.vocabulary.names_in(self.column(at), as_lists)))

    def named(self, *names: str) -> int | None:
        """Return the one column that has one of these names, in any letter case."""
        found = [at for key in dict.fromkeys(map(heading_key, names)) for at in self._by_key.get(key, ())]
        if len(found) > 1 and not all(
            self.grid.column(at).equals(self.grid.column(found[0])) for at in found
        ):
            exact = [at for at in found if self.grid.names[at] == names[0]]
            if len(names) > 1 or len(exact) != 1:
                both = " and ".join(f"{shown(self.grid.names[at])} (column {at + 1})" for at in found[:2])
                raise self.grid.error(say("columns_alike", both=both))
            found = exact
        self.used.update(found[1:])
        return found[0] if found else None

    def find(self, role: str) -> int | None:
        """Return the role's column. A second table may use the usual name although the first does not."""
        if role not in self._roles:
            self._roles[role] = self._find(role)
        return self._roles[role]

    def _find(self, role: str) -> int | None:
        chosen = self.layout.columns.get(role)
        if chosen == "" and (role != "label" or self._is_first):
            return None
        at = self.named(chosen) if chosen else None
        has_model = self.grid.source.part != "labels"
        if role == "label" and has_model and at in (self.find("score"), self.find("decision")):
            at = None  # A submission's answers have the name of the solution's labels.
        if at is None and not (chosen and "*" in chosen and self._is_first):
            at = self.named(*(name for name in USUAL_NAMES.get(role, ()) if name not in self.layout.chosen))
        if at is not None:
            self.used.add(at)
        return at

    def require(self, role: str) -> int:
        """Return the role's column, which must be there."""
        at = self.find(role)
        if at is None:
            raise self.missing(role)
        return at

    def forgo(self, role: str) -> None:
        """Go on as if the role had no columns."""
        self._roles[role], self._families[role] = None, {}

    def use(self, role: str, columns: Iterable[int]) -> None:
        """Record further columns of a role that may have several."""
        self._families.setdefault(role, {}).update({self.grid.names[at]: at for at in columns})
        self.used.update(self._families[role].values())

    def unused(self, pattern: re.Pattern[str]) -> list[str]:
        """Return the names like `pattern` among the columns that have no role so far."""
        names = enumerate(self.grid.names)
        return [
            name for at, name in names if at not in self.used and re.fullmatch(pattern, heading_key(name))
        ]

    def roles(self) -> dict[str, list[int]]:
        """Return the columns that have been found, by role."""
        single = {role: [at] for role, at in self._roles.items() if at is not None}
        return single | {role: list(found.values()) for role, found in self._families.items() if found}

    def forget(self) -> None:
        """Free the columns read so far. Arrow would otherwise keep their memory for itself."""
        self._read.clear()
        if len(self.grid) > _MANY_ROWS:
            pa.default_memory_pool().release_unused()

    def missing(self, role: str, remedy: Message | None = None) -> InputError:
        """Return the error for a role that has no column."""
        if not remedy and role in self.layout.chosen and role in self._by_key:
            return self.grid.error(say("role_name_taken", role=role))
        name = self.layout.columns.get(role) or role
        remedy = remedy or say("name_the_column", role=role)
        names = [heading for heading in self.grid.names if not heading.startswith("__index_level_")]
        return self.grid.error(say("column_missing", name=name, names=names, remedy=remedy))

    def family(self, role: str) -> dict[str, int]:
        """Return the role's column for each class: `score_cat` and `score_dog` give `cat` and `dog`."""
        if role not in self._families:
            self._families[role] = self._family(role)
            self.used.update(self._families[role].values())
        return self._families[role]

    def _family(self, role: str) -> dict[str, int]:
        chosen = self.layout.columns.get(role)
        patterns = [chosen] if chosen and "*" in chosen else []
        if role in USUAL_NAMES and (chosen is None or (chosen and not self._is_first)):
            patterns.append(f"{role}_*")
        found = next(filter(None, map(self._matching, patterns)), {})
        found = self._without_decisions(found) if role == "score" and chosen else found
        names = list(map(tidy, self.layout.classes))
        if role == "label" and not found and self.grid.source.part == "labels":
            # A solution has the header of its submission.
            return {name: at for name in names if (at := self.named(name)) is not None}
        if role != "score" or not names:
            return found
        has_columns = found or any(self.named(name) is not None for name in names)
        if not has_columns and (self.find("decision") is not None or self.family("decision")):
            return {}  # They are the classes that the decisions name.
        columns = {}
        for name in names:
            at = found[name] if name in found else self.named(name)
            if at is None:
                remedy = nearest(name, self.grid.names)
                raise self.grid.error(say("class_column_missing.named", name=name, remedy=remedy))
            if name in columns:
                raise InputError("/classes", say("class_twice", name=name))
            columns[name] = at
        return columns

    def _matching(self, pattern: str) -> dict[str, int]:
        before, _, after = (re.escape(piece).replace("_", "[_ -]") for piece in pattern.partition("*"))
        shape = re.compile(f"{before}(.+){after}", re.IGNORECASE | re.DOTALL)
        found: dict[str, int] = {}
        for at, name in enumerate(self.grid.names):
            match = shape.fullmatch(tidy(name))
            if match and heading_key(name) not in self.layout.taken and not is_row_index(name):
                if match[1] in found:
                    raise self.grid.error(say("column_twice", name=name))
                found[match[1]] = at
        return found

    def _without_decisions(self, scores: dict[str, int]) -> dict[str, int]:
        """Return the columns of scores, without one that fits their pattern but names their classes."""
        classes = set(map(name_key, scores))
        for name, at in scores.items() if len(scores) > 2 else ():
            first = self.grid.column(at)[0].as_py()
            if isinstance(first, str) and name_key(first) in classes and not cells.has_numbers(self.grid, at):
                return {other: place for other, place in scores.items() if other != name}
        return scores
