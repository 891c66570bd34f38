"""Markdown, as GitHub's own parser reads it."""

import re
from xml.etree import ElementTree

import pytest
from cmarkgfm import Options, github_flavored_markdown_to_html
from hypothesis import given, settings
from hypothesis import strategies as st

from fhat.reports import markdown, plain
from fhat.reports.rows import Cell, Report, Section, Table
from tests import answers
from tests.answers import answer, render

OURS = {"page", "h2", "h3", "p", "strong", "code", "sub", "blockquote", "ul", "li", "details", "summary"}
OURS |= {"table", "thead", "tbody", "tr", "th", "td"}


def parsed(text):
    html = github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE)
    return ElementTree.fromstring(f"<page>{html}</page>")


def words(element):
    return "".join(element.itertext())


def assert_inert(page):
    assert {each.tag for each in page.iter()} <= OURS
    outside_code = [each.tail for each in page.iter()] + [
        each.text for each in page.iter() if each.tag != "code"
    ]
    assert not re.search(r"[@#$!~]|:\w+:", " ".join(filter(None, outside_code)))


@pytest.mark.parametrize("name", answers.REQUESTS)
def test_it_has_the_cells_of_the_text_format(name):
    page = parsed(render(*answer(name), "markdown"))
    text = " ".join(render(*answer(name), "text", verbose=True).split())
    assert_inert(page)
    assert page.findall(".//td")
    for row in page.iter("tr"):
        assert " ".join(filter(None, (words(cell).lstrip("✅❌❔ ") for cell in row))) in text


def test_the_verdict_and_the_checks_are_never_folded():
    page = parsed(render(*answer("gate fail"), "markdown"))
    assert words(page[0]) == "❌ FAIL: Gate"
    held_up, checks = ([words(cell) for cell in each.find("tbody/tr")] for each in page.findall("table")[:2])
    assert held_up == ["a better model", "❌ fail", "1", "weak"]
    assert checks[:3] == ["weak", "F1", "❌ fail"]
    assert page.findall("details/table")


@pytest.mark.parametrize("route", answers.NAMED)
def test_names_stay_text(route):
    page = parsed(render(route, answers.with_odd_names(route), "markdown"))
    assert_inert(page)
    assert {plain(name) for name in answers.ODD_NAMES} <= {words(cell) for cell in page.iter("td")}


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"ab1 `|\\*_[]()<>&#@:!~-.'\"/=\n", "www.", "http://", "<b>"]), min_size=1).map(
        "".join
    )
)
def test_any_text_stays_text(name):
    table = Table(f"Of {name}", [{"Name": Cell(name), "Next": Cell("kept")}], f"In {name}.")
    page = parsed(markdown.render(Report(f"Of {name}", f"In {name}", ["facts"], [], [Section("", [table])])))
    assert_inert(page)
    assert [words(cell).strip() for cell in page.iter("td")] == [plain(name).strip(), "kept"]
    assert len(page.findall(".//strong")) == 1


def test_a_huge_answer_fits_a_step_summary_and_says_what_is_left_out():
    found = answer("gate fail")[1]

    def many(categories):
        return [{**categories[1 if at else 0], "name": f"{at}" + "経" * 150} for at in reversed(range(2500))]

    estimates = found["estimate"] | {"categories": many(found["estimate"]["categories"])}
    text = render(
        "gate",
        found | {"categories": many(found["categories"]), "estimate": estimates, "matrix": None},
        "markdown",
    )
    rows = parsed(text).findall(".//table/tbody")[1]
    assert len(text.encode()) < 2**19
    assert words(rows[0][2]) == "❌ fail"
    assert f"Left out: {2500 - len(rows):,} more rows" in text


def test_one_row_is_not_rows():
    assert "<summary>Show 1 row</summary>" in render(*answer("gate pass"), "markdown")
