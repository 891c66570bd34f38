"""A reference's bounds on a multiclass model's accuracy, when the batch has another mix of classes."""

import numpy as np
import pytest
from scipy.special import softmax

import fhat
from benchmarks.worlds import beyond_chance

RIGHT = np.array([0.97, 0.97, 0.5])
"""How often each class is right when it is on top, whatever its score."""


def draw(rng, size, mix):
    top, sureness = rng.choice(3, size, p=mix), rng.uniform(0.6, 0.99, (size, 1))
    is_right = rng.random(size) < RIGHT[top]
    scores = np.where(top[:, None] == np.arange(3), sureness, (1 - sureness) / 2)
    return {"scores": scores, "labels": np.where(is_right, top, (top + rng.integers(1, 3, size)) % 3)}


def of_many(rng, size, classes):
    labels, margins = rng.integers(classes, size=size), rng.normal(size=(size, classes))
    margins[np.arange(size), labels] += 3.2
    return {"scores": softmax(2 * margins, axis=1), "labels": labels}


def accuracy(scores, reference, way="reference", **fields):
    classes = list(range(scores.shape[1]))
    if way == "calibrator":
        reference = fhat.calibrate(**reference, classes=classes, sampling="random")
    return fhat.estimate(scores, classes=classes, **{way: reference}, **fields).overall.accuracy


@pytest.mark.parametrize("fields", [{}, {"adjust_prevalence": True}])
def test_a_shift_too_small_for_a_drift_gets_no_pass(fields):
    rng = np.random.default_rng(0)
    fields = fields | {"classes": [0, 1, 2], "reference": draw(rng, 20_000, [0.35, 0.35, 0.3])}
    scores = draw(rng, 40_000, [0.32, 0.32, 0.36])["scores"]  # Its accuracy is 0.801, the reference's 0.829.
    assert fhat.gate(scores, require={"accuracy": 0.81}, trust="reference", **fields).verdict != "pass"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("way", "scope"), [("reference", "future"), ("reference", "batch"), ("calibrator", "future")]
)
def test_the_bounds_hold_where_a_weak_class_with_few_labels_has_grown(way, scope):
    rng, misses, mix = np.random.default_rng(0), np.zeros(2), [0.3, 0.3, 0.4]
    for _ in range(300):
        batch, reference = draw(rng, 2000, mix), draw(rng, 300, [0.47, 0.47, 0.06])
        true = (
            RIGHT @ mix if scope == "future" else np.mean(batch["scores"].argmax(axis=1) == batch["labels"])
        )
        found = accuracy(batch["scores"], reference, way, scope=scope, confidence=0.9)
        misses += [found.low > true, found.high < true]
    assert not beyond_chance(misses.max(), 300, 0.05, 2)


@pytest.mark.parametrize("way", ["reference", "calibrator"])
def test_a_class_that_the_reference_never_flagged_is_not_taken_for_an_average_one(way):
    rng = np.random.default_rng(0)
    found = accuracy(draw(rng, 4000, [0.3, 0.3, 0.4])["scores"], draw(rng, 1000, [0.5, 0.5, 0]), way)
    assert found.low < 0.6 * 0.97  # All of the third class's items may be wrong.
    assert found.high > 0.97


def test_five_labels_a_class_give_an_unbiased_value():
    def error(rng):
        batch = of_many(rng, 2000, 40)
        found = accuracy(batch["scores"], of_many(rng, 200, 40))
        return found.value - np.mean(batch["scores"].argmax(axis=1) == batch["labels"])

    assert np.mean([error(np.random.default_rng(seed)) for seed in range(4)]) == pytest.approx(0, abs=0.025)


def test_the_classes_calibrators_are_not_taken_to_err_together():
    rng = np.random.default_rng(0)
    scores, reference = of_many(rng, 4000, 20)["scores"], of_many(rng, 1000, 20)
    direct, stored = (accuracy(scores, reference, way) for way in ("reference", "calibrator"))
    assert stored.high - stored.low < 2 * (direct.high - direct.low)


