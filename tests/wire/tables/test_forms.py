"""Long form, wide form, the spellings of labels, and second tables."""

import json

import pytest

from tests.tables import parquet, read, refusal


def labels_of(*cells, **options):
    return read("score;label\n" + "".join(f"0.5;{cell}\n" for cell in cells), options).get("labels")


@pytest.mark.parametrize(
    "pair",
    ["1/0", "1/-1", "+1/−1", "yes/no", "TRUE/FALSE", "1.0/0.0", "1,0/0,0", " Y /n", "WAHR/FALSCH", "1e0/0"],
)
def test_spellings_of_labels(pair):
    assert labels_of(*pair.split("/")) == [1, 0]


@pytest.mark.parametrize("rows", [0, 3, 50_000, 200_000])
def test_a_table_that_lost_its_line_ends(rows):
    assert ("no_rows" if rows < 100_000 else "header_endless") in refusal("id,score" + "17,0.25" * rows)


def test_blank_and_skip_differ():
    assert labels_of("", "Skip", "NA", "1", "?") == {"index": [1, 3, 4], "value": ["skip", 1, "skip"]}
    assert labels_of("", "") is None


@pytest.mark.parametrize(
    "table", ["score,label\n.5,1\n.5,-1\n.5,0\n", parquet({"score": [0.5] * 3, "label": [1, -1, 0]})]
)
def test_minus_one_beside_zero_is_refused(table):
    assert "column 'label': minus_one" in refusal(table)


def test_two_words_of_the_callers_own():
    assert labels_of("ham", "Spam", "skip", positive="spam")["value"] == [0, 1, "skip"]
    assert labels_of("0", "1", positive="0") == [1, 0]
    assert "label_unknown" in refusal("score,label\n.5,ham\n.5,spam\n.5,spma\n", {"positive": "spam"})
    assert "positive_unknown" in refusal("score,label\n.5,spam\n", {"positive": "spma"})
    assert "line 2, column 'label': label_unknown" in refusal("score,label\n.5,ham\n")


def test_every_column_of_the_long_form():
    header = "score,decision,count,stratum,inclusion probability,baseline_score,plan_score,member_0,member_1"
    assert read(header + "\n0.9,no,3,north,0.5,0.8,0.7,-1,2\n", {"baseline_threshold": "0.4"}) == {
        "scores": [0.9],
        "decisions": [False],
        "counts": [3],
        "strata": ["north"],
        "inclusion_probabilities": [0.5],
        "baseline": {"scores": [0.8], "threshold": 0.4},
        "plan_scores": [0.7],
        "members": [[-1, 2]],
    }


def test_categories_keep_their_order_and_their_rows():
    found = read("category,id,score\nz,1,.1\na,1,.2\nz,2,.3\n")["categories"]
    assert list(found.items()) == [
        ("z", {"scores": [0.1, 0.3], "ids": [1, 2]}),
        ("a", {"scores": [0.2], "ids": [1]}),
    ]


def test_options_name_the_columns():
    table = "doc,p,score,category,count\n1,0.9,55,yes,x\n"
    named = {"columns": "id=doc, score=P,label=category,count="}
    assert read(table, named) == {"scores": [0.9], "ids": [1], "labels": [1]}
    assert "column_missing" in refusal("score,truth\n.5,1\n", {"columns": "label=truht"})
    assert "column_missing" in refusal("score\n.5\n", {"columns": "score=p"})
    assert "role_unknown" in refusal(table, {"columns": "scoer=p"})


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("score_zebra,Score_ant,score moth", {}),
        ("zebra,ant,moth", {"classes": "zebra,ant,moth"}),
        ("P(zebra),P(ant),P(moth)", {"columns": "score=P(*)"}),
        ("zebra,ant,moth", {"columns": "score=*"}),
    ],
)
def test_multiclass(header, options):
    assert read(f",{header},label\n0,.7,.2,.1,Moth\n1,.1,.8,.1,ant\n", options) == {
        "classes": ["zebra", "ant", "moth"],
        "scores": [[0.7, 0.2, 0.1], [0.1, 0.8, 0.1]],
        "labels": ["moth", "ant"],
    }


