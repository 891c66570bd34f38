"""Names are matched by one rule, in tables, in JSON and in Python."""

import json

import numpy as np
import pandas as pd
import pytest

import fhat
from tests.asking import ask, codes
from tests.command import fhat as command
from tests.inputs.scoring import values
from tests.verdicts.gating import assert_in_doubt, gate, outcomes

LABELS = ["refund", "billing", "café"] * 200
WORSE = [LABELS[at - 1] if at % 4 == 0 else name for at, name in enumerate(LABELS)]
RESPELT = {"refund": "Refund", "billing": " BILLING.", "café": "cafe\u0301"}


def in_a_table(decisions, labels, baseline):
    table = pd.DataFrame({"decision": decisions, "label": labels, "baseline_decision": baseline})
    return gate(table, "--max-drop f1=0.02 --over micro").json


def request(decisions, labels, baseline):
    asked = {"sampling": "random", "over": "micro", "max_drop": {"f1": 0.02}}
    return asked | {"decisions": decisions, "labels": labels, "baseline": {"decisions": baseline}}


def in_json(*columns):
    return ask("gate", **request(*columns))


def in_python(*columns):
    return json.loads(fhat.to_json(fhat.gate(**request(*columns))))


each_front_end = pytest.mark.parametrize("answer", [in_a_table, in_json, in_python])


@each_front_end
def test_a_baseline_that_spells_its_classes_otherwise_is_judged_alike(answer):
    respelt = [RESPELT[name] for name in LABELS]
    assert answer(WORSE, LABELS, respelt)["checks"] == in_json(WORSE, LABELS, LABELS)["checks"]
    assert answer(WORSE, LABELS, respelt)["verdict"] == "fail"
    assert answer(LABELS, respelt, [RESPELT[name] for name in WORSE])["verdict"] == "pass"


@each_front_end
def test_a_baseline_with_another_word_for_a_class_lets_no_drop_pass(answer):
    assert_in_doubt(
        answer(WORSE, LABELS, [name.replace("refund", "money back") for name in LABELS]), "classes_unmatched"
    )
    assert answer(LABELS, LABELS, ["not sure"] * 30 + LABELS[30:])["verdict"] == "pass"


@each_front_end
def test_classes_that_differ_only_in_case_must_be_named(answer):
    labels = ["a", "A", "b"] * 100
    assert_in_doubt(answer(["A", "a", "b"] * 100, labels, labels), "classes_unmatched")


def test_a_table_with_lists_of_classes_is_held_back_likewise():
    baseline = [name.replace("refund", "refunds") for name in LABELS]
    table = pd.DataFrame({"decision": WORSE, "label": LABELS, "baseline_decision": baseline})
    answer = gate(table, "--max-drop f1=0.02 --over micro --task multilabel").json
    assert_in_doubt(answer, "classes_unmatched")


def test_a_frames_columns_find_their_classes_in_any_spelling():
    scores = pd.DataFrame(np.eye(3)[np.arange(600) % 3], columns=LABELS[:3])
    respelt = scores.rename(columns=RESPELT).iloc[:, ::-1]
    answer = fhat.estimate(scores, labels=LABELS, baseline=respelt, sampling="random")
    assert [category.difference.f1.value for category in answer.categories] == [0, 0, 0]


def test_named_classes_may_differ_only_in_case():
    labels = ["a", "A", "b"] * 100
    swapped = request(["A", "a", "b"] * 100, labels, labels)
    assert ask("gate", **swapped, classes=["a", "A", "b"])["verdict"] == "fail"


def test_settings_find_their_class_in_any_spelling():
    asked = {"decisions": [RESPELT[name] for name in WORSE], "labels": LABELS, "sampling": "random"}
    own = {"categories": {"refund": {"require": {"f1": 0.95}}}, "require": {"f1": 0.5}}
    assert ask("gate", **asked, **own)["verdict"] == "fail"
    assert [category["name"] for category in ask("estimate", **asked, positive="refund")["categories"]] == [
        "Refund"
    ]


def test_scores_that_come_with_their_classes_are_matched_by_name():
    said = [("dent", "intact")] * 10 + [("intact", "dent")] * 30
    truth = ["dent"] * 20 + ["intact"] * 20
    answers = [{"class_names": names, "confidences": [0.9, 0.1]} for names in said]
    pd.DataFrame({"answer": answers, "label": truth}).to_json("scores.jsonl", orient="records", lines=True)
    found = command("estimate scores.jsonl --columns score=answer_confidences --positive dent --format json")
    assert values(found.json["overall"]) == pytest.approx((1, 1 / 2, 2 / 3))


def test_stray_answers_make_no_classes_of_a_yes_and_a_no():
    labels = ["yes"] * 45 + ["no"] * 1755
    table = pd.DataFrame({"decision": ["yes"] * 18 + ["unsure"] * 27 + ["no"] * 1755, "label": labels})
    found = gate(table, "--require f1=0.9 --over weighted").json
    assert (found["verdict"], values(found["estimate"]["overall"])) == (
        "fail",
        pytest.approx((1, 0.4, 4 / 7)),
    )
    assert found["estimate"]["invalid_rate"]["value"] == 27 / 1800
    sampled = table.assign(label=table["label"].where(table.index % 3 == 0))
    assert_in_doubt(gate(sampled, "--require f1=0.9 --over weighted").json, "classes_unmatched")
    assert gate(table, "--require f1=0.9 --positive yes").json["verdict"] == "fail"
    assert gate(table, "--require f1=0.3 --over weighted").json["verdict"] == "pass"
    assert_in_doubt(gate(sampled, "--require f1=0.3").json, "classes_unmatched")


@pytest.mark.parametrize(
    "spellings", [("North", "north"), ("1", "1.0"), ("café", "cafe\u0301"), ("a+1", "A+1.0")]
)
def test_a_slice_in_two_spellings_is_one(spellings):
    table = pd.concat([outcomes(300, 0, 0, 300), outcomes(7, 0, 7, 0)], ignore_index=True)
    table["region"] = ["south"] * 600 + list(spellings) * 7
    columns = {"scores": table["score"].to_numpy(), "labels": table["label"].to_numpy()}
    asked = {"sampling": "random", "require": {"recall": 0.9}, "min_slice_items": 10}
    for answer in (
        gate(table, "--require recall=0.9 --by region --min-slice-items 10").json,
        ask("gate", **columns, **asked, slices={"region": table["region"].tolist()}),
    ):
        (category,) = answer["categories"]
        assert sorted((own["items"], own["verdict"]) for own in category["slices"]) == [
            (14, "fail"),
            (600, "pass"),
        ]
        assert "names_merged" in codes(category)


@pytest.mark.parametrize("names", [("no", "NO"), ("2.1", "2.1.0"), ("1", "1,000")])
def test_a_bad_slice_does_not_vanish_in_one_with_a_like_name(names):
    table = pd.concat([outcomes(500, 0, 0, 500), outcomes(10, 0, 10, 10)], ignore_index=True)
    table["region"] = np.repeat(names, [1000, 30])
    assert gate(table, "--require recall=0.9 --by region").json["verdict"] != "pass"


def test_a_slice_has_one_spelling_in_all_categories():
    own = {"scores": [0.9, 0.1], "labels": [1, 0]}
    categories = {name: own | {"slices": {"region": [name] * 2}} for name in ("North", "north")}
    assert len(ask("estimate", categories=categories)["slices"]) == 1


def test_a_cluster_in_two_spellings_is_one():
    assert (
        ask("estimate", scores=[0.9] * 4, clusters=["Ada", "ada ", 7, "7.0"])["categories"][0]["clusters"]
        == 2
    )
