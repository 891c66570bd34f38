"""Why a model is no better: its confusions, its weak spots and its wrong items."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from fhat.operations.estimate import CategoryEstimate, EstimateAnswer
from fhat.operations.explain.spots import WeakSpot
from fhat.operations.explain.wrong_items import WrongItem
from fhat.reports.routes import parts
from fhat.reports.rows import Cell, Row, Section, Table
from fhat.reports.words import counted, percent, some
from fhat.words import option

_MOST_CLASSES = 16
"""The most classes of a confusion matrix, so that its names and numbers can be read on a phone."""
_MISTAKES_OF_A_CLASS = 2
_BRIEF_ROWS, _BRIEF_ITEMS = 5, 50
"""The rows of a table in a brief text. Wrong items get more, since they were asked for by their number."""
_MOST_COLUMNS = 3
"""The most columns to show beside a wrong item, of those that the errors were explained by."""
_INVALID = "(invalid)"
_ON_LABELS = (
    "A confident error is often a wrong label. But correcting only these flatters the model: check as many "
    "of the items that it got right, or have a second reader label all."
)


def _item(item: WrongItem) -> str:
    """Return the item's id, with its score and the longest of its columns."""
    score = "" if item.score is None else f" ({item.score:.3g})"
    text = max(item.columns.values(), key=len, default="")
    return f"{item.id}{score}" + f": {text}" * bool(text)


def _cell(items: float, heat: float, place: str, wrong: Sequence[WrongItem]) -> Cell:
    behind = [("The most confident of them", list(map(_item, wrong)))] if wrong else []
    return Cell(f"{items:,.0f}", kind="number", heat=heat, behind=behind, place=place)


def _is_estimated(answer: EstimateAnswer) -> bool:
    """Tell whether labelled mistakes count for more or less than one item each."""
    return any(round(confusion.items) != confusion.labeled for confusion in answer.confusions)


def _confusion_matrix(answer: EstimateAnswer) -> Table:
    """Return the matrix of all the classes, or of those with the commonest mistakes."""
    pairs = {
        (confusion.label, confusion.decision or _INVALID): confusion.items for confusion in answer.confusions
    }
    worst = dict.fromkeys(name for pair in pairs for name in pair if name != _INVALID)
    right = {
        category.name: category.best.confusion.tp if category.best else 0 for category in answer.categories
    }
    shown = list(right) if len(right) <= _MOST_CLASSES else list(worst)[:_MOST_CLASSES]
    items = defaultdict(list)
    for item in answer.wrong_items:
        items[item.label, item.decision or _INVALID].append(item)
    largest = max(pairs.values())
    columns = [*shown, *{_INVALID} & {decision for _, decision in pairs}]

    def cell(label: str, decision: str) -> Cell:
        if label == decision:
            return _cell(right[label], 0, "", [])
        count = pairs.get((label, decision), 0)
        return _cell(count, -count / largest, f"'{label}' taken for '{decision}'", items[label, decision])

    corner = "Label down, decision across"
    rows = [
        {corner: Cell(label), **{decision: cell(label, decision) for decision in columns}} for label in shown
    ]
    note = f"The {len(shown)} of {len(right):,} classes with the commonest mistakes." * (
        len(shown) < len(right)
    )
    if _is_estimated(answer):
        labelled = sum(confusion.labeled for confusion in answer.confusions)
        mistakes = counted(labelled, "labelled mistake")
        if all(category.labeled >= category.items for category in answer.categories):
            note += f" These are {mistakes}, each counted by its weight."
        else:
            note += f" These are estimates from {mistakes}, so a 0 may hide many."
    return Table("Confusion matrix", rows, note.strip())


def _four_counts(answer: EstimateAnswer, category: CategoryEstimate) -> Table:
    if category.best is None:
        return Table("Confusion matrix", [])
    counts = category.best.confusion
    largest = max(counts.fn, counts.fp) or 1
    false_alarms, misses = ([item for item in answer.wrong_items if item.label == label] for label in (0, 1))
    corner = "Label down, decision across"
    rows = [
        {
            corner: Cell("positive"),
            "flagged": _cell(counts.tp, 0, "", []),
            "not flagged": _cell(counts.fn, -counts.fn / largest, "Missed positives", misses),
        },
        {
            corner: Cell("negative"),
            "flagged": _cell(counts.fp, -counts.fp / largest, "Flagged negatives", false_alarms),
            "not flagged": _cell(counts.tn, 0, "", []),
        },
    ]
    return Table("Confusion matrix", rows, f"Expected numbers of items, by the {category.best.basis}.")


