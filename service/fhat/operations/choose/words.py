"""A choice in words."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from fhat.operations.advice.needs import named
from fhat.operations.choose.answer import CandidateChoice, SideEffect
from fhat.operations.choose.search import Objective
from fhat.operations.gate.answer import every_check
from fhat.operations.gate.check_text import clause, tally, unchecked
from fhat.operations.gate.checks import Check, averaged_title
from fhat.operations.gate.next_step import NextStep
from fhat.operations.gate.verdict_text import grounds, of_tries
from fhat.stats.data.batch import Batch
from fhat.stats.data.doubt import Doubt
from fhat.stats.types import Pooling
from fhat.words import capitalized, option, route

_GOING_BY = {
    "labels": "",
    "reference": ", going by the reference",
    "scores": ", going by the scores",
    None: ", at a guess",
}


def checks_of(candidate: CandidateChoice) -> list[Check]:
    """Return every check of a candidate, each once."""
    several = candidate.categories if len(candidate.categories) > 1 else ()
    return [*every_check(candidate), *(check for category in several for check in every_check(category))]


def setting(candidate: CandidateChoice) -> str:
    """Return a space and where the candidate is cut, or nothing for a model without a threshold."""
    if candidate.review and candidate.review[0] <= 0 and candidate.threshold is None:
        score = "probability" if candidate.review[0] == 0 else "score"  # A band of margins starts far below.
        return f" with a review wherever its decided class has a {score} under {candidate.review[1]:.12g}"
    if candidate.review:
        return " with scores from {:.12g} up to {:.12g} sent to review".format(*candidate.review)
    if candidate.threshold is not None:
        return f" at the threshold {candidate.threshold:.12g}"
    has_thresholds = any(category.threshold is not None for category in candidate.categories)
    return " with a threshold for each category" if has_thresholds else ""


def _findings(candidate: CandidateChoice) -> str:
    """Return a sentence on the checks that have the candidate's verdict, and on its categories and slices."""
    checks = [check for check in candidate.checks if check.verdict == candidate.verdict]
    parts = [clause(check) for check in checks if check.kind != "min_categories"]
    if len(candidate.categories) > 1 and any(category.checks for category in candidate.categories):
        parts.append(tally([category.verdict for category in candidate.categories], "categories"))
    if gated := [slice.verdict for slice in candidate.slices if slice.verdict]:
        parts.append(tally(gated, "slices"))
    text = "; ".join(parts)
    return f"{capitalized(text)}." if text else ""


def _automation(chosen: CandidateChoice) -> str:
    """Return what a band means for the work, as a manager would ask it."""
    if chosen.review is None or chosen.review_rate is None:
        return ""
    limits = [
        f"{check.title} of at {'least' if check.max is None else 'most'} {check.limit:g}"
        for check in chosen.checks
        if check.kind in ("require", "at_most") and check.metric != "review_rate"
    ]
    terms = f", at {' and '.join(limits)}" if limits else ""
    return f"Automate {math.floor(100 * (1 - chosen.review_rate) + 1e-9)}% of items{terms}."


def _rivals(candidates: Sequence[CandidateChoice], doubts: Mapping[str, Doubt], title: str) -> str:
    first, *others = candidates
    if not others:
        return ""
    rivals = [other.name for other in others if other.could_be_best]
    if doubted := next((name for name in rivals if name in doubts), None):
        why = doubts[doubted].notice.message
        return f"{named(rivals)} could still be the best. For {doubted!r}, the input is in doubt: {why}"
    if rivals:
        return (
            f"{named(rivals)} could still be the best: these labels show neither a fail nor a worse {title}. "
            "More can tell."
        )
    return f"No other candidate can both pass and have a better {title}." if first.could_be_best else ""


def _could_be_searched(batch: Batch) -> bool:
    """Tell whether a yes-or-no model has both scores and decisions, which leave no threshold to choose."""
    have_both = (category.has_scores and category.decisions is not None for category in batch.categories)
    return batch.top_class is None and not batch.categories[0].has_mixed_negatives and all(have_both)


