"""POST /v1/matrix: how many categories, and which, reach each precision and recall?"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from fhat.operations.answer import Answer
from fhat.operations.assessment.category import Assessment
from fhat.operations.matrix.category_curve import CategoryReach, category_curve
from fhat.stats.curves import Point, reached
from fhat.stats.data.batch import Batch
from fhat.stats.designs.reweighted import relative_weights
from fhat.stats.metrics.table import HEADLINE
from fhat.stats.types import BASES, Basis, Bools, Floats, Notice, Scope, is_trusted, weakest
from fhat.wire.allowances import refuse_excess
from fhat.wire.batch_fields import OF_ONE_MODEL, BatchRequest, changed, holders_of, sent_fields
from fhat.wire.batches import read_batch, require_scores, rows_of
from fhat.wire.errors import InputError, pointer
from fhat.wire.limits import Limits
from fhat.wire.reading import Input
from fhat.wire.requests import MatrixRequest
from fhat.words import say

Grid: TypeAlias = tuple[tuple[int, ...], ...]
_SHARED = ("scope", "confidence")
"""The settings that are the same for all systems."""


@dataclass(frozen=True)
class Matrix:
    """One system's P&R matrix. Grids have a row per precision level and a column per recall level."""

    basis: Basis
    """The weakest of the categories'."""
    counts: Grid
    """The categories for which some threshold gives at least that precision and recall."""
    certified_counts: Grid
    """The same by lower bounds on a trusted basis. All cells hold together at `confidence`."""
    recall_at_precision: tuple[float | None, ...]
    """The mean R@P curve of the categories that have positives."""
    micro_f1: float | None
    """Of the decisions in use: at the thresholds that were sent, or else at the default."""
    members: tuple[tuple[tuple[str, ...], ...], ...]
    """The names behind each cell of `counts`."""
    unusable: tuple[str, ...]
    """The categories that are in no cell with a precision above 0."""
    categories: tuple[CategoryReach, ...]
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class SystemMatrix(Matrix):
    """One of several systems."""

    name: str


@dataclass(frozen=True)
class SystemDifference:
    """System `b` less system `a`, cell by cell."""

    a: str
    b: str
    counts: Grid
    certified_counts: Grid


@dataclass(frozen=True, repr=False)
class MatrixAnswer(Answer, Matrix):
    """With `systems`, the top-level matrix is the first one's."""

    precision_levels: tuple[float, ...]
    recall_levels: tuple[float, ...]
    min_precision: float
    confidence: float
    scope: Scope
    systems: tuple[SystemMatrix, ...] = ()
    differences: tuple[SystemDifference, ...] = ()
    """For every pair of systems."""
    input: Input | None = None
    """How the tables were read, if there were any."""
    max_fpr: float | None = None


def _differences(system: BatchRequest) -> dict[str, Any]:
    """Return the fields in which a system departs from its request.

    Null is as if a field were left out. So is the default of a shared setting, which must not undo the
    request's stricter one.
    """
    unset = {field: BatchRequest.model_fields[field].default for field in _SHARED}
    return {
        field: value
        for field, value in sent_fields(system).items()
        if value is not None and value != unset.get(field)
    }


def _refuse_shared_calibration(request: MatrixRequest, systems: Mapping[str, BatchRequest]) -> None:
    """Refuse what says how to read one model's scores, where several with their own would inherit it."""
    of_systems = list(map(holders_of, systems.values()))
    for at, holder in holders_of(request).items():
        own = [holders.get(at) for holders in of_systems]
        scored = [
            part for part in own if part and (part.scores is not None or part.probabilities is not None)
        ]
        for field in OF_ONE_MODEL:
            if (
                getattr(holder, field) is not None
                and sum(getattr(part, field) is None for part in scored) > 1
            ):
                raise InputError(at + pointer(field), say("beside_candidates.of_systems", field=field))


def matrix(request: MatrixRequest, limits: Limits) -> MatrixAnswer:
    """Return the matrix of one batch, or of each system."""
    if request.systems is None:
        batch = read_batch(request, limits)
        refuse_excess(request, [batch], limits)
        return _answer({"": list(Assessment.of_all(batch.categories, batch))}, request, limits)
    if not request.systems:
        raise InputError("/systems", say("no_systems"))
    limits.check("max_systems", len(request.systems), "systems", "/systems")
    _refuse_shared_calibration(request, request.systems)
    batches: dict[str, Batch] = {}
    for name, system in request.systems.items():
        at = pointer("systems", name)
        batches[name] = read_batch(changed(request, _differences(system)), limits, at)
        everything = tuple(category for batch in batches.values() for category in batch.categories)
        limits.check("max_categories", len(everything), "categories in all systems", at)
        limits.check("max_rows", rows_of(everything), "scores in all systems", at)
        first, last = (
            {category.name for category in batch.categories}
            for batch in (next(iter(batches.values())), batches[name])
        )
        if odd := sorted(first ^ last):
            raise InputError(at, say("systems_differ", name=odd[0]))
        for field in _SHARED:
            if getattr(batches[name], field) != getattr(next(iter(batches.values())), field):
                raise InputError(f"{at}/{field}", say("systems_share", field=field))
    refuse_excess(request, list(batches.values()), limits)
    systems = {name: list(Assessment.of_all(batch.categories, batch)) for name, batch in batches.items()}
    return _answer(systems, request, limits)