def with_sureness(rng, top, sureness, is_right, classes=30):
    scores = np.where(top[:, None] == np.arange(classes), sureness, (1 - sureness) / (classes - 1))
    return {"scores": scores, "labels": np.where(is_right, top, (top + 1) % classes)}


@pytest.mark.parametrize("way", ["reference", "calibrator"])
def test_unsure_items_that_no_class_has_labels_for_are_not_forgiven_once_for_each(way):
    def calibrated(size, unsure):
        sureness = np.where(rng.random(size) < unsure, 0.2, 0.9) + rng.uniform(0, 0.09, size)
        return with_sureness(rng, rng.integers(30, size=size), sureness[:, None], rng.random(size) < sureness)

    rng = np.random.default_rng(0)
    found = accuracy(calibrated(3000, 0.1)["scores"], calibrated(900, 0.005), way)
    assert found.low < 0.875
    assert found.value == pytest.approx(0.875, abs=0.03)


def test_many_small_weak_classes_may_grow_together():
    def with_tail(size, share):
        top = np.where(rng.random(size) < share, rng.integers(5, 30, size), rng.integers(5, size=size))
        is_right = rng.random(size) < np.where(top < 5, 0.97, 0.3)
        return with_sureness(rng, top, rng.uniform(0.9, 0.99, (size, 1)), is_right)

    rng = np.random.default_rng(0)
    assert all(accuracy(with_tail(3000, 0.15)["scores"], with_tail(300, 0.02)).low < 0.87 for _ in range(3))


