"""The commands that an undecided gate prints work as they are."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.command import fhat, fill_in, model

QUESTION = "--require f1=0.76 --scope batch"


def commands(result, names="plan|gate|choose"):
    return [shlex.split(line) for line in re.findall(rf"^  fhat ((?:{names}) .*)", result.err, re.MULTILINE)]


def follow(gated, truth):
    """The results of the printed plan, and of the printed gate once the work list is filled in."""
    assert gated.status == 3, gated
    plan, gate = commands(gated)
    planned = fhat(*plan)
    assert planned.status == 0, planned.err
    fill_in(gate[-1], truth)
    return planned, fhat(*gate, "--format", "json")


@pytest.mark.parametrize("sampling", ["random", "weighted"])
@pytest.mark.parametrize("apart", [False, True], ids=["labels in the table", "labels apart"])
def test_after_a_sample_they_drop_its_sampling_and_carry_the_stricter_confidence(sampling, apart):
    truth = model()
    table = truth.assign(label=truth["label"].astype(str).where(np.arange(len(truth)) < 40, ""))
    if sampling == "weighted":
        table["inclusion_probability"] = 40 / len(truth)
    table[["id", "label"]].to_csv("labels.csv", index=False)
    table.drop(columns=["label"] * apart).to_csv("scores.csv", index=False)
    gated = fhat(f"gate scores.csv {QUESTION} --sampling {sampling}" + " --labels labels.csv" * apart)
    planned, second = follow(gated, truth)
    assert commands(planned) == commands(gated)[1:]
    assert (second.json["verdict"], second.json["confidence"]) == ("pass", 0.99)


@pytest.mark.parametrize(("stopping", "confidence"), [("fixed", 0.98), ("anytime", 0.9)])
def test_after_a_plan_they_name_new_files(stopping, confidence):
    truth = model()
    truth.drop(columns="label").to_csv("scores.csv")
    (gate,) = commands(fhat(f"plan scores.csv {QUESTION} --confidence 0.9 --budget 20 --stopping {stopping}"))
    fill_in("labels.csv", truth)
    planned, second = follow(fhat(*gate), truth)
    assert all(Path(name).exists() and name in planned.err for name in ("plan-2.json", "labels-2.csv"))
    assert (second.json["verdict"], second.json["confidence"]) == ("pass", confidence)


def test_the_gates_own_options_are_not_lost_on_the_way_through_a_plan():
    truth = model(categories=["a", "b"])
    truth.drop(columns="label").to_csv("scores.csv")
    planned, second = follow(fhat(f"gate scores.csv {QUESTION} --min-categories 1"), truth)
    assert not commands(planned)
    assert (second.json["verdict"], second.json["checks"][0]["kind"]) == ("pass", "min_categories")


def test_a_gate_on_an_average_plans_for_it():
    truth = model(categories=["a", "b"])
    truth.drop(columns="label").to_csv("scores.csv")
    planned, second = follow(fhat(f"gate scores.csv {QUESTION} --over macro"), truth)
    assert all("--over" in command for command in commands(planned))
    assert (second.json["verdict"], second.json["checks"][0]["over"]) == ("pass", "macro")


def test_a_list_that_has_every_item_is_not_extended():
    truth = model()
    truth.drop(columns="label").to_csv("scores.csv")
    (gate,) = commands(fhat(f"plan scores.csv {QUESTION} --budget 2000"))
    fill_in("labels.csv", truth, 10)
    gated = fhat(*gate)
    assert (gated.status, commands(gated)) == (3, [])


def test_no_command_waits_for_standard_input_that_has_been_used_up():
    gated = fhat(f"gate - {QUESTION}", stdin=model().drop(columns="label").to_csv().encode())
    assert [each[:2] for each in commands(gated)] == [["plan", "SCORES_FILE"], ["gate", "SCORES_FILE"]]


def test_the_users_own_word_for_no_may_stand_beside_the_work_lists():
    truth = model()
    truth["label"] = truth["label"].map({0: "ham", 1: "spam"})
    truth.assign(label=truth["label"].where(truth.index < 40)).to_csv("scores.csv", index=False)
    plan, gate = commands(fhat(f"gate scores.csv {QUESTION} --sampling random --positive spam"))
    assert fhat(*plan).status == 0
    work = pd.read_csv(gate[-1], dtype=str)
    work["label"] = work["label"].fillna(work["id"].map(truth.set_index("id")["label"]))
    work.to_csv(gate[-1], index=False)
    assert set(work["label"]) == {"spam", "ham", "other"}
    assert fhat(*gate).status == 0


def test_the_page_is_offered_with_the_options_of_the_plan():
    model().drop(columns="label").to_csv("scores.csv")
    gated = fhat(f"gate scores.csv {QUESTION}")
    (plan,), (label,) = commands(gated, "plan"), commands(gated, "label")
    assert sorted(label[1:]) == sorted(plan[1:])


def test_a_test_set_of_the_advised_size_is_gated_more_strictly():
    model(30).to_csv("scores.csv", index=False)
    asked = "gate scores.csv --require f1=0.75 --sampling random"
    (again,) = commands(fhat(asked))
    model(fhat(f"{asked} --format json").json["next_step"]["items"]).to_csv("scores.csv", index=False)
    answer = fhat(*again, "--format", "json").json
    assert (answer["verdict"], answer["confidence"]) == ("pass", 0.99)


def test_a_printed_command_keeps_the_training_set():
    model(500).drop(columns="label").to_csv("t.csv", index=False)
    model(500, seed=1).to_csv("trained.csv", index=False)
    assert "--training trained.csv" in fhat("gate t.csv --training trained.csv --require f1=0.7").err


def test_a_list_that_is_long_enough_is_not_to_be_extended():
    truth = model()
    truth.drop(columns="label").to_csv("scores.csv", index=False)
    (gate,) = commands(fhat(f"plan scores.csv --require f1=0.6 --scope batch --budget {len(truth) - 1}"))
    fill_in("labels.csv", truth, 10)
    gated = fhat(*gate, "--format", "json")
    assert gated.json["next_step"]["budget"] < len(truth) - 1
    assert not commands(fhat(*gate))
