import json
import random

import pytest

from fhat import operations
from fhat.wire.errors import InputError
from fhat.wire.json_body import read_json
from fhat.wire.limits import Limits


def backtest(runs, limits=None, **options):
    limits = limits or Limits()
    document = read_json(json.dumps({"runs": runs, **options}).encode(), limits)
    return json.loads(operations.to_json(operations.run("backtest", document, limits)))


def trials(method, category, estimates, truth):
    return [
        {"method": method, "category": category, "trial": trial, "estimate": estimate, "truth": truth}
        for trial, estimate in enumerate(estimates)
    ]


RUNS = [
    *trials("lewis", "a", [0.7, 0.8, 0.9], 0.6),
    *trials("lewis", "b", [0.5, 0.7, 0.9], 0.8),
    *trials("plan", "a", [0.6, 0.6, 0.6], 0.6),
    *trials("plan", "b", [0.8, 0.8, 0.7], 0.8),
]


def test_tables_worked_by_hand():
    answer = backtest(RUNS, min=0.7)
    lewis, plan = answer["methods"]
    assert (lewis["name"], plan["name"]) == ("lewis", "plan")
    assert lewis["bias"] == pytest.approx(0.05)
    assert lewis["mean_absolute_error"] == pytest.approx(1.1 / 6)
    assert lewis["mean_sd"] == pytest.approx(0.15)
    assert lewis["bad_deploy"] == pytest.approx(0.841345 / 2)
    assert lewis["missed_deploy"] == pytest.approx(0.25)
    assert lewis["expected_loss"] == pytest.approx(0.841345 / 2 + 0.25)
    assert [each["bias"] for each in lewis["categories"]] == pytest.approx([0.2, -0.1])
    assert (lewis["coverage"], lewis["notices"]) == (None, [])
    assert answer["sign_tests"] == [
        {"a": "lewis", "b": "plan", "wins": 0, "losses": 5, "ties": 1, "unpaired": 0, "p_value": 0.0625}
    ]


def test_the_curve_agrees_with_single_minimums():
    curve = backtest(RUNS, min_levels=[0.9, 0.65])["methods"][0]["loss_curve"]
    assert [point["min"] for point in curve] == [0.9, 0.65]
    for point in curve:
        assert point["expected_loss"] == backtest(RUNS, min=point["min"])["methods"][0]["expected_loss"]


def test_runs_are_paired_by_name_and_not_by_order_or_spelling():
    other = [
        run | {"trial": random.Random(at).choice([str, float])(run["trial"])} for at, run in enumerate(RUNS)
    ]
    assert backtest(RUNS[:6] + other[:5:-1])["sign_tests"] == backtest(RUNS)["sign_tests"]


def test_one_trial_has_no_spread_and_a_plain_loss():
    (method,) = backtest([{"estimate": 0.9, "truth": 0.5}])["methods"]
    assert (method["mean_sd"], method["expected_loss"], method["bad_deploy"]) == (None, 1, 1)
    assert [notice["code"] for notice in method["notices"]] == ["single_trial"]


def test_one_trial_does_not_lower_the_spread_of_the_others():
    (method,) = backtest(RUNS[:3] + trials("lewis", "c", [0.1], 0.2))["methods"]
    assert method["mean_sd"] == pytest.approx(0.1)


def test_methods_with_no_pair_do_not_differ():
    (test,) = backtest(RUNS[:3] + RUNS[9:])["sign_tests"]
    assert (test["wins"], test["losses"], test["unpaired"], test["p_value"]) == (0, 0, 6, 1)


def test_undefined_runs_are_counted():
    answer = backtest(trials("x", "a", [None, 0.5, 0.7], 0.5) + trials("y", "a", [0.1, 0.2], None))
    x, y = answer["methods"]
    assert (x["runs"], x["undefined_runs"], x["bias"]) == (2, 1, pytest.approx(0.1))
    assert (y["runs"], y["undefined_runs"], y["bias"], y["expected_loss"]) == (0, 2, None, None)
    assert x["notices"][0]["code"] == y["notices"][0]["code"] == "undefined_runs"


def test_coverage_counts_the_runs_with_an_interval():
    runs = [RUNS[0] | {"low": 0.6, "high": 0.8}, RUNS[1] | {"low": 0.7, "high": 0.9}, RUNS[2]]
    found = backtest(runs)["methods"][0]["coverage"]
    assert found == {"runs": 2, "share": 0.5, "too_high": 1, "too_low": 0, "mean_width": pytest.approx(0.2)}


@pytest.mark.parametrize(
    ("runs", "pointer", "words"),
    [
        ([], "/runs", "at least 1"),
        ([RUNS[0], RUNS[1], RUNS[0]], "/runs/2", "item 0"),
        ([RUNS[0] | {"estimate": 70}], "/runs/0/estimate", "divide a percentage by 100"),
        ([RUNS[0] | {"truth": "0.6"}], "/runs/0/truth", "number"),
        ([RUNS[0] | {"trial": True}], "/runs/0/trial", "string"),
        ([{"estimate": 0.5}], "/runs/0/truth", "missing"),
        ([RUNS[0] | {"truht": 0.5}], "/runs/0/truht", "truth"),
        ([RUNS[0] | {"low": 0.5}], "/runs/0/high", "both"),
        ([RUNS[0] | {"low": 0.5, "high": 0.4}], "/runs/0/low", "above"),
        ([None] * 1000, "/runs/0", "object"),
    ],
)
def test_bad_runs_are_refused_at_the_first(runs, pointer, words):
    with pytest.raises(InputError) as caught:
        backtest(runs)
    (fault,) = caught.value.faults
    assert (caught.value.status, fault.pointer) == (422, pointer)
    assert words in fault.detail


def test_a_list_as_min_points_to_min_levels():
    with pytest.raises(InputError, match="min_levels"):
        backtest(RUNS, min=[0.5, 0.7])


@pytest.mark.parametrize(
    ("limit", "enough"),
    [("max_runs", 12), ("max_methods", 2), ("max_categories", 2), ("max_levels", 3), ("max_rows", 36)],
)
def test_limits_bound_the_work(limit, enough):
    levels = [0.1, 0.2, 0.3]
    assert len(backtest(RUNS, Limits(**{limit: enough}), min_levels=levels)["methods"]) == 2
    with pytest.raises(InputError, match=f"FHAT_{limit.upper()}") as caught:
        backtest(RUNS, Limits(**{limit: enough - 1}), min_levels=levels)
    assert caught.value.status == 413
