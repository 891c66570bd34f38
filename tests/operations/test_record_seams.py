"""A record stands for its batch beside review bands, weights and ignored rows."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import fhat
from tests.asking import labelled, population

SCORES, TRUTH = population(600)
BAND = [0.4, 0.6]
IN_BAND = (BAND[0] <= SCORES) & (BAND[1] > SCORES)
SET = {"scores": SCORES, "labels": TRUTH, "sampling": "random"}


def recorded(day=1, **batch):
    return fhat.estimate(**batch, include_record=True, time=f"2026-01-{day:02}")


def pooled(*answers):
    return fhat.trend(answers).categories[0]


def test_a_batch_whose_labels_are_corrected_to_ignored_is_still_one_batch():
    corrected = SET | {"labels": np.where(np.arange(600) < 100, -1, TRUTH)}
    first, second = (recorded(**batch, ignore_label=-1) for batch in (SET, corrected))
    assert pooled(first, second).items == 500


def test_parts_with_other_ids_are_not_one_batch_for_having_as_many_ones():
    parts = [recorded(scores=[1.0] * 50 + [0.0] * 50, ids=range(first, first + 100)) for first in (0, 100)]
    assert pooled(*parts).items == 200


def test_a_plan_on_all_items_gives_the_audit_of_those_outside_the_band():
    plan = fhat.plan(SCORES, budget=200)
    drawn = np.array([item.id for item in plan.items])
    answer = recorded(scores=SCORES, labels=labelled(TRUTH, drawn), plan=plan, review=BAND)
    assert pooled(answer).labeled == np.count_nonzero(~IN_BAND[drawn])


@pytest.mark.parametrize("is_heavy", [IN_BAND, BAND[1] <= SCORES])
def test_weights_beside_a_band_are_recorded_as_if_its_items_had_not_been_sent(is_heavy):
    weights = np.where(is_heavy, 20.0, 1.0)
    banded = pooled(recorded(**SET, weights=weights, review=BAND))
    rest = {"scores": SCORES[~IN_BAND], "labels": TRUTH[~IN_BAND], "weights": weights[~IN_BAND]}
    plain = pooled(recorded(**SET | rest, threshold=BAND[1]))
    for part in ("claimed", "pooled"):
        assert getattr(banded, part).accuracy.value == approx(getattr(plain, part).accuracy.value)


def test_records_of_different_bands_are_not_added():
    with pytest.raises(fhat.InputError) as caught:
        pooled(recorded(1, **SET, review=[0.1, 0.6]), recorded(2, **SET, threshold=0.6))
    assert caught.value.faults[0].code == "thresholds_differ"


@pytest.mark.parametrize("has_reference", [False, True])
def test_a_claim_weighs_the_days_as_the_labels_do(has_reference):
    rng, days, wanted = np.random.default_rng(0), [], np.zeros(2)
    known = rng.random(20_000)
    reference = {"scores": known, "labels": rng.random(20_000) < known} if has_reference else None
    for day, weight, scores in [(1, 100, rng.uniform(0.5, 0.6, 4000)), (2, 1, rng.uniform(0.8, 1, 4000))]:
        batch = {"scores": scores, "labels": rng.random(4000) < scores, "weights": np.full(4000, weight)}
        days.append(recorded(day, **batch, sampling="random", reference=reference, threshold=0.5))
        wanted += weight * np.array([scores.sum(), 4000])
    claimed = pooled(*days).claimed.precision
    assert claimed.value == approx(wanted[0] / wanted[1], abs=0.01)
    assert claimed.low < claimed.value < claimed.high


def test_a_trend_takes_answers_as_json_and_several_files(tmp_path):
    answers = [recorded(day, **SET) for day in (1, 2, 3)]
    (path := tmp_path / "records.jsonl").write_text(fhat.to_json(answers[2].record))
    assert pooled(fhat.to_json(answers[0]), answers[1].to_dict(), path) == pooled(*answers)


@pytest.mark.parametrize("classes", [None, ["no", "yes", "other"]])
def test_a_label_may_be_ignored_in_a_plan_that_was_drawn_outside_a_band(classes):
    scores = SCORES if classes is None else np.column_stack([0.9 * (1 - SCORES), SCORES, 0.1 * (1 - SCORES)])
    batch = {"scores": scores, "classes": classes, "review": BAND}
    plan = fhat.plan(**batch, budget=100)
    labels = [None] * 600
    for item in plan.items:
        labels[item.id] = ["no", "yes"][TRUTH[item.id]]
    labels[plan.items[0].id] = "void"
    answer = fhat.estimate(**batch, labels=labels, plan=plan, ignore_label="void")
    assert answer.categories[0].best.basis == "labels"


def test_rows_of_weight_zero_do_not_shift_the_calibrated_probabilities():
    with pytest.raises(fhat.InputError) as caught:
        fhat.calibrate(**SET, weights=np.arange(600) % 2, include_probabilities=True)
    assert caught.value.faults[0].code == "weightless_and_probabilities"


def test_errors_that_were_left_blank_cannot_keep_a_trend_quiet():
    is_blank = ((SCORES >= 0.5) != TRUTH) | (np.arange(600) % 50 == 0)
    days = [recorded(day, **SET | {"labels": np.where(is_blank, None, TRUTH)}) for day in range(1, 8)]
    assert fhat.trend(days, require={"precision": 0.95}).categories[0].doubts == ("labels_skipped",)


def test_skips_cannot_hide_a_broken_slice():
    is_south = np.arange(1000) < 40
    labels = np.where(is_south & (np.arange(1000) % 4 > 0), "skip", "1")
    batch = {
        "scores": np.full(1000, 0.9),
        "labels": labels,
        "sampling": "random",
        "slices": {"south": is_south},
    }
    days = [recorded(day, **batch) for day in range(1, 6)]
    assert fhat.trend(days, require={"precision": 0.8}).categories[0].doubts == ("labels_skipped",)


def test_a_class_that_only_late_labels_name_does_not_make_a_second_batch():
    decisions = ["cat", "dog", "owl"] * 100
    late = recorded(decisions=decisions, labels=["fox", *decisions[1:]], sampling="random")
    assert pooled(recorded(decisions=decisions), late).items == 300


def test_limits_on_slices_that_no_record_has_are_told_of():
    answer = fhat.trend([recorded(**SET)], slice_require={"precision": 0.9})
    assert [notice.code for notice in answer.notices] == ["option_unused"]


def test_a_choice_takes_an_ignored_label_in_a_plan_that_was_drawn_outside_a_band():
    plan = fhat.plan(SCORES, review=BAND, budget=200)
    labels = labelled(TRUTH, [item.id for item in plan.items])
    labels["value"] = ["void", *labels["value"][1:].tolist()]
    asked = {"labels": labels, "plan": plan, "review": BAND, "ignore_label": "void", "require": {"f1": 0.6}}
    assert fhat.choose(SCORES, **asked).verdict == fhat.gate(SCORES, **asked).verdict == "pass"


def test_a_reference_that_grows_is_not_taken_for_several_independent_ones():
    rng = np.random.default_rng(0)
    scores, batches = rng.random(530), rng.random((6, 3000))
    labels = (rng.random(530) < scores).astype(int)

    def width(sizes):
        records = [
            fhat.estimate(
                batch,
                reference={"scores": scores[:size], "labels": labels[:size]},
                include_record=True,
                time=f"2026-01-0{day}",
            )
            for day, (batch, size) in enumerate(zip(batches, sizes, strict=True), 1)
        ]
        precision = fhat.trend(records).categories[0].claimed.precision
        return precision.high - precision.low

    assert width(range(505, 531, 5)) == pytest.approx(width([530] * 6), rel=0.15)


@pytest.mark.parametrize(("least", "is_quiet"), [(0.1, True), (0.99, False)])
def test_a_trend_is_true_only_while_it_is_quiet(least, is_quiet):
    assert bool(fhat.trend([recorded(**SET)], require={"f1": least})) == is_quiet