def _mistakes(answer: EstimateAnswer, held_up: Sequence[str]) -> Table:
    """Return the commonest mistakes, to and from each class that holds the release up if any are named."""
    taken, rows, is_estimated = Counter[str | None](), [], _is_estimated(answer)
    for confusion in answer.confusions:
        whose = [name for name in (confusion.label, confusion.decision) if name in held_up]
        if held_up and all(taken[name] >= _MISTAKES_OF_A_CLASS for name in whose):
            continue
        taken.update(whose)
        cells = Cell(confusion.label, kind="category"), Cell(confusion.decision or _INVALID, kind="category")
        counts = {"Items": confusion.items}
        if is_estimated:
            counts = {"Items, estimated": confusion.items, "Labelled": confusion.labeled}
        rows.append(
            {
                "Label": cells[0],
                "Taken for": cells[1],
                **{heading: parts.count(count) for heading, count in counts.items()},
            }
        )
    most = max(_BRIEF_ROWS, min(len(held_up), _BRIEF_ROWS) * _MISTAKES_OF_A_CLASS)
    note = "These are only the mistakes of the classes that do not pass." if held_up else ""
    return Table("The commonest mistakes", rows[: most if not held_up else None], note, most)


def sentence(spot: WeakSpot, whose: str = "") -> str:
    """Return the spot in words. `whose` is its class or category, if that needs saying."""
    noun = {"false_negative": "positives", "false_positive": "negatives", "wrong_class": "items"}[spot.error]
    verb = {"false_negative": "misses", "false_positive": "flags", "wrong_class": "mistakes"}[spot.error]
    share = "all" if spot.rate == 1 else f"{percent(spot.rate)} of the"
    which = f"whose {spot.column} {spot.where}" if spot.where.startswith("has ") else f"where {spot.where}"
    within = f"In '{whose}', it" if whose else "It"
    others = percent(spot.rate_elsewhere)
    return f"{within} {verb} {share} {spot.labeled:,} labelled {noun} {which}, and {others} of the others."


def _weak_spots(answer: EstimateAnswer, categories: Sequence[CategoryEstimate]) -> Table:
    owned = [("", spot) for spot in answer.weak_spots]
    owned += [
        (category.name * (len(categories) > 1), spot)
        for category in categories
        for spot in category.weak_spots
    ]
    rows: list[Row] = [
        {
            "Weak spot": Cell(sentence(spot, whose), kind="prose"),
            "For example": Cell(
                "; ".join(f"{example.id}: {example.value}" for example in spot.examples), kind="prose"
            ),
            "To gate it": Cell(option("by", spot.by).strip("`") if spot.by else ""),
        }
        for whose, spot in owned
    ]
    if answer.explained and not rows:
        rows = [
            {
                "Weak spot": Cell(
                    f"None stands out in {some(answer.explained)}, with these labels.", kind="prose"
                )
            }
        ]
    note = "Each stands out by more than the search for it could explain." if owned else ""
    return Table("Weak spots", rows, note, _BRIEF_ROWS)


def _wrong_items(answer: EstimateAnswer) -> Table:
    has_classes = bool(answer.accuracy or answer.confusions)
    rows = [
        {
            "Item": Cell(str(item.id), "(newly wrong)" * bool(item.newly_wrong), "names"),
            "Category": Cell("") if has_classes else parts.category(item.category, answer.categories),
            "Label": Cell(str(item.label)),
            "Decision": Cell(_INVALID if item.decision is None else str(item.decision)),
            "Score": parts.number("" if item.score is None else f"{item.score:.4g}"),
            **{
                f"{name} ": Cell(text, kind="prose")
                for name, text in list(item.columns.items())[:_MOST_COLUMNS]
            },
        }
        for item in answer.wrong_items
    ]
    note = ""
    if wrong := answer.wrong:
        note = f"The labels show {counted(wrong.items, 'error')}."
        if wrong.broken is not None:
            note += f" Against the baseline, {wrong.fixed:,} are fixed and {wrong.broken:,} are new."
    has_scores = any(item.score is not None for item in answer.wrong_items)
    title = "Wrong items, the most confident first" if has_scores else "Wrong items"
    return Table(title, rows, f"{note} {_ON_LABELS}", _BRIEF_ITEMS)


def sections(
    answer: EstimateAnswer, categories: Sequence[CategoryEstimate], held_up: Sequence[str], is_wanted: bool
) -> list[Section]:
    """Return what was asked for, and then the matrix. The commonest mistakes lead if `is_wanted`."""
    matrices = [_four_counts(answer, categories[0])] if len(categories) == 1 else []
    matrices += [_confusion_matrix(answer)] if answer.confusions else []
    mistakes = _mistakes(answer, held_up)
    return [
        Section("Why", [*[mistakes] * is_wanted, _weak_spots(answer, categories)]),
        Section("Confusions", [*matrices, *[mistakes] * (not is_wanted)], rank="detail"),
        Section("Wrong items", [_wrong_items(answer)]),
    ]
