"""docs/api.md keeps up with the code."""

import re
from pathlib import Path
from typing import get_args

import pytest

from fhat import operations
from fhat.operations.trend.answer import Doubt
from tests.asking import ROUTES

REFERENCE = (Path(__file__).parents[2] / "docs" / "api.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("route", ROUTES)
def test_every_request_field_is_named(route):
    assert [
        each for each in operations.ROUTES[route].request.model_fields if f"`{each}`" not in REFERENCE
    ] == []


def test_the_notice_codes_are_those_of_the_code():
    source = "".join(
        path.read_text(encoding="utf-8")
        for path in Path(operations.__file__).parents[1].rglob("*.py")
        if "reports" not in path.parts
    )
    given = re.findall(r'(?:Notice\(|TableDoubt\(|_selected\(category,|_objection\("\w+",)\s*"(\w+)"', source)
    section = REFERENCE.partition("\n## Notices")[2].partition("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)) == {*given, *get_args(Doubt)}
