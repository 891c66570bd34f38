"""Bounds hold where features meet: unknown items, baselines, averages, clusters and separate samples."""

import itertools

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from benchmarks.worlds import ask, beyond_chance, sparse


def rows_of(items):
    """Return the group and the label of each item, given their numbers by group as 0, 1 and skipped."""
    group, outcome = np.divmod(np.repeat(np.arange(np.size(items)), np.ravel(items)), 3)
    return group, [(0, 1, "skip")[own] for own in outcome]


def labellings(items):
    """Return the negatives and positives of each group, under every labelling of the skipped items."""
    ways = itertools.product(*(range(skipped + 1) for *_, skipped in items))
    return np.array(
        [[(no + skips - k, yes + k) for (no, yes, skips), k in zip(items, way, strict=True)] for way in ways]
    )


def test_an_unlabelled_item_may_turn_out_to_be_ignored():
    """Half of the items are, so 20 new errors cost twice the accuracy that they would among all."""
    labels, is_ignored = np.arange(3000) // 2 % 2, np.arange(3000) % 2 == 1
    decisions = np.where((np.arange(3000) < 40) & ~is_ignored, 1 - labels, labels)
    request = {"decisions": decisions, "baseline": {"decisions": labels}, "scope": "batch"}
    misses = 0
    for seed in range(10):
        plan = ask("plan", **request, max_drop={"accuracy": 0.01}, budget=400, stopping="fixed", seed=seed)
        index = list(plan.categories[0].indices)
        answers = {"index": index, "value": ["pad" if is_ignored[at] else int(labels[at]) for at in index]}
        answer = ask("estimate", **request, plan=plan.plan, labels=answers, ignore_label="pad")
        misses += answer.categories[0].difference.accuracy.low > -20 / 1500
    assert not beyond_chance(misses, 10, 0.025)


@pytest.mark.parametrize("names", ["alike", "own", "own, without ids", "other groups"])
def test_copies_know_no_more_than_one_whatever_their_clusters_are_called(names):
    rng = np.random.default_rng(0)
    labels, categories = (rng.random(600) < 0.8) * 1, {}
    for name in "abcdef":
        groups = (rng.permutation(600) if names == "other groups" else np.arange(600)) // 2
        clusters = [f"{name * (names != 'alike')}{group}" for group in groups]
        categories[name] = {"scores": np.full(600, 0.9), "labels": labels, "clusters": clusters}
    ids = None if "without" in names else np.arange(600)
    answer = ask("estimate", categories=categories, ids=ids, sampling="random")
    assert answer.overall.precision.low == approx(answer.categories[0].best.precision.low, abs=0.004)


def test_independent_samples_of_one_batch_do_not_cancel_out():
    """The two categories' labels are opposed, so an item that both drew adds nothing to their sum."""
    rng, labels = np.random.default_rng(0), np.arange(2000) % 2
    categories = {
        name: {"scores": np.full(2000, 0.8), "labels": sparse(rng.permutation(2000)[:1700], own)}
        for name, own in (("a", labels), ("b", 1 - labels))
    }
    answer = ask("estimate", categories=categories, ids=np.arange(2000), sampling="random", scope="batch")
    deviation = np.sqrt(0.25 / 1700 * (1 - 1700 / 2000) / 2)
    assert (answer.overall.precision.high - answer.overall.precision.low) / 2 == approx(
        1.96 * deviation, rel=0.1
    )


@pytest.mark.parametrize("confidence", [0.95, 0.99])
def test_unlabelled_disagreements_may_all_favour_the_baseline(confidence):
    decisions, baseline = (np.repeat(own, [811, 40, 56, 93]) for own in ([0, 0, 1, 1], [0, 1, 0, 1]))
    request = {
        "decisions": decisions,
        "baseline": {"decisions": baseline},
        "strata": 2 * decisions + baseline,
    }
    request |= {"labels": sparse(np.r_[:5, 970:1000], baseline), "sampling": "stratified", "scope": "batch"}
    answer = ask("gate", **request, confidence=confidence, max_drop={"balanced_accuracy": 0.15})
    (check,) = answer.categories[0].checks
    assert check.low <= -(40 / 133 + 56 / 867) / 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_difference_holds_under_every_labelling_of_the_skips(seed):
    rng = np.random.default_rng(seed)
    for _ in range(20):
        items = np.column_stack([rng.choice([1, 2, 5, 12, 40], (4, 2)), rng.choice([0, 1, 3, 8], 4)])
        group, labels = rows_of(items)
        request = {"decisions": group % 2, "baseline": {"decisions": group // 2}, "labels": labels}
        answer = ask("estimate", **request, sampling="random", scope="batch", metrics=["balanced_accuracy"])
        counts = labellings(items)
        changes = ((counts[:, 1] - counts[:, 2]) / counts.sum(axis=1)) @ [-0.5, 0.5]
        found = answer.categories[0].difference.metrics["balanced_accuracy"]
        assert found.low - 1e-4 <= changes.min() <= changes.max() <= found.high + 1e-4


@pytest.mark.parametrize("seed", range(4))
def test_a_weighted_mean_holds_under_every_labelling_of_the_skips(seed):
    rng = np.random.default_rng(seed)
    for _ in range(12):
        items = np.dstack([rng.choice([1, 2, 5, 20], (3, 2, 2)), rng.choice([0, 2, 6], (3, 2))])
        rows = dict(zip("abc", map(rows_of, items), strict=True))
        categories = {name: {"decisions": group, "labels": labels} for name, (group, labels) in rows.items()}
        answer = ask("estimate", categories=categories, sampling="random", scope="batch")
        tn, fn, fp, tp = labellings(items.reshape(6, 3)).reshape(-1, 3, 4).T
        for name, values in (("precision", tp / (tp + fp)), ("accuracy", (tp + tn) / (tp + tn + fp + fn))):
            means, found = np.average(values, axis=0, weights=tp + fn), getattr(answer.weighted, name)
            assert found.low - 1e-4 <= means.min() <= means.max() <= found.high + 1e-4


def test_an_area_is_bounded_for_clusters_that_were_drawn_by_class():
    request = {"scores": [0.9, 0.8, 0.4, 0.7, 0.2, 0.1], "labels": [1, 1, 1, 0, 0, 0], "prevalence": 0.1}
    answer = ask("estimate", **request, clusters=[1, 1, 2, 3, 3, 4], sampling="by_class", metrics=["roc_auc"])
    area = answer.overall.metrics["roc_auc"]
    assert area.low < 0.5 < area.value == approx(8 / 9)
