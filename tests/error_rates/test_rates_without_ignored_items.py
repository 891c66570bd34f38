"""`review_rate` and `invalid_rate` leave out ignored items, also where only a sample has labels."""

import numpy as np
import pytest

import fhat
from benchmarks.worlds import beyond_chance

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
    sees_band = draw in (review_at_random, invalid_at_random)
    # Among all the items it is 0.08.
    assert {check.verdict for check in checks} == {"fail" if sees_band else "undecided"}
    assert sum(check.low <= 0.2 <= check.high for check in checks) >= 10
    assert not sees_band or np.mean([check.value for check in checks]) == pytest.approx(0.2, abs=0.012)


@pytest.mark.parametrize("draw", [review_outside_the_band, review_by_plan])
def test_a_band_without_labels_is_valued_like_the_rest_and_brings_no_wrong_fail(draw):
    checks = [check_of(draw, seed, 0.22, junk=0.3, junk_in_band=0.2)[1] for seed in range(6)]
    assert "fail" not in {check.verdict for check in checks}
    assert np.mean([check.value for check in checks]) == pytest.approx(0.2, abs=0.02)


def test_marks_in_the_band_are_no_sample_of_it():
    rng = np.random.default_rng(0)
    scores, labels, in_band = world(rng, junk=0.02, junk_in_band=0.5)
    labels[np.where(in_band, labels != "junk", rng.random(SIZE) > 0.1)] = None
    answer = fhat.gate(
        scores, labels=labels, review=BAND, sampling="random", at_most={"review_rate": 0.15}, **ASKED
    )
    assert answer.checks[0].value == pytest.approx(0.2, abs=0.02)


def test_a_sample_without_an_ignored_item_leaves_room_for_some():
    sent, metric = invalid_at_random(np.random.default_rng(0), junk=0)
    asked = {"scope": "batch", "at_most": {metric: 0.3}}
    (unsure,) = fhat.gate(**sent, **asked, **ASKED).checks
    (sure,) = fhat.gate(**sent, **asked, ignore_label="junk", ignored_items="padding").checks
    assert unsure.low < sure.low == sure.high < unsure.high


@pytest.mark.slow
def test_a_queue_may_be_read_again_and_again():
    scores, truth, in_band = world(np.random.default_rng(0), junk=0.3, junk_in_band=0.5)
    asked = {"review": BAND, "at_most": {"review_rate": in_band[truth != "junk"].mean() - 1e-4}}

    def ever_passes(seed):
        plan = fhat.plan(
            scores, budget=1500, stopping="anytime", seed=seed, scope="batch", require={"f1": 0.5}
        )
        order = np.array(plan.categories[0].indices)
        for length in np.geomspace(60, 1500, 20).astype(int):
            labels = {"index": order[:length], "value": truth[order[:length]].tolist()}
            if fhat.gate(scores, labels=labels, plan=plan, scope="batch", **asked, **ASKED).verdict == "pass":
                return True
        return False

    assert sum(map(ever_passes, range(100))) <= 8  # As one fixed sample after another, about 16 pass.


@pytest.mark.slow
@pytest.mark.parametrize("scope", ["future", "batch"])
@pytest.mark.parametrize("by_cluster", [False, True])
def test_the_bounds_hold_where_whole_clusters_are_junk_or_in_the_band(scope, by_cluster):
    rng, user, misses = np.random.default_rng(0), np.arange(300).repeat(10), np.zeros(2)
    for _ in range(400):
        is_junk, truth = (rng.random(300) < 0.4)[user], rng.integers(2, size=3000)
        in_band = ~is_junk & (rng.random(300) < 0.2)[user]
        labels = np.where(is_junk, "junk", np.where(truth, "yes", "no")).astype(object)
        labels[(rng.random(300) > 0.2)[user] if by_cluster else rng.random(3000) > 0.1] = None
        sent = {"labels": labels, "clusters": user, "review": BAND, "sampling": "random", "scope": scope}
        scores = np.where(in_band, 0.5, 0.1 + 0.8 * truth)
        (check,) = fhat.gate(scores, **sent, **ASKED, at_most={"review_rate": 0.2}).checks
        true = 0.2 if scope == "future" else in_band[~is_junk].mean()
        misses += [check.low > true, check.high < true]
    assert not beyond_chance(misses.max(), 400, 0.05, 8)


def test_a_search_tries_bands_that_have_no_label():
    rng = np.random.default_rng(0)
    truth = rng.random(3000) < 0.4
    scores = np.where(truth, rng.beta(8, 1, 3000), rng.beta(1, 8, 3000))
    labels = np.where(rng.random(3000) < 0.1, "junk", np.where(truth, "yes", "no")).astype(object)
    labels[rng.random(3000) > 0.07] = None
    limits = {"require": {"accuracy": 0.9}, "at_most": {"review_rate": 0.2}}
    assert (
        fhat.choose(scores, labels=labels, sampling="random", review="search", **limits, **ASKED).verdict
        == "pass"
    )


@pytest.mark.parametrize(("limit", "verdict"), [(0.2, "pass"), (0.001, "fail")])
def test_a_yes_or_no_models_invalid_rate_needs_no_label(limit, verdict):
    decisions = ["yes", "no"] * 980 + [""] * 40
    assert (
        fhat.gate(decisions=decisions, sampling="random", at_most={"invalid_rate": limit}).verdict == verdict
    )


@pytest.mark.parametrize("draw", [review_at_random, invalid_at_random])
def test_ignored_items_that_are_marked_do_not_count_against_the_model(draw):
    assert check_of(draw, 0, 0.35, junk_in_band=0.9)[1].verdict == "pass"  # Among all the items it is 0.62.


@pytest.mark.parametrize("draw", DESIGNS)
def test_a_few_ignored_items_hardly_widen_the_bounds(draw):
    sent, metric = draw(np.random.default_rng(1), junk=0.01)
    (few,) = fhat.gate(**sent, **ASKED, at_most={metric: 0.3}).checks
    sent["labels"][sent["labels"] == "junk"] = "skip"
    (none,) = fhat.gate(**sent, at_most={metric: 0.3}).checks
    assert few.high - none.value < 1.5 * (none.high - none.value)


@pytest.mark.parametrize("draw", DESIGNS)
def test_an_undecided_rate_asks_for_more_items_at_a_stricter_confidence(draw):
    answer, _ = check_of(draw, 2, check_of(draw, 2, 0.1)[1].high - 0.001)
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


@pytest.mark.slow
def test_junk_in_a_sample_from_outside_the_band_is_not_taken_for_padding():
    def verdict(seed):
        rng = np.random.default_rng(seed)
        scores, labels, in_band = world(rng, junk=0.25)
        labels[in_band | (rng.random(SIZE) > 0.02 + seed / 2000)] = None
        sent = {"labels": labels, "review": BAND, "sampling": "random", "ignore_label": "junk"}
        return fhat.gate(scores, **sent, scope="batch", at_most={"review_rate": 0.175}).verdict

    assert list(map(verdict, range(60))).count("pass") <= 3  # It is 0.2, and among all the items 0.15.


def test_padding_in_the_band_is_told_from_a_sample_that_has_labels_there():
    rng = np.random.default_rng(0)
    scores, labels, _ = world(rng, junk=0.3, junk_in_band=1)
    labels[(labels != "junk") & (rng.random(SIZE) > 0.15)] = None
    sent = {"labels": labels, "review": BAND, "sampling": "random", "ignore_label": "junk"}
    assert fhat.gate(scores, **sent, at_most={"review_rate": 0.25}).verdict == "pass"
