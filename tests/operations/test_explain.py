"""Confusions, wrong items and weak spots."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax
from scipy.stats import binom, fisher_exact, hypergeom
from sklearn.metrics import confusion_matrix

import fhat as library
from fhat.stats.weak_spots import Errors
from tests.asking import ask, codes, labelled, population, refusal, sampled
from tests.command import fhat, rows_of

RANDOM = {"sampling": "random"}
NAMES = ["cat", "dog", "fox", "owl"]


def animals(size=2000):
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=size)
    odds = rng.normal(size=(size, 4)) + 2.2 * np.eye(4)[labels]
    odds[labels == 0, 1] += 1.2
    return {"scores": softmax(odds, axis=1), "classes": NAMES}, np.array(NAMES)[labels]


def as_matrix(confusions):
    found = np.zeros((4, 4))
    for own in confusions:
        found[NAMES.index(own["label"]), NAMES.index(own["decision"])] = own["items"]
    return found


def off_diagonal(model, labels, **more):
    found = confusion_matrix(labels, np.array(NAMES)[model["scores"].argmax(axis=1)], **more)
    return found * (1 - np.eye(4))


def test_confusions_are_scikit_learns_largest_first():
    model, labels = animals()
    found = ask("estimate", **model, labels=labels, **RANDOM)["confusions"]
    assert (as_matrix(found) == off_diagonal(model, labels)).all()
    assert [own["items"] for own in found] == sorted((own["items"] for own in found), reverse=True)
    weights = np.random.default_rng(1).uniform(0.5, 3, len(labels))
    weighted = ask("estimate", **model, labels=labels, weights=weights, **RANDOM)["confusions"]
    expected = off_diagonal(model, labels, sample_weight=weights / weights.mean())
    assert as_matrix(weighted) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
def test_confusions_from_a_plan_are_unbiased(stopping):
    (model, labels), found = animals(), []
    for seed in range(30):
        plan = ask("plan", **model, budget=150, seed=seed, stopping=stopping)
        drawn = [item["id"] for item in plan["items"]]
        found.append(
            as_matrix(
                ask("estimate", **model, plan=plan["plan"], labels=labelled(labels, drawn))["confusions"]
            )
        )
    error = np.std(found, axis=0) / np.sqrt(30)
    assert (np.abs(np.mean(found, axis=0) - off_diagonal(model, labels)) <= 3.5 * error + 1).all()


def test_an_invalid_decision_is_a_mistake_of_its_own():
    sent = {
        "decisions": ["cat", None, "dog", "cat"],
        "labels": ["cat", "cat", "dog", "dog"],
        "classes": NAMES[:2],
    }
    answer = ask("estimate", **sent, include_errors=5)
    assert {(own["label"], own["decision"]) for own in answer["confusions"]} == {
        ("cat", None),
        ("dog", "cat"),
    }
    assert [(own["id"], own["decision"]) for own in answer["wrong_items"]] == [(1, None), (3, "cat")]


def test_wrong_items_come_most_confident_first_and_say_what_the_baseline_did():
    sent = {
        "scores": [0.6, 0.02, 0.9, 0.95, 0.3, 0.8],
        "labels": [0, 1, 0, 1, None, "skip"],
        "ids": list("abcdef"),
    }
    answer = ask("estimate", **sent, baseline={"decisions": [1, 1, 0, 0, 0, 0]}, include_errors=2)
    assert [(own["id"], own["label"], own["score"], own["newly_wrong"]) for own in answer["wrong_items"]] == [
        ("b", 1, 0.02, True),
        ("c", 0, 0.9, True),
    ]
    assert answer["wrong"] == {"items": 3, "fixed": 1, "broken": 2}


def test_a_position_counts_the_rows_that_were_left_out():
    sent = {
        "scores": [0.9, 0.5, 0.9, 0.1],
        "labels": [-100, 0, 0, 0],
        "ignore_label": -100,
        "review": [0.4, 0.6],
    }
    (item,) = ask("estimate", **sent, include_errors=9, explain={"text": list("abcd")})["wrong_items"]
    assert (item["id"], item["position"], item["columns"]) == (2, 2, {"text": "c"})


@pytest.mark.parametrize("table", [(19, 0, 30, 27), (8, 4, 20, 200), (40, 60, 250, 900)])
def test_a_segment_is_weak_just_where_fishers_test_says_so(table):
    inside = np.array([[1.0], [1], [0], [0]])
    errors = Errors(
        sparse.csc_array(inside),
        np.zeros(1, int),
        np.array([True, False] * 2),
        np.array(table, float),
        np.ones(4),
        None,
        (1, 1),
    )
    p_value = fisher_exact(np.reshape(table, (2, 2)), alternative="greater").pvalue
    assert [list(errors.spots(p_value * factor)) for factor in (1.001, 0.999)] == [[0], []]


def flawed(size=4000):
    """A table whose model misses the young and the texts about oil, and flags one shop's items."""
    rng = np.random.default_rng(0)
    scores, labels = population(size, mean=-0.5, spread=5)
    frame = pd.DataFrame({"id": [f"i{row}" for row in range(size)], "score": scores, "label": labels})
    frame["age"] = rng.integers(10, 90, size)
    frame["shop"] = rng.choice(["north", "south", "east", "west"], size)
    words = rng.choice([f"word{number}" for number in range(300)], (size, 8))
    is_oil = rng.random(size) < 0.04
    frame["text"] = [
        " ".join(own) + " Oil, again." * bool(oil) for own, oil in zip(words, is_oil, strict=True)
    ]
    frame["noise"] = rng.normal(size=size)
    frame.loc[(frame.label == 1) & (is_oil | ((frame.age < 17) & (rng.random(size) < 0.7))), "score"] = 0.01
    frame.loc[(frame.label == 0) & (frame.shop == "east") & (rng.random(size) < 0.2), "score"] = 0.9
    return frame