def test_classes_are_matched_by_name_in_a_second_table():
    found = read("score_0,score_1\n.7,.3\n", reference="score_1,score_0,label\n.9,.1,1.0\n")
    assert found["reference"] == {"scores": [[0.1, 0.9]], "labels": ["1"]}


MULTILABEL = {"task": "multilabel"}


@pytest.mark.parametrize(
    "labels",
    [
        ["label_a,label_B", "1,1", "0,0", ","],
        ["label", "a; b", "none", ""],
        ["label", '"[""b"", ""a""]"', "[]", "NA"],
        ["label", "['a' 'b']", "None", ""],
    ],
)
def test_multilabel(labels):
    scores = ["id,score_a,score_b", "x,.9,.8", "y,.1,.2", "z,.5,.4"]
    known = {"index": [0, 1], "value": [1, 0]}
    assert read("\n".join(map(",".join, zip(scores, labels, strict=True))), MULTILABEL) == {
        "task": "multilabel",
        "ids": ["x", "y", "z"],
        "categories": {
            "a": {"scores": [0.9, 0.1, 0.5], "labels": known},
            "b": {"scores": [0.8, 0.2, 0.4], "labels": known},
        },
    }


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        (
            "score_a,score_b,label\n.9,.1,a\n.1,.1,\n",
            MULTILABEL,
            "line 3, column 'label': list_empty",
        ),
        ("score_a,score_b,label\n.9,.1,a|c\n", MULTILABEL, "class_unknown"),
        ("score_cat,score_dog,label_cta\n.9,.1,1\n", MULTILABEL, "category_unknown"),
        ("score_a,score_b,label_a,label_b\n.9,.1,1,1\n", {}, "not_one_hot"),
        ("score_cat,score_dog,label\n.9,.1,dgo\n", {}, "line 2, column 'label': class_unknown"),
        ("score_a,score_b,category\n.9,.1,a\n", {}, "category_beside_classes"),
        ("score_a,score_b,decision\n.9,.1,c\n", {}, "decisions_unknown"),
        ("a,b\n.9,.1\n", {"classes": "a,c"}, "class_column_missing"),
    ],
)
def test_wide_refusals(table, options, said):
    assert said in refusal(table, options)


SCORES = "id,score\n007,.9\n7,.8\n08,.2\nx,.1\n"


def test_labels_join_by_id_in_any_order():
    assert read(SCORES, labels="label,id\n0,x\nskip,7\n1,007\n,08\n")["labels"] == {
        "index": [0, 1, 3],
        "value": [1, "skip", 0],
    }


def test_an_id_that_lost_its_zeros_is_found_if_only_one_fits():
    assert read(SCORES, labels="id,label\n8,1\n")["labels"] == {"index": [2], "value": [1]}
    assert "id_unknown" in refusal(SCORES, labels="id,label\n07,1\n")


def test_integer_ids_join_with_their_text():
    scores = parquet({"id": [5, 6], "score": [0.9, 0.1]})
    assert read(scores, labels="id,label\n6.0,0\n5,1\n")["labels"] == [1, 0]


def test_every_bad_id_is_named():
    said = refusal(SCORES, labels="id,label\nq,1\nx,1\n1.2E+17,0\n")
    assert "line 2, column 'id': id_unknown" in said
    assert "line 4, column 'id': id_unknown {'id': '1.2E+17'" in said
    assert "line 4, column 'id': id_twice" in refusal(SCORES, labels="id,label\nx,1\n7,0\nx,0\n")
    said = refusal("id,score,label\na,.9,1\nb,.1,0\n", labels="id,label\na,1\nb,1\n")
    assert "line 3, column 'label': labels_conflict" in said


@pytest.mark.parametrize(
    "labels",
    [
        "id,category,label\n2,B,1\n1,a,1\n2,a,0\n1,b,0\n",
        "id,label_a,label_b\n2,0,1\n1,1,0\n",
        "id,label\n2,b\n1,a\n",
    ],
)
@pytest.mark.parametrize(
    "scores",
    ["id,category,score\n1,a,.9\n1,b,.2\n2,a,.1\n2,b,.8\n", "id,score_a,score_b\n1,.9,.2\n2,.1,.8\n"],
)
def test_labels_of_any_form_fit_scores_of_any_form(scores, labels):
    found = read(scores, MULTILABEL, labels=labels)["categories"]
    assert (found["a"]["labels"], found["b"]["labels"]) == ([1, 0], [0, 1])


