import math
import multiprocessing
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from fhat.web.app import create_app
from fhat.web.metrics import Metrics
from fhat.web.settings import Settings
from tests.asking import codes
from tests.operations.test_trend import audits, of_flagged

BATCH = {"scores": [0.9, 0.8, 0.3], "model": "spam"}
TEST_SET = {"scores": [0.9, 0.9, 0.2, 0.2], "labels": [1, 0, 1, 0], "counts": [180, 20, 40, 760]}


def scrape(client, name, **labels):
    families = text_string_to_metric_families(client.get("/metrics").text)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    return [sample.value for sample in samples if labels.items() <= sample.labels.items()]


def test_any_worker_shows_the_latest_best_estimate_on_one_basis(make_client):
    one, other = make_client(), make_client()
    one.post("/v1/estimate", json=BATCH)
    key = {"model": "spam", "stage": "production", "category": "default"}
    assert scrape(other, "fhat_f1_ratio", **key, basis="scores") == [pytest.approx(0.85)]
    best = other.post("/v1/estimate", json={**TEST_SET, "model": "spam", "sampling": "random"}).json[
        "overall"
    ]
    for metric in ("precision", "recall", "f1", "accuracy"):
        shown = [scrape(one, f"fhat_{metric}{part}_ratio") for part in ("", "_low", "_high")]
        assert shown == [[best[metric][end]] for end in ("value", "low", "high")]
    assert scrape(one, "fhat_labeled_items", basis="labels") == scrape(one, "fhat_items") == [1000]
    assert scrape(one, "fhat_calibration_error_ratio") == [pytest.approx(0.8 * 0.15)]


def test_only_named_models_are_shown(client):
    client.post("/v1/estimate", json={"scores": [0.9]})
    assert scrape(client, "fhat_f1_ratio") == []


def test_a_gate_leaves_the_live_series_alone(client):
    client.post("/v1/estimate", json=BATCH)
    categories = {"a": TEST_SET, "b": {**TEST_SET, "require": {"recall": 0.99}}}
    client.post(
        "/v1/gate",
        json={"categories": categories, "model": "spam", "sampling": "random", "require": {"f1": 0.7}},
    )
    assert scrape(client, "fhat_f1_ratio", stage="production") == [pytest.approx(0.85)]
    assert scrape(client, "fhat_verdict", stage="candidate") == [-1]
    assert [scrape(client, "fhat_category_verdict", category=name) for name in "ab"] == [[1], [-1]]
    assert scrape(client, "fhat_f1_required_ratio", category="a") == [0.7]
    assert math.isnan(*scrape(client, "fhat_f1_required_ratio", category="b"))


@pytest.mark.parametrize(("change", "basis"), [({"scores": [0.1]}, "scores"), ({"scale": "margin"}, "none")])
def test_an_undefined_value_replaces_the_last_good_one(client, change, basis):
    client.post("/v1/estimate", json=BATCH)
    client.post("/v1/estimate", json=BATCH | change)
    assert math.isnan(*scrape(client, "fhat_precision_ratio"))
    assert len(scrape(client, "fhat_estimate_timestamp_seconds", basis=basis)) == 1


@pytest.mark.parametrize(("counts", "drifted"), [([200, 800], 0), ([700, 300], 1)])
def test_drift(client, counts, drifted):
    client.post(
        "/v1/estimate", json={"scores": [0.9, 0.2], "counts": counts, "reference": TEST_SET, "model": "m"}
    )
    assert scrape(client, "fhat_drifted") == [drifted]
    assert scrape(client, "fhat_drift_ratio") == [pytest.approx(0.5 * drifted)]


def test_counters_add_up_over_requests_and_workers(make_client):
    for _ in range(3):
        make_client().post("/v1/estimate", json=BATCH)
    client = make_client()
    client.post("/v1/estimate", json=TEST_SET | {"model": "spam"})
    names = ("scored_items", "true_positives", "false_positives", "false_negatives", "labels")
    for basis, wanted in (("scores", [9, 5.1, 0.9, 0.9, 0]), ("labels", [1000, 180, 20, 40, 1000])):
        assert [scrape(client, f"fhat_{name}_total", basis=basis)[0] for name in names] == pytest.approx(
            wanted
        )


def test_a_trend_that_cannot_vouch_says_so_once_its_first_labels_are_overdue(client):
    def undecided(records):
        client.post("/v1/trend", json={"records": records, "model": "spam", "require": {"precision": 0.85}})
        return scrape(client, "fhat_undecided", category="default")[0]

    assert math.isnan(undecided([of_flagged(1, [])]))
    assert undecided([of_flagged(1, []), of_flagged(9, [])]) == 1
    assert undecided(audits([9] * 5)) == 0


def test_a_trend_sets_the_alarm_and_one_that_watches_nothing_leaves_it(client):
    trend = {"records": audits([4] * 5), "model": "spam"}
    for more in ({"require": {"precision": 0.85}}, {}):
        client.post("/v1/trend", json=trend | more)
        assert scrape(client, "fhat_alarm", stage="production", category="default") == [1]
    assert scrape(client, "fhat_pooled_precision_ratio", basis="labels") == [pytest.approx(0.4)]


@pytest.mark.parametrize(("route", "more"), [("estimate", {}), ("gate", {"require": {"f1": 0.5}})])
def test_an_answer_says_when_its_series_found_no_room(make_client, route, more):
    client = make_client(max_series=40)
    answers = [client.post(f"/v1/{route}", json=BATCH | more | {"model": name}) for name in "abc"]
    assert ["series_dropped" in codes(each.json) for each in answers] == [False, True, True]
    assert client.get("/metrics").text.count("{model=") <= 40
    assert scrape(client, "fhat_dropped_series_total") > [0]
    page = client.post(f"/v1/{route}", json=BATCH | more, headers={"Accept": "text/html"})
    assert "found no room" in page.text


