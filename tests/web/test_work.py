"""What a request may cost, which its dimensions alone decide."""

import gzip
import json
from datetime import date, timedelta

import pytest

from benchmarks.work import ORDINARY, Shape, as_body
from benchmarks.worlds import ask
from fhat import operations
from fhat.stats.planning import outlook


def post(client, shape, padding=0):
    body = as_body(shape.request()).ljust(padding)
    return client.post(f"/v1/{shape.route}", data=body, content_type="application/json")


def refusal(response):
    assert response.status_code == 413
    parameters = response.json["errors"][0]["parameters"]
    return parameters["dearest"], parameters["setting"]


@pytest.mark.parametrize(
    ("shape", "named"),
    [
        (Shape("estimate", 10, slices=900), "`slices`"),
        (Shape("gate", 30, ranking=30), "metrics of the ranking"),
        (Shape("estimate", 6000, rows=4, labels=1), "categories"),
        (Shape("gate", 4, rows=18_000, strata=1600, slices=6), "`strata`"),
        (Shape("matrix", 100, rows=20, labels=1, systems=20), "categories"),
    ],
)
def test_a_small_request_for_much_work_is_refused_by_name_before_it_starts(client, monkeypatch, shape, named):
    monkeypatch.setattr("fhat.operations.assessment.category.Assessment.__init__", None)
    assert refusal(post(client, shape)) == (named, "MAX_SMALL_WORK_SECONDS")


def test_more_data_buys_more_work_and_blanks_or_compression_do_not(make_client):
    client, few, many = make_client(max_small_work_seconds=0.001), Shape("gate"), Shape("gate", rows=300_000)
    assert [post(client, few, size).status_code for size in (0, 2**21)] == [413, 413]
    packed = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
    body = gzip.compress(as_body(many.request()))
    assert (len(body) < 2**20, client.post("/v1/gate", data=body, headers=packed).status_code) == (True, 200)
    assert refusal(post(make_client(max_work_seconds=0.001), many)) == ("scores", "MAX_WORK_SECONDS")


@pytest.mark.slow
@pytest.mark.parametrize("shape", ORDINARY)
def test_ordinary_gates_are_answered(client, shape):
    assert post(client, shape).status_code == 200


def year_of_records(categories):
    request = Shape("estimate", categories, rows=400, labels=0.05).request()
    record = json.loads(
        operations.to_json(ask("estimate", **request, time="2026-01-01", include_record=True).record)
    )
    days = (date(2026, 1, 1) + timedelta(day) for day in range(365))
    return [record | {"time": f"{day}T00:00:00Z", "batch_id": str(day)} for day in days]


@pytest.mark.slow
def test_a_years_trend_is_answered_unless_it_has_very_many_metrics(client):
    request = {"records": year_of_records(5), "require": {"f1": 0.5}}
    assert client.post("/v1/trend", json=request | {"metrics": ["fpr", "npv", "mcc"]}).status_code == 200
    many = [f"f{beta}" for beta in range(2, 32)]
    assert refusal(client.post("/v1/trend", json=request | {"metrics": many}))[0] == "`metrics`"


def test_among_very_many_categories_the_worst_get_the_forecasts():
    answer = ask("gate", **Shape("gate", 300, rows=200, labels=0.3).request())
    undecided = [own for own in answer.categories if own.verdict == "undecided"]
    advised, others = ([own.checks[0].value for own in undecided if bool(own.needs) == has] for has in (1, 0))
    assert (len(advised), max(advised) <= min(others)) == (200, True)
    assert all(own.labels_needed is None and own.labels_needed_reason for own in undecided if not own.needs)
    assert answer.next_step.chance_of_pass is None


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