def test_rows_are_matched_in_order_only_if_nothing_can_be_out_of_step():
    scores = "score\n.9\n.1\n"
    assert read(scores, labels="label\n1\n0\n")["labels"] == [1, 0]
    assert read(scores, labels="position,label\n1,1\n0,0\n")["labels"] == [0, 1]
    assert "row_counts_differ" in refusal(scores, labels="label\n1\n")
    assert "id_column_missing" in refusal(scores, labels="id,label\n1,1\n")
    assert "column_missing" in refusal("id,score\na,.9\n", labels="label\n1\n")
    assert "column_missing" in refusal("id,score\na,.9\n", labels="id,truth\na,1\n")


def test_other_models_scores_are_put_in_the_batchs_order():
    found = read(
        "id,score\na,.9\nb,.1\n",
        baseline="id,score\nb,.2\na,.8\n",
        plan_scores="id,score,decision\nb,.3,0\na,.7,1\n",
    )
    assert found["baseline"] == {"scores": [0.8, 0.2]}
    assert (found["plan_scores"], found["plan_decisions"]) == ([0.7, 0.3], [True, False])
    assert "items_missing" in refusal("id,score\na,.9\nb,.1\n", baseline="id,score\na,.8\n")


def test_reference_and_training_go_to_their_categories():
    other = "category,score,label,held_out\nb,.7,1,.6\nother,.5,0,.5\na,.2,0,.3\n"
    found = read("category,score\na,.9\nb,.1\n", reference=other, training=other)["categories"]
    assert found["a"]["reference"] == {"scores": [0.2], "labels": [0]}
    assert found["b"]["training"] == {"scores": [0.7], "labels": [1], "held_out": [0.6]}
    assert "line 3, column 'label': cell_empty" in refusal(
        "score\n.9\n", reference="score,label\n.1,0\n.2,\n"
    )
    assert "categories_in_second_table" in refusal("score\n.9\n", reference=other)
    assert "one_column_for_all" in refusal("category,score\na,.9\nb,.1\n", reference="score,label\n.1,a\n")


def test_the_scores_labels_can_be_left_out_beside_a_reference():
    table = "score,label\n.9,1\n"
    assert read(table, {"columns": "label="}, reference=table) == {
        "scores": [0.9],
        "reference": {"scores": [0.9], "labels": [1]},
    }


def test_whole_answers_serve_as_plan_and_calibrator():
    stored = json.dumps(
        {"categories": [{"name": "b", "calibrator": {"n": 2}}, {"name": "a", "calibrator": {"n": 1}}]}
    )
    found = read("category,score\na,.9\nb,.1\n", calibrator=stored, plan='{"plan": {"seed": 1}, "items": []}')
    assert [each["calibrator"] for each in found["categories"].values()] == [{"n": 1}, {"n": 2}]
    assert found["plan"] == {"seed": 1}
    assert "calibrator_missing" in refusal("category,score\nc,.9\n", calibrator=stored)


def test_systems_share_the_labels():
    table = "system,id,score\ngrep,1,3\ndice,2,.2\ndice,1,.9\ngrep,2,0\n"
    found = read(
        table, route="matrix", labels="id,label\n1,1\n2,0\n", systems='{"grep": {"scale": "margin"}}'
    )
    assert found == {
        "systems": {
            "grep": {"scores": [3, 0], "ids": [1, 2], "labels": [1, 0], "scale": "margin"},
            "dice": {"scores": [0.2, 0.9], "ids": [2, 1], "labels": [0, 1]},
        }
    }


def test_runs():
    found = read("Method;trial;estimate;truth\nlewis;1;0,8;0,7\nlewis;2;;0,5\n", {"min": "0.6"}, "backtest")
    assert found == {
        "runs": [
            {"method": "lewis", "trial": "1", "estimate": 0.8, "truth": 0.7},
            {"method": "lewis", "trial": "2", "estimate": None, "truth": 0.5},
        ],
        "min": 0.6,
    }
