"""Records, and what a trend makes of them."""

import json

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats
from scipy.stats import binomtest

from tests.asking import ask, assert_alike, codes, labelled, only, population, refusal, sampled

SCORES, LABELS = population(2000)
REFERENCE = dict(zip(("scores", "labels"), population(600, seed=9), strict=True))
WATCHED = {"require": {"precision": 0.85}}


def record(day=1, route="estimate", **fields):
    time = str(np.datetime64("2026-01-01") + np.timedelta64(day - 1, "D"))
    return ask(route, **{"scores": SCORES, "time": time, "include_record": True} | fields)["record"]


def audits(right, first=1):
    """A day for each number of right answers among ten labels of flagged items."""
    return [
        record(day, scores=[0.9] * 500, labels=[1] * own + [0] * (10 - own) + [None] * 490, sampling="random")
        for day, own in enumerate(right, first)
    ]


def test_a_record_is_small_and_holds_no_items():
    ids = [f"secret-{at}" for at in range(2000)]
    strata = [f"secret-{at % 2}" for at in range(2000)]
    labels = {"ids": ids, "strata": strata, "labels": sampled(LABELS, 100), "sampling": "stratified"}
    text = json.dumps(record(**labels, reference=REFERENCE))
    assert len(text) < 4000
    assert "secret" not in text


def test_a_gate_makes_the_same_record():
    assert record(route="gate", require={"f1": 0.5}) == record()


@pytest.mark.parametrize("more", [{}, {"reference": REFERENCE}, {"labels": LABELS, "sampling": "random"}])
def test_one_record_gives_its_batchs_estimate(more):
    pooled, best = (
        only("trend", records=[record(**more)])["pooled"],
        only("estimate", scores=SCORES, **more)["best"],
    )
    assert pooled["basis"] == best["basis"]
    for metric in ("precision", "recall", "f1"):
        assert pooled[metric] == approx(best[metric], abs=0.006)


def test_daily_audits_pool_to_clopper_and_pearsons_interval():
    found = only("trend", records=audits([9, 10, 8] * 10))
    exact = stats.binomtest(270, 300).proportion_ci(0.95)
    assert (found["items"], found["labeled"]) == (15_000, 300)
    assert found["pooled"]["precision"] == approx(
        {"value": 0.9, "low": exact.low, "high": exact.high, "reason": None}, abs=0.003
    )


def test_a_busy_day_weighs_more_than_a_quiet_one():
    days = [
        record(day, scores=[0.9] * size, labels=[label] * 10 + [None] * (size - 10), sampling="random")
        for day, size, label in ((1, 900, 1), (2, 100, 0))
    ]
    assert only("trend", records=days)["pooled"]["precision"]["value"] == approx(0.9)


def test_order_retries_and_late_labels_change_nothing():
    late = [record(day, labels=sampled(LABELS, 30, day), sampling="random") for day in range(1, 6)]
    early = [record(day) for day in range(1, 6)]
    partly = record(3, labels=sampled(LABELS, 10, 3), sampling="random")
    wanted = ask("trend", records=late, **WATCHED)
    assert ask("trend", records=[*early, partly, *late[::-1], *late, *early], **WATCHED) == wanted
    assert wanted["records"] == 5


def test_the_default_id_goes_by_the_scores_in_any_order():
    assert (
        record(scores=SCORES[::-1])["batch_id"]
        == record()["batch_id"]
        != record(scores=SCORES[1:])["batch_id"]
    )


@pytest.mark.parametrize("more", [{}, {"reference": REFERENCE}])
def test_partitions_add_up_to_their_table(more):
    labels = np.where(np.random.default_rng(0).random(2000) < 0.05, LABELS, None)
    whole = record(labels=labels, sampling="random", **more)
    parts = [
        record(scores=SCORES[rows], labels=labels[rows], sampling="random", **more)
        for rows in np.split(np.arange(2000), [3, 400, 1500])
    ]
    assert_alike(*(only("trend", records=each, **WATCHED) for each in (parts, [whole])))


def test_periods_and_the_window():
    found = only("trend", records=audits([10] * 9 + [5] * 3), period="1w", window="3d")
    assert [(each["start"][:10], each["items"], each["labeled"]) for each in found["periods"]] == [
        ("2025-12-29", 2000, 40),
        ("2026-01-05", 3500, 70),
        ("2026-01-12", 500, 10),
    ]
    assert (found["labeled"], found["pooled"]["precision"]["value"]) == (30, approx(0.5))


def test_the_alarm_comes_after_a_fall_stays_and_ends_with_good_audits():
    def alarm(right):
        return only("trend", records=audits(right), **WATCHED, window="1d")["alarm"]

    good, bad = [9, 10] * 8, [6] * 5
    assert not alarm(good)["raised"]
    raised = alarm(good + bad)
    assert (raised["raised"], raised["metric"]) == (True, "precision")
    assert "2026-01-18" < raised["at"] < "2026-01-22"
    assert alarm(good + bad + [10]) == raised
    ended = alarm(good + bad + good)
    assert ended == raised | {"raised": False, "cleared_at": ended["cleared_at"]}
    assert ended["cleared_at"] > raised["at"]


