"""Bad input gets the right status, points at the field and says what to change."""

import pytest

from fhat.wire.errors import InputError
from tests.asking import ROUTES, ask, ask_bytes, refusal

TWO = {"scores": [0.9, 0.2]}
NAMED = {"scores": None, "categories": {"a/b": TWO, "c": TWO}}
WEIGHTED = {"sampling": "weighted", "labels": [1, None]}
MARGINS = {"scale": "margin", "training": {"scores": [1, -1], "labels": [1, 0]}}

ON_EVERY_ROUTE = [
    ({"scores": None}, "/scores", "no_scores"),
    ({"scores": []}, "/scores", "no_scores"),
    ({"scores": 0.5}, "/scores", "not_a_list"),
    ({"treshold": 0.5}, "/treshold", "key_unknown"),
    ({"probabilities": [0.9, 0.2]}, "/probabilities", "scores_and_probabilities"),
    (
        {"scores": None, "probabilities": [0.9], "scale": "logit"},
        "/probabilities",
        "scores_and_probabilities",
    ),
    ({"scale": "percent"}, "/scale", "value_invalid"),
    ({"threshold": 50}, "/threshold", "threshold_invalid"),
    ({"threshold": "0.5"}, "/threshold", "value_invalid"),
    ({"threshold": 0.5, "decisions": [1, 0]}, "/decisions", "decisions_and_threshold"),
    ({"decisions": [1, 2]}, "/decisions/1", "decision_number"),
    ({"decisions": [None, None]}, "/decisions", "decisions_unknown"),
    *[
        ({field: [1]}, f"/{field}", "length_differs")
        for field in ("labels", "decisions", "ids", "counts", "strata")
    ],
    ({"labels": []}, "/labels", "length_differs"),
    ({"labels": [1, 0.5]}, "/labels/1", "label_unknown"),
    ({"labels": ["spam", "ham"]}, "/labels/0", "label_unknown"),
    ({"labels": {"index": [2], "value": [1]}}, "/labels/index/0", "position_unknown"),
    ({"labels": {"index": [-1], "value": [1]}}, "/labels/index/0", "not_whole"),
    ({"labels": {"index": [1, 1], "value": [1, 0]}}, "/labels/index/1", "position_twice"),
    ({"labels": {"index": [0, 1], "value": [1]}}, "/labels/value", "sparse_lengths"),
    ({"labels": {"index": [0], "value": [2]}}, "/labels/value/0", "label_unknown"),
    ({"labels": {"0": 1}}, "/labels", "sparse_keys"),
    ({"ids": [7, "7"]}, "/ids/1", "id_twice"),
    ({"ids": ["a", None]}, "/ids/1", "entry_type"),
    ({"counts": [1, 2.5]}, "/counts/1", "not_whole"),
    ({"counts": [1, 0]}, "/counts/1", "count_zero"),
    ({"sampling": "stratified"}, "/strata", "strata_needed"),
    (WEIGHTED, "/inclusion_probabilities", "inclusion_and_sampling"),
    ({"inclusion_probabilities": [1, 1]}, "/inclusion_probabilities", "inclusion_and_sampling"),
    (WEIGHTED | {"inclusion_probabilities": [0, 1]}, "/inclusion_probabilities/0", "chance_invalid"),
    (WEIGHTED | {"inclusion_probabilities": [1, 20]}, "/inclusion_probabilities/1", "chance_invalid"),
    (
        {
            "scores": [0.9] * 30,
            "labels": [1] * 30,
            "sampling": "weighted",
            "inclusion_probabilities": [0.1] * 30,
        },
        "/labels",
        "unlabelled_missing",
    ),
    ({"confidence": 95}, "/confidence", "value_invalid"),
    ({"confidence": 0.05}, "/confidence", "value_invalid"),
    ({"bins": 0}, "/bins", "value_invalid"),
    ({"task": "multilabel"}, "/task", "classes_needed"),
    ({"plan_scores": [0.1, 0.2]}, "/plan_scores", "plan_needed"),
    ({"plan": "plan.json"}, "/plan", "stored_invalid"),
    ({"calibrator": []}, "/calibrator", "stored_invalid"),
    ({"adjust_prevalence": True}, "/adjust_prevalence", "nothing_to_adjust"),
    ({"reference": TWO}, "/reference/labels", "key_missing"),
    ({"reference": TWO | {"labels": [None, "skip"]}}, "/reference/labels", "reference_unlabelled"),
    ({"reference": {"scores": [89], "labels": [1]}}, "/reference/scores/0", "not_probability"),
    (
        {"reference": TWO | {"labels": [1, 0]}, "decisions": [1, 0]},
        "/reference/decisions",
        "reference_decisions",
    ),
    ({"baseline": {}}, "/baseline/scores", "baseline_empty"),
    ({"baseline": {"scores": [0.5]}}, "/baseline/scores", "length_differs"),
    ({"baseline": {"scores": [3, -3]}}, "/baseline/threshold", "baseline_scale"),
    ({"training": {"labels": [1, None]}}, "/training/labels", "training_unlabelled"),
    ({"training": {"labels": [1, 0], "held_out": [0.3, -0.2]}}, "/training/held_out/1", "not_probability"),
    ({"members": [1, 2]}, "/members", "members_shape"),
    (NAMED | {"categories": {}}, "/categories", "no_categories"),
    (NAMED | {"categories": [TWO]}, "/categories", "not_an_object"),
    (NAMED | {"categories": {"": TWO}}, "/categories/", "value_invalid"),
    (NAMED | {"categories": {"a/b~": {"scores": [2]}}}, "/categories/a~1b~0/scores/0", "not_probability"),
    (NAMED | {"categories": {"a": TWO | {"sampling": "random"}}}, "/categories/a/sampling", "key_unknown"),
    (NAMED | TWO, "/scores", "field_outside_category"),
    (NAMED | {"labels": [1, 0]}, "/labels", "field_outside_category"),
    (NAMED | {"threshold": 50}, "/threshold", "threshold_invalid"),
    (NAMED | {"ids": [1, 2, 3]}, "/ids", "length_differs"),
    (NAMED | {"ids": [1, 1]}, "/ids/1", "id_twice"),
    (NAMED | {"ids": [1, 1, 1]}, "/ids", "length_differs"),
    (NAMED | {"categories": {"a": TWO, "b": {"scores": [1]}}, "strata": [1, 2]}, "/strata", "length_differs"),
    (NAMED | {"counts": [1, 0]}, "/counts/1", "count_zero"),
]
ON_ONE_ROUTE = [
    ("estimate", {"require": {"f1": 0.8}}, "/require", "key_unknown"),
    ("gate", {"require": None}, "/require", "no_requirement"),
    ("gate", {"require": {}}, "/require", "no_metric"),
    ("gate", {"require": {"F1": 0.8}}, "/require/F1", "metric_unknown"),
    ("gate", {"require": {"f1": 80}}, "/require/f1", "limit_out_of_range"),
    ("gate", {"require": {"f1": True}}, "/require/f1", "value_invalid"),
    ("gate", NAMED | {"require": None}, "/categories/a~1b/require", "no_requirement"),
    ("gate", NAMED | {"require": None, "over": "macro"}, "/require", "no_requirement"),
    ("gate", {"max_drop": {"f1": 0.01}}, "/baseline", "baseline_needed"),
    ("gate", {"min_categories": 2}, "/min_categories", "min_categories_invalid"),
    ("gate", {"min_categories": 1, "over": "micro"}, "/min_categories", "min_categories_invalid"),
    ("gate", {"costs": {"bad_deploy": -1}}, "/costs/bad_deploy", "value_invalid"),
    ("plan", {"budget": 0}, "/budget", "value_invalid"),
    ("plan", {"target": "f1", "require": {"f1": 0.8}}, "/target", "target_and_require"),
    ("plan", {"counts": [2, 1]}, "/counts", "plan_and_counts"),
    ("plan", NAMED | {"categories": {"a": TWO, "b": {"scores": [1]}}}, "/categories/b/ids", "ids_needed"),
    ("calibrate", {}, "/labels", "calibrator_needs_labels"),
    ("calibrate", {"labels": ["skip", "skip"]}, "/labels", "calibrator_needs_labels"),
    ("calibrate", MARGINS, "/labels", "calibrator_needs_labels"),
    ("calibrate", {"method": "simple"}, "/scale", "method_needs_margins"),
    ("calibrate", {"method": "simple", "scale": "margin"}, "/training", "method_needs_field"),
    ("calibrate", MARGINS | {"method": "committee"}, "/members", "method_needs_field"),
    (
        "calibrate",
        MARGINS | {"method": "committee_mixed", "members": [[1], [2]]},
        "/training/members",
        "method_needs_field",
    ),
    ("matrix", {"scale": "margin"}, "/labels", "margins_alone"),
    ("matrix", {"recall_levels": []}, "/recall_levels", "value_invalid"),
    ("matrix", {"precision_levels": [0.5, 80]}, "/precision_levels/1", "value_invalid"),
    ("matrix", {"systems": {}}, "/systems", "no_systems"),
]


