"""Every message has its template, and each front end words an option in its own way."""

import ast
import re
from pathlib import Path

import pytest

import fhat
from fhat.cli.options import EVERY, options_of
from fhat.wire.requests import REQUESTS
from fhat.wire.table_options import settings_of
from fhat.words import TEMPLATES, option, say
from fhat.words.front_ends import COMMAND, JSON, TABLES, worded_for

SOURCES = [path for path in Path(fhat.__file__).parent.rglob("*.py") if path.parent.name != "words"]
NODES = [node for path in SOURCES for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))]
CALLS = [
    node
    for node in NODES
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("say", "Notice.of") and node.args
]


def parameters_of(template):
    unescaped = template.replace("{{", "")
    return set(re.findall(r"\{(\w+)", unescaped)) - {"option", "route", "limits"}


def test_each_call_gives_its_template_all_its_parameters():
    checked = 0
    for call in CALLS:
        given = {keyword.arg for keyword in call.keywords}
        choices = (
            [call.args[0].body, call.args[0].orelse] if isinstance(call.args[0], ast.IfExp) else call.args
        )
        for key in (choice.value for choice in choices if isinstance(choice, ast.Constant)):
            assert parameters_of(TEMPLATES[key]) <= given or None in given, key
            checked += 1
    assert checked > 300


def test_no_template_is_left_unused():
    texts = {node.value for node in NODES if isinstance(node, ast.Constant) and isinstance(node.value, str)}
    beginnings = tuple(text for text in texts if text.endswith((".", "_")) and len(text) > 5)
    assert [key for key in TEMPLATES if key not in texts and not key.startswith(beginnings)] == []


def test_every_option_in_a_template_exists_in_each_front_end():
    names = {name for template in TEMPLATES.values() for name in re.findall(r"\{option\.(\w+)", template)}
    flags = {own.flag for command in EVERY for own in options_of(command).values()}
    settings = {name for route in REQUESTS for name in settings_of(route)}
    for name in names:
        with worded_for(COMMAND):
            worded = option(name)
        assert worded.strip("`") in flags if worded.startswith("`--") else name in settings, name


@pytest.mark.parametrize(
    ("front_end", "expected"),
    [
        (JSON, ["`sampling: random`", "`baseline.threshold`", "`decisions`"]),
        (TABLES, ["`sampling=random`", "`baseline_threshold`", "the column `decision`"]),
        (COMMAND, ["`--sampling random`", "`--baseline-threshold`", "the column `decision`"]),
    ],
)
def test_an_option_is_worded_for_the_front_end(front_end, expected):
    with worded_for(front_end):
        assert [option("sampling", "random"), option("baseline_threshold"), option("decisions")] == expected


@pytest.mark.parametrize("name", ["`sampling: random`", "/v1/plan", "{option.scale}", '{"f1": 0.8}'])
def test_a_users_text_is_never_taken_for_markup(name):
    with worded_for(COMMAND):
        message = say("column_twice", name=name)
    assert repr(name) in message.text
    assert (message.code, message.parameters) == ("column_twice", {"name": name})


def test_a_value_in_a_flag_is_quoted_for_the_shell():
    with worded_for(COMMAND):
        assert option("columns", "label=is spam") == "`--columns 'label=is spam'`"
