"""Several raters per item: their vote, their agreement, and the gate's promise."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from fhat.operations import run, to_json
from fhat.stats.agreement import Tally
from fhat.wire.limits import Limits
from fhat.wire.tables.upload import read_table_request
from tests.command import fhat
from tests.inputs.scoring import codes, values

SCORES = "id,score\na,0.9\nb,0.8\nc,0.7\nd,0.2\ne,0.1\n"
VOTES = {"a": "1 1 1", "b": "1 0 0", "c": "1 0", "d": "0 skip 0", "e": "1"}
RATED = "id,who,label\n" + "".join(
    f"{id_},r{at},{label}\n" for id_, labels in VOTES.items() for at, label in enumerate(labels.split())
)
ESTIMATE = "estimate s.csv --format json --labels"
WITH_RATERS = f"{ESTIMATE} l.csv --columns rater=who"


@pytest.fixture(autouse=True)
def _tables(_in_an_empty_folder):
    Path("s.csv").write_text(SCORES)
    Path("l.csv").write_text(RATED)


def best(answer):
    return answer["categories"][0]["best"]


def as_if(labels):
    pd.DataFrame({"id": list(VOTES), "label": labels.split()}).to_csv("plain.csv")
    return best(fhat(ESTIMATE, "plain.csv").json)


def served(route, scores, labels, **options):
    parts = {"scores": (scores.encode(), "text/csv"), "labels": (labels.encode(), "text/csv")}
    request = read_table_request(route, parts, options.items(), Limits())
    return json.loads(to_json(run(route, request, Limits())))


def test_a_disagreement_is_a_skip_and_is_listed():
    answer = fhat(WITH_RATERS).json
    assert best(answer) == as_if("1 skip skip 0 1")
    assert "raters_differ" in codes(answer)
    # By hand: a to d have ten votes, five of each label. Unlike ordered pairs, over each item's votes less
    # one, are 4/2 + 2/1 = 4. Chance gives 2 * 5 * 5 / 9, so alpha is 1 - 36/50.
    assert answer["input"]["agreement"] == [
        {
            "category": None,
            "rule": "unanimous",
            "items": 4,
            "agreed": 0.5,
            "alpha": approx(0.28),
            "differing": ["b", "c"],
            "unsettled": ["b", "c"],
        }
    ]
    text = " ".join(fhat("estimate s.csv --labels l.csv --columns rater=who").out.split())
    assert all(part in text for part in ("2 of 4", "0.28", "'b', 'c'"))


def test_alpha_of_four_raters_with_gaps_is_the_published_one():
    """The nominal example of Krippendorff's "Computing Krippendorff's Alpha-Reliability"."""
    units = ["111", "2232", "3333", "3333", "2222", "1234", "4444", "1121", "2222", "555", "11", "3"]
    items, labels = np.array([(at, int(label)) for at, unit in enumerate(units) for label in unit]).T
    assert Tally.of(items, labels, len(units)).alpha() == approx(0.743, abs=5e-4)
    assert Tally.of(np.array([0, 0, 1]), np.array([1, 1, 0]), 2).alpha() is None


def test_majority_takes_the_vote_by_option_policy_and_upload():
    by_option = fhat(WITH_RATERS, "--raters", "majority").json
    Path("p.toml").write_text('raters = "majority"\ncolumns = { rater = "who" }\n')
    by_policy = fhat(ESTIMATE, "l.csv", "--policy", "p.toml").json
    for answer in (
        by_option,
        by_policy,
        served("estimate", SCORES, RATED, columns="rater=who", raters="majority"),
    ):
        assert best(answer) == as_if("1 0 skip 0 1")
        assert "raters_voted" in codes(answer)
    assert fhat("plan s.csv --budget 3 --policy p.toml").status == 0


@pytest.mark.parametrize("rule", ["unanimous", "majority"])
def test_a_second_look_settles_a_disagreement_and_overrules_no_agreement(rule):
    Path("second.csv").write_text("id,label\nb,1\nc,0\n")
    answer = fhat(WITH_RATERS, "--labels", "second.csv", "--raters", rule).json
    assert values(best(answer)) == approx((2 / 3, 2 / 3, 2 / 3))
    assert answer["input"]["agreement"][0]["unsettled"] == []
    assert not codes(answer) & {"raters_differ", "raters_voted", "labels_skipped"}
    Path("second.csv").write_text("id,label\na,0\n")
    assert "labels_conflict" in fhat(WITH_RATERS, "--labels", "second.csv", "--raters", rule).codes


