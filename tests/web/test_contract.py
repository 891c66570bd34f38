import json
import re
from pathlib import Path

import jsonschema
import openapi_spec_validator
import pytest
import yaml

from fhat import generated
from fhat.operations import ROUTES
from fhat.web import examples
from fhat.web.gauges import HELP
from fhat.web.settings import Settings

ROOT = Path(__file__).parents[2]


def check(instance, schema):
    jsonschema.Draft202012Validator(json.loads((ROOT / f"schemas/{schema}.json").read_bytes())).validate(
        instance
    )


def test_the_generated_files_have_not_drifted():
    kept = [
        ROOT / "openapi.yaml",
        *ROOT.glob("schemas/*"),
        *ROOT.glob("service/fhat/*/fields.json"),
        ROOT / "service/fhat/api/fields.py",
    ]
    found, wanted = (
        {path.relative_to(ROOT).as_posix(): path.read_text("utf-8") for path in kept},
        generated.files(),
    )
    drifted = [name for name in found.keys() | wanted.keys() if found.get(name) != wanted.get(name)]
    assert not drifted, "Run `make schemas`."


def test_the_served_document_is_valid_and_covers_every_route(client):
    document = yaml.load(client.get("/openapi.yaml").data, yaml.CSafeLoader)
    openapi_spec_validator.validate(document)
    rules = {rule.rule for rule in client.application.url_map.iter_rules()}
    assert set(document["paths"]) == {rule for rule in rules if rule != "/" and not rule.startswith("/docs")}
    assert document["components"]["schemas"]["Fault"]["properties"]["pointer"]["description"]


@pytest.mark.parametrize("route", ROUTES)
def test_every_example_runs_and_fits_the_schemas(client, route):
    for body in examples.BODIES[route].values():
        check(body, f"{route}-request")
        response = client.post(f"/v1/{route}", json=body)
        assert response.status_code == 200, response.json
        check(response.json, f"{route}-answer")
    options = examples.TABLE_OPTIONS.get(route)
    response = client.post(
        f"/v1/{route}",
        data=examples.TABLES[route],
        content_type="application/jsonl" if route == "trend" else "text/csv",
        query_string=options,
    )
    assert response.status_code == 200, response.json
    check(client.post(f"/v1/{route}", json={}).json, "problem")


def test_an_input_that_is_sent_comes_back_with_its_defaults(client):
    cut = {"model": "scores", "source": "decisions"}
    sent = {"tables": [], "thresholds": [cut], "notices": [], "doubts": [], "of_a_later_release": 1}
    body = {"scores": [0.9], "input": sent}
    check(body, "estimate-request")
    answer = client.post("/v1/estimate", json=body).json
    check(answer, "estimate-answer")
    assert answer["input"]["thresholds"] == [cut | {"threshold": None}]


def test_the_gates_examples_do_what_their_titles_say(client):
    verdicts = [
        client.post("/v1/gate", json=body).json["verdict"] for body in examples.BODIES["gate"].values()
    ]
    assert verdicts == ["pass", "fail", "undecided"]


def test_the_docs_page_names_only_its_own_files(client):
    page = client.get("/", follow_redirects=True).text
    links = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(links) >= 3
    assert "://" not in page
    for link in set(links) - {"data:,"}:
        with client.get(link) as response:
            assert response.status_code == 200


def test_the_manual_lists_every_setting_and_gauge():
    operations, monitoring = (
        (ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("operations", "monitoring")
    )
    assert [name for name in Settings.model_fields if f"`FHAT_{name.upper()}`" not in operations] == []
    patterns = {re.sub("precision|recall|f1|accuracy", "METRIC", name) for name in HELP}
    assert [name for name in patterns if f"`{name}`" not in monitoring] == []
