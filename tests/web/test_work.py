"""What a request may cost, which its dimensions alone decide."""

import gzip
import io
import json
import tracemalloc
from datetime import date, timedelta

import numpy as np
import pytest

from benchmarks.limits import DRAWN_AT_LIMIT, classified, long_lists
from benchmarks.serving import PARQUET, as_parquet
from benchmarks.work import ORDINARY, Shape, as_body
from benchmarks.worlds import ask
from fhat import operations
from fhat.stats.planning import frame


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
        (Shape("gate", 1000, rows=50, ranking=1), "categories"),
        (Shape("estimate", 6000, rows=4, labels=1), "categories"),
        (Shape("gate", 4, rows=18_000, strata=1600, slices=6), "`strata`"),
        (Shape("matrix", 100, rows=20, labels=1, systems=20), "categories"),
    ],
)
def test_a_small_request_for_much_work_is_refused_by_name_before_it_starts(client, monkeypatch, shape, named):
    monkeypatch.setattr("fhat.operations.assessment.category.Assessment.__init__", None)
    assert refusal(post(client, shape)) == (named, "MAX_SMALL_WORK_SECONDS")


def test_more_data_buys_more_work_and_blanks_do_not(make_client):
    client, few, many = make_client(max_small_work_seconds=0.001), Shape("gate"), Shape("gate", rows=300_000)
    assert [post(client, few, size).status_code for size in (0, 2**21)] == [413, 413]
    assert post(client, many).status_code == 200
    assert refusal(post(make_client(max_work_seconds=0.001), many)) == ("scores", "MAX_WORK_SECONDS")


@pytest.mark.parametrize("blank", [b" ", b"\n", b"\t\r"])
def test_blanks_lift_no_limit_on_what_a_small_body_holds(client, blank):
    plan = json.dumps({"scores": [0, 1] * 150_000, "budget": 260_000}).encode()
    rows = gzip.compress(json.dumps({"scores": [0.5] * 1_100_000}).encode())
    headers = {"Content-Type": "application/json"}
    for padding in (b"", blank * 2**21):
        assert client.post("/v1/plan", data=plan + padding, headers=headers).status_code == 413
        stored = rows + gzip.compress(padding, compresslevel=0)
        refused = client.post("/v1/estimate", data=stored, headers=headers | {"Content-Encoding": "gzip"})
        assert refused.status_code == 413


def packed(client, body, route="estimate", media_type="text/csv"):
    headers = {"Content-Type": media_type, "Content-Encoding": "gzip"}
    return client.post(f"/v1/{route}", data=gzip.compress(body), headers=headers)


def test_a_small_body_buys_little_work_however_much_it_holds(make_client):
    client, body = make_client(max_small_work_seconds=0.001), as_body(Shape("gate", rows=300_000).request())
    assert refusal(packed(client, body, "gate", "application/json")) == ("scores", "MAX_SMALL_WORK_SECONDS")
    assert packed(make_client(), body, "gate", "application/json").status_code == 200


@pytest.mark.parametrize(
    "body",
    [b"score\n" + b"0\n" * 1_100_000, b"score\n" + b"0.12345678901234567890123456789\n" * 800_000],
    ids=["rows", "bytes"],
)
def test_both_ways_past_the_limit_on_what_a_small_body_holds_work(make_client, body):
    client = make_client()
    refused = packed(client, body)
    assert (refused.status_code, refused.json["errors"][0]["code"]) == (413, "over_limit")
    assert client.post("/v1/estimate", data=body, content_type="text/csv").status_code == 200
    assert packed(make_client(max_small_work_seconds=16), body).status_code == 200


def test_records_in_a_small_body_have_less_room_than_columns_and_share_it(client):
    def part(count):
        return io.BytesIO(gzip.compress(b'{"score":0.9,"label":1,"note":"%s"}\n' % (b"x" * 970) * count)), "a"

    columns = b"score,note\n" + b"0.9,%s\n" % (b"x" * 995) * 12_000
    assert packed(client, columns).status_code == 200
    forms = [
        {"scores": part(5000)},
        {"scores": part(12_000)},
        {"scores": part(5000), "reference": part(5000)},
    ]
    assert [client.post("/v1/estimate", data=form).status_code for form in forms] == [200, 413, 413]


