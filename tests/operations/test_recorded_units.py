"""Records with clusters, weights and slices."""

import json

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from benchmarks.worlds import beyond_chance
from tests.asking import ask, labelled, only, population, refusal, sampled
from tests.operations.test_trend import REFERENCE, record

SCORES, LABELS = population(2000)
CLUSTERS = np.arange(2000) // 25
BY_CLUSTER = np.where(CLUSTERS % 9 == 0, 1 - np.array(LABELS), LABELS)
"""Some clusters are wrong throughout."""
WEIGHTS = np.random.default_rng(0).lognormal(3, 0.8, 2000)
CHANCES = 0.05 + 0.4 * np.array(SCORES)
PART = np.arange(2000) % 4 == 0
WHOLE = {"labels": BY_CLUSTER, "sampling": "random"}
SETS = {
    "clusters": WHOLE | {"clusters": CLUSTERS},
    "weights": WHOLE | {"weights": WEIGHTS},
    "both": WHOLE | {"clusters": CLUSTERS, "weights": WEIGHTS},
    "larger clusters to come": WHOLE | {"clusters": CLUSTERS, "max_cluster_items": 100},
    "some labels": {"clusters": CLUSTERS, "labels": sampled(BY_CLUSTER, 600), "sampling": "random"},
    "some clusters": {
        "clusters": CLUSTERS,
        "labels": labelled(BY_CLUSTER, np.flatnonzero(CLUSTERS % 2 == 0)),
        "sampling": "random",
    },
    "unequal chances": {
        "clusters": CLUSTERS,
        "labels": labelled(BY_CLUSTER, np.flatnonzero(np.random.default_rng(1).random(2000) < CHANCES)),
        "sampling": "weighted",
        "inclusion_probabilities": CHANCES,
    },
    "no labels": {"clusters": CLUSTERS},
    "a reference": {"clusters": CLUSTERS, "reference": REFERENCE},
}


def assert_near(pooled, best):
    """Each end lies within a sixth of the interval's width. A record has neither score bands nor a model."""
    for metric in ("precision", "recall", "f1"):
        assert pooled[metric] == approx(
            best[metric], abs=(best[metric]["high"] - best[metric]["low"]) / 6 + 1e-9
        )


@pytest.mark.parametrize("name", SETS)
def test_one_stored_record_gives_its_batchs_estimate(name):
    stored = json.loads(json.dumps(record(**SETS[name])))
    assert_near(
        only("trend", records=[stored])["pooled"], only("estimate", scores=SCORES, **SETS[name])["best"]
    )


@pytest.mark.parametrize("name", ["clusters", "weights", "both", "some clusters"])
def test_the_same_holds_for_the_very_batch(name):
    pooled = only("trend", records=[record(**SETS[name])], scope="batch")["pooled"]
    assert_near(pooled, only("estimate", scores=SCORES, scope="batch", **SETS[name])["best"])


@pytest.mark.parametrize("name", ["clusters", "both", "some labels"])
def test_the_same_holds_for_a_slice(name):
    request = SETS[name] | {"slices": {"part": PART}}
    slices = only("trend", records=[record(**request)])["slices"]
    for pooled, own in zip(slices, only("estimate", scores=SCORES, **request)["slices"], strict=True):
        assert [pooled[key] for key in ("by", "value", "items")] == [
            own[key] for key in ("by", "value", "items")
        ]
        assert_near(pooled["pooled"], own["best"])


def by_day(rows_of_day, **columns):
    """Return a record of each day's rows, which are all labelled."""
    columns |= {"scores": SCORES, "labels": BY_CLUSTER}
    return [
        record(day, sampling="random", **{name: np.array(own)[rows] for name, own in columns.items()})
        for day, rows in enumerate(rows_of_day, 1)
    ]


@pytest.mark.parametrize(
    "day",
    [np.arange(2000) % 5, np.arange(2000) % 25, CLUSTERS % 20],
    ids=["a cluster has five items every day", "one item every day", "all on one day"],
)
def test_days_pool_to_the_estimate_of_all_their_items(day):
    records = by_day([day == own for own in np.unique(day)], clusters=CLUSTERS)
    best = only("estimate", scores=SCORES, **SETS["clusters"])["best"]
    assert_near(only("trend", records=records)["pooled"], best)