@pytest.mark.parametrize("scores", ["none", "tied", "clustered"])
def test_weak_classes_that_the_reference_never_flagged_are_not_forgiven_as_chance(scores):
    def with_tail(size, share):
        top = np.where(rng.random(size) < share, rng.integers(15, 30, size), rng.integers(15, size=size))
        is_right = rng.random(size) < np.where(top < 15, 0.97, 0.3)
        sureness = rng.choice([0.8, 0.9], size) if scores == "tied" else rng.uniform(0.6, 0.99, size)
        made = with_sureness(rng, top, sureness[:, None], is_right)
        return made.pop("labels"), {"decisions": top} if scores == "none" else made

    rng = np.random.default_rng(0)
    for _ in range(3):
        (labels, reference), (_, batch) = with_tail(500, 0.004), with_tail(2000, 0.08)
        reference |= {"labels": labels} | ({"clusters": np.arange(500) // 3} if scores == "clustered" else {})
        asked = {"require": {"accuracy": 0.917}, "trust": "reference"}  # The truth is 0.916.
        assert not fhat.gate(**batch, classes=list(range(30)), reference=reference, **asked)


def test_the_skips_of_a_class_that_has_grown_may_all_be_wrong():
    rng = np.random.default_rng(0)
    reference = draw(rng, 10_000, [0.35, 0.35, 0.3])
    top = reference["scores"].argmax(axis=1)
    is_skipped = (top == 2) & (reference["labels"] != 2)
    reference["labels"] = np.where(is_skipped, "skip", reference["labels"].astype(str)).tolist()
    assert accuracy(draw(rng, 20_000, [0.32, 0.32, 0.36])["scores"], reference).low < 0.801


@pytest.mark.slow
def test_wrong_items_do_not_hide_in_gaps_that_were_smaller_than_usual():
    """Each class has a range of its own, so the few wrong items just beyond it show as no drift."""

    def with_new_kind(size, share):
        top, is_new = rng.integers(40, size=size), rng.random(size) < share
        place = np.where(is_new, rng.choice([-0.01, 1.01], size), rng.random(size))
        return with_sureness(rng, top, (0.5 + 0.3 * top / 40 + 0.15 * place)[:, None], ~is_new, classes=40)

    rng = np.random.default_rng(0)
    trials = ((with_new_kind(8000, 0.03)["scores"], with_new_kind(400, 0)) for _ in range(80))
    misses = sum(accuracy(*trial, confidence=0.9).low > 0.97 for trial in trials)
    assert not beyond_chance(misses, 80, 0.05, 1)


@pytest.mark.parametrize("way", ["reference", "calibrator"])
def test_scores_beyond_the_whole_reference_have_a_value_and_say_nothing(way):
    rng = np.random.default_rng(0)
    found = accuracy(np.tile(np.eye(3) * 0.1 + 0.3, (300, 1)), draw(rng, 600, [0.3, 0.3, 0.4]), way)
    assert (found.low, found.high) == (0, 1)
    assert 0 < found.value < 1


def confusable(rng, size, mix):
    """Return labels and scores of three classes, of which the first two are alike. Only their mix varies."""
    centres, labels = np.array([[0, 0], [1.8, 0], [1, 4.5]]), rng.choice(3, size, p=mix)
    items = centres[labels] + rng.normal(size=(size, 2))
    return {"scores": softmax(-((items[:, None] - centres) ** 2).sum(axis=-1) / 2, axis=1), "labels": labels}


@pytest.mark.parametrize("way", ["reference", "calibrator"])
@pytest.mark.parametrize("adjusted", [False, True])
@pytest.mark.parametrize("mix", [[0.3, 0.3, 0.4], [0.3, 0.4, 0.3], [0.3, 0.55, 0.15]])
def test_a_class_s_precision_follows_the_share_of_the_class_that_it_is_confused_with(way, adjusted, mix):
    rng, classes = np.random.default_rng(0), [0, 1, 2]
    reference, batch = confusable(rng, 5000, [0.3, 0.3, 0.4]), confusable(rng, 20_000, mix)
    if way == "calibrator":
        reference = fhat.calibrate(**reference, classes=classes, sampling="random")
    fields = {way: reference, "adjust_prevalence": adjusted, "trust": "reference"}
    answer = fhat.gate(batch["scores"], classes=classes, require={"precision": 0.77}, **fields)
    is_good = np.mean(batch["labels"][batch["scores"].argmax(axis=1) == 0] == 0) > 0.77
    assert answer.categories[0].verdict == ("pass" if is_good else "undecided")


def test_many_classes_in_the_same_mix_are_not_taken_to_have_changed():
    for seed in range(3):
        rng = np.random.default_rng(seed)
        scores, reference = of_many(rng, 3000, 60)["scores"], of_many(rng, 400, 60)
        answer = fhat.estimate(scores, reference=reference, classes=list(range(60)))
        assert "class_mix_changed" not in {notice.code for own in answer.categories for notice in own.notices}


@pytest.mark.parametrize(
    ("mix", "verdict"),
    [([0.3, 0.3, 0.4], "pass"), ([0.3, 0.55, 0.15], "undecided"), ([0.24, 0.55, 0.21], "undecided")],
)
def test_one_class_that_is_asked_about_alone_has_the_same_guard(mix, verdict):
    """Its precision is 0.81, 0.71 and 0.65. In the last mix, it gets as many items as in the reference."""
    rng = np.random.default_rng(0)
    reference, batch = confusable(rng, 5000, [0.3, 0.3, 0.4]), confusable(rng, 20_000, mix)
    fields = {"classes": [0, 1, 2], "positive": 0, "reference": reference, "trust": "reference"}
    assert fhat.gate(batch["scores"], require={"precision": 0.72}, **fields).verdict == verdict


def test_the_mixes_that_a_reference_drawn_by_class_is_tried_under_are_no_change_of_mix():
    rng = np.random.default_rng(0)
    reference = confusable(rng, 5000, [0.3, 0.3, 0.4]) | {"sampling": "by_class", "prevalence": 0.4}
    fields = {"classes": [0, 1, 2], "positive": 2, "reference": reference, "trust": "reference"}
    assert fhat.gate(confusable(rng, 5000, [0.3, 0.3, 0.4])["scores"], require={"precision": 0.7}, **fields)


def test_a_reference_drawn_by_class_is_held_to_the_mix_that_it_is_given():
    rng, shares = np.random.default_rng(0), {"0": 0.3, "1": 0.3, "2": 0.4}
    reference = confusable(rng, 5000, [1 / 3] * 3) | {"sampling": "by_class", "prevalence": shares}
    fields = {"classes": [0, 1, 2], "positive": 0, "reference": reference, "trust": "reference"}
    batches = (confusable(rng, 20_000, mix)["scores"] for mix in ([0.3, 0.3, 0.4], [0.24, 0.55, 0.21]))
    verdicts = [fhat.gate(scores, require={"precision": 0.72}, **fields).verdict for scores in batches]
    assert verdicts == ["pass", "undecided"]


def test_a_small_change_in_the_mix_counts_against_a_rare_class_and_not_a_common_one():
    rng = np.random.default_rng(0)
    reference, batch = (confusable(rng, 60_000, [0.02, share, 0.98 - share]) for share in (0.1, 0.122))
    fields = {"classes": [0, 1, 2], "reference": reference, "trust": "reference"}
    answer = fhat.gate(batch["scores"], require={"precision": 0.2}, **fields)
    assert [category.verdict for category in answer.categories] == ["undecided", "undecided", "pass"]


def with_unsure(rng, size, share, rounded):
    """Return ten classes. The odd ones are always wrong under 0.6, where that share of all items is put."""
    top = rng.integers(10, size=size)
    usual = rng.uniform(np.where(top % 2, 0.6, 0.5), 0.99)
    sureness = np.where(rng.random(size) < share, rng.uniform(0.5, 0.6, size), usual)
    sureness = np.floor(10 * sureness) / 10 if rounded else sureness
    is_right = rng.random(size) < np.where((top % 2 == 1) & (sureness < 0.6), 0, 0.98)
    return with_sureness(rng, top, sureness[:, None], is_right, classes=10)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["plain", "rounded", "clustered"])
def test_wrong_items_that_have_moved_beyond_a_class_s_few_labels_are_not_taken_for_chance(kind):
    rng, misses = np.random.default_rng(0), 0
    for _ in range(150):
        reference = with_unsure(rng, 100, 0, kind == "rounded")
        reference |= {"clusters": np.arange(100) // 2} if kind == "clustered" else {}
        scores = with_unsure(rng, 1000, 0.4, kind == "rounded")["scores"]
        misses += accuracy(scores, reference, confidence=0.9, scope="future").low > 0.8 * 0.98
    assert not beyond_chance(misses, 150, 0.05, 3)


@pytest.mark.slow
@pytest.mark.parametrize("asked", [{}, {"positive": 0}], ids=["each", "positive"])
def test_chance_alone_seldom_passes_for_a_change_in_the_mix(asked):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(300):
        reference, batch = (confusable(rng, 500, [0.1, 0.3, 0.6]) for _ in range(2))
        answer = fhat.estimate(batch["scores"], reference=reference, classes=[0, 1, 2], **asked)
        alarms += any(
            notice.code == "class_mix_changed" for own in answer.categories for notice in own.notices
        )
    assert not beyond_chance(alarms, 300, 0.005, 1)


def test_scores_that_have_drawn_together_leave_no_allowance_for_wrong_items_below_them():
    rng = np.random.default_rng(0)
    for _ in range(5):
        is_new = rng.random(1000) < 0.08
        top = np.where(is_new, 2 * rng.integers(5, size=1000) + 1, rng.integers(10, size=1000))
        sureness = np.where(is_new, rng.uniform(0.55, 0.6, 1000), rng.uniform(0.7, 0.9, 1000))
        scores = with_sureness(rng, top, sureness[:, None], ~is_new, classes=10)["scores"]
        assert accuracy(scores, with_unsure(rng, 200, 0, False)).low < 0.92 * 0.98
