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


def schemas_in(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from schemas_in(inner)


def test_the_contract_keeps_clear_of_what_generators_get_wrong(client):
    named = yaml.load(client.get("/openapi.yaml").data, yaml.CSafeLoader)["components"]["schemas"]
    assert [schema["title"] for schema in named.values()] == list(named)
    every = list(schemas_in(named))
    assert [schema for schema in every if "default" in schema] == []
    formats = {(own["type"], own.get("format")) for own in every if own.get("type") in ("integer", "number")}
    assert formats == {("integer", "int64"), ("number", "double")}
    assert [own for own in every if "patternProperties" in own or isinstance(own.get("type"), list)] == []
    unions = [[kind.get("type") for kind in own["anyOf"]] for own in every if "anyOf" in own]
    assert {tuple(kinds) for kinds in unions if "array" in kinds} == {("array", "null")}


@pytest.mark.parametrize("route", ROUTES)
def test_sending_the_defaults_of_the_json_schemas_changes_nothing(client, route):
    fields = json.loads((ROOT / f"schemas/{route}-request.json").read_bytes())["properties"]
    defaults = {name: field["default"] for name, field in fields.items() if "default" in field}
    for body in examples.BODIES[route].values():
        plain, full = (client.post(f"/v1/{route}", json=sent).json for sent in (body, defaults | body))
        assert plain == full


def test_a_doubt_about_scores_survives_the_defaults(client):
    fields = json.loads((ROOT / "schemas/estimate-request.json").read_bytes())["properties"]
    body = {"scores": [0.9, 0.8, 0.95, 0.7] * 10, "decisions": [1, 0, 0, 1] * 10}
    answer = client.post("/v1/estimate", json=body | {"score_of": fields["score_of"]["default"]}).json
    assert "score_of_assumed" in [notice["code"] for notice in answer["categories"][0]["notices"]]


def test_a_systems_nulls_and_defaults_do_not_undo_the_request(client):
    request = {"labels": [1, 0, 1, 0], "confidence": 0.99, "scope": "batch", "threshold": 0.7}
    system = {"scores": [0.9, 0.6, 0.8, 0.1]}
    unset = {"labels": None, "threshold": None, "confidence": 0.95, "scope": "future"}
    plain, full = (
        client.post("/v1/matrix", json=request | {"systems": {"a": sent}}).json
        for sent in (system, system | unset)
    )
    assert (full, full["confidence"], full["micro_f1"]) == (plain, 0.99, 1)


def without_nulls(value):
    """As Gson, the default of Java's generated clients, writes it."""
    if isinstance(value, dict):
        return {key: without_nulls(inner) for key, inner in value.items() if inner is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


@pytest.mark.parametrize("budget", [None, 20])
def test_a_plan_survives_dropped_nulls_and_added_empty_fields(client, budget):
    batch = {"decisions": [1, 0] * 50, "require": {"f1": 0.5}}
    plan = client.post("/v1/plan", json=batch | {"budget": budget}).json["plan"]
    copy = without_nulls(plan)
    copy["categories"][0] |= {"moves": [], "judge_edges": [], "judge": None}
    plain, copied = (client.post("/v1/gate", json=batch | {"plan": sent}) for sent in (plan, copy))
    assert (copied.status_code, copied.json) == (200, plain.json)


def test_a_plan_holds_no_negative_zero(client):
    batch = {"scores": [-2.0, -0.0, -0.0, 1.0, 3.0] * 200, "scale": "logit", "threshold": -0.0, "budget": 300}
    assert not re.search(r"-0\.0\b", json.dumps(client.post("/v1/plan", json=batch).json["plan"]))


def test_a_record_survives_dropped_nulls(client):
    batch = {"decisions": [1, 0] * 50, "time": "2026-01-31", "include_record": True}
    record = client.post("/v1/estimate", json=batch).json["record"]
    plain, copied = (
        client.post("/v1/trend", json={"records": [sent]}) for sent in (record, without_nulls(record))
    )
    assert (copied.status_code, copied.json) == (200, plain.json)
