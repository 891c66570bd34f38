"""`review_rate` and `invalid_rate` leave out ignored items, also where only a sample has labels."""

import numpy as np
import pytest

import fhat

SIZE, BAND = 4000, [0.4, 0.6]
ASKED = {"ignore_label": "junk", "ignored_items": "drawn"}


def world(rng, junk=0.6, junk_in_band=0.0):
    """Return scores, labels and junk marks. A fifth of the items that are no junk lie in the band."""
    is_junk, truth = rng.random(SIZE) < junk, rng.integers(2, size=SIZE)
    in_band = rng.random(SIZE) < np.where(is_junk, junk_in_band, 0.2)
    scores = np.where(in_band, 0.5, np.where(truth, 0.9, 0.1)) + rng.uniform(0, 0.01, SIZE)
    return scores, np.where(is_junk, "junk", np.where(truth, "yes", "no")).astype(object), in_band


def review_at_random(rng, **kind):
    scores, labels, _ = world(rng, **kind)
    labels[rng.random(SIZE) > 0.1] = None
    return {"scores": scores, "labels": labels, "review": BAND, "sampling": "random"}, "review_rate"


def review_outside_the_band(rng, **kind):
    scores, labels, in_band = world(rng, **kind)
    labels[in_band | (rng.random(SIZE) > 0.1)] = None
    return {"scores": scores, "labels": labels, "review": BAND, "sampling": "random"}, "review_rate"


def review_by_plan(rng, **kind):
    scores, labels, _ = world(rng, **kind)
    plan = fhat.plan(scores, review=BAND, budget=400, stopping="fixed", seed=int(rng.integers(10**6)))
    labels[~np.isin(np.arange(SIZE), plan.categories[0].indices)] = None
    return {"scores": scores, "labels": labels, "review": BAND, "plan": plan.plan}, "review_rate"


def invalid_at_random(rng, **kind):
    scores, labels, in_band = world(rng, **kind)
    labels[rng.random(SIZE) > 0.1] = None
    decisions = np.where(in_band, "??", np.where(scores > 0.5, "yes", "no"))
    sent = {"decisions": decisions, "labels": labels, "classes": ["yes", "no"], "sampling": "random"}
    return sent, "invalid_rate"


def check_of(draw, seed, limit, **kind):
    sent, metric = draw(np.random.default_rng(seed), **kind)
    answer = fhat.gate(**sent, **ASKED, at_most={metric: limit})
    return answer, answer.checks[0]


DESIGNS = [review_at_random, review_outside_the_band, review_by_plan, invalid_at_random]


@pytest.mark.parametrize("draw", DESIGNS)
def test_the_bounds_hold_the_rate_among_the_other_items(draw):
    checks = [check_of(draw, seed, 0.1)[1] for seed in range(12)]
    assert {check.verdict for check in checks} == {"fail"}  # Among all the items it is 0.08.
    assert sum(check.low <= 0.2 <= check.high for check in checks) >= 10
    assert np.mean([check.value for check in checks]) == pytest.approx(0.2, abs=0.012)


@pytest.mark.parametrize("draw", [review_at_random, invalid_at_random])
def test_ignored_items_that_are_marked_do_not_count_against_the_model(draw):
    assert check_of(draw, 0, 0.35, junk_in_band=0.9)[1].verdict == "pass"  # Among all the items it is 0.62.


@pytest.mark.parametrize("draw", DESIGNS)
def test_a_few_ignored_items_hardly_widen_the_bounds(draw):
    few, none = (check_of(draw, 1, 0.3, junk=junk)[1] for junk in (0.01, 0))
    assert few.high - few.value < 1.5 * (none.high - none.value)


@pytest.mark.parametrize("draw", DESIGNS)
def test_an_undecided_rate_asks_for_more_items_at_a_stricter_confidence(draw):
    answer, _ = check_of(draw, 2, check_of(draw, 2, 0.1)[1].value)
    assert (answer.verdict, answer.next_step.action) == ("undecided", "more_items")
    assert answer.next_step.confidence > answer.confidence


@pytest.mark.parametrize(("answer", "metric"), [("sorry", "invalid_rate"), ("yes", "fpr")])
def test_a_little_padding_is_not_taken_for_a_sample_of_the_few_items_like_it(answer, metric):
    rng = np.random.default_rng(0)
    decisions, labels = np.full(20_000, "no", object), np.full(20_000, None, object)
    decisions[:27], decisions[-5000:] = answer, "yes" if answer == "sorry" else "no"
    drawn = 6 + rng.choice(19_994, 4000, replace=False)
    labels[drawn], labels[:6] = (
        np.where(decisions[drawn] == "yes", "yes" if answer == "sorry" else "no", "no"),
        "junk",
    )
    sent = {"decisions": decisions, "labels": labels, "classes": ["yes", "no"], "positive": "yes"}
    gate = fhat.gate(**sent, ignore_label="junk", sampling="random", scope="batch", at_most={metric: 0.001})
    assert gate.verdict != "pass"  # It is 21 in 19,994.
