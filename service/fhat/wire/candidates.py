"""The candidates of a choice, each as a batch on the same items."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from fhat.stats.choosing.consensus import consensus
from fhat.stats.data.batch import Batch
from fhat.stats.data.category import Category
from fhat.stats.designs.planned import score_fingerprint
from fhat.stats.designs.unplanned_classes import with_lent_sample
from fhat.stats.types import Floats
from fhat.wire.batch_fields import OF_ONE_MODEL, changed, holders_of, own_fields, sent_fields
from fhat.wire.batches import read_batch, rows_of
from fhat.wire.doubts import is_searched
from fhat.wire.errors import Flaw, InputError, path_of, pointer
from fhat.wire.item_fields import RequiringCategory
from fhat.wire.limits import Limits
from fhat.wire.outputs import default_threshold
from fhat.wire.requests import Candidate, ChoiceFields, Output
from fhat.wire.review import under_review
from fhat.words import say

_OUTPUTS = ("scores", "probabilities", "decisions")


def _outputs(candidate: Candidate) -> list[Output]:
    return [candidate, *(candidate.categories or {}).values()]


def _has_decisions(candidate: Candidate) -> bool:
    return any(output.decisions is not None for output in _outputs(candidate))


def _gives_no_confidences(request: ChoiceFields, candidate: Candidate) -> bool:
    """Tell whether the candidate has a score for each class, or plainly one for the positive.

    It then lacks the decisions that another one has, and some of its scores are too low for a confidence.
    """
    if request.classes is not None:
        return candidate.scores is not None and candidate.scores.values.ndim > 1
    if _has_decisions(candidate) or not any(map(_has_decisions, (request.candidates or {}).values())):
        return False
    columns = (output.scores.values for output in _outputs(candidate) if output.scores is not None)
    return any((scores < default_threshold(request.scale)).any() for scores in columns)


def request_of(request: ChoiceFields, candidate: Candidate) -> ChoiceFields:
    """Return the request with this candidate as its model.

    The request's threshold is for those with scores, and its `score_of` for those with confidences.
    """
    fields = {name: value for name, value in sent_fields(candidate).items() if value is not None}
    for name, output in fields.get("categories", {}).items():
        fields["categories"][name] = {field: value for field, value in output.items() if value is not None}
        if name not in (request.categories or {}):
            request = request.model_copy(
                update={"categories": {**(request.categories or {}), name: RequiringCategory()}}
            )
    if candidate.decisions is not None and candidate.threshold is None:
        fields["threshold"] = None
    if request.score_of == "decision" and _gives_no_confidences(request, candidate):
        fields["score_of"] = None
    return changed(request, fields)


def _check(request: ChoiceFields, limits: Limits) -> None:
    if request.maximize and request.minimize:
        raise InputError("/minimize", say("two_objectives"))
    if request.candidates is None:
        return
    if not request.candidates:
        raise InputError("/candidates", say("no_candidates"))
    limits.check("max_candidates", len(request.candidates), "candidates", "/candidates")
    for at, holder in holders_of(request).items():
        for field in (*_OUTPUTS, *OF_ONE_MODEL * (len(request.candidates) > 1)):
            if getattr(holder, field) is not None:
                key = "beside_candidates" if field in _OUTPUTS else "beside_candidates.of_one"
                raise InputError(at + pointer(field), say(key, field=field))


@dataclass(frozen=True)
class Entrant:
    """A candidate that has been read."""

    name: str
    request: Any
    """The request with this candidate as its model."""
    limits: Limits
    planned: dict[str, dict[str, Any]]
    """By category, the output that the plan was drawn on, where that is not this candidate's."""

    def is_searched(self, category: Category) -> bool:
        """Tell whether the category has a threshold that nobody gave."""
        return is_searched(self.request, category)

    def whole(self, request: Any) -> Batch:
        """Return the batch of the candidate's request, or of another reading, before any review band."""
        try:
            batch = read_batch(request, self.limits)
        except InputError as error:
            raise error.changed(self._placed) from None
        return batch.review.whole if batch.review else batch

    def _placed(self, flaw: Flaw) -> Flaw:
        steps = path_of(flaw.pointer)
        field = "".join(steps[2:3] if steps[:1] == ["categories"] else steps[:1])
        if flaw.spot or self.request.candidates is None or field not in Output.model_fields:
            return flaw
        is_shared = (
            field == "threshold" and self.request.threshold != self.request.candidates[self.name].threshold
        )
        return flaw if is_shared else replace(flaw, pointer=pointer("candidates", self.name) + flaw.pointer)

    def finished(self, whole: Batch) -> Batch:
        """Return the `whole` batch with what its plan was drawn on, less the items in its review band."""
        categories = tuple(
            replace(category, **self.planned.get(category.name, {})) for category in whole.categories
        )
        plan = whole.plan
        if plan and whole.top_class:
            plan, categories = with_lent_sample(plan, categories)
        return under_review(self.request, replace(whole, categories=categories, plan=plan))

    def read(self, request: Any) -> Batch:
        """Return the finished batch of another reading of the candidate's request."""
        return self.finished(self.whole(request))


