"""The options that would read a table in which no scores were found. They are offered, never assumed."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from numpy.typing import NDArray

from fhat.wire.answers import first_list, is_no, is_record, is_yes
from fhat.wire.errors import InputError
from fhat.wire.layout import RUN_ROLES, USUAL_NAMES
from fhat.wire.names import LIKE_DECISIONS, LIKE_LABELS, heading_key, is_row_index, name_key
from fhat.wire.tables import cells
from fhat.wire.tables.sheet import Sheet
from fhat.wire.tables.vectors import holds_vectors, sum_to_one
from fhat.words import option, say

_MOST_COLUMNS = 100
"""The most columns that are read just to give advice. A longer list of classes would not be typed anyway."""
_LIKE_SCORES = re.compile(r".*(prob|score|conf).*|p")
_LIKE_COSTS = re.compile(r".*(time|latency|duration|seconds|cost|price).*")
"""The names of what a model's call took, which may lie between 0 and 1 too."""
_DECIMAL = re.compile(r"-?\d*[.,]\d+(e-?\d+)?")
_Options = dict[str, str]


def no_scores(sheet: Sheet, others: Sequence[Sheet]) -> InputError:
    """Return the error for a table without scores. One of the `others` may hold its labels.

    Its flaw has the options to propose, which `proposed` words once they have been tried.
    """
    grid = sheet.grid
    if any(_DECIMAL.fullmatch(name.strip()) for name in grid.names):
        return grid.error(say("header_missing"))
    is_small = len(grid.names) <= _MOST_COLUMNS and len(grid.names) * len(grid) <= sheet.limits.max_rows
    options = _options(sheet, others) if is_small else {}
    key = "name_the_model" if sheet.find("label") is None else "name_the_model.work_list"
    return sheet.missing("score", say(key)).changed(lambda flaw: replace(flaw, options=options))


def proposed(sheet: Sheet, options: Mapping[str, str]) -> InputError:
    """Return the error that offers options under which the table has been read."""
    said = " and ".join(option(name, value) for name, value in options.items())
    truth = dict(pair.split("=", 1) for pair in options.get("columns", "").split(",") if pair).get("label")
    is_guess = truth in sheet.grid.names and not _like(LIKE_LABELS, [truth or ""])
    error = sheet.missing(
        "score", say("proposal.truth" if is_guess else "proposal", truth=truth, options=said)
    )
    return error.changed(lambda flaw: replace(flaw, options=options))


def _like(pattern: re.Pattern[str], names: Iterable[str]) -> list[str]:
    return [name for name in names if pattern.fullmatch(heading_key(name))]


def _only(names: list[str]) -> str | None:
    return names[0] if len(names) == 1 else None


@dataclass
class _Columns:
    """A table's labels and its columns without a role, by what they hold."""

    numbers: list[str] = field(default_factory=list)
    shares: dict[str, NDArray[Any]] = field(default_factory=dict)
    """The columns of numbers that could be probabilities."""
    words: dict[str, set[str]] = field(default_factory=dict)
    """The columns that could be labels or decisions, whole numbers too, each with its values."""
    vectors: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, sheet: Sheet) -> "_Columns":
        found = cls()
        for at, name in enumerate(sheet.grid.names):
            is_taken = sheet.layout.recognised([name]) and heading_key(name) not in RUN_ROLES
            is_free = not is_taken and not is_row_index(name)
            can_be_typed = len(name) <= sheet.limits.max_name_length and "," not in name
            if can_be_typed and (is_free or at == sheet.find("label")):
                found._add(sheet, at, name)
        return found

    def _add(self, sheet: Sheet, at: int, name: str) -> None:
        grid = sheet.grid
        if _like(_LIKE_SCORES, [name]) and holds_vectors(grid, at):
            self.vectors.append(name)
            return
        with suppress(InputError):
            values = cells.numbers(grid, at)
            self.numbers.append(name)
            if (values % 1).any():
                if values.min() >= 0 and values.max() <= 1:
                    self.shares[name] = values
                return
        with suppress(InputError):
            if not is_record(grid.column(at)[0].as_py()):  # Its fields are columns of their own.
                self.words[name] = sheet.words_in(at)

    def said(self, name: str | None) -> set[str]:
        """Return the words in a column, if it has any."""
        return self.words.get(name or "", set())

    def saying(self, words: set[str], besides: str | None) -> str | None:
        """Return the one other column that has just these words, if they are several."""
        return _only(
            [name for name, said in self.words.items() if said == words and len(said) > 1 and name != besides]
        )


