"""An undecided gate's advice must lead to a verdict when it is followed."""

import numpy as np
import pytest

from benchmarks.worlds import ask, sparse, synthetic
from fhat.wire.errors import InputError

SCORES, LABELS = synthetic("calibrated", 0.05, spread=9).batch(np.random.default_rng(0), 10_000)


def test_where_skips_block_the_verdict_it_names_them_and_asks_for_no_more_labels():
    batch = {"scores": SCORES, "require": {"f1": 0.7}}
    plan = ask("plan", **batch, budget=1500)
    queue, given = np.array(plan.categories[0].indices), LABELS.astype(object)
    given[queue[::20]] = "skip"
    blocked = ask("gate", **batch, plan=plan.plan, labels=sparse(queue, given))
    assert (blocked.verdict, blocked.categories[0].labels_needed) == ("undecided", None)
    assert (blocked.next_step.action, " 75 " in blocked.next_step.advice) == ("missing_labels", True)
    assert not blocked
    assert ask("gate", **batch, plan=plan.plan, labels=sparse(queue, LABELS))


def test_a_finished_work_list_has_no_gap():
    categories = {"a": {"scores": SCORES}, "b": {"scores": SCORES[::-1]}}
    plan = ask("plan", categories=categories, require={"f1": 0.8}, budget=50)
    done = [item.id for item in plan.items]
    categories["a"]["labels"], categories["b"]["labels"] = sparse(done, LABELS), sparse(done, LABELS[::-1])
    answer = ask("gate", categories=categories, require={"f1": 0.8}, plan=plan.plan)
    assert answer.next_step.action == "more_labels"
    assert not any("gap" in notice.message for each in answer.categories for notice in each.notices)


@pytest.mark.parametrize(
    ("scale", "scores", "baseline"), [("margin", SCORES - 0.5, SCORES), ("probability", SCORES, SCORES - 0.5)]
)
def test_a_baseline_on_another_scale_needs_its_threshold(scale, scores, baseline):
    batch = {
        "scores": scores,
        "scale": scale,
        "labels": LABELS,
        "sampling": "random",
        "max_drop": {"f1": 0.01},
    }
    with pytest.raises(InputError, match="/baseline/threshold"):
        ask("gate", **batch, baseline={"scores": baseline})
    threshold = 0.5 if scale == "margin" else 0
    assert (
        ask("gate", **batch, baseline={"scores": baseline, "threshold": threshold})
        .categories[0]
        .checks[0]
        .value
        == 0
    )


def test_bare_margins_are_not_turned_away_on_a_guess():
    for minimum in np.arange(0.5, 1, 0.02).tolist():
        plan = ask("plan", scores=SCORES[:2000] - 0.5, scale="margin", require={"precision": minimum})
        assert "out_of_reach" not in {notice.code for notice in plan.categories[0].notices}


def test_a_likely_verdict_is_not_offered_as_good_news_when_it_is_a_fail_or_a_guess():
    assert "suggest a fail" in ask("plan", scores=SCORES, require={"recall": 0.99}).summary
    assert "chance" not in ask("plan", scores=SCORES - 0.5, scale="margin", require={"recall": 0.99}).summary
