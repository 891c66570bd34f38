"""A real Prometheus scrapes two replicas, and answers every query of the dashboard."""

import json
import math
import re
import subprocess
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
import yaml

from deploy.grafana.dashboard import TARGET
from tests.operations.test_trend import audits
from tests.server import call, running_server, wait_for
from tests.tools import program

BOARD = json.loads(TARGET.read_bytes())
QUERIES = {
    (panel["title"], target["legendFormat"]): target["expr"]
    for panel in BOARD["panels"]
    for target in panel.get("targets", [])
}
MODEL = r"""Jo's "spam" (v1.2\b)"""
VARIABLES = {"model": MODEL, "stage": "production", "category": "default"}
LABELLED = {"scores": [0.9, 0.9, 0.2, 0.2], "labels": [1, 0, 1, 0], "counts": [180, 20, 40, 760]}


def as_pattern(value):
    """As Grafana's format `regex` writes a variable."""
    return re.sub(r"[\\^$*+?.()|[\]{}/]", r"\\\g<0>", value)


@pytest.fixture
def stack(tmp_path):
    """The replicas' URLs, a function that stops the second, and one that runs a query."""
    command = [program("prometheus"), "--config.file=config.yml", "--storage.tsdb.path=data"]
    with ExitStack() as running, ExitStack() as second, (tmp_path / "log").open("w") as log:
        urls = [each.enter_context(running_server(FHAT_WORKERS=1)) for each in (running, second)]
        job = {
            "job_name": "fhat",
            "static_configs": [{"targets": [url.removeprefix("http://") for url in urls]}],
        }
        config = {"global": {"scrape_interval": "500ms"}, "scrape_configs": [job]}
        config["rule_files"] = [str(TARGET.parents[2] / "prometheus/rules.yml")]
        (tmp_path / "config.yml").write_text(yaml.safe_dump(config))
        process = subprocess.Popen([*command, "--web.listen-address=127.0.0.1:0"], cwd=tmp_path, stderr=log)
        running.callback(process.wait)
        running.callback(process.kill)
        started = re.compile(r"Listening on.*?(127\.0\.0\.1:[1-9]\d*)")
        base = "http://" + wait_for(lambda: started.search((tmp_path / "log").read_text()))[1]
        wait_for(lambda: call(base + "/-/ready")[0] == 200)

        def query(expr):
            filled = re.sub(r"\$\{(\w+):regex\}", lambda name: as_pattern(VARIABLES[name[1]]), expr)
            filled = filled.replace("$__rate_interval", "1m")
            status, _, body = call(f"{base}/api/v1/query?{urlencode({'query': filled})}")
            assert status == 200, (filled, body)
            return [float(series["value"][1]) for series in json.loads(body)["data"]["result"]]

        yield urls, second.close, query


@pytest.mark.slow
def test_the_newest_value_wins_on_every_panel(stack):
    (one, other), stop_other, query = stack

    def post(url, route, body):
        status, _, answer = call(f"{url}/v1/{route}", {"model": MODEL, **body})
        assert status == 200, answer
        return json.loads(answer)

    def shown(*key):
        return query(QUERIES[key])

    def check(answer, basis):
        (category,) = answer["categories"]
        wait_for(lambda: shown("Items and labels", "items") == [category["items"]])
        for title in ("Precision", "Recall", "F1"):
            for legend, field in (("estimate", "value"), ("low", "low"), ("high", "high")):
                wanted = category["best"][title.lower()][field]
                assert shown(title, legend) == pytest.approx(
                    [math.nan if wanted is None else wanted], nan_ok=True
                )
        assert shown("Basis", "basis") == [basis]

    require = {"precision": 0.8, "recall": 0.7, "f1": 0.75}
    post(other, "gate", {**LABELLED, "sampling": "random", "require": require})
    check(post(one, "estimate", {"scores": [0.99, 0.98, 0.01]}), basis=1)
    check(post(other, "estimate", {"scores": [0.6, 0.4]}), basis=1)  # Lower, so no maximum would find it.
    assert [shown(title, "minimum") for title in ("Precision", "Recall", "F1")] == [[0.8], [0.7], [0.75]]
    assert shown("Verdicts", "stage {{stage}}") == [1]

    live = {**LABELLED, "sampling": "random", "stage": "production", "reference": LABELLED}
    check(post(one, "gate", {**live, "require": require | {"f1": 0.99}})["estimate"], basis=3)
    assert (shown("F1", "minimum"), shown("Verdicts", "{{category}}")) == ([0.99], [-1])
    post(one, "trend", {"records": audits([9] * 5), "require": {"precision": 0.85}, "as_of": "2026-03-01"})
    wait_for(lambda: shown("Alarm", "alarm") == [0.5])
    post(other, "trend", {"records": audits([4] * 5), "require": {"precision": 0.85}})
    wait_for(lambda: shown("Alarm", "alarm") == [1])
    assert shown("Precision, pooled", "estimate") == [pytest.approx(0.4)]
    assert shown("F1", "all batches, by {{basis}}") == [pytest.approx(360 / 420)]
    for key in QUERIES:
        assert wait_for(lambda key=key: any(map(math.isfinite, shown(*key))), seconds=20), key
    for variable in BOARD["templating"]["list"][1:]:
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        value = json.dumps(VARIABLES[label])
        assert query(f'{selector} and on ({label}) label_replace(vector(1), "{label}", {value}, "", "")')
    assert shown("Replicas", "{{version}}") == [2]
    exposition = call(one + "/metrics")[2]
    lint = subprocess.run([program("promtool"), "check", "metrics"], input=exposition, capture_output=True)
    assert lint.returncode == 0, lint.stdout + lint.stderr

    undefined = post(
        other, "estimate", {"scores": [0.1] * 7}
    )  # Nothing is flagged, so precision has no value.
    check(undefined, basis=1)
    stop_other()
    wait_for(lambda: shown("Replicas", "{{version}}") == [1])
    check(undefined, basis=1)