def spots_of(answer):
    return {(spot.error, spot.column, spot.where, spot.by) for spot in answer.categories[0].weak_spots}


def test_names_numbers_and_words_are_found_and_nothing_that_repeats_them():
    frame = flawed()
    answer = library.estimate(frame, **RANDOM, explain="all")
    assert spots_of(answer) == {
        ("false_negative", "age", "age < 17", "age:17"),
        ("false_negative", "text", 'has "oil"', None),
        ("false_positive", "shop", 'shop = "east"', "shop"),
    }
    oil = next(spot for spot in answer.categories[0].weak_spots if spot.column == "text")
    positives = frame[frame.label == 1]
    is_inside, is_missed = positives.text.str.contains("Oil"), positives.score < 0.5
    assert (oil.labeled, oil.rate, oil.rate_elsewhere) == pytest.approx(
        (is_inside.sum(), 1, is_missed[~is_inside].mean())
    )
    assert all("Oil" in frame.set_index("id").text[example.id] for example in oil.examples)
    columns = {name: frame[name].tolist() for name in ("age", "shop", "text", "noise")}
    sent = {
        "scores": frame.score.tolist(),
        "labels": frame.label.tolist(),
        "ids": frame.id.tolist(),
        **RANDOM,
    }
    found = ask("estimate", **sent, explain=columns)["categories"][0]["weak_spots"]
    assert [spot["where"] for spot in found] == [spot.where for spot in answer.categories[0].weak_spots]