def default_matrix(assessments: Sequence[Assessment], trust: Basis, limits: Limits) -> MatrixAnswer | None:
    """Return the matrix at the paper's levels, if every category has an estimate at every threshold."""
    if any(
        not assessment.category.has_scores or (assessment.sampled is None and assessment.prior is None)
        for assessment in assessments
    ):
        return None
    return _answer({"": assessments}, MatrixRequest(trust=trust), limits)


def _grid(counts: Any) -> Grid:
    return tuple(map(tuple, counts.tolist()))


def _answer(
    systems: dict[str, Sequence[Assessment]] | dict[str, list[Assessment]],
    request: MatrixRequest,
    limits: Limits,
) -> MatrixAnswer:
    for assessments in systems.values():
        require_scores(assessments[0].batch, "Trying other thresholds")
    precisions = np.array(request.precision_levels or np.arange(10, -1, -1) / 10, np.float64)
    recalls = np.array(request.recall_levels or np.arange(1, 11) / 10, np.float64)
    limits.check("max_levels", len(precisions), "levels", "/precision_levels")
    limits.check("max_levels", len(recalls), "levels", "/recall_levels")
    cells = len(precisions) * len(recalls) * sum(map(len, systems.values()))
    limits.check("max_cells", cells, "categories times cells", "/precision_levels")
    matrices = {
        name: _matrix(assessments, precisions, recalls, request) for name, assessments in systems.items()
    }
    differences = tuple(
        SystemDifference(
            a,
            b,
            _grid(np.subtract(second.counts, first.counts)),
            _grid(np.subtract(second.certified_counts, first.certified_counts)),
        )
        for (a, first), (b, second) in itertools.combinations(matrices.items(), 2)
    )
    batch = next(iter(systems.values()))[0].batch
    return MatrixAnswer(
        **vars(next(iter(matrices.values()))),
        precision_levels=tuple(precisions.tolist()),
        recall_levels=tuple(recalls.tolist()),
        min_precision=request.min_precision,
        confidence=batch.confidence,
        scope=batch.scope,
        systems=tuple(SystemMatrix(**vars(matrix), name=name) for name, matrix in matrices.items() if name),
        differences=differences,
        max_fpr=request.max_fpr,
    )


def _matrix(
    assessments: Sequence[Assessment], precisions: Floats, recalls: Floats, request: MatrixRequest
) -> Matrix:
    alpha = assessments[0].batch.alpha / len(assessments)
    found = tuple(category_curve(assessment, precisions, request, alpha) for assessment in assessments)

    def cells(points: list[tuple[Point | None, ...]]) -> Bools:
        return reached(
            np.array([[point.recall if point else -1.0 for point in row] for row in points]),
            precisions,
            recalls,
        )

    inside = cells([reach.points for reach in found])
    certified = cells([reach.certified_points for reach in found])
    names = np.array([reach.name for reach in found], dtype=object)
    curves = [reach.recall_at_precision for reach in found if reach.curve]
    basis = weakest(reach.basis for reach in found) or "scores"
    scales = relative_weights([assessment.category for assessment in assessments])
    return Matrix(
        basis=basis,
        counts=_grid(inside.sum(axis=2)),
        certified_counts=_grid(certified.sum(axis=2)),
        recall_at_precision=tuple(np.array(curves).mean(axis=0).tolist())
        if curves
        else (None,) * len(precisions),
        micro_f1=HEADLINE["f1"].value(scales @ [assessment.best_counts for assessment in assessments]),
        members=tuple(tuple(tuple(names[cell]) for cell in row) for row in inside),
        unusable=tuple(names[~inside[precisions > 0].any(axis=(0, 1))]),
        categories=found,
        notices=_notices(found, assessments, request.trust),
    )


def _some(count: int, found: Sequence[CategoryReach]) -> str:
    return "the category" if len(found) == 1 else f"{count} of the {len(found)} categories"


def _notices(
    found: Sequence[CategoryReach], assessments: Sequence[Assessment], trust: Basis
) -> tuple[Notice, ...]:
    notices = []
    tally = {basis: sum(reach.basis == basis for reach in found) for basis in BASES}
    if max(tally.values()) < len(found):
        parts = ", ".join(f"{count} on `{basis}`" for basis, count in tally.items() if count)
        notices.append(Notice.of("mixed_bases.matrix", parts=parts))
    if untrusted := sum(not is_trusted(reach.basis, trust) for reach in found):
        notices.append(Notice.of("not_certified", categories=_some(untrusted, found), trust=trust))
    if undeclared := sum(assessment.design.objection is not None for assessment in assessments):
        notices.append(Notice.of("sampling_assumed.matrix", categories=_some(undeclared, found)))
    doubts = (
        doubt for assessment in assessments for doubt in assessment.category.doubts if doubt.is_of_sample
    )
    if doubt := next(doubts, None):
        notices.append(Notice.of("not_certified.doubt", message=doubt.notice.message))
    if not all(reach.exact for reach in found):
        notices.append(Notice.of("matrix_estimated"))
    if empty := sum(not reach.curve for reach in found):
        notices.append(Notice.of("no_positives", categories=_some(empty, found)))
    return tuple(notices)
