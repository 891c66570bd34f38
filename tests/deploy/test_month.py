"""Hourly batches on three replicas, scraped, and replayed through the shipped rules by promtool."""

import subprocess
from collections import defaultdict
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pytest
import yaml

from benchmarks.trend import CALIBRATED, with_metric
from fhat.web import series
from tests.command import ROOT
from tests.tools import program
from tests.web.in_process import in_process

REQUIRE = {"precision": 0.85}
GOOD, BAD = (with_metric(CALIBRATED, "precision", each) for each in (0.93, 0.65))


class Cluster:
    """Replicas on a clock that moves an hour with each scrape."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.hour, self.samples, self.replicas = folder, 0, defaultdict(dict), {}
        monkeypatch.setattr(series, "time", SimpleNamespace(time=lambda: 3600.0 * self.hour))
        for name in "abc":
            self.start(name)

    def start(self, name):
        self.replicas[name] = in_process(self.folder / f"{name}{self.hour}")

    def post(self, name, route, **body):
        response = self.replicas[name].post(f"/v1/{route}", json={"model": "spam", **body})
        assert response.status_code == 200, response.text
        return response.json

    def scrape(self, hours=1):
        for _ in range(hours):
            for name, client in self.replicas.items():
                for line in client.get("/metrics").text.splitlines():
                    if line.startswith("fhat_build") or "{model=" in line:
                        labels, value = line.rsplit("} ", 1)
                        self.samples[f'{labels},instance="{name}"}}'][self.hour] = value
            self.hour += 1

    def expect(self, *cases):
        """Each case is an hour, a query, and its one value, or None for no series."""
        inputs = [
            {"series": name, "values": " ".join(own.get(hour, "_") for hour in range(self.hour))}
            for name, own in self.samples.items()
        ]
        queries = [
            {
                "expr": f"round(1e6 * sum({query}))",
                "eval_time": f"{hour}h",
                "exp_samples": [] if value is None else [{"labels": "{}", "value": round(1e6 * value)}],
            }
            for hour, query, value in cases
        ]
        test = {"interval": "1h", "input_series": inputs, "promql_expr_test": queries}
        rules = [str(ROOT / "deploy/prometheus/rules.yml")]
        path = self.folder / "replay.yml"
        path.write_text(yaml.safe_dump({"rule_files": rules, "evaluation_interval": "1h", "tests": [test]}))
        done = subprocess.run([program("promtool"), "test", "rules", path], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    program("promtool")
    return Cluster(tmp_path, monkeypatch)


def labelled(rng, size):
    scores, labels = GOOD.batch(rng, size)
    return {"scores": scores.tolist(), "labels": labels.tolist(), "sampling": "random"}


@pytest.mark.slow
def test_a_month_is_quiet_until_the_model_breaks_on_day_18(cluster):
    rng, records, with_labeller = np.random.default_rng(0), [], []
    test_set = labelled(rng, 3000)
    assert cluster.post("a", "gate", **test_set, require=REQUIRE)["verdict"] == "pass"
    calibrator = cluster.post("a", "calibrate", **test_set)["categories"][0]["calibrator"]
    for hour in range(30 * 24):
        scores, truth = (GOOD if hour < 17 * 24 else BAD).batch(rng, 100)
        time, replica = datetime.fromtimestamp(3600 * hour, UTC).isoformat(), "abc"[rng.integers(3)]
        batch = {"scores": scores.tolist(), "calibrator": calibrator}
        recorded = batch | {"time": time, "include_record": True}
        records.append(cluster.post(replica, "estimate", **recorded)["record"])
        if hour % 24 == 12:
            audit = cluster.post(
                replica, "plan", **batch, require=REQUIRE, budget=10, stopping="fixed", seed=hour
            )
            index = audit["categories"][0]["indices"]
            labels = {"index": index, "value": truth[index].tolist()}
            with_labeller.append(recorded | {"plan": audit["plan"], "labels": labels})
            if len(with_labeller) > 2:
                records.append(cluster.post(replica, "estimate", **with_labeller.pop(0))["record"])
            cluster.post(replica, "trend", records=records, require=REQUIRE, window="7d", period="1y")
        if hour in (10 * 24, 29 * 24 + 18):
            for name in "abc":
                cluster.start(name)
        cluster.scrape()
    cluster.expect(
        (19 * 24, "count_over_time(ALERTS[19d])", None),
        (29 * 24 + 23, 'ALERTS{alertname="FhatAlarm", severity="critical", alertstate="firing"}', 1),
        (29 * 24 + 23, "fhat:required_ratio:newest", 0.85),
    )


def test_the_window_holds_every_replicas_batches_and_each_once(cluster):
    for name, score in zip("abc", (0.9, 0.8, 0.7), strict=True):
        cluster.post(name, "estimate", scores=[score] * 100 + [0.25] * 4)
    cluster.post("a", "estimate", scores=[0.9] * 100, labels=[0] * 10 + [None] * 90, sampling="random")
    cluster.scrape(24)
    cluster.post("a", "estimate", scores=[0.6] * 300)
    cluster.scrape(24)
    cluster.start("a")
    cluster.post("a", "estimate", scores=[0.5] * 404)  # Its counter stands where it stood.
    cluster.scrape(30)
    cluster.expect(
        (1, 'fhat:counts:26h{count="scored_items", basis="scores"}', 312),
        (1, 'fhat:value_ratio:26h{metric="precision"}', 0.8),
        (1, 'fhat:value_ratio:26h{metric="recall"}', 240 / 243),
        (1, 'fhat:value_ratio:26h{metric="f1"}', 480 / 543),
        (1, 'fhat:value_ratio:26h{metric="accuracy"}', 249 / 312),
        (25, 'fhat:value_ratio:26h{metric="precision"}', 0.7),
        (40, 'fhat:value_ratio:26h{metric="precision"}', 0.6),
        (49, 'fhat:value_ratio:26h{metric="precision"}', 0.5),
        (76, "fhat:value_ratio:26h", None),
    )


def test_an_older_minimum_never_returns_when_a_replica_goes(cluster):
    test_set = labelled(np.random.default_rng(0), 200)
    for name, minimum in (("a", 0.6), ("b", 0.85)):
        cluster.post(name, "gate", **test_set, require={"precision": minimum})
        cluster.scrape(2)
    del cluster.replicas["b"]
    for _ in range(4):
        cluster.post("c", "estimate", scores=[0.7] * 300)
        cluster.scrape(24)
    cluster.post("a", "gate", **test_set, require={"f1": 0.5})
    cluster.scrape(2)
    firing = 'ALERTS{alertname="FhatBelowMinimum", alertstate="firing"}'
    cluster.expect((99, "fhat:required_ratio:newest", 0.85), (99, firing, 1), (101, firing, None))
