"""A gate's verdict in words: what it is, why, and what to do next."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from fhat.operations.advice.needs import listing, named
from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.design import Design
from fhat.operations.gate.answer import CategoryVerdict, every_check
from fhat.operations.gate.blockers import worst_first
from fhat.operations.gate.check_text import clauses, of_slices, tally, unchecked
from fhat.operations.gate.checks import Check
from fhat.operations.gate.goals import Outcome, SliceVerdict
from fhat.operations.gate.next_step_text import said_of
from fhat.stats.calibration.drift import Drift
from fhat.stats.data.batch import Batch
from fhat.stats.planning.power import POWER
from fhat.stats.types import Basis, Verdict, weakest
from fhat.words import capitalized, option, route

_RESTS_ON: dict[Basis, str] = {
    "labels": "on labels",
    "reference": "on the reference, if scores still mean what they meant there",
    "scores": "on the scores alone, if they are calibrated",
}
_HINDRANCES = {
    "sample_not_random": "The labels are not the random sample that they were declared to be.",
    "labels_selected": "Selected labels speak for no other items.",
    "labels_skipped": "Drawn items that were skipped or have no label count against both bounds.",
}
_CAVEATS = {
    "sampling_undeclared": "The labels speak for no other items, since nothing says how they were drawn.",
    "sample_not_random": _HINDRANCES["sample_not_random"],
    "labels_reused": "It takes the model never to have learnt from those labels.",
}


@dataclass(frozen=True)
class Situation:
    """What the summary needs to know of a category."""

    name: str
    verdict: Verdict
    checks: tuple[Check, ...]
    slices: tuple[SliceVerdict, ...]
    design: Design
    drift: Drift | None


def _worst(situations: Sequence[Situation], verdict: Verdict) -> str:
    """Return words on the first category's deciding checks, and for a fail the names of the next few."""
    first, *others = situations
    found = clauses(first.checks, verdict)
    if not others:
        return f"In {first.name!r}, {found}"
    after = f". Next come{'s' * (len(others) == 1)} {named([other.name for other in others])}"
    return f"The worst is {first.name!r}, where {found}" + after * (verdict == "fail")


def grounds(situations: Sequence[Situation], checks: Sequence[Check], batch: Batch) -> str:
    """Return sentences on what a pass or a fail rests on, and what could make it wrong."""
    basis = weakest(check.basis for check in checks) or "labels"
    scope = "this batch" if batch.scope == "batch" else "future items"
    if batch.scope == "future" and any(category.cluster_size > 1 for category in batch.categories):
        scope = f"future clusters of up to {batch.max_cluster_items:,} items"
    if any(category.by_class and category.by_class.prevalence for category in batch.categories):
        scope += " with the declared prevalence,"
    text = f"This holds for {scope} at {100 * batch.confidence:g}% confidence, and rests {_RESTS_ON[basis]}."
    if batch.classes_seen:
        text += f" It covers only the classes that appear here: {named(batch.by_name)}."
    doubts = (doubt for category in batch.categories for doubt in category.doubts if doubt.readings)
    if harmless := list(dict.fromkeys(f"`{doubt.notice.code}`" for doubt in doubts)):
        text += f" It stands whichever way the input is meant, so {listing(harmless)} does not change it."
    fragile = [count for check in checks if (count := check.unseen_positives_to_overturn)]
    if fragile and all(check.verdict == "pass" for check in checks):
        missed = f"{min(fragile):,} more positive{'s' if min(fragile) > 1 else ''}"
        text += f" It would not pass if the model had missed {missed} than it thinks."
    codes = {notice.code for situation in situations for notice in situation.design.notices}
    codes |= {notice.code for category in batch.categories for notice in category.notices}
    if basis == "reference" and any(situation.drift and situation.drift.drifted for situation in situations):
        text += " The scores no longer look like the reference's, so check it with fresh labels."
    return " ".join([text, *(caveat for code, caveat in _CAVEATS.items() if code in codes)])


def of_tries(batch: Batch) -> list[str]:
    """Return a sentence on what `tries` costs, if there are several. A verdict's labels grow with z²."""
    if batch.tries == 1:
        return []
    ratio = (ndtri(batch.alpha) + ndtri(1 - POWER)) / (ndtri(1 - batch.confidence) + ndtri(1 - POWER))
    return [
        f"As one of {batch.tries:,.0f} tries, it takes about {ratio**2:.1f} times the labels of a single one."
    ]


def _hindrances(open_ones: Sequence[Situation]) -> list[str]:
    """Return sentences on what is wrong with the labels."""
    sentences = []
    for code, cause in _HINDRANCES.items():
        if whose := [
            situation.name
            for situation in open_ones
            if any(notice.code == code for notice in situation.design.notices)
        ]:
            sentences.append(said_of(whose, len(open_ones), cause))
    return sentences


def _held_back(open_ones: Sequence[Situation], checks: Sequence[Check]) -> list[str]:
    """Return the first reason why numbers that would decide may not, if there is one."""
    held = (check.reason for check in checks if check.suggests in ("pass", "fail"))
    if not (reason := next(filter(None, held), None)):
        return []
    whose = [
        situation.name
        for situation in open_ones
        if any(check.reason == reason for check in every_check(situation))
    ]
    return [said_of(whose, len(open_ones), reason) if whose else reason]