def test_sending_it_uncompressed_is_advised_only_where_that_helps(make_client):
    body = as_body(Shape("gate", rows=300_000).request())
    client = make_client(max_small_work_seconds=0.001, max_work_seconds=0.001)
    assert refusal(packed(client, body, "gate", "application/json")) == ("scores", "MAX_WORK_SECONDS")


def test_decisions_count_as_data_by_their_names(make_client):
    client = make_client(max_small_work_seconds=0.001)

    def status(names):
        return client.post("/v1/estimate", json={"decisions": names * 30_000, "labels": names * 30_000})

    assert status(["billing_question", "shipping_question", "other_question"]).status_code == 200
    assert refusal(status(["a", "b", "c"]))[0] == "decisions"


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "labelled"), [(199_000, 199_000), (100_000, 5000)])
def test_an_undecided_gate_on_many_decisions_stays_within_its_memory(client, rows, labelled):
    body = classified(rows, labelled)
    tracemalloc.start()
    answer = packed(client, body, DRAWN_AT_LIMIT)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert answer.json["verdict"] == "undecided"
    assert peak < 350 * 2**20


@pytest.mark.slow
def test_classes_in_slices_are_answered_within_their_memory_or_refused_at_once(client):
    route = DRAWN_AT_LIMIT + "&by=side"
    tracemalloc.start()
    answer = packed(client, classified(70_000, 4000, sides=4), route)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert answer.json["verdict"] == "undecided"
    assert peak < 280 * 2**20
    assert refusal(packed(client, classified(110_000, 4000, sides=4), route))[1] == "MAX_SMALL_WORK_SECONDS"


def test_lists_in_a_small_body_count_by_their_entries_and_their_text(client):
    assert client.post("/v1/estimate", data=long_lists(100, 100_000), headers=PARQUET).status_code == 413
    assert packed(client, b"scores\n" + b"\"{'a': 0.5, 'b': 0.5}\"\n" * 450_000).status_code == 413


def test_a_small_parquet_file_of_very_many_rows_is_refused(client):
    body = as_parquet(score=np.zeros(5_000_000, np.float32))
    assert client.post("/v1/estimate", data=body, headers=PARQUET).status_code == 413


