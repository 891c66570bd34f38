"""/v1/plan, and what the other routes make of a plan and its labels."""

import copy
import re

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from sklearn.metrics import f1_score

from fhat.operations import run
from fhat.wire.limits import Limits
from tests.asking import ask, ask_any, assert_alike, codes, labelled, only, population, refusal

SCORES, TRUTH = population()
IDS = np.array([f"doc-{at}" for at in range(len(SCORES))])
ORDER = np.random.default_rng(0).permutation(len(SCORES))
OTHER = np.clip(SCORES + np.random.default_rng(1).normal(0, 0.1, len(SCORES)), 0, 1)
REQUIRE = {"require": {"f1": 0.6}}
REFERENCE = dict(zip(("scores", "labels"), population(seed=5), strict=True))
USERS = ("estimate", "gate", "calibrate", "matrix")

stoppings = pytest.mark.parametrize("stopping", ["fixed", "anytime"])


def planned(**fields):
    """The plan, and its one category's items."""
    answer = ask("plan", **{"scores": SCORES, "budget": 200} | fields)
    return answer["plan"], answer["categories"][0]["indices"]


def using(plan, indices, **fields):
    return {"scores": SCORES, "plan": plan, "labels": labelled(TRUTH, indices)} | fields


@pytest.mark.parametrize(
    ("goal", "stopping"),
    [
        ({}, "fixed"),
        ({"target": "recall"}, "fixed"),
        (REQUIRE, "anytime"),
        (REQUIRE | {"stopping": "fixed"}, "fixed"),
    ],
)
def test_the_budget_is_spent_on_distinct_items(goal, stopping):
    answer = ask("plan", scores=SCORES, ids=IDS, budget=150, **goal)
    indices = answer["categories"][0]["indices"]
    assert answer["plan"]["stopping"] == stopping
    assert len(set(indices)) == len(indices) == 150
    assert answer["items"] == [{"id": IDS[at], "categories": ["default"]} for at in indices]


@stoppings
def test_a_budget_beyond_the_batch_takes_every_item(stopping):
    assert sorted(planned(scores=SCORES[:30], stopping=stopping)[1]) == list(range(30))


@pytest.mark.parametrize("goal", [{}, {"target": "precision"}, REQUIRE | {"stopping": "fixed"}, REQUIRE])
def test_a_larger_budget_keeps_the_earlier_items(goal):
    earlier = []
    for budget in (1, 7, 30, 31, 200, 1500):
        plan, indices = planned(budget=budget, **goal)
        assert set(earlier) <= set(indices)
        if plan["stopping"] == "anytime":
            assert indices[: len(earlier)] == earlier
        earlier = indices


@stoppings
def test_an_extended_plan_keeps_its_items_and_its_design(stopping):
    plan, indices = planned(stopping=stopping, seed=7, **REQUIRE)
    longer, more = planned(plan=plan, budget=400, labels=labelled(TRUTH, indices))
    anew, its_items = planned(stopping=stopping, seed=7, budget=400, **REQUIRE)
    assert more == its_items
    assert all(longer["categories"][0][key] == anew["categories"][0][key] for key in ("rates", "draws"))
    assert set(indices) < set(more)
    assert ("one_look" in codes(only("plan", scores=SCORES, plan=plan))) == (stopping == "fixed")


@stoppings
@pytest.mark.parametrize("scores", [SCORES, SCORES.round(1)], ids=["distinct", "tied"])
def test_with_ids_the_row_order_does_not_matter(stopping, scores):
    batch, shuffled = {"scores": scores, "ids": IDS}, {"scores": scores[ORDER], "ids": IDS[ORDER]}
    plan, indices = planned(**batch, stopping=stopping)
    again, moved = planned(**shuffled, stopping=stopping)
    assert (again, ORDER[moved].tolist()) == (plan, indices)
    one = ask("estimate", **using(plan, indices, **batch))
    assert_alike(ask("estimate", **shuffled, plan=plan, labels=labelled(TRUTH[ORDER], moved)), one)


def test_the_default_seed_follows_the_scores_and_labels_play_no_part():
    plan, indices = planned()
    assert planned(labels=TRUTH) == (plan, indices)
    assert "labels_ignored" in codes(only("plan", scores=SCORES, labels=TRUTH))
    assert planned(scores=OTHER)[0]["seed"] != plan["seed"]
    assert len(set(planned(seed=1)[1]) & set(indices)) < 100