def test_they_are_found_from_a_plans_labels_and_with_clusters():
    frame = flawed()
    plan = library.plan(frame.drop(columns="label"), budget=1200)
    labels = frame.loc[list(plan.categories[0].indices), ["id", "label"]]
    planned = library.estimate(frame.drop(columns="label"), plan=plan, labels=labels, explain="all")
    clustered = library.estimate(
        frame.assign(user=np.arange(4000) // 4), **RANDOM, columns={"cluster": "user"}, explain="all"
    )
    assert "shop" in {spot[1] for spot in spots_of(planned)}
    assert {spot[1] for spot in spots_of(clustered)} == {"age", "text", "shop"}


def test_a_multiclass_model_has_them_for_all_its_items():
    model, labels = animals()
    is_blurred = np.arange(len(labels)) % 10 == 0
    model["scores"][is_blurred] = model["scores"][is_blurred][::-1]
    answer = ask("estimate", **model, labels=labels, **RANDOM, explain={"blurred": is_blurred})
    assert [(spot["error"], spot["where"]) for spot in answer["weak_spots"]] == [
        ("wrong_class", 'blurred = "true"')
    ]
    assert answer["categories"][2]["weak_spots"][0]["error"] == "wrong_class"


def test_labels_that_were_picked_at_will_are_not_searched_and_other_routes_refuse():
    scores, labels = population(500)
    sent = {"scores": scores, "labels": sampled(labels, 100), "explain": {"kind": labels}}
    assert "option_unused" in codes(ask("estimate", **sent))
    assert refusal("matrix", **sent).code == "explain_unused"
    assert refusal("estimate", **sent | {"explain": {"kind": [1]}}).pointer == "/explain/kind"


def _unrelated(rng, size):
    words = rng.choice([f"w{number}" for number in range(150)], (size, 6))
    return {
        "name": rng.integers(30, size=size).astype(str),
        "number": rng.normal(size=size),
        "text": list(map(" ".join, words)),
    }


def _random(rng):
    scores, labels = population(1500, rng.integers(2**31))
    return {"scores": scores, "labels": labels, "explain": _unrelated(rng, 1500), **RANDOM}


def _clustered(rng):
    """Whole users err together, and the columns describe the users."""
    scores, labels = population(150, rng.integers(2**31))
    users = np.arange(1500) // 10
    columns = {name: np.asarray(own)[users] for name, own in _unrelated(rng, 150).items()}
    return {"scores": scores[users], "labels": labels[users], "clusters": users, "explain": columns, **RANDOM}


def _planned(rng):
    """A column shows where the plan looks hardest, though errors are as common on both of its sides."""
    scores = rng.random(6000) ** 3
    labels = (rng.random(6000) < scores).astype(int)
    is_missed = (labels == 1) & (scores < 0.5)
    is_near = np.where(
        is_missed,
        scores > np.median(scores[is_missed]),
        scores > np.median(scores[(labels == 1) & ~is_missed]),
    )
    side = np.where(labels == 1, is_near, rng.random(6000) < 0.5)
    plan = library.plan(scores, budget=1200, target="precision" if rng.random() < 0.5 else "f1")
    columns = {"side": side, **_unrelated(rng, 6000)}
    return {
        "scores": scores,
        "plan": plan,
        "labels": labelled(labels, plan.categories[0].indices),
        "explain": columns,
    }


@pytest.mark.slow
@pytest.mark.parametrize("world", [_random, _clustered, _planned])
def test_unrelated_columns_seldom_show_a_weak_spot(world):
    found = sum(
        bool(library.estimate(**world(np.random.default_rng(seed))).categories[0].weak_spots)
        for seed in range(200)
    )
    assert binom.sf(found - 1, 200, 0.05) > 0.05


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = flawed().assign(text=lambda own: "=SECRET <b> " + own.text)
    frame.to_csv("t.csv", index=False)
    return frame


GATE = "gate t.csv --sampling random --require f1=0.95"


def test_the_file_has_every_wrong_item_with_its_other_columns_as_text(table):
    assert [fhat(f"{GATE} --errors e.csv").status for _ in range(2)] == [1, 1]
    rows, wrong = rows_of("e.csv"), table[(table.score >= 0.5) != table.label].set_index("id")
    assert {row["id"]: row["text"] for row in rows} == ("'" + wrong.text).to_dict()
    pd.read_csv("e.csv").to_csv("e.csv", index=False)  # Someone has worked on it.
    assert fhat(f"{GATE} --errors e.csv").codes == ("file_of_other_kind",)


def test_text_reaches_the_outputs_only_when_it_is_asked_for_and_never_a_record(table):
    outputs = "--verbose --report r.html --report r.json --report r.md --record r.jsonl --time 2026-01-01"
    quiet = fhat(f"{GATE} {outputs}")
    assert "--explain all" in " ".join(quiet.out.split())
    assert "SECRET" not in quiet.out + quiet.err + "".join(path.read_text() for path in Path().glob("r.*"))
    assert json.loads(Path("r.json").read_text())["estimate"]["wrong_items"] == []
    asked = fhat(f"{GATE} {outputs} --explain all")
    assert ("SECRET" in asked.out, asked.status) == (True, quiet.status)
    assert "SECRET &lt;b&gt;" in Path("r.html").read_text()
    assert "SECRET" not in Path("r.jsonl").read_text()


def test_the_segments_together_spend_at_most_the_error_rate_and_most_of_it():
    sizes = np.random.default_rng(0).integers(5, 60, 300)
    members = sparse.csc_array(np.arange(100)[:, None] < sizes, dtype=float)
    errors = Errors(
        members, np.arange(300), np.arange(100) % 3 == 0, np.ones(100), np.ones(100), None, (1, 1)
    )
    tails = hypergeom.sf(np.arange(-1, 60)[:, None], 100, 34, sizes)
    assert 0.03 < np.where(tails <= errors.level(0.05), tails, 0).max(axis=0).sum() <= 0.05


def test_rows_with_counts_that_may_have_one_label_each_show_no_false_weak_spots():
    def has_any(seed):
        rng = np.random.default_rng(seed)
        scores = rng.beta(0.5, 0.5, 400)
        fields = {"labels": rng.random(400) < scores, "counts": rng.geometric(0.2, 400)}
        answer = library.estimate(scores, **fields, **RANDOM, explain={"kind": rng.integers(8, size=400)})
        return bool(answer.categories[0].weak_spots)

    assert sum(map(has_any, range(40))) <= binom.ppf(0.99, 40, 0.05)


def test_numbers_with_commas_between_thousands_are_not_taken_for_decimals():
    amounts = np.random.default_rng(0).integers(1, 5000, 600)
    batch = {
        "scores": np.where(amounts >= 1000, 0.1, 0.9),
        "labels": np.arange(600) >= 5,
        "sampling": "random",
    }
    grouped, plain = (
        ask("estimate", **batch, explain={"amount": [format(amount, style) for amount in amounts]})[
            "categories"
        ][0]
        for style in (",", "d")
    )
    assert plain["weak_spots"]
    assert not grouped["weak_spots"]
