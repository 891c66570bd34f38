"""What a request may cost, and the lane that it gets."""

import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from benchmarks.work import Shape, as_body
from benchmarks.worlds import ask
from fhat.stats.planning import outlook
from fhat.stats.progress import Supervisor, Work, supervised
from fhat.web import turn
from fhat.web.admission import Admission
from fhat.web.settings import Settings
from fhat.wire.errors import TooLarge


def post(client, shape, padding=0):
    body = as_body(shape.request()).ljust(padding)
    return client.post(f"/v1/{shape.route}", data=body, content_type="application/json")


@pytest.mark.parametrize(
    ("shape", "named"),
    [
        (Shape("estimate", 10, slices=900), "`slices`"),
        (Shape("gate", 30, ranking=30), "metrics of the ranking"),
        (Shape("estimate", 6000, rows=4, labels=1), "categories"),
    ],
)
def test_a_small_request_for_much_work_is_refused_by_name_before_it_starts(client, monkeypatch, shape, named):
    monkeypatch.setattr("fhat.operations.assessment.batch.Assessment", None)
    response = post(client, shape)
    assert response.status_code == 413
    assert f"fewer {named} at a time" in response.json["detail"]
    assert "FHAT_MAX_SMALL_WORK_SECONDS" in response.json["detail"]


def test_more_data_buys_more_work(make_client):
    client, shape = make_client(max_small_work_seconds=0.001), Shape("gate", 5)
    assert [post(client, shape, size).status_code for size in (0, 2**20)] == [413, 200]


@pytest.fixture
def small_turn(monkeypatch):
    """Each look at either clock finds a tenth of a second gone."""
    ticks = itertools.count(0, 0.1)
    monkeypatch.setattr(turn, "time", SimpleNamespace(thread_time=ticks.__next__, monotonic=ticks.__next__))
    admission = Admission(Settings())
    with ExitStack() as held:
        own = turn.Turn(Settings(), admission, lambda: False, held)
        own.take(large=False)
        own.is_small = True
        yield own, lambda: [each._free for each in (admission.small_work, admission.large_work)]


def test_work_that_is_expected_to_be_long_frees_the_small_lane(small_turn):
    own, free = small_turn
    own.expect(Work({"scores": 0.3}, {}))
    assert free() == [0, 1]
    own.expect(Work({"scores": 0.3}, {}))
    assert free() == [1, 0]


@pytest.mark.parametrize("route", ["estimate", "gate", "plan", "matrix", "calibrate"])
def test_work_that_proves_dearer_than_expected_moves_over_and_is_stopped(small_turn, route):
    own, free = small_turn
    with supervised(own), pytest.raises(TooLarge, match="over 8 seconds"):
        ask(route, **Shape(route, 30, rows=50, labels=1).request())
    assert free() == [1, 0]


def test_a_request_that_waits_for_a_lane_holds_up_no_other():
    """It may wait at any step, and the request that has the lane may need the same steps."""
    request, answers = Shape("gate", 2, rows=50, labels=20).request(), []

    class Waiting(Supervisor):
        def check(self):
            answers.append(other.submit(ask, "gate", **request).result(timeout=20))

    with ThreadPoolExecutor(1) as other, supervised(Waiting()):
        own = ask("gate", **request)
    assert len(answers) > 4
    assert all(each == own for each in answers)


def test_the_clock_allows_the_time_that_is_granted(small_turn):
    own, _ = small_turn
    own.expect(Work({"categories": 1}, {}, granted=20))
    with pytest.raises(TooLarge, match="over 20 seconds"):
        [own.check() for _ in range(200)]


@pytest.mark.parametrize(
    ("shape", "seconds"),
    [
        (Shape("gate", 200, rows=20, labels=1), 20),
        (Shape("gate", 12, rows=200, uses=("queue",)), 12),
        (Shape("estimate", 100, rows=20, labels=1, slices=4), 0),
        (Shape("matrix", 100, rows=20, labels=1, systems=2), 0),
    ],
)
def test_only_a_plain_taxonomy_is_granted_time_by_its_size(shape, seconds):
    request, supervisor = shape.request(), Mock(**{"expect.side_effect": InterruptedError})
    with supervised(supervisor), pytest.raises(InterruptedError):
        ask(shape.route, **request)
    assert supervisor.expect.call_args.args[0].granted == pytest.approx(seconds)


def test_a_forecast_on_kinds_of_strata_is_that_on_all_of_them(monkeypatch):
    request = Shape("plan", rows=6000, strata=600, uses=("baseline",)).request() | {"require": {"f1": 0.7}}

    def forecast_of():
        found = ask("plan", **request | {"max_drop": None}, budget=2000).categories[0].forecast
        return found.chance_of_verdict, found.labels_needed, found.width["f1"]

    by_kind = forecast_of()
    monkeypatch.setattr(outlook, "MOST_KINDS", 10**6)
    chance, *others = forecast_of()
    assert by_kind[1:] == pytest.approx(others, rel=0.02)
    assert by_kind[0] == pytest.approx(chance, abs=0.07)  # Two standard errors of two sets of runs.


def test_a_json_backtest_may_have_as_many_runs_as_its_limit_says(make_client):
    client = make_client(max_runs=500, max_option_bytes=32 * 2**10)
    run = {"method": "leave_one_out", "category": "money-supply", "estimate": 1 / 3, "truth": 2 / 3}
    for count, status in ((500, 200), (501, 413)):
        body = json.dumps({"runs": [run | {"trial": at} for at in range(count)]}, indent=2)
        assert client.post("/v1/backtest", data=body, content_type="application/json").status_code == status