@pytest.mark.parametrize(("repaired", "status"), [([7, 7, 8, 7, 7], "alarm"), ([9, 10, 9, 9, 10], "quiet")])
def test_only_a_full_repair_ends_the_alarm(repaired, status):
    days = audits([9] * 5 + [2] * 5 + repaired * 3)
    assert ask("trend", records=days, **WATCHED, window="14d")["status"] == status


def test_time_alone_does_not_end_the_alarm():
    assert ask("trend", records=audits([2] * 3) + audits([9], first=20_000), **WATCHED)["status"] == "alarm"


@pytest.mark.parametrize(("errors", "is_raised"), [(14, True), (5, False)])
def test_the_alarm_on_a_maximum_ends_likewise(errors, is_raised):
    def day_with(day, false_positives):
        flags = [0.9] * false_positives + [0.1] * (100 - false_positives)
        return record(day, scores=flags, labels=[0] * 100, sampling="random")

    days = [day_with(day, 50 if day < 3 else errors) for day in range(1, 12)]
    alarm = only("trend", records=days, at_most={"fpr": 0.12})["alarm"]
    assert (alarm["raised"], alarm["metric"]) == (is_raised, "fpr")


def test_a_corrected_label_replaces_the_wrong_one_and_a_retry_without_labels_loses_none():
    wrong, right, blank = audits([2])[0], audits([10])[0], of_flagged(1, [])
    bare = record(scores=[0.9] * 500)
    for last, status in ((wrong, "alarm"), (right, "quiet")):
        answer = ask("trend", records=[bare, right, wrong, last, bare, blank], **WATCHED)
        assert (answer["status"], answer["records"], codes(answer)) == (status, 1, set())


def test_a_categorys_labels_outlast_a_record_that_has_only_anothers():
    def with_labels_of(name):
        both = {own: {"scores": [0.9] * 20, "labels": [0 if own == name else None] * 20} for own in "ab"}
        return record(scores=None, categories=both, sampling="random")

    answer = ask("trend", records=[with_labels_of("a"), with_labels_of("b")], **WATCHED)
    assert [category["status"] for category in answer["categories"]] == ["alarm", "alarm"]


@pytest.mark.parametrize(
    "later", [{"labels": [1] * 3}, {"labels": [1] * 10, "size": 400}, {"labels": [1] * 10, "sampling": None}]
)
def test_a_record_that_is_passed_over_with_something_of_its_own_is_named(later):
    versions = [of_flagged(1, [0] * 10, batch_id="monday"), of_flagged(1, batch_id="monday", **later)]
    (notice,) = ask("trend", records=versions)["notices"]
    assert (notice["code"], "monday" in notice["message"]) == ("record_replaced", True)


def test_one_moment_in_two_zones_is_one_time():
    first = record(batch_id="monday")
    assert ask("trend", records=[first, first | {"time": "2026-01-01T02:00:00+02:00"}])["records"] == 1


def test_a_maximum_is_watched_from_above():
    def is_raised(most):
        days = [record(day, labels=sampled(LABELS, 300, day), sampling="random") for day in range(1, 9)]
        return only("trend", records=days, at_most={"fpr": most})["alarm"]["raised"]

    assert (is_raised(0.02), is_raised(0.15)) == (True, False)


def test_only_random_labels_raise_it():
    wrong = labelled(LABELS, np.flatnonzero((SCORES >= 0.5) & (LABELS == 0)))
    days = [record(day, labels=wrong, reference=REFERENCE) for day in range(1, 20)]
    found = only("trend", records=days, require={"precision": 0.99})
    assert (found["alarm"]["raised"], found["labeled"]) == (False, 0)
    assert {"labels_not_pooled", "audits_missing"} <= codes(found)


def test_an_unfinished_queue_is_left_out_and_says_so():
    made = ask("plan", scores=SCORES, **WATCHED, budget=40, stopping="anytime", seed=0)
    index = made["categories"][0]["indices"]
    for count, pooled in ((20, 0), (40, 40)):
        request = {"plan": made["plan"], "labels": labelled(LABELS, index[:count]), "time": "2026-01-01"}
        answer = ask("estimate", scores=SCORES, include_record=True, **request)
        assert ("audit_incomplete" in codes(answer)) == (not pooled)
        assert only("trend", records=[answer["record"]])["labeled"] == pooled


def test_drift_and_a_gap_are_shown_and_raise_no_alarm():
    moved = only("trend", records=[record(scores=SCORES**0.3, reference=REFERENCE)], **WATCHED)
    assert (moved["drift"]["drifted"], moved["alarm"]["raised"]) == (True, False)
    assert "calibration_outdated" not in codes(only("trend", records=audits([9] * 20)))
    off = only("trend", records=audits([7] * 20), require={"precision": 0.6})
    assert (off["gap"]["precision"], off["alarm"]["raised"]) == (approx(0.2), False)
    assert "calibration_outdated" in codes(off)


