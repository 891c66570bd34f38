"""A trend gives no all-clear where a broken model could keep its alarm silent, and does for a sound one."""

import numpy as np
import pytest

from tests.asking import ask, codes, only, population
from tests.operations.test_trend import SCORES, WATCHED, audits, of_flagged, record

GOOD = audits([9, 10] * 5)


def doubts(records, **fields):
    """Return the doubts of all the categories, which the statuses and the notices must agree with."""
    answer = ask("trend", records=records, **WATCHED | fields)
    for category in answer["categories"]:
        assert category["status"] == ("undecided" if category["doubts"] else "quiet")
        assert set(category["doubts"]) <= codes(category)
    found = {doubt for category in answer["categories"] for doubt in category["doubts"]}
    assert answer["status"] == ("undecided" if found else "quiet")
    return found


def flagging(counts, size=1000):
    """Return a day for each number of flagged items, with up to ten of them labelled and right."""
    days = []
    for day, count in enumerate(counts, 1):
        flagged = np.arange(size) < count
        labels = [1 if at < min(count, 10) else None for at in range(size)]
        fields = {"strata": flagged * 1, "labels": labels, "sampling": "stratified"} if count else {}
        days.append(record(day, scores=np.where(flagged, 0.9, 0.01), **fields))
    return days


@pytest.mark.parametrize(
    "limits",
    [
        WATCHED,
        {
            "require": None,
            "at_most": {"cost": 0.15},
            "error_costs": {"false_positive": 1, "false_negative": 1},
        },
    ],
)
@pytest.mark.parametrize(("right", "expected"), [(7, {"limit_missed"}), (9, set())])
def test_large_bad_batches_among_small_good_ones(limits, right, expected):
    large = [of_flagged(day, [1] * right + [0] * (10 - right), 5000) for day in range(1, 40, 2)]
    small = [of_flagged(day, [1] * 20, 50) for day in range(2, 41, 2)]
    assert doubts(large + small, **limits) == expected


def test_the_window_that_is_advised_after_a_repair_lifts_the_doubt():
    days = audits([2] * 8 + [10] * 9)
    assert doubts(days) == {"limit_missed"}
    message = ask("trend", records=days, **WATCHED)["categories"][0]["notices"][0]["message"]
    assert doubts(days, window=message.split("`window: ")[1].split("`")[0]) == set()


@pytest.mark.parametrize(
    ("counts", "has_stopped"),
    [
        ([100] * 5 + [0], True),
        ([100] * 5 + [3], True),
        ([100] * 5 + [12] * 3, True),
        ([100] * 2 + [2] * 30, True),
        ([100, 90, 70, 50, 35, 25, 15, 10, 7, 5], True),
        ([4, 0, 0] * 10 + [0] * 30, True),
        ([100] * 5 + [35] * 2, False),  # A weekend.
        ([2] * 5 + [0] * 2, False),  # Chance.
        ([100] * 5 + [1] * 20 + [100], False),  # It has resumed.
        ([10] * 3 + [1000] + [10] * 10, False),  # A burst has passed.
    ],
)
def test_a_model_that_all_but_stops_flagging(counts, has_stopped):
    assert ("nothing_flagged" in doubts(flagging(counts))) == has_stopped
    assert doubts(flagging(counts), require=None) == ({"nothing_flagged"} if has_stopped else set())


def test_a_model_that_never_flagged():
    days = [record(day, scores=[0.1] * 50, labels=[0] * 50, sampling="random") for day in range(1, 11)]
    assert doubts(days) == {"audits_missing"}
    assert doubts(days, require={"recall": 0.8}) == {"metric_undefined"}
    assert doubts(days, require={"accuracy": 0.8}) == set()


def test_labels_may_come_late_but_not_stop():
    def without_labels(last):
        return [of_flagged(day, []) for day in range(11, last + 1)]

    assert doubts(GOOD + without_labels(17)) == set()
    assert doubts(GOOD + without_labels(18)) == {"audits_missing"}
    assert doubts(GOOD + without_labels(18), stale_after="2w") == set()
    assert doubts(without_labels(18)) == {"audits_awaited"}
    assert doubts(without_labels(19)) == {"audits_missing"}


def test_the_present_shows_that_records_have_stopped():
    assert doubts(GOOD, as_of="2026-01-18") == {"records_missing"}
    assert doubts(GOOD, as_of="2026-01-17") == set()
    assert doubts([*GOOD, of_flagged(30, [])], as_of="2026-01-01") == {"audits_missing"}


def test_a_category_that_vanishes_is_doubted_until_it_is_retired():
    own = {"scores": [0.9] * 10, "labels": [1] * 10}
    days = [
        record(day, scores=None, categories=dict.fromkeys("ab" if day < 3 else "a", own), sampling="random")
        for day in range(1, 12)
    ]
    assert doubts(days) == {"records_missing"}
    assert doubts(days, require=None, categories={"a": WATCHED}) == set()


@pytest.mark.parametrize(("skips", "expected"), [([4] * 8, {"labels_skipped"}), ([2, 0, 1, 0] * 5, set())])
def test_skips_are_a_doubt_where_they_could_hide_an_alarm(skips, expected):
    days = [of_flagged(day, [1] * (10 - own) + ["skip"] * own) for day, own in enumerate(skips, 11)]
    assert doubts(GOOD + days) == expected


def test_labels_that_are_left_out_after_the_last_audit_until_either_remedy_is_followed():
    days = [*GOOD, of_flagged(11, [1] * 10, sampling=None)]
    assert doubts(days) == {"labels_not_pooled"}
    assert doubts([*days, of_flagged(11, [1] * 10)]) == set()
    assert doubts([*days, record(11, scores=[0.9] * 500)]) == set()
    assert doubts([*days, *audits([10], first=12)]) == set()


def test_an_alarm_outranks_a_doubt():
    answer = ask("trend", records=[*audits([2] * 3), of_flagged(30, [])], **WATCHED)
    assert (answer["status"], answer["categories"][0]["doubts"]) == ("alarm", ["audits_missing"])


def test_limits_on_slices_alone_need_fresh_audits_too():
    scores, labels = population(600)
    halves = {"scores": scores, "slices": {"half": np.arange(600) % 2}}
    limits = {"require": None, "slice_require": {"precision": 0.5}}
    audited = [record(day, labels=labels, sampling="random", **halves) for day in range(1, 6)]
    assert doubts(audited, **limits) == set()
    assert doubts(audited, as_of="2027-01-01", **limits) == {"records_missing"}
    assert doubts([record(day, **halves) for day in range(1, 26)], **limits) == {"audits_missing"}


def with_labels(day, scores=SCORES, **more):
    return record(day, scores=scores, labels=(np.asarray(scores) >= 0.5) * 1, sampling="random", **more)


def is_misread(records, metric="recall", **more):
    return "input_in_doubt" in only("trend", records=records, require={metric: 0.5}, **more)["doubts"]


def test_a_batch_in_doubt_holds_back_the_limits_that_depend_on_it_while_it_is_in_the_window():
    records = [with_labels(1, [0.9] * 500), with_labels(2), with_labels(3)]
    assert [is_misread(records, metric) for metric in ("recall", "f2", "precision")] == [True, True, False]
    assert not is_misread(records, window="2d")
    assert not is_misread([with_labels(1, [0.9] * 500, threshold=0.5), *records[1:]])


def test_a_tiny_batch_or_a_sorted_tables_part_that_is_all_flagged_holds_nothing_back():
    assert not is_misread([with_labels(1), with_labels(2, [0.9] * 4)])
    assert not is_misread([with_labels(1, part) for part in np.split(np.sort(SCORES), 8)])
