"""The page of a gate that failed, in real browsers."""

import numpy as np
import pytest
from scipy.special import softmax

import fhat
from tests.answers import ask
from tests.browser import NARROW, WIDE, find, find_all, read, visible
from tests.pages import figure, rows


def failed(count, size):
    rng = np.random.default_rng(0)
    labels = np.arange(size) % count
    odds = rng.normal(size=(size, count)) + 3 * np.eye(count)[labels]
    odds[labels == 3, 5] += 2.5
    names = [f"class {at}" for at in range(count)]
    sent = {"scores": softmax(odds, axis=1), "labels": np.array(names)[labels], "classes": names}
    return ask("gate", **sent, sampling="random", require={"f1": 0.95}, include_errors=1000)


@pytest.mark.parametrize("width", [WIDE, NARROW])
@pytest.mark.parametrize(("count", "size"), [(10, 2000), (100, 5000)])
def test_the_worst_confusion_and_its_items_are_two_clicks_away(show, width, count, size):
    answer = failed(count, size)
    page = show("gate", answer, width=width)
    next(link for link in find_all(page, "nav a") if link.text == "Confusions").click()
    matrix = figure(page, "Confusion matrix")
    max(find_all(matrix, "button"), key=lambda button: int(button.text)).click()
    (opened,) = visible(matrix, ".behind")
    items = [
        own
        for own in answer["estimate"]["wrong_items"]
        if (own["label"], own["decision"]) == ("class 3", "class 5")
    ]
    assert opened.startswith("'class 3' taken for 'class 5'")
    assert f"{items[0]['id']} (" in opened
    assert len(find_all(matrix, "tbody tr")) <= 16
    assert page.execute_script("return document.documentElement.scrollWidth") <= width


def test_blockers_are_links_on_a_phones_first_screen_and_the_rest_open(show):
    page = show("gate", failed(20, 2000), width=NARROW)
    blockers = find(page, "#section-1")
    assert max(read(blockers, "tbody tr:first-child", "it.getBoundingClientRect().bottom")) < 800
    few = len(visible(blockers, "a"))
    for rest in find_all(blockers, "summary"):
        rest.click()
    assert (few < 20, len(visible(blockers, "a"))) == (True, 20)
    assert all(find_all(page, link) for link in read(blockers, "a", "it.hash"))


def test_a_category_that_a_slice_holds_up_shows_no_pass(show):
    is_weak = np.arange(3000) % 20 == 0
    labels = np.arange(3000) % 3 == 0
    good = {"decisions": labels, "labels": labels}
    categories = {"good": good, "held": good | {"decisions": labels ^ is_weak}}
    answer = ask(
        "gate", categories=categories, slices={"weak": is_weak}, sampling="random", require={"f1": 0.8}
    )
    shown = rows(find(show("gate", answer), "#section-2 figure"))
    assert [(row["Category"], row["Verdict"].split()[0]) for row in shown] == [
        ("held", "fail"),
        ("good", "pass"),
    ]


def test_mistakes_that_count_by_their_class_s_prevalence_are_shown_beside_the_labelled_ones():
    labels = np.arange(300) % 3
    sent = {"decisions": np.where(np.arange(300) % 10, labels, 0), "labels": labels, "classes": [0, 1, 2]}
    weighted = fhat.estimate(**sent, sampling="by_class", prevalence={"0": 0.9, "1": 0.09, "2": 0.01})
    plain = fhat.estimate(**sent, sampling="random")
    pages = (fhat.render(answer, "html") for answer in (weighted, plain))
    assert ["Items, estimated" in page for page in pages] == [True, False]
