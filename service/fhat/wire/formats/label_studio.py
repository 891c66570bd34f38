"""Label Studio's exports as tables of labels, and the names that survive the way through it.

Its CSV and JSON-MIN have a row per annotation. Its JSON has one per task, and is brought into their shape.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

import pyarrow as pa

from fhat.wire.answers import SKIP_WORDS
from fhat.wire.formats.grid import Cells, Grid
from fhat.wire.formats.rows import cell_text, grid_of_rows
from fhat.wire.names import heading_key, is_row_index
from fhat.words import say

KEYS = {role: f"fhat_{role}" for role in ("id", "position", "category")}
"""By role, the fields of a task that find its item again. JSON-MIN overwrites one that is named `id`."""
CONTROL = "label"
"""The name of the choices in the labelling config that fhat proposes."""
ORDER = "fhat_order"
_ANNOTATION, RATER = "annotation_id", "annotator"
_ITS_OWN = ("id", _ANNOTATION, RATER, "created_at", "updated_at", "lead_time", "agreement", "history")
"""The columns that an export adds."""
_DATA, _CHOICES = "data_", "_choices"
"""What the JSON reader makes of a task's `data`, and of JSON-MIN's {"choices": [...]}."""
_ANY_QUESTION = ""
"""The key of a cancelled annotation's skip, which holds for whichever question is asked."""
_SKIPPED = SKIP_WORDS[-1]
"""The label of a skipped task. A plain "skip" could be a class."""
_UNLABELLED = "<NA>"
"""The label of a task without annotations. An empty cell could mean "no class", and NA could be a class."""


def field_names(headings: Iterable[str]) -> list[str]:
    """Return for each column a name that a labelling config can refer to and that no export overwrites."""
    taken = {*_ITS_OWN, *KEYS.values(), CONTROL, ORDER}
    names = []
    for heading in headings:
        name = re.sub(r"\W+", "_", heading, flags=re.ASCII).strip("_") or "column"
        while name.lower() in taken:
            name += "_source"
        taken.add(name.lower())
        names.append(name)
    return names


def is_export(grid: Grid) -> bool:
    """Tell whether this is a table of labels with a row per annotation, as Label Studio writes it."""
    return grid.source.part == "labels" and {_ANNOTATION, RATER} <= set(grid.names)


def may_be_task_numbers(grid: Grid, at: int) -> bool:
    """Tell whether the column may hold Label Studio's numbers for the tasks, and not the items' ids."""
    return is_export(grid) and grid.names[at] == "id" and all(map(str.isdecimal, _texts(grid, "id")))


def data_columns(grid: Grid) -> list[int]:
    """Return the places of the columns that may have come in with the tasks."""
    return [at for at, name in enumerate(grid.names) if name not in _ITS_OWN and not is_row_index(name)]


def as_labels(grid: Grid, scores: Grid, settings: Mapping[str, Any]) -> Grid:
    """Return an export with plain labels and with `columns` that name its roles, or any other table as it is.

    The tasks may have brought along the columns of `scores`, which are then no labels.
    """
    if _has_tasks(grid):
        grid, controls = _by_annotation(grid)
        knows_answers = True
    elif is_export(grid):
        grid = _choices_together(grid)
        controls = _controls(grid, scores.names if scores.source.part == "scores" else ())
        knows_answers = not set(KEYS.values()).isdisjoint(grid.names)
    else:
        return grid
    # In a flat export of other tasks than ours, any column may have come in with the tasks.
    usual = CONTROL if knows_answers or not _find(scores.names, CONTROL) else None
    annotated = _annotated(grid)
    columns = grid.source.layout.columns | _keys(grid)
    if knows_answers and _needs_raters(grid, annotated):
        columns["rater"] = RATER
    if questions := _per_class(controls, columns.get("label")):
        return _with_labels(grid, columns, questions, as_lists=False)
    columns["label"] = _control(grid, controls, usual) if annotated else CONTROL
    is_long = _find(grid.names, columns.get("category", "category"))
    as_lists = settings.get("task") == "multilabel" and not is_long
    return _with_labels(grid, columns, [columns["label"]], as_lists)


def _annotated(grid: Grid) -> list[int]:
    """Return the rows that are annotations. The others are tasks without any."""
    return [row for row, text in enumerate(_texts(grid, _ANNOTATION)) if text]


