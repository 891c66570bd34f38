"""The cells of a P&R matrix, and the differences between systems, with the categories behind each."""

from collections.abc import Callable, Sequence

from fhat.operations.matrix import Matrix, MatrixAnswer, SystemDifference, SystemMatrix
from fhat.reports.routes import parts
from fhat.reports.rows import Cell, Table
from fhat.reports.words import level

_CORNER = "Precision down, recall across"


def _heat_map(answer: MatrixAnswer, title: str, note: str, cell: Callable[[int, int], Cell]) -> Table:
    """Return a table of precision levels down and recall levels across, filled by `cell(row, column)`."""
    rows = [
        {_CORNER: Cell(repr(precision))}
        | {repr(recall): cell(row, column) for column, recall in enumerate(answer.recall_levels)}
        for row, precision in enumerate(answer.precision_levels)
    ]
    return Table(title, rows, note)


def _place(answer: MatrixAnswer, row: int, column: int) -> str:
    return f"precision {answer.precision_levels[row]:g} and recall {answer.recall_levels[column]:g}"


def _certified(answer: MatrixAnswer, system: Matrix, row: int, column: int) -> list[str]:
    precision, recall = answer.precision_levels[row], answer.recall_levels[column]
    return [
        category.name
        for category in system.categories
        if precision == 0 or ((point := category.certified_points[row]) and point.recall >= recall)
    ]


def _lists(*pairs: tuple[str, Sequence[str], Sequence[str]]) -> list[tuple[str, list[str]]]:
    """Return each heading with those of its first names that are not among its second, if there are any."""
    lists = []
    for heading, names, others in pairs:
        excluded = set(others)
        if only := [name for name in names if name not in excluded]:
            lists.append((heading, only))
    return lists


def grid(answer: MatrixAnswer, system: Matrix, remarks: Sequence[str]) -> Table:
    """Return the heat map of one system. `remarks` end its note."""
    whose = f"With '{system.name}', at" if isinstance(system, SystemMatrix) else "At"

    def cell(row: int, column: int) -> Cell:
        certified = _certified(answer, system, row, column)
        reached = system.members[row][column]
        found = system.counts[row][column]
        return Cell(
            str(found),
            f"({system.certified_counts[row][column]})",
            "number",
            heat=found / len(system.categories),
            behind=_lists(("Certified", certified, ()), ("Reached, but not certified", reached, certified)),
            place=f"{whose} {_place(answer, row, column)}",
        )

    note = (
        "The categories for which some threshold gives at least the row's precision and the column's recall. "
        f"Rests on: {system.basis}. In brackets: those certified by lower bounds, "
        f"which hold for all cells together at {level(answer.confidence)} confidence."
    )
    return _heat_map(
        answer, parts.of_system("Categories in each cell", system), " ".join([note, *remarks]), cell
    )


def difference(answer: MatrixAnswer, pair: SystemDifference) -> Table:
    """Return the heat map of the difference between two systems. `pair` is in the answer's `differences`."""
    systems = {system.name: system for system in answer.systems}
    a, b = systems[pair.a], systems[pair.b]
    largest = max(abs(count) for row in pair.counts for count in row) or 1

    def cell(row: int, column: int) -> Cell:
        behind = []
        for first, other in ((b, a), (a, b)):
            reached = [system.members[row][column] for system in (first, other)]
            certified = [_certified(answer, system, row, column) for system in (first, other)]
            behind += _lists(
                (f"Reached only with '{first.name}'", reached[0], reached[1]),
                (f"Certified only with '{first.name}'", certified[0], certified[1]),
            )
        found, sure = pair.counts[row][column], pair.certified_counts[row][column]
        text, detail = (f"{count:+}" if count else "0" for count in (found, sure))
        place = f"'{b.name}' against '{a.name}', at {_place(answer, row, column)}"
        return Cell(text, f"({detail})", "number", heat=found / largest, behind=behind, place=place)

    note = (
        f"Above 0, '{b.name}' has more categories there. In brackets: the same for the certified. "
        f"Rests on: {parts.bases_of([a, b])}."
    )
    return _heat_map(answer, f"The difference: {b.name} minus {a.name}", note, cell)
