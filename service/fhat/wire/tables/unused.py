"""Unused columns whose names suggest a role. None is used until `columns` names it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from fhat.stats.types import Notice
from fhat.wire.answers import NO_ANSWER, key_of
from fhat.wire.errors import InputError
from fhat.wire.layout import USUAL_NAMES
from fhat.wire.names import closest, heading_key
from fhat.wire.reading import TableDoubt
from fhat.wire.tables import cells
from fhat.wire.tables.sheet import Sheet
from fhat.words import say

OF_THE_SAMPLE = ("cluster", "weight")
"""The roles that say how the items were drawn, and that a second table may hold."""
_LIKE_CLUSTERS = re.compile("clusters?")
_KIND = "((sample|sampling|survey|case|row|item|instance|example|design|importance|final|person|obs)[_.]?)?"
LIKE_WEIGHTS = re.compile(f"({_KIND}|[fp]|freq_)(weights?|wg?h?t)|wts|ipt?w")
_LIKE_MULTIPLES = re.compile(
    f"{_KIND}(w|freqs?|frequency|frequencies|cnt|counts?)|n|num|multiplicity|"
    "(n|num)[_.]?(items|rows|obs|cases|samples|examples|copies)|((n|num)[_.]?)?(occurrences|repeats|duplicates)"
)
"""The names that counts and weights both go by."""
_ANY_NAME = re.compile(".+")
_MISSPELT = 0.8
"""The likeness of a name to a slip for it. That of `y_pred` to `y_true` is two thirds."""
_LIKE_SPLITS = re.compile("(.*_)?(split|set|subset|dataset|partition|phase|stage|fold)")
_OF_TRAINING = {"train", "training"}
_LIKE_SPLIT_MARKS = re.compile("(is|in)_?(train|training|test|holdout|held_out)(_set)?")
_LIKE_A_JUDGE = re.compile("judge")
_LIKE_ANSWERS = re.compile("answers?")
_MOST_ANSWERS = 3
"""The most different answers to a yes-or-no question: yes, no, and a word for not knowing."""
_BESIDE_THE_SCORES = ("judge", "count", "stratum", "inclusion_probability")


def refuse_misplaced(scores: Sheet, others: Sequence[Sheet], has_plan: bool) -> None:
    """Refuse a column that describes the items, if it is in one of the `others` and not beside the scores.

    `others` are tables of the same items. All but the plan's may hold clusters and weights. Counts and
    chances change every estimate, so their usual names are looked for too. A plan has no use for chances.
    """
    by_name = ("count",) if has_plan else ("count", "inclusion_probability")
    for role in (*OF_THE_SAMPLE, *_BESIDE_THE_SCORES):
        chosen = scores.layout.columns.get(role)
        names = [chosen] if chosen else USUAL_NAMES[role] if chosen is None and role in by_name else ()
        names = [name for name in names if chosen or name not in scores.layout.chosen]
        if not names or "*" in names[0] or scores.named(*names) is not None:
            continue
        holders = [(sheet, at) for sheet in others if (at := sheet.named(*names)) is not None]
        if role in OF_THE_SAMPLE and any(sheet.grid.source.part != "plan_scores" for sheet, _ in holders):
            continue
        for sheet, at in holders:
            key = "column_misplaced" if chosen else "column_misplaced.by_name"
            raise sheet.grid.error(
                say(key, name=sheet.grid.names[at], role=role, table=scores.grid.source.name)
            )


def refuse_stand_in(sheet: Sheet, has_others: bool) -> None:
    """Refuse the usual column of labels in place of the one that `columns` names, where that is in doubt.

    The name may be misspelt. And where other tables are sent, a mostly full column beside the scores may well
    be the model's own output.
    """
    name = sheet.layout.columns.get("label")
    if not name or "*" in name or sheet.named(name) is not None or (at := sheet.find("label")) is None:
        return
    if closest(name, sheet.unused(_ANY_NAME), _MISSPELT):
        raise sheet.missing("label")
    words = sheet.column(at).words
    is_blank = np.array([key_of(word) in NO_ANSWER for word in words.values])[words.codes]
    if has_others and is_blank.mean() < 0.5 and sheet.grid.source.part == "scores":
        raise sheet.grid.error(say("label_may_be_decision", name=name, label=sheet.grid.names[at]), None, at)


def refuse_question_as_label(sheet: Sheet) -> None:
    """Refuse labels that are all one word beside a column of answers, as Prodigy writes its questions."""
    if "label" in sheet.layout.columns or (at := sheet.find("label")) is None:
        return
    for name in sheet.unused(_LIKE_ANSWERS):
        if heading_key(name) in sheet.layout.chosen:
            continue
        try:
            asked = sheet.words_in(at)
            answered = sheet.words_in(sheet.grid.names.index(name))
        except InputError:  # They are free text.
            continue
        if "reject" in answered or (len(asked) == 1 and 2 <= len(answered) <= _MOST_ANSWERS):
            raise sheet.grid.error(
                say("label_may_be_question", name=name, label=sheet.grid.names[at]), None, at
            )


def _could_be_weights(sheet: Sheet, at: int) -> bool:
    """Tell whether the column holds different numbers from 0 up, perhaps with gaps."""
    try:
        weights = cells.numbers(sheet.grid, at)
    except InputError:
        return cells.has_numbers(sheet.grid, at)
    return bool(0 <= weights.min() < weights.max())


def _could_be_counts(sheet: Sheet, at: int) -> bool:
    """Tell whether the column holds whole numbers, in a table that may have counts and has none."""
    if sheet.grid.source.part not in ("scores", "reference") or sheet.find("count") is not None:
        return False
    try:
        counts = cells.numbers(sheet.grid, at)
    except InputError:
        return False
    return bool(counts.min() >= 1 and (counts % 1 == 0).all())


def _suggested_roles(sheet: Sheet) -> Iterator[tuple[str, str]]:
    """Yield the role and the name of each unused column that may say how the items were drawn.

    Where either would fit, counts come before weights, which need a random sample that is fully labelled.
    """
    for name in sheet.unused(_LIKE_CLUSTERS):
        yield "cluster", name
    multiples = sheet.unused(_LIKE_MULTIPLES)
    for name in (*sheet.unused(LIKE_WEIGHTS), *multiples):
        at = sheet.grid.names.index(name)
        if _could_be_weights(sheet, at):
            yield "count" if name in multiples and _could_be_counts(sheet, at) else "weight", name


def _marks_training(sheet: Sheet, name: str) -> bool:
    """Tell whether the column sets some rows apart as those that the model was trained on."""
    try:
        words = sheet.words_in(sheet.grid.names.index(name))
    except InputError:
        return False
    return len(words) > 1 and bool(_OF_TRAINING & words or _LIKE_SPLIT_MARKS.fullmatch(heading_key(name)))


def doubts(sheet: Sheet) -> Iterator[TableDoubt]:
    """Yield a doubt for each unused column that is named like clusters, weights, counts or a split."""
    if sheet.grid.source.part not in ("scores", "reference", "labels", "baseline"):
        return
    for name in (*sheet.unused(_LIKE_SPLITS), *sheet.unused(_LIKE_SPLIT_MARKS)):
        if sheet.layout.columns.get("held_out") != "" and _marks_training(sheet, name):
            yield TableDoubt.of(Notice.of("training_rows", name=name))
    for role, name in _suggested_roles(sheet):
        if role not in sheet.layout.columns:
            notice = Notice.of("column_unused", name=name, role=role, effect=say(f"effect_of_{role}"))
            yield TableDoubt.of(notice, role, name)


def notices(sheet: Sheet) -> Iterator[Notice]:
    """Yield notices on a column named like a judge, and on a table without another's clusters or weights."""
    part, columns = sheet.grid.source.part, sheet.layout.columns
    is_of_items = part in ("scores", "reference", "labels")
    if is_of_items and "judge" not in columns and (names := sheet.unused(_LIKE_A_JUDGE)):
        yield Notice.of(
            "column_unused.judge_elsewhere" if part == "labels" else "column_unused.judge", name=names[0]
        )
    for role in OF_THE_SAMPLE if part in ("scores", "reference") else ():
        is_of_use = role == "cluster" or sheet.find("label") is not None
        if (
            (name := columns.get(role))
            and is_of_use
            and sheet.find(role) is None
            and role not in sheet.borrowed
        ):
            yield Notice.of(f"option_unused.{role}", table=sheet.grid.source.name, name=name)