def _with_labels(grid: Grid, columns: dict[str, str], questions: Sequence[str], as_lists: bool) -> Grid:
    """Return the grid with plain labels in the columns `questions`, and with `columns` as its option."""
    plain = {name: _labels(grid, name, as_lists) for name in questions}
    names = [*grid.names, *(name for name in plain if name not in grid.names)]

    def column(at: int) -> Cells:
        return plain[names[at]] if names[at] in plain else grid.column(at)

    layout = replace(grid.source.layout, columns=columns)
    return replace(grid, source=replace(grid.source, layout=layout), names=names, column=column)


def _keys(grid: Grid) -> dict[str, str]:
    """Return by role the columns that find the item, where some are better than Label Studio's `id`."""
    keys = {role: name for role, name in KEYS.items() if name in grid.names}
    chosen = grid.source.layout.columns.get("id", "id")
    if f"{_DATA}id" in grid.names and chosen and _find(grid.names, chosen) in ("id", None):
        keys.setdefault("id", f"{_DATA}id")
    return keys


def _needs_raters(grid: Grid, annotated: Sequence[int]) -> bool:
    """Tell whether a task has several annotations, and `columns` does not settle whose they are."""
    chosen = grid.source.layout.columns.get("rater")
    if "id" not in grid.names or chosen == "" or _find(grid.names, chosen):
        return False
    tasks = _texts(grid, "id")
    return len({tasks[row] for row in annotated}) < len(annotated)


def _per_class(controls: Sequence[str], chosen: str | None) -> list[str]:
    """Return the questions, if there is one for each class, as in a wide table."""
    if _find(controls, chosen) or _find(controls, CONTROL):
        return []
    pattern = heading_key(chosen) if chosen and "*" in chosen else "label_*"
    return [name for name in controls if fnmatchcase(heading_key(name), pattern)]


def _texts(grid: Grid, name: str) -> list[str]:
    """Return a column's cells as text. An export leaves out a column that would be empty."""
    if name not in grid.names:
        return [""] * len(grid)
    return [text or "" for text in grid.column(grid.names.index(name)).cast(pa.string()).to_pylist()]


def _find(names: Iterable[str], wanted: str | None) -> str | None:
    return next((name for name in names if wanted and heading_key(name) == heading_key(wanted)), None)


def _has_tasks(grid: Grid) -> bool:
    names = set(grid.names)
    if grid.source.part != "labels" or _find(names, grid.source.layout.columns.get("label") or "label"):
        return False
    is_ours = bool(names & {_DATA + name for name in KEYS.values()})
    return is_ours or ("annotations" in names and any(name.startswith(_DATA) for name in names))


def _all_answers(tasks: Grid) -> list[tuple[int, dict[str, Any] | None]]:
    """Return each annotation with its task's row. A task without any has None."""
    answers: list[tuple[int, dict[str, Any] | None]] = []
    for row, text in enumerate(_texts(tasks, "annotations")):
        try:
            answers += [(row, answer) for answer in _answers(json.loads(text or "[]"))]
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise tasks.error(say("annotations_invalid"), row, tasks.names.index("annotations")) from None
    return answers


def _task_columns(tasks: Grid, taken: Sequence[str]) -> dict[str, int]:
    """Return the columns of a task's number and data. A field gets its own name back, unless `taken`."""
    kept = {}
    for at, name in enumerate(tasks.names):
        bare = name.removeprefix(_DATA)
        if name == "id" or name != bare:
            kept[name if _find(taken, bare) else bare] = at
    return kept


def _by_annotation(tasks: Grid) -> tuple[Grid, list[str]]:
    """Return a grid with a row per annotation, or per task without any, and the columns that hold choices."""
    answers = _all_answers(tasks)
    limits = tasks.source.limits
    limits.check("max_rows", len(answers), "annotations")
    keys = list(dict.fromkeys(key for _, answer in answers for key in answer or ()))
    limits.check("max_categories", len(keys), "questions in an export")
    controls = [key for key in keys if key not in (_ANNOTATION, RATER, _ANY_QUESTION)]
    if not controls and _ANY_QUESTION in keys:
        controls = [CONTROL]
    added = [_ANNOTATION, RATER, *(controls or [CONTROL])]
    kept = _task_columns(tasks, ["id", CONTROL, *added])
    rows = pa.array([row for row, _ in answers], pa.int64())

    def column(at: int) -> Cells:
        if at >= len(added):
            return tasks.column(list(kept.values())[at - len(added)]).take(rows)
        values = [answer and answer.get(added[at], answer.get(_ANY_QUESTION)) for _, answer in answers]
        return pa.array(map(cell_text, values), pa.string())

    lines = [tasks.lines[row] for row, _ in answers]
    return Grid(tasks.source, [*added, *kept], column, lines, tasks.unit), controls