def _of_agreement(checks: Sequence[Check], batch: Batch) -> list[str]:
    """Return why a model is undecided against a baseline that decides every item as it does."""
    is_compared = any(check.kind == "max_drop" and check.value == 0 for check in checks)
    if not is_compared or any(np.any(category.flagged != category.baseline) for category in batch.categories):
        return []
    return [
        "The model and the baseline agree on all "
        f"{max(category.items for category in batch.categories):,.0f} items. "
        "They could still differ on a rare kind of item that is not among these, and it takes more to rule "
        "that out."
    ]


def _next_step(open_ones: Sequence[Situation], batch: Batch, advice: str) -> str:
    """Return the step that brings a verdict nearest. How the labels were drawn is settled first."""
    if any(situation.design.objection and situation.design.is_selected for situation in open_ones):
        return (
            f"A selected set can only answer for itself, with {option('scope', 'batch')}. "
            f"For the future, score a random sample of items and ask {route('plan')} which to label."
        )
    if batch.sampling == "stratified" and any(situation.design.objection for situation in open_ones):
        return (
            "Every item is labelled, so the strata's true sizes are unknown. Send the unlabelled items too, "
            f"or declare {option('sampling', 'random')} if these are all that there were."
        )
    if any(situation.design.objection for situation in open_ones):
        return (
            "Say how this set was drawn. At random from what the model will meet: "
            f"{option('sampling', 'random')}. Balanced: {option('sampling', 'by_class')}, with the "
            f"{option('prevalence')} in production. Picked by hand: {option('scope', 'batch')}, since it "
            "answers only for itself."
        )
    notices = {notice.code: notice.message for situation in open_ones for notice in situation.design.notices}
    if "sampling_undeclared" in notices:
        return (
            f"If a plan picked the labels, send it as {option('plan')}. If they were drawn at random, "
            "declare "
            f"{option('sampling', 'random')}. Otherwise: {advice}"
        )
    has_open_slices = any(part.verdict == "undecided" for situation in open_ones for part in situation.slices)
    for notice in batch.categories[0].notices:
        if notice.code == "slices_of_numbers" and has_open_slices:
            return notice.message
    is_alone = len(batch.categories) == 1
    for situation in open_ones:
        design = situation.design
        # Among several categories, a few labels past the head are mostly other categories' items.
        is_stuck = design.has_gap if is_alone else design.is_held_up
        for notice in design.notices:
            if is_stuck and notice.code == "labels_outside_plan":
                return said_of([situation.name], len(batch.categories), notice.message)
    return advice


class Wording:
    """The sentences of a gate's summary. `whole` is the outcome with the top-level checks."""

    def __init__(
        self,
        verdict: Verdict,
        whole: Outcome,
        categories: Sequence[CategoryVerdict],
        assessed: AssessedBatch,
        min_slice_items: int,
    ) -> None:
        self._verdict, self._whole, self._batch = verdict, whole, assessed.batch
        self._min_slice_items = min_slice_items
        assessment_of = {
            category.name: assessment
            for category, assessment in zip(categories, assessed.categories, strict=True)
        }
        self._all = [
            Situation(
                category.name,
                category.verdict,
                category.checks,
                category.slices,
                assessment_of[category.name].design,
                assessment_of[category.name].drift,
            )
            for category in worst_first(categories)
        ]
        self._checked = [situation for situation in self._all if situation.checks or situation.slices]
        self._alike = [situation for situation in self._checked if situation.verdict == verdict]
        owners: list[Outcome | Situation] = [whole, *self._alike]
        self._deciding = [
            check for owner in owners for check in every_check(owner) if check.verdict == verdict
        ]

    def _causes(self) -> list[str]:
        verdict, whole, checked, alike = self._verdict, self._whole, self._checked, self._alike
        is_alone = len(self._all) == 1
        sentences = [clauses(whole.checks, verdict)]
        if is_alone and alike:
            sentences.append(clauses(alike[0].checks, verdict))
        elif checked:
            wanted = "".join(
                f"; {check.min:g} must pass" for check in whole.checks if check.kind == "min_categories"
            )
            sentences.append(tally([situation.verdict for situation in checked], "categories") + wanted)
            if wanted and verdict != "pass":
                sentences.append("Since any may make up that number, each must clear a stricter bound")
            if verdict != "pass" and (
                with_clauses := [situation for situation in alike if clauses(situation.checks, verdict)]
            ):
                sentences.append(_worst(with_clauses, verdict))
        sentences += of_slices({None: whole.slices}, verdict, "slices of the average")
        sentences += of_slices(
            {None if is_alone else situation.name: situation.slices for situation in alike}, verdict, "slices"
        )
        asked = [
            (whole.checks, whole.slices),
            *((situation.checks, situation.slices) for situation in checked),
        ]
        return sentences + unchecked(asked, self._min_slice_items)

    def headline(self) -> str:
        """Return the verdict's cause, and what a pass or a fail rests on."""
        sentences = [f"{capitalized(cause)}." for cause in self._causes() if cause]
        if review := self._batch.review:
            low, high = review.band
            scores = "Probabilities" if self._batch.categories[0].scale == "probability" else "Scores"
            scores += " of the decided class" * (self._batch.top_class is not None)
            sentences.append(f"{scores} from {low:g} up to {high:g} go to people, and the other items count.")
        deciding = self._alike or self._all
        if self._verdict == "undecided":
            sentences += _hindrances(deciding) or _held_back(deciding, self._deciding)
            sentences += _of_agreement(self._deciding, self._batch)
        else:
            sentences.append(grounds(deciding, self._deciding, self._batch))
        sentences += of_tries(self._batch)
        return " ".join(sentences)

    def next_step(self, advice: str) -> str:
        """Return an undecided gate's next step: `advice`, unless the labels or slices need mending first."""
        return _next_step(self._alike or self._all, self._batch, advice)