def _options(sheet: Sheet, others: Sequence[Sheet]) -> _Options:
    """Return the options to propose, which are empty if no column looks like the model's."""
    found = _Columns.of(sheet)
    answers = _answers(sheet, others)
    at = sheet.find("label")
    known = None if at is None else sheet.grid.names[at]
    named = [name for name in found.words if name != known]
    decision = _only(_like(LIKE_DECISIONS, named))
    label = known or _label_among([name for name in named if name != decision], decision)
    label = label or found.saying(found.said(decision), besides=decision)
    score, options = _scores(found, label, decision)
    if not (score or options or decision):
        # A submission has its answers under the name of the solution's labels.
        decision = _only([name for name in found.words if name in answers])
    if not (score or options or decision):
        decision = found.saying(found.said(label) or _answered(others), besides=label)
    if not (score or options or decision):
        return {}
    if label in (None, score, decision):
        label = _label_elsewhere(answers, sheet, score or decision)
    if not score and first_list(sorted(found.said(decision))):
        options["task"] = "multilabel"
    columns = {"label": label, "decision": decision, "score": score}
    if label == known and label not in (score, decision):
        del columns["label"]
    pairs = [f"{role}={name}" for role, name in columns.items() if name and role not in sheet.layout.columns]
    return ({"columns": ",".join(pairs)} if pairs else {}) | options


def _answers(sheet: Sheet, others: Sequence[Sheet]) -> list[str]:
    """Return the columns of the tables of labels, but for those that find the item."""
    tables = [table for table in others if table.grid.source.part == "labels"]
    return [
        name
        for table in tables
        for at, name in enumerate(table.grid.names)
        if at == table.find("label") or not (sheet.layout.recognised([name]) or is_row_index(name))
    ]


def _answered(others: Sequence[Sheet]) -> set[str]:
    """Return the words in the tables of labels."""
    found: set[str] = set()
    for sheet in others:
        if sheet.grid.source.part == "labels" and (at := sheet.find("label")) is not None:
            found |= sheet.words_in(at)
    return found


def _label_among(names: list[str], decision: str | None) -> str | None:
    """Return the column of labels, known by its name, or as `late` stands beside `predicted_late`."""
    return _only(_like(LIKE_LABELS, names)) or _only([name for name in names if name in (decision or "")])


def _label_elsewhere(answers: list[str], sheet: Sheet, model: str | None) -> str | None:
    """Return the column of a second table that needs naming as the label. `model` has the model's output."""
    if model in answers:
        return model
    if any(heading_key(name) in USUAL_NAMES["label"] for name in answers):
        return None
    own = [name for name in answers if name not in sheet.grid.names]
    if len(own) < len(answers) - 1:
        return None  # It has a column per class.
    return _only(_like(LIKE_LABELS, own)) or _only(own)


def _scores(found: _Columns, label: str | None, decision: str | None) -> tuple[str | None, _Options]:
    """Return the name or the pattern of the scores' columns, and what else it takes to read them."""
    if (pattern := _pattern(found, found.said(label or decision))) is not None:
        return pattern, {}
    if classes := _classes(found, label, decision):
        if yes := _yes_of_two(classes):
            return yes, {}
        is_multiclass = found.said(label) or sum_to_one(found.shares.values())
        return None, {"classes": ",".join(classes)} | ({} if is_multiclass else {"task": "multilabel"})
    if vector := _only(found.vectors):
        return vector, {}
    score = _only(_like(_LIKE_SCORES, found.shares))
    if decision is None:
        return score or _only([name for name in found.shares if not _like(_LIKE_COSTS, [name])]), {}
    if score is None:
        return None, {}
    # One score can serve more than two classes in no other way, nor two if it is never low.
    is_confidence = len(found.said(decision)) > 2 or found.shares[score].min() >= 0.5
    return score, {"score_of": "decision"} if is_confidence else {}


def _pattern(found: _Columns, classes: set[str]) -> str | None:
    """Return the pattern of columns that end in the classes' names: `p_*` for `p_cat` and `p_dog`.

    If the classes are a yes and a no, return the column of the yes, such as `p_yes`.
    """
    first = next(iter(found.shares), "") if len(classes) > 1 else ""
    for prefix in (first[:length] for length in range(1, len(first))):
        family = [name for name in found.shares if name.startswith(prefix)]
        by_class = {name_key(name.removeprefix(prefix)): name for name in family}
        if not classes <= by_class.keys():
            continue
        return by_class[yes] if (yes := _yes_of_two(by_class)) else f"{prefix}*"
    return None


def _yes_of_two(classes: Collection[str]) -> str | None:
    """Return the yes, if the classes are a yes and a no."""
    is_binary = len(classes) == 2 and any(map(is_no, classes))
    return _only(list(filter(is_yes, classes))) if is_binary else None


def _classes(found: _Columns, label: str | None, decision: str | None) -> list[str]:
    """Return the columns of scores, if there is one per class."""
    said = found.said(label)
    names = [name for name in found.numbers if name in found.shares or name_key(name) in said]
    if len(names) < 2:
        return []
    if said:
        return names if said <= set(map(name_key, names)) else []
    return names if not decision or sum_to_one(found.shares.values()) else []