def _answers(annotations: Sequence[Mapping[str, Any]]) -> list[dict[str, Any] | None]:
    """Return a task's rows. Cancelled annotations make one skip, unless somebody has answered."""
    if not annotations:
        return [None]
    done = [
        annotation
        for annotation in annotations
        if not (annotation.get("was_cancelled") or annotation.get("skipped"))
    ]
    if not done:
        return [_author(annotations[0]) | {_ANY_QUESTION: _SKIPPED}]
    return [_author(annotation) | _chosen(annotation) for annotation in done]


def _author(annotation: Mapping[str, Any]) -> dict[str, Any]:
    rater = annotation.get("completed_by")
    if isinstance(rater, dict):
        rater = rater.get("email") or rater["id"]
    return {_ANNOTATION: annotation.get("id") or "imported", RATER: rater}


def _chosen(annotation: Mapping[str, Any]) -> dict[str, str]:
    """Return each question's choices, as the CSV export writes several."""
    chosen: dict[str, list[Any]] = {}
    for result in annotation["result"] or ():
        if (choices := result.get("value", {}).get("choices")) is not None:
            chosen.setdefault(str(result["from_name"]), []).extend(choices)
    return {question: json.dumps({"choices": choices}) for question, choices in chosen.items()}


def _choices_together(grid: Grid) -> Grid:
    """Merge the two columns that come of JSON-MIN's writing one choice as text and several as an object."""
    suffixed = {name: _texts(grid, name) for name in grid.names if name.endswith(_CHOICES)}
    lists = {
        name.removesuffix(_CHOICES): texts
        for name, texts in suffixed.items()
        if all(text.startswith("[") for text in texts if text)
    }
    if not lists:
        return grid
    kept = [name for name in grid.names if name.removesuffix(_CHOICES) not in lists]
    columns = [_texts(grid, name) for name in kept]
    for name, several in lists.items():
        pairs = zip(_texts(grid, name), several, strict=True)
        columns.append([f'{{"choices": {many}}}' if many else single for single, many in pairs])
    return grid_of_rows(grid.source, [*kept, *lists], list(zip(*columns, strict=True)), grid.lines, grid.unit)


def _controls(grid: Grid, of_scores: Sequence[str]) -> list[str]:
    """Return the columns that may hold answers. CSV and JSON-MIN do not tell them from a task's data."""
    brought = {*of_scores, *field_names(of_scores), *KEYS.values(), ORDER}
    names = [grid.names[at] for at in data_columns(grid)]
    named = _find(names, grid.source.layout.columns.get("label")) or _find(names, CONTROL)
    is_data = re.compile(r"_data_.*|.*_source").fullmatch
    return [name for name in names if name == named or not (name in brought or is_data(name))]


def _control(grid: Grid, controls: Sequence[str], usual: str | None) -> str:
    """Return the name of the one column of labels."""
    if found := _find(controls, grid.source.layout.columns.get("label")) or _find(controls, usual):
        return found
    if not controls:
        raise grid.error(say("annotations_without_choice"))
    if len(controls) > 1:
        raise grid.error(say("label_column_unclear", controls=controls))
    return controls[0]


def _labels(grid: Grid, name: str, multilabel: bool) -> Cells:
    """Return the answers to one question as plain labels.

    An annotation with nothing chosen has no class if several may be chosen, and is a skip otherwise.
    """
    texts = _texts(grid, name)
    chosen = {row: _choices(texts[row]) for row in _annotated(grid)}
    stray = next((row for row, text in enumerate(texts) if text and row not in chosen), None)
    if stray is not None:
        raise grid.error(
            say("label_without_annotation", annotation=_ANNOTATION), stray, grid.names.index(name)
        )
    may_be_several = multilabel or any(len(choices) > 1 for choices in chosen.values())
    nothing, meaning = ("none", "none") if may_be_several else (_SKIPPED, "skip")
    if empty := sum(not choices for choices in chosen.values()):
        grid.source.note(say("annotations_empty", empty=empty, meaning=meaning))
    labels: list[Any] = [_UNLABELLED] * len(grid)
    for row, choices in chosen.items():
        labels[row] = choices[0] if len(choices) == 1 else choices or nothing
    return pa.array(map(cell_text, labels), pa.string())


def _choices(text: str) -> list[Any]:
    """Return a cell's choices. Any text but Label Studio's object is one, which is judged as a label."""
    try:
        choices = json.loads(text)["choices"] if text.startswith("{") else None
    except (ValueError, KeyError, RecursionError):
        choices = None
    return choices if isinstance(choices, list) else [text] * bool(text)