def test_each_category_has_its_own_limits():
    both = {name: {"scores": [0.9] * 99, "labels": [1, 0, 1] * 33} for name in "ab"}
    days = [record(day, scores=None, categories=both, sampling="random") for day in (1, 2)]
    answer = ask("trend", records=days, **WATCHED, categories={"a": {"require": {"precision": 0.5}}})
    assert [each["alarm"]["raised"] for each in answer["categories"]] == [False, True]
    assert answer["summary"].startswith("ALARM: In 'b'")


def of_flagged(day, labels, size=500, **more):
    labels = [*labels, *[None] * (size - len(labels))]
    return record(
        day, **{"scores": [0.9] * size, "threshold": 0.5, "labels": labels, "sampling": "random"} | more
    )


def test_skips_never_end_an_alarm():
    idle = [of_flagged(day, [1] * 8 + ["skip"] * 2) for day in range(6, 40)]
    assert only("trend", records=audits([3] * 5) + idle, **WATCHED)["alarm"]["raised"]


@pytest.mark.parametrize("labels", [(10, 10), (14, 9)])
def test_batches_of_one_time_that_were_sampled_apart_keep_their_weights(labels):
    days = [
        of_flagged(day, [label] * count, size)
        for day in range(1, 15)
        for label, count, size in zip((1, 0), labels, (4500, 500), strict=True)
    ]
    assert only("trend", records=days)["pooled"]["precision"]["value"] == approx(0.9)


@pytest.mark.slow
@pytest.mark.parametrize(("precision", "is_raised"), [(0.87, False), (0.4, True)])
def test_hourly_weighted_audits_of_which_most_draw_no_label(precision, is_raised):
    rng, scores, hours = np.random.default_rng(0), np.linspace(0.5, 1, 100), []
    for hour in range(24 * 20):
        drawn = np.flatnonzero(rng.random(100) < scores / 180)
        fields = {
            "labels": labelled(rng.random(100) < precision, drawn),
            "inclusion_probabilities": scores / 180,
        }
        time = f"{np.datetime64('2026-01-01T00') + np.timedelta64(hour, 'h')}:00Z"
        hours.append(record(scores=scores, sampling="weighted", time=time, **fields))
    found = only("trend", records=hours, period="1y", **WATCHED)
    pooled = found["pooled"]["precision"]
    assert (found["alarm"]["raised"], found["alarm"]["cleared_at"]) == (is_raised, None)
    # The weights differ by a factor of two at most, so the labels are worth nearly as many equal ones.
    exact = binomtest(round(pooled["value"] * found["labeled"]), found["labeled"]).proportion_ci()
    assert (pooled["low"], pooled["high"]) == approx(tuple(exact), abs=0.008)
    assert pooled["value"] == approx(precision, abs=0.08)


def test_a_limit_that_no_label_bears_on_is_not_called_watched():
    made = ask("plan", scores=SCORES, **WATCHED, budget=10, stopping="fixed")
    day = record(plan=made["plan"], labels=[*LABELS.tolist()[:-1], None])
    assert codes(only("trend", records=[day], **WATCHED)) == set()
    (notice,) = only("trend", records=[day], require={"precision": 0.85, "recall": 0.8})["notices"]
    assert (notice["code"], notice["parameters"]["limits"]) == ("audits_missing", "recall")


ONE = record()


@pytest.mark.parametrize(
    ("route", "fields", "at", "words"),
    [
        ("estimate", {"scores": SCORES, "include_record": True}, "/time", "time_needed"),
        ("estimate", {"scores": SCORES, "time": "2026-01-01T10:00"}, "/time", "time_invalid"),
        ("trend", {"records": []}, "/records", "not_records"),
        ("trend", {"records": [ONE, record(2, threshold=0.6)]}, "/records", "thresholds_differ"),
        ("trend", {"records": [record(model="a"), record(2, model="b")]}, "/records", "models_differ"),
        (
            "trend",
            {"records": [record(day, batch_id="daily") for day in (1, 2)]},
            "/records",
            "batch_id_reused",
        ),
        ("trend", {"records": [ONE, ONE | {"version": 3}]}, "/records/1", "version_too_new"),
        ("trend", {"records": [ONE | {"categories": []}]}, "/records/0", "record_invalid"),
        ("trend", {"records": [ONE], "period": "daily"}, "/period", "duration_invalid"),
        ("trend", {"records": [ONE], "require": {"roc_auc": 0.8}}, "/require/roc_auc", "alarm_on_metric"),
        ("trend", {"records": [ONE], "categories": {"defalt": {}}}, "/categories/defalt", "category_unknown"),
    ],
)
def test_refusals(route, fields, at, words):
    fault = refusal(route, **fields)
    assert (fault.pointer, words == fault.code) == (at, True)