def test_a_full_disk_fails_neither_an_estimate_nor_a_scrape_and_loses_no_count(client, monkeypatch):
    def broken(*_, **__):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as full:
        full.setattr(sqlite3, "connect", broken)
        assert "series_dropped" in codes(client.post("/v1/estimate", json=BATCH).json)
        assert scrape(client, "fhat_export_errors_total") == [2]
    assert scrape(client, "fhat_requests_total", route="/v1/estimate", status="200") == [1]


def test_a_deleted_folder_is_made_anew(make_client, tmp_path):
    one, other = make_client(), make_client()
    for each in (one, other):
        each.post("/v1/estimate", json=BATCH)
    shutil.rmtree(tmp_path)
    assert one.post("/v1/estimate", json=BATCH).json["notices"] == []
    assert scrape(other, "fhat_scored_items_total") == [3]
    assert scrape(one, "fhat_requests_total", route="/v1/estimate", status="200") == [2]


def test_requests_are_counted_by_rule_and_not_by_path(client):
    for path in ("/a", "/b"):
        client.get(path)
    client.post("/v1/estimate", json={})
    assert scrape(client, "fhat_requests_total", route="other", status="404") == [2]
    assert scrape(client, "fhat_request_duration_seconds_count", route="/v1/estimate") == [1]
    assert scrape(client, "fhat_requests_total", route="/v1/estimate", status="500") == [0]


def test_no_count_is_lost_among_workers_and_their_threads(tmp_path):
    metrics = Metrics(Settings(), tmp_path)

    def count():
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda _: metrics.count_request("/healthz", 200, 0.5), range(10_000)))

    workers = [multiprocessing.get_context("fork").Process(target=count) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(60)
    client = create_app(Settings(), metrics).test_client()
    names = ("requests_total", "request_duration_seconds_count", "request_duration_seconds_sum")
    assert [scrape(client, f"fhat_{name}", route="/healthz") for name in names] == [
        [40_000],
        [40_000],
        [20_000],
    ]


def test_every_route_is_counted(client):
    paths = [rule.rule for rule in client.application.url_map.iter_rules() if not rule.arguments]
    for path in paths:
        client.get(path).close()
    assert sum(scrape(client, "fhat_request_duration_seconds_count")) == len(paths)


SLICED = {
    **TEST_SET,
    "model": "spam",
    "sampling": "random",
    "slices": {"language": ["en", "en", 'd"e', 'd"e']},
}


def test_slices_are_not_shown_unless_the_operator_asks(client):
    for route, more in (("estimate", {}), ("gate", {"require": {"f1": 0.5}})):
        assert client.post(f"/v1/{route}", json=SLICED | more).status_code == 200
    assert scrape(client, "fhat_verdict")
    assert "language" not in client.get("/metrics").text


def test_further_metrics_and_slices_are_shown_only_when_asked_for(make_client):
    client = make_client(export_slices=True)
    client.post("/v1/gate", json=SLICED | {"slices": None, "require": {"f1": 0.5}})
    assert not [name for name in ("fhat_metric", "fhat_slice") if name in client.get("/metrics").text]
    answer = client.post("/v1/gate", json=SLICED | {"at_most": {"fpr": 0.1}}).json
    (category,) = answer["estimate"]["categories"]
    shown = [
        scrape(client, f"fhat_metric{part}", metric="fpr", basis="labels") for part in ("", "_low", "_high")
    ]
    assert shown == [[category["best"]["metrics"]["fpr"][end]] for end in ("value", "low", "high")]
    assert scrape(client, "fhat_metric_maximum", metric="fpr") == [0.1]
    assert scrape(client, "fhat_slice_metric", slice_by="language", slice="en", metric="precision") == [0.9]
    assert [scrape(client, "fhat_slice_verdict", slice=each) for each in ("en", 'd"e')] == [[-1], [1]]


def test_a_request_ends_the_slices_and_limits_that_it_no_longer_has(make_client):
    client = make_client(export_slices=True)
    for model in ("spam", "spam2"):
        client.post("/v1/gate", json=SLICED | {"model": model, "at_most": {"fpr": 0.1}})
    client.post("/v1/gate", json=SLICED | {"slices": {"language": ["en"] * 4}, "require": {"f1": 0.5}})
    assert len(scrape(client, "fhat_slice_verdict", model="spam")) == 1
    assert len(scrape(client, "fhat_slice_metric", model="spam")) == 4
    assert scrape(client, "fhat_metric_maximum", model="spam") == []
    assert len(scrape(client, "fhat_slice_verdict", model="spam2")) == 2


def test_the_slices_are_the_first_to_find_no_room(make_client):
    client = make_client(max_series=37, export_slices=True)
    client.post("/v1/estimate", json=SLICED)
    assert len(scrape(client, "fhat_f1_ratio")) == 1
    assert len(scrape(client, "fhat_slice_metric")) == 3
    assert scrape(client, "fhat_dropped_series_total") == [20]


def test_a_multiclass_model_shows_its_share_of_right_items(client):
    batch = {"decisions": list("abcdeabcde"), "labels": list("abcdeabdea"), "sampling": "random"}
    client.post("/v1/estimate", json={**batch, "model": "topics"})
    assert scrape(client, "fhat_metric", category="", metric="accuracy") == [pytest.approx(0.7)]