def headline(
    candidates: Sequence[CandidateChoice],
    doubts: Mapping[str, Doubt],
    objective: Objective,
    over: Pooling,
    effects: Sequence[SideEffect],
    batch: Batch,
    min_slice_items: int,
) -> str:
    """Return what was chosen or why nothing was, and what that rests on. The best candidate comes first."""
    first, is_alone = candidates[0], len(candidates) == 1
    who = "the model" if is_alone and first.name == "default" else repr(first.name)
    metric = objective.statistic.metric.name
    title = averaged_title(objective.statistic.title, metric, over if len(first.categories) > 1 else "each")
    if first.verdict == "pass":
        sentences = [_automation(first), f"Ship {who}{setting(first)}.", _findings(first)]
        if first.value is not None and metric != "review_rate":
            going_by = _GOING_BY[first.value_basis]
            sentences.append(f"Of all that pass, it has the best {title}{going_by}: {first.value:.3f}.")
        sentences += [
            f"Its {effect.metric}, which has no limit, is then {effect.value:.3f}{_GOING_BY[effect.basis]}."
            for effect in effects
        ]
    else:
        what = "candidate" if not is_alone else "setting" if first.is_searched else ""
        opening = (
            f"No {what} meets the requirements." if first.verdict == "fail" else f"No {what} passes yet."
        )
        nearest = f"{opening} The nearest is {who}" if what else f"There is no pass for {who}"
        sentences = [f"{nearest}{setting(first)}.", _findings(first)]
        if _could_be_searched(batch):
            sentences.append("That goes by its own decisions. Leave them out to search for a threshold.")
    owners = [
        (first.checks, first.slices),
        *((category.checks, category.slices) for category in first.categories),
    ]
    sentences += [f"{sentence}." for sentence in unchecked(owners, min_slice_items)]
    if first.verdict != "undecided":
        sentences.append(grounds([], checks_of(first), batch))
    sentences.append(_rivals(candidates, doubts, title))
    return " ".join(filter(None, [*sentences, *of_tries(batch)]))


def policy(chosen: CandidateChoice) -> str:
    """Return the lines of a policy file that set the chosen band or thresholds."""
    if chosen.review:
        return "review = [{!r}, {!r}]\n".format(*chosen.review)
    # A category's own threshold in the file would win over one at the top.
    if chosen.threshold is not None and chosen.categories[0].name == "default":
        return f"threshold = {chosen.threshold!r}\n"
    return "".join(
        f"[categories.{json.dumps(category.name, ensure_ascii=False)}]\nthreshold = {category.threshold!r}\n"
        for category in chosen.categories
        if category.threshold is not None
    )


def advised(step: NextStep | None, batch: Batch) -> NextStep:
    """Return a gate's next step as a choice's.

    Without one, the nearest setting is decided, and only the search as a whole is not.
    """
    risk = round(1 - batch.confidence, 10)
    if step is None:
        advice = (
            "At most a narrow range of settings meets these limits. Relax one of them, or pick a "
            f"{option('threshold')} on other labels and gate it."
        )
        return NextStep("more_items", batch.confidence, risk, advice=advice)
    if step.action not in ("new_plan", "more_labels", "more_items"):
        return step
    again = "choose again" + f" with {option('confidence', step.confidence)}" * (
        step.confidence != batch.confidence
    )
    if step.action == "more_items":
        amount = f"about {step.items:,} items in all" if step.items else "more items"
        work = (
            "Label" if all(category.fully_labelled for category in batch.categories) else "Score and sample"
        )
        return replace(step, advice=f"{work} {amount}, drawn as these were, and {again}.")
    budget = f" with {option('budget', step.budget)}" if step.budget else ""
    plan = "Extend the plan" if step.action == "more_labels" else "Make a plan for this choice"
    return replace(step, advice=f"{plan} ({route('plan')}){budget}, label its items, and {again}.")
