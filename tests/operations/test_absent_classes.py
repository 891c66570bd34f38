"""A trend counts a rare class in the batches that never name it, as if each had listed `classes`."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

import fhat
from tests.asking import labelled

NAMES = np.array(["a", "b", "c", "rare"])
SIZE, DAYS = 60, 25


def answers(rng):
    truth = rng.choice(4, SIZE, p=[0.4, 0.3, 0.29, 0.01])
    decided = np.where(rng.random(SIZE) < 0.1, rng.choice(4, SIZE, p=[0.32, 0.32, 0.32, 0.04]), truth)
    return NAMES[decided], NAMES[truth]


def recorded(day, **batch):
    return fhat.estimate(**batch, include_record=True, time=f"2026-01-{day + 1:02}")


def days(form, **named):
    rng = np.random.default_rng(0)
    for day in range(DAYS):
        decisions, truth = answers(rng)
        drawn = rng.choice(SIZE, 30, replace=False)
        batch = {"decisions": decisions, "labels": labelled(truth, drawn), "sampling": "random"}
        if form == "clusters":
            batch["clusters"] = rng.integers(0, 200, SIZE)
        elif form == "slices":
            batch["slices"] = {"half": np.arange(SIZE) % 2}
        elif form == "weights":
            batch |= {"labels": truth, "weights": rng.choice([1.0, 3.0], SIZE)}
        elif form == "multilabel":
            lists = {"decisions": [[name] for name in decisions], "labels": [[name] for name in truth]}
            batch |= lists | {"task": "multilabel"}
        yield recorded(day, **batch, **named)


def trend_of(name, records, **settings):
    answer = fhat.trend(list(records), metrics=["fpr"], window="all", **settings)
    return next(category for category in answer.categories if category.name == name)


def numbers(estimate):
    intervals = (estimate.metrics["fpr"], estimate.recall, estimate.precision)
    return [number for interval in intervals for number in (interval.value, interval.low, interval.high)]


@pytest.mark.parametrize(
    "form",
    [
        "plain",
        "multilabel",
        *(pytest.param(form, marks=pytest.mark.slow) for form in ("clusters", "slices", "weights")),
    ],
)
def test_a_rare_class_has_the_figures_that_it_has_when_every_batch_lists_it(form):
    records = list(days(form))
    assert sum(len(answer.categories) < len(NAMES) for answer in records) > DAYS / 5
    seen, listed = trend_of("rare", records), trend_of("rare", days(form, classes=NAMES.tolist()))
    assert seen.items == DAYS * SIZE
    assert numbers(seen.pooled) == approx(numbers(listed.pooled), rel=0.01)
    for part, wanted in zip(seen.slices, listed.slices, strict=True):
        assert numbers(part.pooled) == approx(numbers(wanted.pooled))


def test_a_burst_of_stray_answers_is_no_class_that_has_fallen_silent():
    records = list(days("plain"))
    decisions, truth = answers(np.random.default_rng(1))
    stray = ["error"] * 40 + decisions[40:].tolist()
    records[0] = recorded(0, decisions=stray, labels=truth, sampling="random")
    assert trend_of("error", records).items == SIZE
    assert trend_of("error", records, categories={"error": {"at_most": {"fpr": 0.5}}}).items == DAYS * SIZE


def test_a_class_that_a_batch_leaves_out_of_its_list_is_not_counted_there():
    batch = {"decisions": ["a", "b", "c"], "labels": ["a", "b", "c"], "sampling": "random"}
    earlier = {"decisions": ["a", "b"], "labels": ["a", "b"], "sampling": "random", "classes": ["a", "b"]}
    assert trend_of("c", [recorded(0, **earlier), recorded(1, **batch)]).items == 3


def test_a_rare_tag_counts_in_a_batch_that_names_only_one_other():
    common, both = [["common"], []], [["common"], ["rare"]]
    batches = ({"decisions": tags, "labels": tags, "task": "multilabel"} for tags in (common, both))
    records = [recorded(day, **batch, sampling="random") for day, batch in enumerate(batches)]
    assert trend_of("rare", records).items == 4
