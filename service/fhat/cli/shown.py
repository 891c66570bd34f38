"""Which of a table's columns a labeller sees. Labels that lean on the model cannot judge it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from fhat.stats.types import Ints
from fhat.wire.errors import InputError, pointer
from fhat.wire.layout import USUAL_NAMES
from fhat.wire.names import folded, is_row_index, nearest
from fhat.wire.tables.items import Items
from fhat.words import say

_MODEL_OUTPUT = re.compile(
    r"(?<![a-z])(scores?|probs?|probas?|probabilit(y|ies)|logits?|margins?|preds?|predict\w*|conf|confidence"
    r"|decisions?|flagged|y_?hat|y_?pred|rank|judge\w*|llm\w*)(?![a-z])"
)
_SHARE = re.compile(r"\s*(0?[.,]\d+|[01]([.,]0*)?|\d([.,]\d+)?[eE]-\d+)?\s*")
_READ_BACK = {
    name for role in ("id", "position", "category", "label", "system") for name in USUAL_NAMES[role]
}
_FEW_VALUES = 3
"""A column with no more distinct values than this is a flag (0, 1 or empty), not a probability."""
_COMPARED, _FEWEST_COMPARED = 2000, 30
"""The rows on which a column is held against the model's output. On fewer, it could follow that by chance."""


def texts(column: Any, rows: Sequence[int]) -> list[str]:
    """Return these rows of a pyarrow column, as text."""
    return [text or "" for text in column.take(pa.array(rows, pa.int64())).cast(pa.string()).to_pylist()]


def shown_columns(
    batch: Items, show: Sequence[str], rows: Sequence[int], order: str, notes: list[str]
) -> list[tuple[str, list[str]]]:
    """Return the columns named in `show`, or all that have no role and do not look like a model's output."""
    names = batch.grid.names
    if show:
        found = [(at, texts(batch.grid.column(at), rows)) for at in (_named(batch, n) for n in show if n)]
    else:
        found, hidden = [], []
        for at in _free(batch):
            try:
                cells = texts(batch.grid.column(at), rows)
            except InputError:
                notes.append(say("column_not_shown", name=names[at]).text)
                continue
            if _is_model_output(names[at], cells) or _restates_model(batch, at):
                hidden.append(names[at])
            else:
                found.append((at, cells))
        if hidden:
            notes.append(say("columns_hidden", hidden=hidden).text)
    # The work list is read back as labels, so no column may pass for one of its own.
    ours = (
        _READ_BACK
        | {order}
        | {folded(name) for role, name in batch.sheet.layout.columns.items() if role != "cluster"}
    )
    return [(names[at] + " (source)" * (folded(names[at]) in ours), cells) for at, cells in found]


def _free(batch: Items) -> list[int]:
    for role in ("score", "label", "decision", "member", "baseline_score", "plan_score"):
        if batch.classes or batch.is_wide or role == "member":
            batch.sheet.family(role)
    used = batch.sheet.used - {
        batch.sheet.find("cluster")
    }  # A labeller may need to see the query or the user.
    return [at for at, name in enumerate(batch.grid.names) if at not in used and not is_row_index(name)]


def _is_model_output(name: str, cells: Sequence[str]) -> bool:
    """Tell whether the column is named like a model's output, or holds what could be probabilities."""
    if _MODEL_OUTPUT.search(folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))):
        return True
    return all(map(_SHARE.fullmatch, cells)) and len(set(cells)) > _FEW_VALUES


def _ranks(cells: Sequence[str]) -> Ints:
    """Return each cell's place among the distinct ones, which are compared as numbers if all are."""
    values: Sequence[float] | Sequence[str] = cells
    with suppress(ValueError):
        values = [float(cell.replace(",", ".")) for cell in cells]
    return np.asarray(np.unique(values, return_inverse=True)[1])


def _restates_model(batch: Items, at: int) -> bool:
    """Tell whether the column is made from the scores or the decisions, whatever its name."""
    output = batch.sheet.find("score")
    column = batch.grid.column(at)
    output = batch.sheet.find("decision") if output is None else output
    if output is None or len(column) < _FEWEST_COMPARED:
        return False
    rows = np.unique(np.linspace(0, len(column) - 1, _COMPARED).astype(np.int64)).tolist()
    with suppress(InputError, pa.ArrowException):  # Scores may come as lists.
        outputs = _ranks(texts(batch.grid.column(output), rows))
        ranks = _ranks(texts(column, rows))
        steps = np.diff(ranks[np.lexsort((ranks, outputs))])
        is_monotone = (steps >= 0).all() or (np.diff(ranks[np.lexsort((-ranks, outputs))]) <= 0).all()
        is_banded = np.count_nonzero(steps) == ranks.max() < len(rows) // 2
        return bool(0 < ranks.max() <= outputs.max() and (is_monotone or is_banded))
    return False


def _named(batch: Items, name: str) -> int:
    if (at := batch.sheet.named(name)) is None:
        raise InputError(
            pointer("show"), say("column_missing.shown", name=name, hint=nearest(name, batch.grid.names))
        )
    if at in batch.sheet.roles().get("judge", ()):
        raise InputError(pointer("show"), say("judge_shown", name=name))
    return at
