"""What is declared on a request's field reaches every front end."""

import dataclasses

import pytest

from fhat.stats.data.category import Category
from fhat.wire import layout
from fhat.wire.fields import InPolicy, marked
from fhat.wire.item_fields import ROLES
from fhat.wire.policy import Policy
from fhat.wire.requests import REQUESTS
from fhat.wire.tables.parts import PARTS, Slot
from tests.tables import read, refusal


def test_every_column_has_its_place_in_a_category_and_in_a_table():
    kept = {field.name for field in dataclasses.fields(Category)} | {"inclusion_probabilities"}
    assert ROLES.keys() <= kept
    assert ROLES.keys() - {column.path[0] for column in PARTS["scores"]} == {"ids", "labels"}


def test_a_policy_has_each_marked_setting_with_its_checks():
    settings = {name for request in REQUESTS.values() for name in marked(request, InPolicy)}
    assert {"require", "confidence", "trust"} <= settings <= Policy.model_fields.keys()
    assert "0.9999" in refusal("score\n1\n", policy="confidence = 95")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_policy_is_decoded_as_a_table_is(encoding):
    assert read("score\n1\n", policy='model = "café"'.encode(encoding))["model"] == "café"


def test_a_role_without_a_usual_name_is_read_only_when_named(monkeypatch):
    monkeypatch.setitem(PARTS, "scores", [*PARTS["scores"], Slot("judge", ("judge",), "numbers")])
    monkeypatch.setitem(layout._EVERY_ROLE, "judge", None)
    table = "score,judge,llm\n0.5,1,0.25\n"
    assert read(table) == {"scores": [0.5]}
    assert read(table, {"columns": "judge=llm"}) == {"scores": [0.5], "judge": [0.25]}
    wide = read("score_a,judge_a\n0.5,1\n", {"task": "multilabel"})
    assert wide == {"task": "multilabel", "categories": {"a": {"scores": [0.5]}}}