def test_raters_in_separate_files_vote_together_and_each_once():
    whole = fhat(WITH_RATERS, "--raters", "majority").json
    for who, rows in pd.read_csv("l.csv").groupby("who"):
        rows.to_csv(f"{who}.csv")
    line = f"{ESTIMATE} r0.csv --labels r1.csv --labels r2.csv --labels r0.csv --columns rater=who"
    apart = fhat(line, "--raters", "majority").json
    assert (best(apart), apart["input"]["agreement"]) == (best(whole), whole["input"]["agreement"])
    Path("r2.csv").write_text("id,who,label\na,r0,0\n")
    place, code, said = fhat(line).fault
    assert (place, code, said["rater"], said["table"]) == ("r2.csv, line 2", "rater_twice", "r0", "r0.csv")


def test_classes_and_categories_are_voted_on_each():
    Path("s.csv").write_text("id,score_x,score_y,score_z\n1,0.6,0.3,0.1\n2,0.1,0.7,0.2\n")
    Path("l.csv").write_text("id,who,label\n1,p,x\n1,q,x\n1,r,z\n2,p,y\n2,q,y\n")
    assert fhat(WITH_RATERS, "--raters", "majority").json["input"]["agreement"][0]["differing"] == ["1"]
    found = fhat(WITH_RATERS, "--task", "multilabel").json["input"]["agreement"]
    assert {each["category"]: each["differing"] for each in found} == {"x": ["1"], "y": [], "z": ["1"]}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a,r1,1", "line 14: The rater 'r1' has labelled the id 'a' already, in l.csv, line 3."),
        ("a,,1", "line 14, column 'who': The cell is empty. Every label needs its rater."),
    ],
)
def test_each_label_needs_a_rater_of_its_own(row, message):
    Path("l.csv").write_text(f"{RATED}{row}\n")
    assert message in fhat(WITH_RATERS).err


def test_a_column_named_rater_is_used_only_when_named():
    Path("l.csv").write_text(RATED.replace("who", "rater"))
    assert "--columns rater=NAME" in fhat(ESTIMATE, "l.csv").err
    assert best(fhat(ESTIMATE, "l.csv", "--columns", "rater=rater").json) == as_if("1 skip skip 0 1")


@pytest.mark.parametrize("option", ["--raters majority", "--columns rater=who"])
def test_options_for_raters_that_are_not_there_get_a_notice(option):
    Path("l.csv").write_text("id,label\na,1\n")
    assert "option_unused" in codes(fhat(f"{ESTIMATE} l.csv {option}").json)


def test_raters_among_the_scores_are_refused():
    Path("s.csv").write_text("score,who,label\n0.9,p,1\n0.9,q,0\n")
    assert "raters_among_scores" in fhat("estimate s.csv --columns rater=who").codes


def test_a_table_with_raters_and_no_label_yet_is_unlabelled():
    Path("l.csv").write_text("id,who,label\na,,\nb,,\n")
    assert best(fhat(WITH_RATERS).json) == best(fhat("estimate s.csv --format json").json)


@pytest.mark.slow
def test_unanimous_keeps_the_promise_that_blanks_break():
    """Precision is 0.78, under the minimum. Each of two raters is swayed by the model's mistakes, though
    never both on one item, so they differ on just the items that count against it.
    """
    rng, size, drawn, trials = np.random.default_rng(6), 1000, 300, 60
    scores = pd.DataFrame({"id": range(size), "score": 0.9}).to_csv(index=False)
    gate = {"require": "precision=0.8", "sampling": "random", "threshold": "0.5"}
    passes = {"unanimous": 0, "blank": 0}
    for _ in range(trials):
        ids, truth = rng.choice(size, drawn, replace=False), (rng.random(drawn) < 0.78) * 1
        is_hard, swayed = (truth == 0) & (rng.random(drawn) < 0.5), rng.integers(2, size=drawn)
        rated = pd.concat(
            pd.DataFrame({"id": ids, "who": who, "label": truth | (is_hard & (swayed == who))})
            for who in (0, 1)
        )
        agreed = pd.DataFrame({"id": ids, "label": truth})[~is_hard]
        for way, table, options in (("unanimous", rated, {"columns": "rater=who"}), ("blank", agreed, {})):
            passes[way] += served("gate", scores, table.to_csv(), **gate, **options)["verdict"] == "pass"
    assert passes["unanimous"] <= 0.05 * trials
    assert passes["blank"] >= 0.8 * trials


def test_an_item_that_every_rater_marks_is_left_out():
    Path("l.csv").write_text("id,who,label\na,x,1\nb,x,-9\nb,y,-9\nc,x,-9\nc,y,0\nd,x,0\ne,x,1\n")
    answer = fhat(f"{WITH_RATERS} --ignore-label -9 --scope batch").json
    assert (answer["categories"][0]["items"], values(best(answer))) == (4, approx((0.5, 0.5, 0.5)))
