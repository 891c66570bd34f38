"""/v1/matrix against Karlsson, Karlgren and Herman (2016), and against scikit-learn's curves."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from sklearn.metrics import f1_score, precision_recall_curve, precision_score, recall_score

from tests.asking import ask, assert_alike, codes, confusion, labelled, only, population, refusal, sampled

# The paper's Table 1: grep, dice and rich side by side, from precision 1.0 down to 0.1.
TABLE = """
 6  4  2  2  1  0  0  0  0  0   12  4  2  1  1  0  0  0  0  0    9  5  3  2  1  1  1  0  0  0
 6  4  2  2  1  0  0  0  0  0   12  4  2  1  1  0  0  0  0  0   10  6  3  2  1  1  1  0  0  0
 8  7  3  2  1  0  0  0  0  0   13  4  2  1  1  1  0  0  0  0   11  7  5  4  2  2  2  0  0  0
10  7  4  2  1  1  1  1  0  0   15  8  5  2  2  2  1  0  0  0   14 10  7  5  4  3  2  0  0  0
17  9  7  7  1  1  1  1  0  0   18 11  6  4  3  2  2  2  0  0   20 13 10  9  6  5  3  3  0  0
21 13  9  8  5  3  2  2  1  1   26 19 13 10  7  4  3  2  1  1   32 21 14 14  7  7  5  3  1  1
23 14 12  8  7  6  3  2  1  1   29 21 17 13 11  7  6  4  1  1   36 27 21 19 13 10  6  4  2  2
26 17 15 14 11  9  4  2  1  1   32 23 21 17 14 11  8  6  3  2   38 31 26 23 19 14 10  5  3  2
32 21 20 16 14 12  6  6  2  1   36 26 22 19 15 12 12  8  4  3   38 36 29 25 23 17 12  9  5  3
33 22 20 17 14 12  8  7  2  1   36 27 23 19 17 15 15 12  5  3   40 38 35 32 28 25 20 16  7  3
"""
PAPER = dict(zip(("grep", "dice", "rich"), np.hsplit(np.loadtxt(TABLE.splitlines(), int), 3), strict=True))
SCORES, TRUTH = population()


def on_the_corners(recalls):
    """A category whose curve meets each precision level exactly, at this many tenths of recall."""
    positives, rows, hits, flagged = 25_200, [], 0, 0
    for precision, recall in [*zip(range(100, 0, -10), recalls, strict=True), (1, 10)]:
        found = positives * recall // 10
        if found > hits:
            size = found * 100 // precision
            rows += [(precision / 100, 1, found - hits), (precision / 100, 0, size - flagged - found + hits)]
            hits, flagged = found, size
    columns = zip(*(row for row in rows if row[2]), strict=True)
    return dict(zip(("scores", "labels", "counts"), columns, strict=True))


def test_categories_on_the_papers_table_give_its_matrices_back():
    systems = {
        name: {"categories": {f"c{rank}": on_the_corners((table > rank).sum(axis=1)) for rank in range(44)}}
        for name, table in PAPER.items()
    }
    answer = ask("matrix", systems=systems, scope="batch")
    assert answer["precision_levels"] == [each / 10 for each in range(10, -1, -1)]
    assert answer["recall_levels"] == [each / 10 for each in range(1, 11)]
    for system, (name, table) in zip(answer["systems"], PAPER.items(), strict=True):
        assert (system["name"], system["basis"]) == (name, "labels")
        assert system["counts"] == system["certified_counts"] == [*table.tolist(), [44] * 10]
        assert system["unusable"] == [f"c{rank}" for rank in range(table[-1, 0], 44)]
    assert answer["counts"] == answer["systems"][0]["counts"]
    differences = {(each["a"], each["b"]): each["counts"][:-1] for each in answer["differences"]}
    pairs = [("grep", "dice"), ("grep", "rich"), ("dice", "rich")]
    assert differences == {(a, b): (PAPER[b] - PAPER[a]).tolist() for a, b in pairs}


def keyword_counts(seed):
    """Categories of different sizes, scored by a small count, so that nearly all scores are tied."""
    rng, categories = np.random.default_rng(seed), {}
    for at in range(25):
        labels = (rng.random(rng.choice([10, 20, 300])) < rng.uniform(0.05, 0.5)).astype(int)
        labels[0] = 1
        categories[f"c{at}"] = {"scores": rng.poisson(0.3 + labels * rng.uniform(0, 4)), "labels": labels}
    return categories


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "levels", [{}, {"precision_levels": [0.25, 0.95, 2 / 3], "recall_levels": [1, 1 / 3]}]
)
def test_a_brute_force_matrix_over_scikit_learns_curves(seed, levels):
    categories = keyword_counts(seed)
    answer = ask("matrix", categories=categories, scale="margin", threshold=2, **levels)
    curves = {
        name: np.array(precision_recall_curve(own["labels"], own["scores"])[:2])[:, :-1]
        for name, own in categories.items()
    }
    most = {
        name: [recall[precision >= level].max(initial=0) for level in answer["precision_levels"]]
        for name, (precision, recall) in curves.items()
    }
    members = [
        [[name for name in categories if most[name][row] >= level] for level in answer["recall_levels"]]
        for row in range(len(answer["precision_levels"]))
    ]
    assert answer["members"] == members
    assert answer["counts"] == [[len(cell) for cell in row] for row in members]
    assert answer["recall_at_precision"] == approx(np.mean(list(most.values()), axis=0))
    scores, labels = (
        np.concatenate([own[key] for own in categories.values()]) for key in ("scores", "labels")
    )
    assert answer["micro_f1"] == approx(f1_score(labels, scores >= 2))
    for found, own in zip(answer["categories"], categories.values(), strict=True):
        assert found["recall_at_precision"] == approx(most[found["name"]])
        for point in filter(None, found["points"]):
            flagged = own["scores"] >= point["threshold"]
            hits = own["labels"][flagged].sum()
            assert (point["precision"], point["recall"]) == (hits / flagged.sum(), hits / own["labels"].sum())


@pytest.mark.parametrize("hits", range(1, 11))
@pytest.mark.parametrize("times", [1, 7, 10**9 + 7])
def test_levels_are_compared_exactly(hits, times):
    rows = [(0.9, 1, hits), (0.9, 0, 10 - hits), (0.1, 1, 10 - hits), (0.1, 0, 900)]
    scores, labels, counts = zip(*(row for row in rows if row[2]), strict=True)
    answer = ask("matrix", scores=scores, labels=labels, counts=[times * each for each in counts])
    inside = [[int(Fraction(max(p, r)) <= hits or p == 0) for r in range(1, 11)] for p in range(10, -1, -1)]
    assert answer["counts"] == inside


def test_threshold_advice_and_a_bounded_curve():
    found = only("matrix", scores=SCORES, labels=TRUTH, sampling="random", min_precision=0.9)
    precision, recall, _ = precision_recall_curve(TRUTH, SCORES)
    best, most, certified = (found["advice"][key] for key in ("best_f1", "most_recall", "certified"))
    assert best["f1"] == approx((2 * precision * recall / (precision + recall)).max())
    assert best["f1"] == approx(f1_score(TRUTH, best["threshold"] <= SCORES))
    assert most["recall"] == approx(recall[precision >= 0.9].max())
    flagged = certified["threshold"] <= SCORES
    assert 0.9 <= certified["precision"] < precision_score(TRUTH, flagged)
    assert 0 < certified["recall"] < recall_score(TRUTH, flagged) <= most["recall"]
    assert 20 <= len(found["curve"]) <= 50


def test_without_labels_the_curve_is_lewiss_at_each_threshold():
    answer = ask("matrix", scores=[0.9, 0.6, 0.6, 0.1])
    curve = [
        [each[key] for key in ("threshold", "precision", "recall")]
        for each in answer["categories"][0]["curve"]
    ]
    assert np.array(curve) == approx(np.array([[0.9, 0.9, 0.9 / 2.2], [0.6, 0.7, 2.1 / 2.2], [0.1, 0.55, 1]]))
    assert (answer["basis"], codes(answer)) == ("scores", {"not_certified", "matrix_estimated"})


@pytest.mark.parametrize(
    ("fields", "basis"),
    [
        ({"labels": sampled(TRUTH, 600)}, "labels"),
        ({"reference": dict(zip(("scores", "labels"), population(seed=5), strict=True))}, "reference"),
        ({}, "scores"),
    ],
)
def test_only_a_trusted_basis_certifies(fields, basis):
    truth = np.array(ask("matrix", scores=SCORES, labels=TRUTH)["counts"])
    trusted, default = (
        ask("matrix", scores=SCORES, sampling="random", **fields, trust=t) for t in (basis, "labels")
    )
    assert trusted["basis"] == basis
    assert np.abs(trusted["counts"] - truth).sum() < 10
    assert (trusted["certified_counts"] <= truth).all()
    assert np.sum(trusted["certified_counts"][:-1]) > 30
    assert np.any(default["certified_counts"][:-1]) == (basis == "labels")


def test_a_matrix_from_a_reference_says_when_the_scores_have_drifted():
    reference = {"scores": SCORES, "labels": TRUTH}
    assert "scores_drifted" in codes(only("matrix", scores=population(mean=2)[0], reference=reference))


def test_categories_may_differ_in_basis_and_have_no_positives():
    categories = {
        "good": confusion(9, 1, 1, 9),
        "empty": confusion(0, 3, 0, 5),
        "bare": {"scores": [0.9, 0.2]},
    }
    answer = ask("matrix", categories=categories, sampling="random")
    assert [each["basis"] for each in answer["categories"]] == ["labels", "labels", "scores"]
    assert (answer["basis"], answer["unusable"], answer["counts"][-1]) == ("scores", ["empty"], [3] * 10)
    assert answer["categories"][1]["recall_at_precision"] == [None] * 11
    assert answer["recall_at_precision"][-1] == 1
    assert {"mixed_bases", "no_positives"} <= codes(answer)


def test_systems_take_shared_fields_from_the_top_level():
    scores = {"old": np.sqrt(SCORES.round(1)), "new": SCORES}
    systems = {name: {"categories": {"spam": {"scores": each}}} for name, each in scores.items()}
    answer = ask("matrix", systems=systems, categories={"spam": {"labels": TRUTH}}, sampling="random")
    for system, own in zip(answer["systems"], scores.values(), strict=True):
        alone = ask("matrix", categories={"spam": {"scores": own, "labels": TRUTH}}, sampling="random")
        assert_alike({key: alone.get(key, system["name"]) for key in system}, system)


@pytest.mark.parametrize(
    ("other", "pointer", "words"),
    [
        ({"categories": {"x": {"scores": [0.5]}}}, "/systems/b", "systems_differ"),
        ({"scores": [0.5, 7]}, "/systems/b/scores/1", "not_probability"),
        ({"scores": [1], "scale": "margin"}, "/systems/b/labels", "margins_alone"),
        ({"scores": [0.5], "scope": "batch"}, "/systems/b/scope", "systems_share"),
        ({"scores": [0.5], "confidence": 0.5}, "/systems/b/confidence", "systems_share"),
        ({"scores": [0.5], "systems": {}}, "/systems/b/systems", "key_unknown"),
    ],
)
def test_a_systems_fault_is_pointed_at(other, pointer, words):
    fault = refusal("matrix", systems={"a": {"scores": [0.5]}, "b": other})
    assert fault.pointer == pointer
    assert words == fault.code


@pytest.mark.parametrize("trust", ["reference", "scores"])
def test_nothing_is_certified_on_an_estimate_that_the_labels_contradict(trust):
    batch = {"scores": SCORES, "trust": trust, "sampling": "selected"}
    if trust == "reference":
        batch["reference"] = dict(zip(("scores", "labels"), population(5000, seed=1), strict=True))
    top = np.flatnonzero(SCORES > 0.6)
    assert np.any(ask("matrix", labels=labelled(TRUTH, top), **batch)["certified_counts"][:-1])
    contradicted = batch | {"labels": labelled(np.zeros_like(TRUTH), top)}
    assert ask("gate", require={"precision": 0.5}, **contradicted)["verdict"] != "pass"
    answer = ask("matrix", **contradicted)
    assert not np.any(answer["certified_counts"][:-1])
    assert answer["categories"][0]["advice"]["certified"] is None
    assert codes(answer["categories"][0]) & {"reference_contradicted", "scores_miscalibrated"}


def test_one_models_reference_does_not_speak_for_other_systems():
    shared = {"reference": {"scores": SCORES, "labels": TRUTH}, "trust": "reference"}
    systems = {"a": {"scores": SCORES}, "b": {"scores": SCORES[::-1]}}
    assert refusal("matrix", systems=systems, **shared)
    systems["b"]["reference"] = {"scores": SCORES[::-1], "labels": TRUTH}
    first, second = ask("matrix", systems=systems, **shared)["systems"]
    assert (first["certified_counts"][2][0], second["certified_counts"][2][0]) == (1, 0)


def test_the_curve_leaves_out_the_unlabelled_items_that_would_be_ignored():
    scores, truth = np.append(SCORES, np.full(1500, 0.95)), np.append(TRUTH, np.full(1500, -100))
    batch = {"scores": scores, "labels": sampled(truth, 1200), "ignore_label": -100, "sampling": "random"}
    whole = only("matrix", scores=SCORES, labels=TRUTH)["recall_at_precision"]
    assert only("matrix", **batch)["recall_at_precision"][2:] == approx(whole[2:], abs=0.08)