def test_weights_are_compared_between_days():
    weights = np.where(np.arange(2000) < 1000, WEIGHTS, 1.0)
    records = by_day([slice(0, 1000), slice(1000, 2000)], weights=weights)
    best = only("estimate", scores=SCORES, weights=weights, **WHOLE)["best"]
    assert only("trend", records=records)["pooled"]["f1"] == approx(best["f1"], abs=0.002)


def test_a_record_stays_small_and_names_no_cluster():
    scores, labels = population(50_000)
    clusters = [f"secret-{at // 5}" for at in range(50_000)]
    text = json.dumps(record(scores=scores, clusters=clusters, labels=sampled(labels, 50), sampling="random"))
    assert len(text) < 12_000
    assert "secret" not in text


def test_a_record_whose_lots_were_changed_is_refused():
    stored = record(**SETS["clusters"])
    stored["categories"][0]["audit"]["cells"][0]["amounts"][0] += 5
    assert refusal("trend", records=[stored]).pointer == "/records/0"


def test_a_set_drawn_by_class_makes_no_record():
    request = {"labels": LABELS, "sampling": "by_class", "prevalence": 0.1, "include_record": True}
    assert refusal("estimate", scores=SCORES, time="2026-01-01", **request).pointer == "/include_record"


def flagged_day(day, labels, **more):
    return record(day, scores=np.full(len(labels), 0.9), labels=labels, sampling="random", **more)


def alarms(days, runs, **fields):
    """Return in how many runs of 30 days an alarm was raised. `days` gives a day's labels and columns."""
    rng, found = np.random.default_rng(0), 0
    for _ in range(runs):
        records = [flagged_day(day, **days(rng, day)) for day in range(1, 31)]
        found += only("trend", records=records, **fields)["alarm"]["at"] is not None
    return found


def wholly_wrong_clusters(share):
    def days(rng, day):
        return {
            "labels": np.repeat(rng.random(10) >= share, 20) * 1,
            "clusters": 10 * day + np.arange(200) // 20,
        }

    return days


def heavy_errors(share):
    def days(rng, day):
        weights = np.where(rng.random(40) < 0.1, 9.0, 1.0)
        return {"labels": ((weights == 1) | (rng.random(40) >= 2 * share)) * 1, "weights": weights}

    return days


@pytest.mark.slow
@pytest.mark.parametrize("days", [wholly_wrong_clusters, heavy_errors])
def test_the_alarm_is_quiet_at_the_limit_and_shows_a_fall(days):
    assert not beyond_chance(alarms(days(0.15), 12, require={"precision": 0.85}), 12, 30 / 365)
    assert alarms(days(0.4), 3, require={"precision": 0.85}) == 3