@pytest.mark.parametrize(
    "trip",
    [
        {"scores": SCORES.astype(np.float32)},
        {"scores": [float(str(each)) for each in SCORES.astype(np.float32)]},
        {"scores": [float(f"{each:.15g}") for each in SCORES]},
        {"float32": True},
        {"ids": [str(at) for at in range(len(SCORES))]},
        {"ids": np.arange(len(SCORES), dtype=float)},
    ],
    ids=["float32", "float32 as text", "a spreadsheet's digits", "flag", "ids as text", "ids as floats"],
)
def test_a_plan_survives_a_trip_through_files(trip):
    plan, indices = planned()
    assert planned(**trip)[1] == indices
    there, here = (only("estimate", **using(plan, indices, **each))["best"] for each in (trip, {}))
    assert_alike(there, here, within=1e-4)


def test_a_plan_survives_a_tool_that_sorts_keys_and_drops_the_point_of_whole_numbers():
    def rewritten(value):
        if isinstance(value, dict):
            return {key: rewritten(value[key]) for key in sorted(value)}
        if isinstance(value, list):
            return [rewritten(each) for each in value]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    plan, indices = planned()
    assert ask("estimate", **using(rewritten(plan), indices)) == ask("estimate", **using(plan, indices))


@stoppings
@pytest.mark.parametrize("scale", ["probability", "margin"])
def test_every_route_takes_the_plans_labels(stopping, scale):
    scores = SCORES if scale == "probability" else (8 * SCORES - 4).round()
    batch = {"scores": scores, "scale": scale, "scope": "batch", "confidence": 0.999}
    batch = using(*planned(**batch, stopping=stopping, budget=400), **batch)
    best = only("estimate", **batch)["best"]
    assert best["basis"] == ask("matrix", **batch)["basis"] == "labels"
    assert best["f1"]["low"] < f1_score(TRUTH, scores >= (scale == "probability") / 2) < best["f1"]["high"]
    assert [ask("gate", **batch, require={"f1": each})["verdict"] for each in (0.55, 0.95)] == [
        "pass",
        "fail",
    ]
    assert only("calibrate", **batch)["calibrator"]["basis"] == "reference"


def test_the_callers_strata_each_get_labels():
    strata = np.where(np.arange(len(SCORES)) < 15, "rare", "common")
    plan, indices = planned(strata=strata)
    assert set(strata[indices]) == {"rare", "common"}
    assert only("estimate", **using(plan, indices, strata=strata))["best"]["basis"] == "labels"
    assert "strata_unsampled" in codes(only("plan", scores=SCORES, strata=np.arange(2000) % 50, budget=20))


def test_categories_share_their_items():
    categories = {str(seed): {"scores": population(seed=seed, mean=-9)[0]} for seed in range(8)}
    answer = ask("plan", categories=categories, budget=300, stopping="anytime")
    wanted = {each["name"]: each["indices"] for each in answer["categories"]}
    for name, indices in wanted.items():
        assert {item["id"] for item in answer["items"] if name in item["categories"]} == set(indices)
    separate = {
        at for seed, own in enumerate(categories.values()) for at in planned(**own, budget=300, seed=seed)[1]
    }
    assert len(answer["items"]) < 0.75 * len(separate)


def test_a_plan_serves_some_of_its_categories_in_any_order():
    categories = {"a": {"scores": SCORES}, "b": {"scores": OTHER[:900], "ids": IDS[:900]}}
    answer = ask("plan", categories=categories, ids=IDS, budget=100)
    for own in answer["categories"]:
        categories[own["name"]]["labels"] = labelled(TRUTH, own["indices"])
    both = ask("estimate", categories=categories, ids=IDS, plan=answer["plan"])["categories"]
    assert_alike(only("estimate", categories={"b": categories["b"]}, plan=answer["plan"]), both[1])


STRATA = np.arange(len(SCORES)) % 2