@pytest.mark.parametrize(("fields", "pointer", "words"), ON_EVERY_ROUTE)
def test_on_every_route(fields, pointer, words):
    for route in ROUTES:
        fault = refusal(route, **TWO | fields)
        assert fault.pointer == pointer, route
        assert words == fault.code, route


@pytest.mark.parametrize(("route", "fields", "pointer", "words"), ON_ONE_ROUTE)
def test_on_one_route(route, fields, pointer, words):
    fault = refusal(route, **TWO | fields)
    assert fault.pointer == pointer
    assert words == fault.code


@pytest.mark.parametrize(
    ("body", "status", "pointer"),
    [
        (b"", 400, ""),
        (b'{"scores": [0.9, 0.2', 400, ""),
        (b'{"scores": [0.9]} {"scores": [0.2]}', 400, ""),
        (b'{"scores": [0.9], "model": "\xff"}', 400, ""),
        (b"[0.9, 0.2]", 422, ""),
        (b'{"scores": [0.9], "scores": [0.2]}', 422, "/scores"),
        (b'{"categories": {"a": {"scores": [1]}, "a": {"scores": [0]}}}', 422, "/categories/a"),
        (b'{"scores": [0.9], "bins": 101}', 413, "/bins"),
        (b'{"scores": [0.9], "counts": [1e15]}', 413, "/counts"),
    ],
)
def test_bodies(body, status, pointer):
    with pytest.raises(InputError) as caught:
        ask_bytes("estimate", body)
    assert (caught.value.status, caught.value.faults[0].pointer) == (status, pointer)


def test_several_faults_are_listed_up_to_twenty():
    with pytest.raises(InputError) as caught:
        ask("estimate", categories={str(at): {"scores": [None]} for at in range(30)})
    assert [each.pointer for each in caught.value.faults] == [
        f"/categories/{at}/scores/0" for at in range(20)
    ]