def test_one_good_cluster_does_not_end_an_alarm():
    broken = [
        flagged_day(day, [0] * 20 + [1] * 20, clusters=20 * day + np.arange(40) // 2) for day in range(1, 5)
    ]
    good = flagged_day(5, [1] * 200, clusters=[0] * 200)
    assert only("trend", records=[*broken, good], require={"precision": 0.85})["alarm"]["raised"]


SLICED = {"slices": {"language": ["de"] * 10 + ["en"] * 90}}


def with_a_broken_slice():
    return [flagged_day(day, [0, 1] * 5 + [1] * 90, **SLICED) for day in range(1, 11)]


def test_a_slice_that_breaks_raises_the_alarm_while_the_whole_is_good():
    answer = ask("trend", records=with_a_broken_slice(), require={"precision": 0.85})
    (category,) = answer["categories"]
    assert answer["status"] == "alarm"
    assert category["alarm"]["slice"] == {"by": "language", "value": "de"}
    assert [own["alarm"]["raised"] for own in category["slices"]] == [True, False]
    assert "'de'" in answer["summary"]
    assert category["pooled"]["precision"]["low"] > 0.85


@pytest.mark.parametrize(
    ("limits", "status"),
    [
        ({"require": {"precision": 0.85}, "slice_require": {}}, "quiet"),
        ({"require": {"precision": 0.85}, "slice_require": {"precision": 0.3}}, "quiet"),
        ({"slice_require": {"precision": 0.85}}, "alarm"),
    ],
)
def test_slices_may_have_limits_of_their_own(limits, status):
    assert ask("trend", records=with_a_broken_slice(), **limits)["status"] == status


def test_a_plans_slices_pool_although_most_days_draw_few_of_their_items():
    rng, records = np.random.default_rng(0), []
    for day in range(1, 41):
        labels = (rng.random(1000) < np.where(np.arange(1000) < 100, 0.5, 0.95)) * 1
        request = {"scores": rng.uniform(0.6, 1, 1000)}
        plan = ask("plan", **request, target="precision", budget=20, seed=day)
        answers = labelled(labels, plan["categories"][0]["indices"])
        slices = {"small": np.arange(1000) < 100}
        records.append(record(day, **request, plan=plan["plan"], labels=answers, slices=slices))
    large, small = only("trend", records=records, require={"precision": 0.85})["slices"]
    assert small["pooled"]["precision"]["low"] < 0.5 < small["pooled"]["precision"]["high"] < 0.7
    assert (large["alarm"]["raised"], small["alarm"]["raised"]) == (False, True)


@pytest.mark.slow
@pytest.mark.parametrize("users", [30, 600])
def test_the_pooled_bound_holds_where_the_same_users_come_back(users):
    """A tenth of the users get a wrong answer most of the time."""
    rng, misses = np.random.default_rng(users), np.zeros(2)
    for _ in range(150):
        errors, records = np.where(rng.random(users) < 0.1, 0.8, 0.02), []
        for day in range(1, 9):
            clusters = rng.integers(users, size=600)
            labels = labelled((rng.random(600) >= errors[clusters]) * 1, np.arange(200))
            records.append(
                record(day, scores=np.full(600, 0.9), clusters=clusters, labels=labels, sampling="random")
            )
        found = only("trend", records=records, confidence=0.9)["pooled"]["precision"]
        misses += [found["low"] > 0.902, found["high"] < 0.902]
    assert not beyond_chance(misses.max(), 150, 0.05, 2)


@pytest.mark.slow
def test_a_claim_without_labels_holds_where_the_same_users_come_back():
    """Each of 30 users has a score of their own, every day. Over all users that are to come, it is 0.775."""
    rng, misses, clusters = np.random.default_rng(0), np.zeros(2), np.arange(30).repeat(2)
    for _ in range(100):
        scores = rng.choice([0.55, 1.0], 30)[clusters]
        records = [record(day, scores=scores, clusters=clusters) for day in range(1, 21)]
        found = only("trend", records=records, confidence=0.9)["pooled"]["precision"]
        misses += [found["low"] > 0.775, found["high"] < 0.775]
    assert not beyond_chance(misses.max(), 100, 0.05, 2)


def test_a_slice_that_has_left_the_traffic_raises_no_alarm_for_ever():
    later = [flagged_day(day, [1] * 100, slices={"language": ["en"] * 100}) for day in range(11, 21)]
    assert (
        ask("trend", records=with_a_broken_slice() + later, require={"precision": 0.85})["status"] == "quiet"
    )


def test_a_slice_is_one_however_each_day_spells_it():
    days = [
        flagged_day(day, [1] * 5, slices={"language": [name] * 5}) for day, name in ((1, "de"), (2, "DE"))
    ]
    assert [own["items"] for own in only("trend", records=days)["slices"]] == [10]


def test_a_light_slice_is_watched_by_its_own_weights():
    weights = np.repeat([1.0, 1000.0], [10, 90])
    days = [flagged_day(day, [0, 1] * 5 + [1] * 90, weights=weights, **SLICED) for day in range(1, 11)]
    assert ask("trend", records=days, require={"precision": 0.85})["status"] == "alarm"


@pytest.mark.parametrize("odd", [{"weights": [1000.0] + [1.0] * 99}, {"clusters": [0] * 100}])
def test_one_odd_day_does_not_slow_the_alarm_for_good(odd):
    usual = {"weights": np.ones(100)} if "weights" in odd else {}
    days = [flagged_day(1, [1] * 100, **odd), *(flagged_day(day, [1] * 100, **usual) for day in range(2, 20))]
    days.append(flagged_day(20, [0, 1] * 50, **usual))
    assert ask("trend", records=days, require={"precision": 0.85})["status"] == "alarm"


def test_a_multiclass_models_accuracy_is_not_watched_as_that_of_its_easy_noes():
    request = {"scores": None, "decisions": [0, 1, 2] * 5, "labels": [0, 1, 1] * 5, "classes": [0, 1, 2]}
    stored = record(**request, sampling="random")
    assert refusal("trend", records=[stored], require={"accuracy": 0.9}).pointer == "/require/accuracy"