@pytest.mark.parametrize("route", [*USERS, "plan"])
@pytest.mark.parametrize(
    ("drawn", "used", "pointer", "words"),
    [
        ({}, {"scores": OTHER}, "/scores", "plan_scores_differ"),
        ({}, {"scores": SCORES.round(3)}, "/scores", "plan_scores_differ"),
        ({}, {"scores": SCORES[ORDER]}, "/scores", "plan_scores_differ"),
        ({}, {"scores": SCORES[:-1]}, "/scores", "plan_items_differ"),
        ({}, {"plan_scores": OTHER}, "/plan_scores", "plan_scores_differ"),
        ({}, {"ids": IDS}, "/ids", "plan_ids_differ"),
        ({"ids": IDS}, {}, "/ids", "plan_ids_differ"),
        ({"ids": IDS}, {"ids": IDS[ORDER]}, "/scores", "plan_scores_differ"),
        ({"strata": STRATA}, {}, "/strata", "plan_setting_differs"),
        ({"strata": STRATA}, {"strata": STRATA[ORDER]}, "/strata", "plan_strata_differ"),
        ({"decisions": STRATA}, {}, "/decisions", "plan_setting_differs"),
        ({"decisions": STRATA}, {"decisions": 1 - STRATA}, "/decisions", "plan_strata_differ"),
        ({"baseline": {"scores": OTHER}}, {}, "/baseline", "plan_setting_differs"),
        ({}, {"scores": None, "categories": {"spam": {"scores": SCORES}}}, "/plan", "plan_category_missing"),
        ({}, {"sampling": "random"}, "/sampling", "plan_and_sampling"),
        ({}, {"counts": 1 + STRATA}, "/counts", "plan_and_counts"),
    ],
)
def test_a_plan_used_with_other_items_is_refused_with_the_cause(route, drawn, used, pointer, words):
    fault = refusal(route, **{"scores": SCORES, "plan": planned(**drawn)[0]} | used)
    assert fault.pointer == pointer
    assert words == fault.code


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda plan: plan.update(seed=1), "stored_invalid"),
        (lambda plan: plan.update(stopping="anytime"), "stored_invalid"),
        (lambda plan: plan["categories"][0].update(threshold=0.4), "stored_invalid"),
        (lambda plan: plan["categories"][0]["draws"].pop(), "stored_invalid"),
        (lambda plan: plan["categories"][0].update(note=""), "stored_key_unknown"),
        (lambda plan: plan.update(version=2), "stored_invalid"),
        (lambda plan: plan.update(version=4), "version_too_new"),
        (lambda plan: plan.update(plan=copy.deepcopy(plan)), "stored_key_unknown"),
        (dict.clear, "stored_invalid"),
    ],
)
def test_an_edited_plan_is_refused(change, words):
    plan, _ = planned()
    change(plan)
    fault = refusal("estimate", scores=SCORES, plan=plan)
    assert fault.pointer == "/plan"
    assert words == fault.code


@stoppings
@pytest.mark.parametrize("route", USERS)
def test_labels_from_outside_the_plan_are_not_extrapolated(stopping, route):
    plan, indices = planned(stopping=stopping)
    beyond = planned(stopping=stopping, budget=201)[1]
    found = np.setdiff1d(np.flatnonzero(TRUTH), beyond)[:150]
    plain, padded = (ask_any(route, **using(plan, each)) for each in (indices, [*indices, *found]))
    assert "labels_outside_plan" in codes(padded["categories"][0]) - codes(plain["categories"][0])
    assert_alike(plain, padded, ignore=["notices", "categories/0/labeled", "summary"])


def test_an_unlabelled_item_of_a_fixed_plan_counts_as_skipped():
    plan, indices = planned()
    skipping = {"index": indices, "value": ["skip"] * 20 + TRUTH[indices[20:]].tolist()}
    whole, left, skipped = (
        only("estimate", scores=SCORES, plan=plan, labels=labels)
        for labels in (labelled(TRUTH, indices), labelled(TRUTH, indices[20:]), skipping)
    )
    assert left["best"] == skipped["best"]
    assert "labels_skipped" in codes(left)
    assert left["best"]["f1"]["low"] < whole["best"]["f1"]["low"]
    assert left["best"]["f1"]["high"] > whole["best"]["f1"]["high"]


def test_only_the_unbroken_head_of_a_queue_counts_and_a_skip_closes_a_gap():
    plan, queue = planned(budget=600, ids=IDS, **REQUIRE)

    def gate(labels):
        return ask("gate", scores=SCORES, ids=IDS, plan=plan, labels=labels, **REQUIRE)

    head, broken = gate(labelled(TRUTH, queue[:10])), gate(labelled(TRUTH, queue[:10] + queue[11:]))
    assert broken["categories"][0]["checks"] == head["categories"][0]["checks"]
    assert head["next_step"]["action"] == "more_labels"
    assert f"'{IDS[queue[10]]}'" in broken["summary"]
    values = TRUTH[queue].tolist()
    assert gate({"index": queue, "value": [*values[:10], "skip", *values[11:]]})["verdict"] == "pass"


@stoppings
def test_a_plan_with_no_labels_yet_asks_for_them(stopping):
    answer = ask("gate", scores=SCORES, plan=planned(stopping=stopping)[0], **REQUIRE)
    assert answer["verdict"] == "undecided"
    assert answer["next_step"]["action"] == {"fixed": "missing_labels", "anytime": "more_labels"}[stopping]