@pytest.mark.parametrize(("languages", "stopping"), [(5, "anytime"), (450, "fixed")])
def test_the_gate_on_a_default_plan_is_answered(client, languages, stopping):
    slices = {"language": [str(at // 2 % languages) for at in range(900)]}
    batch = {"scores": [0.1, 0.9] * 450, "slices": slices, "require": {"f1": 0.5}, "scope": "batch"}
    plan = client.post("/v1/plan", json=batch | {"budget": 900}).json["plan"]
    answer = client.post("/v1/gate", json=batch | {"plan": plan, "labels": [0, 1] * 450})
    assert (plan["stopping"], answer.json["verdict"]) == (stopping, "pass")
    queue = client.post("/v1/plan", json=batch | {"budget": 900, "stopping": "anytime"})
    assert queue.status_code == (200 if stopping == "anytime" else 413)


@pytest.mark.slow
@pytest.mark.parametrize("shape", ORDINARY)
def test_ordinary_gates_are_answered(client, shape):
    assert post(client, shape).status_code == 200


def year_of_records(categories):
    request = Shape("estimate", categories, rows=400, labels=0.05).request()
    record = json.loads(
        operations.to_json(ask("estimate", **request, time="2026-01-01", include_record=True).record)
    )
    for category in record["categories"]:
        del category["doubts"]  # There are none. Five categories' year is then a small request.
    days = (date(2026, 1, 1) + timedelta(day) for day in range(365))
    return [record | {"time": f"{day}T00:00:00Z", "batch_id": str(day)} for day in days]


@pytest.mark.slow
def test_a_years_trend_is_answered_unless_it_has_very_many_metrics(client):
    request = {"records": year_of_records(5), "require": {"f1": 0.5}}
    assert client.post("/v1/trend", json=request | {"metrics": ["fpr", "npv", "mcc"]}).status_code == 200
    many = [f"f{beta}" for beta in range(2, 32)]
    assert refusal(client.post("/v1/trend", json=request | {"metrics": many}))[0] == "`metrics`"


@pytest.mark.slow
def test_among_very_many_categories_each_says_what_it_needs_and_the_hardest_how_much():
    request = Shape("gate", 500, rows=100, labels=0.3).request()
    request["categories"]["tiny"] = {"scores": [0.9, 0.9, 0.1], "labels": [1, 1, 0]}
    answer = ask("gate", **request)
    *undecided, tiny = [own for own in answer.categories if own.verdict == "undecided"]
    skipped = [own for own in undecided if own.labels_needed_reason == tiny.labels_needed_reason]
    forecast = [own for own in undecided if own not in skipped]
    assert min(len(skipped), len(forecast)) > 50
    assert max(own.checks[0].low for own in forecast) <= min(own.checks[0].low for own in skipped)
    assert {(own.needs, own.labels_needed) for own in skipped} == {("new_plan", None)}
    assert (tiny.needs, answer.next_step.chance_of_pass) == ("more_items", None)
    assert (
        sum(len(group.categories) for group in answer.blockers if group.verdict == "undecided")
        == len(undecided) + 1
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classes", "rows", "asked"),
    [
        (77, 3080, {"over": "macro", "require": {"precision": 0.85, "recall": 0.85}, "slices": 5}),
        (300, 6000, {"require": {"f1": 0.8, "recall": 0.8}}),
        (1000, 10_000, {"require": {"accuracy": 0.855}}),
    ],
)
def test_no_gate_is_refused_for_the_sake_of_its_forecasts(client, classes, rows, asked):
    body = {"labels": [f"c{at % classes}" for at in range(rows)], "sampling": "random"} | asked
    body["decisions"] = [f"c{(at + (at % 1009 < 145)) % classes}" for at in range(rows)]
    body["slices"] = {"part": [at % 5 for at in range(rows)]} if "slices" in asked else None
    response = client.post("/v1/gate", json=body)
    assert (response.status_code, response.json["verdict"] != "pass") == (200, True)


@pytest.mark.slow
def test_the_gate_on_a_large_plan_is_answered_too(client):
    assert post(client, Shape("gate", 250, rows=300, uses=("queue",))).status_code == 200


def test_a_forecast_on_kinds_of_strata_is_that_on_all_of_them(monkeypatch):
    request = Shape("plan", rows=6000, strata=600, uses=("baseline",)).request() | {"require": {"f1": 0.7}}

    def forecast_of():
        found = ask("plan", **request | {"max_drop": None}, budget=2000).categories[0].forecast
        return found.chance_of_verdict, found.labels_needed, found.width["f1"]

    by_kind = forecast_of()
    monkeypatch.setattr(frame, "MOST_KINDS", 10**6)
    chance, *others = forecast_of()
    assert by_kind[1:] == pytest.approx(others, rel=0.02)
    assert by_kind[0] == pytest.approx(chance, abs=0.07)  # Two standard errors of two sets of runs.


def test_a_json_backtest_may_have_as_many_runs_as_its_limit_says(make_client):
    client = make_client(max_runs=500, max_option_bytes=32 * 2**10)
    run = {"method": "leave_one_out", "category": "money-supply", "estimate": 1 / 3, "truth": 2 / 3}
    for count, status in ((500, 200), (501, 413)):
        body = json.dumps({"runs": [run | {"trial": at} for at in range(count)]}, indent=2)
        assert client.post("/v1/backtest", data=body, content_type="application/json").status_code == status


def test_a_doubt_that_there_is_no_memory_to_try_keeps_a_gate_undecided(make_client):
    scores = np.linspace(0, 1, 800_000).round(2)
    table = as_parquet(score=scores, label=scores > 0.45, weight=scores + 1, cluster=np.arange(800_000) // 50)
    route = "/v1/gate?require=f1=0.5&sampling=random"
    ample, scant = (
        make_client(max_small_work_seconds=seconds).post(route, data=table, headers=PARQUET).json
        for seconds in (32, 8)
    )
    assert (ample["verdict"], scant["verdict"], scant["next_step"]["action"]) == (
        "pass",
        "undecided",
        "options",
    )