def alike(batches: Sequence[Batch], name: str) -> list[Category]:
    """Return the category of that name in each batch that has it."""
    return [batch.by_name[name] for batch in batches if name in batch.by_name]


def _consensus(categories: Sequence[Category], fingerprint: str) -> Floats:
    """Return the votes that a plan was drawn on. A candidate may have the class only from the labels."""
    scores = consensus(categories)
    naming = [category for category in categories if category.flagged.any()]
    return consensus(naming) if naming and score_fingerprint(categories[0], scores) != fingerprint else scores


def _with_plan_scores(category: Category) -> Category:
    """Return a candidate's category with the scores that a plan would have been drawn on."""
    return category if category.plan_scores is None else replace(category, scores=category.plan_scores)


def _planned(request: ChoiceFields, batches: Sequence[Batch]) -> dict[str, dict[str, Any]]:
    """Return, by category, what the plan was drawn on: one candidate's output, or else their consensus."""
    plan, found = batches[0].plan, dict[str, dict[str, Any]]()
    for planned in plan.categories if plan and len(batches) > 1 else ():
        categories = list(map(_with_plan_scores, alike(batches, planned.name)))
        if not categories:
            continue
        sent = own_fields(request, categories[0])
        if sent.plan_scores is not None or sent.plan_decisions is not None:
            continue
        drawn = next(
            (
                category
                for category in categories
                if score_fingerprint(category, category.scores) == planned.scores
            ),
            None,
        )
        found[planned.name] = {
            "plan_scores": drawn.scores if drawn else _consensus(categories, planned.scores),
            "plan_decisions": drawn.decisions if drawn else None,
        }
    return found


def _differ_in_padding(batches: Iterable[Batch]) -> bool:
    """Tell whether one candidate's scores show that the ignored items are padding, and another's do not."""
    kinds = {(category.name, category.ignored is None) for batch in batches for category in batch.categories}
    return len(kinds) > len({name for name, _ in kinds})


def _require_same_items(batches: Mapping[str, Batch]) -> None:
    """Raise `InputError` unless every candidate has the categories of the first, with as many items."""
    first, *others = batches
    sizes = {
        name: {category.name: len(category.scores) for category in batch.categories}
        for name, batch in batches.items()
    }
    for name in others:
        odd = set() if batches[first].classes_seen else sizes[first].keys() ^ sizes[name].keys()
        odd |= {common for common, size in sizes[name].items() if sizes[first].get(common, size) != size}
        if odd:
            message = say("candidates_differ", name=name, first=first, category=min(odd))
            raise InputError(pointer("candidates", name), message)


def read_candidates(request: ChoiceFields, limits: Limits) -> dict[str, tuple[Entrant, Batch]]:
    """Return each candidate with its whole batch, by name. Raises `InputError`."""
    _check(request, limits)
    requests = {
        name: request_of(request, candidate) for name, candidate in (request.candidates or {}).items()
    }
    entrants = [
        Entrant(name, own, limits, {})
        for name, own in (requests or {request.model or "default": request}).items()
    ]
    batches: dict[str, Batch] = {}
    for entrant in entrants:
        batches[entrant.name] = entrant.whole(entrant.request)
        at = pointer("candidates", entrant.name)
        everything = tuple(category for batch in batches.values() for category in batch.categories)
        limits.check("max_categories", len(everything), "categories of all candidates", at)
        limits.check("max_class_scores", rows_of(everything), "scores of all candidates", at)
    if _differ_in_padding(batches.values()) and request.ignored_items is None:
        return read_candidates(request.model_copy(update={"ignored_items": "padding"}), limits)
    _require_same_items(batches)
    planned = _planned(request, list(batches.values()))
    return {entrant.name: (replace(entrant, planned=planned), batches[entrant.name]) for entrant in entrants}