def test_an_undecided_fixed_plan_says_that_it_is_good_for_one_look():
    answer = ask("gate", **using(*planned(budget=25)), **REQUIRE)
    assert answer["verdict"] == "undecided"
    assert answer["next_step"]["total_risk"] == 0.06
    assert "one_look" in codes(answer["categories"][0])


@stoppings
@pytest.mark.parametrize("candidate", [{"scores": OTHER, "plan_scores": SCORES}, {"threshold": 0.8}])
def test_labels_outlive_the_model_and_the_threshold(stopping, candidate):
    batch = using(*planned(stopping=stopping, budget=600), scope="batch", confidence=0.999, **candidate)
    category = only("estimate", **batch)
    f1, truth = category["best"]["f1"], f1_score(TRUTH, batch["scores"] >= batch.get("threshold", 0.5))
    assert category["best"]["basis"] == "labels"
    assert truth - 0.2 < f1["low"] < truth < f1["high"] < truth + 0.2
    assert ("labels_reused" in codes(category)) == ("plan_scores" in candidate)


def test_a_plan_for_max_drop_spends_its_labels_where_the_models_disagree():
    batch = {"baseline": {"scores": OTHER}, "max_drop": {"f1": 0.05}, "scope": "batch"}
    plan, indices = planned(**batch)
    disagree = (SCORES >= 0.5) != (OTHER >= 0.5)
    assert disagree[indices[:50]].mean() > 5 * disagree.mean()
    (check,) = only("gate", **using(plan, indices, **batch))["checks"]
    assert check["verdict"] == "pass"
    assert check["value"] == approx(f1_score(TRUTH, SCORES >= 0.5) - f1_score(TRUTH, OTHER >= 0.5), abs=0.02)


def test_more_labels_forecast_a_narrower_interval_and_a_likelier_verdict():
    batch = {"scores": SCORES, "reference": REFERENCE, **REQUIRE}
    few, many = (only("plan", **batch, budget=each) for each in (20, 800))
    assert few["forecast"]["width"]["f1"] > many["forecast"]["width"]["f1"] > 0
    assert few["forecast"]["chance_of_verdict"] < 0.5 < many["forecast"]["chance_of_verdict"]
    assert "budget_too_small" in codes(few) - codes(many)
    proposed = only("plan", **batch)
    assert 20 < len(proposed["indices"]) == proposed["budget"] < 800


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"require": {"f1": 0.76}, "reference": REFERENCE}, "out_of_reach"),
        ({"require": {"f1": 0.76}}, "forecast_unverified"),
        ({"require": {"f1": 0.95}}, "likely_to_fail"),
        ({"scale": "margin", "threshold": 0.5}, "forecast_guessed"),
    ],
)
def test_a_plan_warns_before_the_labelling_starts(fields, code):
    answer = ask("plan", scores=SCORES, **fields)
    assert code in codes(answer["categories"][0])
    assert ("Cheap to certify instead" in answer["summary"]) == (code == "out_of_reach")


def test_a_reference_informs_a_plan_on_margins():
    forecast = only("plan", scores=SCORES, scale="margin", threshold=0.5, reference=REFERENCE)["forecast"]
    assert forecast["basis"] == "reference"
    assert forecast["expected"]["f1"] == approx(f1_score(TRUTH, SCORES >= 0.5), abs=0.04)


def test_where_no_verdict_is_in_sight_a_queue_is_not_tuned_to_its_first_ten_labels():
    scores = np.random.default_rng(0).beta(0.1, 60, 7000)
    (own,) = run("plan", {"scores": scores, "require": {"f1": 0.3}}, Limits()).plan.categories
    assert own.focus >= 500
    assert own.budget >= 500


@pytest.mark.parametrize(("passed_over", "warns"), [([], False), ([5], True)])
def test_labels_that_another_class_drew_are_no_cause_for_a_warning_but_an_item_passed_over_is(
    passed_over, warns
):
    rng = np.random.default_rng(0)
    scores = rng.dirichlet([0.3] * 3, 600)
    truth = (rng.random((600, 1)) > scores.cumsum(axis=1)).sum(axis=1)
    sent = {"scores": scores.tolist(), "classes": [0, 1, 2], "require": {"f1": 0.7}}
    plan = ask("plan", **sent, budget=100, stopping="anytime")
    index = np.delete([item["id"] for item in plan["items"][:150]], passed_over)
    labels = {"index": index.tolist(), "value": truth[index].tolist()}
    answer = ask("gate", **sent, plan=plan["plan"], labels=labels)
    assert any("labels_outside_plan" in codes(category) for category in answer["categories"]) == warns


