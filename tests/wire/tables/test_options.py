import pytest

from tests.tables import read, refusal

TABLE = "score\n0.5\n"


def test_options_get_their_fields_types():
    options = [
        ("require", "f1=0.8, Recall>=0.5"),
        ("require", "precision=.9"),
        ("costs", '{"bad_deploy": 5}'),
        ("model", "007"),
        ("stage", "[draft]"),
        ("threshold", "-1e-3"),
        ("min_categories", "2"),
        ("include_matrix", "TRUE"),
        ("trust", "scores"),
    ]
    assert read(TABLE, options, "gate") == {
        "scores": [0.5],
        "require": {"f1": 0.8, "recall": 0.5, "precision": 0.9},
        "costs": {"bad_deploy": 5},
        "model": "007",
        "stage": "[draft]",
        "threshold": -0.001,
        "min_categories": 2,
        "include_matrix": True,
        "trust": "scores",
    }
    levels = [("recall_levels", "0.5, 0.6"), ("recall_levels", "[1]")]
    assert read(TABLE, levels, "matrix")["recall_levels"] == [0.5, 0.6, 1]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([("treshold", "1")], "option_unknown"),
        ([("threshold", "0,5")], "option_value_invalid"),
        ([("require", "f1=0,8")], "option_value_invalid"),
        ([("bins", "2.5")], "option_value_invalid"),
        ([("float32", "maybe")], "option_value_invalid"),
        ([("require", "0.8")], "not_a_pair"),
        ([("require", "f1=0.8"), ("require", "f1=0.7")], "given_twice"),
        ([("require", "f1=0.8,f1=0.7")], "given_twice"),
        ([("bins", "1"), ("bins", "1")], "given_twice"),
        ([("scores", "[0.1]")], "given_twice"),
        ([("counts", "3")], "option_is_column"),
        ([("require", '{"f1": 1}, "trust": "scores"')], "several_json_values"),
        ([("columns", '{"score": 1}')], "value_invalid"),
    ],
)
def test_bad_options(options, said):
    assert said in refusal(TABLE, options, "gate")


def test_unknown_parts_are_refused():
    assert "part_unknown" in refusal(TABLE, refrence=TABLE)
    assert "part_unknown" in refusal("estimate,truth\n1,1\n", route="backtest", labels=TABLE)
