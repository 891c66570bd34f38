"""A program written against a recorded release still works. Additions and corrected numbers pass."""

import json
import operator
from functools import cache
from pathlib import Path

import pytest
import yaml

import fhat
from tests.compatibility import cases, observing
from tests.compatibility.record import RELEASES
from tests.compatibility.schemas import answer_breaks, inlined, misfits, request_breaks, without_prose

RECORDS = {path.stem: yaml.safe_load(path.read_text(encoding="utf-8")) for path in RELEASES.glob("*.yaml")}
EMPTIED = {f"matrix {name}": {"certified"} for name in ("no positives", "csv", "parquet", "form")}
"""By case, the fields that are now null on purpose. Each has its step in CHANGELOG.md."""
each_release = pytest.mark.parametrize("release", sorted(RECORDS))


def each_of(part, among=None):
    """Runs a test for each release, and each name in that part of its record."""
    pairs = [(release, name) for release in sorted(RECORDS) for name in RECORDS[release][part]]
    return pytest.mark.parametrize(("release", "name"), [p for p in pairs if among is None or p[1] in among])


@pytest.fixture(scope="module")
def service():
    with observing.service() as running:
        running.request = cache(running.request)
        running.openapi = cache(running.openapi)
        yield running


@cache
def answer_schema(release, route):
    record = RECORDS[release]
    schema = (
        {"$ref": "Problem"} if route == "problem" else record["operations"][f"POST /v1/{route}"]["answer"]
    )
    return inlined(schema, record["schemas"])


def lost(then, now):
    return sorted(set(then) - set(now))


def still_filled(name, then):
    return set(then["filled"].split()) - EMPTIED.get(name, set())


def assert_same_outcome(release, name, then, now):
    assert now.status == then["status"], now.answer
    assert lost(then["signs"], now.signs) == []
    assert lost(still_filled(name, then), observing.filled_fields(now.answer)) == []
    if now.answer is not None:
        assert list(misfits(now.answer, answer_schema(release, now.schema), operator.getitem)) == []


SCHEMAS = Path(__file__).parents[2] / "schemas"


def test_every_release_is_recorded():
    assert {"9af203f", "06b99bc"} <= RECORDS.keys()


@each_of("requests")
def test_a_request_gets_an_answer_of_the_same_shape(service, release, name):
    assert_same_outcome(release, name, RECORDS[release]["requests"][name], service.request(name))


@each_of("commands")
def test_a_command_ends_the_same_way(service, release, name):
    assert_same_outcome(release, name, RECORDS[release]["commands"][name], service.command(name))


def schema_of(operation, part):
    schema = json.loads((SCHEMAS / f"{operation.rpartition('/')[2]}-{part}.json").read_bytes())
    named = {name: without_prose(inner) for name, inner in schema.pop("$defs", {}).items()}
    return inlined(without_prose(schema), named)


@each_of("operations")
def test_a_route_keeps_its_media_types_and_fields(service, release, name):
    """The fields are those of `schemas/`, which tell what is read from what is written, and have defaults."""
    operations, named = service.openapi()
    then, now = RECORDS[release]["operations"][name], operations[name]
    breaks = lost(then["takes"], now["takes"]) + lost(then["gives"], now["gives"])
    for part, compare in (("request", request_breaks), ("answer", answer_breaks)):
        if part in then:
            today = schema_of(name, part) if name.startswith("POST") else inlined(now[part], named)
            breaks += compare(inlined(then[part], RECORDS[release]["schemas"]), today, part)
    # Sending that default switched a guard off, so it was never the same as leaving the field out.
    assert [
        each for each in breaks if not each.endswith("score_of has the default None, and had positive")
    ] == []


@each_release
def test_every_notice_code_is_still_given(service, release):
    answers = [service.request(name).answer for name in (*cases.JSON_REQUESTS, *cases.UPLOADS)]
    assert lost(RECORDS[release]["notices"], observing.notice_codes(answers)) == []


@each_release
def test_every_metric_keeps_its_type_and_labels(service, release):
    then, now = RECORDS[release]["metrics"], service.metrics()
    assert lost(then, now) == []
    for name, metric in then.items():
        assert now[name]["type"] == metric["type"], name
        assert lost(metric["labels"], now[name]["labels"]) == [], name


@each_release
def test_every_command_keeps_its_flags_and_their_choices(release):
    now = observing.flags()
    for command, flags in RECORDS[release]["flags"].items():
        assert lost(flags.split(), now[command]) == [], command


@each_release
def test_every_setting_is_still_read(release):
    names = RECORDS[release]["settings"]
    assert lost(names, observing.settings_read(names)) == []


@each_of("python")
def test_a_python_name_keeps_its_parameters(release, name):
    then, now = RECORDS[release]["python"][name], observing.python_names()[name]
    assert lost(then.get("bases", ()), now.get("bases", ())) == []
    if "keywords" in then:
        assert now["positional"][: len(then["positional"])] == then["positional"]
        assert lost(then["keywords"], now["keywords"]) == []
        assert set(now["required"]) <= set(then["required"])
        assert then["defaults"].items() <= now["defaults"].items()


@each_of("requests", among=cases.JSON_REQUESTS)
def test_a_python_result_keeps_its_attributes(service, release, name):
    route, body = name.split()[0], service.body(name)
    then = RECORDS[release]["requests"][name]
    if then["status"] != 200:
        with pytest.raises(fhat.InputError) as refusal:
            getattr(fhat, route)(**body)
        assert refusal.value.status == then["status"]
        faults = answer_schema(release, "problem")["properties"]["errors"]
        assert list(misfits(refusal.value.faults, faults, getattr)) == []
        return
    result = getattr(fhat, route)(**body)
    assert isinstance(result, getattr(fhat, f"{route.title()}Answer"))
    assert list(misfits(result, answer_schema(release, route), getattr)) == []
    assert lost(still_filled(name, then), observing.filled_fields(json.loads(fhat.to_json(result)))) == []
    assert route != "gate" or bool(result) == ("pass" in then["signs"])


@each_release
def test_the_client_still_answers_and_raises(service, release):
    answer = fhat.Client(service.url, timeout=60, retries=0).gate(**cases.JSON_REQUESTS["gate pass"])
    assert list(misfits(answer, answer_schema(release, "gate"), getattr)) == []
    assert all(fhat.render(answer, format) for format in ("text", "markdown", "junit", "html"))
    with pytest.raises(fhat.ServiceError) as refusal:
        fhat.Client(service.url, token="wrong").estimate(cases.SCORES)
    assert refusal.value.status == 401