def test_a_queue_that_one_blank_holds_up_names_it_though_other_categories_use_all_the_labels():
    rng = np.random.default_rng(0)
    scores = rng.beta(0.2, 0.3, (2, 600))
    truth = (rng.random(scores.shape) < scores).astype(int)
    sent = {"a": {"scores": scores[0].tolist()}, "b": {"scores": scores[1].tolist()}}
    plan = ask("plan", categories=sent, require={"f1": 0.7}, budget=600, stopping="anytime")
    blank = plan["categories"][0]["indices"][4]
    sent["a"]["labels"] = [None if at == blank else label for at, label in enumerate(truth[0].tolist())]
    sent["b"]["labels"] = truth[1].tolist()
    answer = ask("gate", categories=sent, require={"f1": 0.7}, plan=plan["plan"])
    (notice,) = (own for own in answer["categories"][0]["notices"] if own["code"] == "labels_outside_plan")
    assert notice["parameters"]["id"] == blank
    assert notice["message"] in answer["summary"]


def test_all_categories_advance_at_one_pace_down_the_work_list_whatever_their_budgets():
    scores = np.random.default_rng(0).beta(0.2, 0.3, (2, 3000))
    sent = {
        name: {"scores": own.tolist(), "require": {"f1": least}}
        for name, own, least in zip("ab", scores, (0.5, 0.75), strict=True)
    }
    plan = ask("plan", categories=sent)
    heads = [category["indices"] for category in plan["categories"]]
    assert max(map(len, heads)) > 2 * min(map(len, heads))
    assert {item["id"] for item in plan["items"][:60]} >= {at for head in heads for at in head[:30]}


def test_a_budget_does_not_collapse_where_a_verdict_is_likely_but_short_of_four_in_five():
    rng = np.random.default_rng(0)
    truth = rng.random(12_000) < 0.2
    decisions = rng.normal(size=12_000) + 3 * truth > 2
    slices = {"language": rng.choice(["en", "de", "fr"], 12_000, p=[0.6, 0.3, 0.1])}
    batch = {"decisions": decisions, "slices": slices, "require": {"f1": 0.75}}
    verdicts = []
    for seed in range(3):
        answer = ask("plan", **batch, seed=seed)
        [category] = answer["categories"]
        assert category["forecast"]["labels_needed"] is None
        labels = {"index": category["indices"], "value": truth[category["indices"]] * 1}
        verdicts.append(ask("gate", **batch, plan=answer["plan"], labels=labels)["verdict"])
    assert verdicts == ["pass"] * 3


def test_the_items_that_a_queue_calls_enough_half_the_time_give_a_verdict_about_that_often():
    scores, _ = population(4000)
    asked = {"scores": scores, "require": {"f1": 0.7}, "scope": "batch"}
    verdicts = []
    for seed in range(20):
        answer = ask("plan", **asked, seed=seed)
        usual = int(re.search(r"first ([\d,]+) items", answer["summary"])[1].replace(",", ""))
        drawn = answer["categories"][0]["indices"][:usual]
        truth = (np.random.default_rng(seed).random(len(scores)) < scores) * 1
        labels = {"index": drawn, "value": truth[drawn]}
        verdicts.append(ask("gate", **asked, plan=answer["plan"], labels=labels)["verdict"])
    assert 5 <= verdicts.count("pass") <= 17


def test_a_category_with_its_verdict_does_not_warn_of_the_labels_that_others_drew():
    worlds = {name: population(3000, seed) for seed, name in enumerate("abc")}
    asked = {"ids": np.arange(3000), "require": {"f1": 0.5}, "scope": "batch"}
    scored = {name: {"scores": scores} for name, (scores, _) in worlds.items()}
    plan = ask("plan", categories=scored, **asked, budget=1500, seed=1)
    drawn = np.array([item["id"] for item in plan["items"][:700]] + [plan["items"][-1]["id"]])
    for name, (_, truth) in worlds.items():
        scored[name]["labels"] = {"index": drawn, "value": truth[drawn]}
    answer = ask("gate", categories=scored, **asked, plan=plan["plan"])
    assert answer["verdict"] == "pass"
    assert "labels_outside_plan" in codes(answer["estimate"]["categories"][0]) - codes(
        answer["categories"][0]
    )
