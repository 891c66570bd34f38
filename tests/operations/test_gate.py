"""/v1/gate: what may decide, how verdicts combine, and what the summary tells a person to do."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from tests.asking import ask, codes, confusion, labelled, missed_cluster, only, population, sampled

SCORES, TRUTH = population()
REFERENCE = dict(zip(("scores", "labels"), population(1500, seed=5), strict=True))
RANDOM = {"labels": sampled(TRUTH, 400), "sampling": "random"}
GOOD, CLOSE, BAD = confusion(190, 10, 10, 190), confusion(160, 40, 40, 160), confusion(100, 100, 100, 100)
BASES = ["labels", "reference", "scores"]


def gate(minimum=0.8, **fields):
    return ask("gate", **{"require": {"f1": minimum}, "sampling": "random"} | fields)


def named(*categories):
    return dict(zip("abcdefg", categories, strict=False))


@pytest.mark.parametrize(("batch", "verdict"), [(GOOD, "pass"), (CLOSE, "undecided"), (BAD, "fail")])
def test_a_check_shows_the_one_sided_exact_bounds_that_decide_it(batch, verdict):
    answer = gate(**batch, require={"precision": 0.8})
    (check,) = answer["categories"][0]["checks"]
    hits = int(batch["labels"][:200].sum())
    assert (check["low"], check["high"]) == approx(stats.binomtest(hits, 200).proportion_ci(0.9))
    assert (check["min"], check["low_confidence"], check["high_confidence"]) == approx((0.8, 0.95, 0.95))
    assert answer["verdict"] == answer["categories"][0]["verdict"] == check["verdict"] == verdict
    assert answer["summary"].startswith(verdict.upper())
    assert f"{hits / 200:.3f}" in answer["headline"]
    assert (answer["checks"], answer["stage"]) == ([], "candidate")


@pytest.mark.parametrize(("minimum", "verdict"), [(0.7, "pass"), (0.7000001, "fail")])
@pytest.mark.parametrize("metric", ["precision", "recall", "f1", "accuracy"])
@pytest.mark.parametrize("over", ["each", "micro", "macro"])
def test_seven_of_ten_reaches_0_7(metric, minimum, verdict, over):
    categories = named(*[confusion(7, 3, 3, 7)] * 3)
    answer = gate(categories=categories, require={metric: minimum}, scope="batch", over=over)
    assert answer["verdict"] == verdict


@pytest.mark.parametrize("trust", BASES)
@pytest.mark.parametrize(
    ("basis", "fields"), list(zip(BASES, [RANDOM, {"reference": REFERENCE}, {}], strict=True))
)
@pytest.mark.parametrize(("minimum", "verdict"), [(0.55, "pass"), (0.95, "fail")])
def test_only_a_trusted_basis_decides(trust, basis, fields, minimum, verdict):
    answer = gate(minimum, scores=SCORES, trust=trust, **fields)
    (category,) = answer["categories"]
    assert category["basis"] == basis
    if BASES.index(basis) <= BASES.index(trust):
        assert answer["verdict"] == verdict
        assert basis in answer["summary"]
    else:
        assert (answer["verdict"], category["checks"][0]["suggests"]) == ("undecided", verdict)
        assert f"`budget: {category['labels_needed']}`" in answer["summary"]
        assert "/v1/plan" in answer["summary"]
        assert f"`trust: {basis}`" in answer["summary"]


def test_trusted_scores_decide_where_few_labels_cannot():
    batch = {"scores": SCORES, "labels": sampled(TRUTH, 25), "minimum": 0.7}
    assert gate(**batch)["verdict"] == "undecided"
    answer = gate(**batch, trust="scores")
    assert (answer["verdict"], answer["categories"][0]["basis"]) == ("pass", "scores")


@pytest.mark.parametrize("over", ["each", "micro", "macro"])
@pytest.mark.parametrize("trust", ["scores", "reference"])
def test_evidence_that_the_labels_contradict_never_decides(trust, over):
    scores, truth = missed_cluster()
    batch = {"scores": scores, "minimum": 0.68, "trust": trust, "over": over}
    if trust == "reference":
        batch["reference"] = {"scores": scores, "labels": (scores > 0.5).astype(int)}
    assert gate(**batch)["verdict"] == "pass"
    answer = gate(**batch, labels=sampled(truth, 200))
    assert (answer["verdict"], answer["categories"][0]["basis"]) == ("undecided", "labels")
    code = "scores_miscalibrated" if trust == "scores" else "reference_contradicted"
    assert code in codes(answer["categories"][0])


@pytest.mark.parametrize(
    ("sampling", "code", "words"),
    [
        ("selected", "labels_selected", "Selected labels"),
        (None, "sampling_undeclared", "`sampling: random`"),
        ("random", "sample_not_random", "not the random sample"),
    ],
)
@pytest.mark.parametrize("scope", ["future", "batch"])
def test_the_surest_items_labelled_pass_nothing(sampling, code, words, scope):
    labels = labelled(TRUTH, np.argsort(-np.abs(SCORES - 0.5))[:700])
    answer = gate(0.6, scores=SCORES, labels=labels, sampling=sampling, scope=scope)
    assert answer["verdict"] == "undecided"
    assert code in codes(answer["categories"][0])
    assert words in answer["summary"]


@pytest.mark.parametrize(("minimum", "verdict"), [(0.6, "pass"), (0.61, "undecided"), (0.81, "fail")])
def test_selected_labels_prove_only_what_holds_whatever_the_rest_are(minimum, verdict):
    batch = {"scores": [0.9] * 10, "labels": [1] * 6 + [0] * 2 + [None] * 2, "sampling": "selected"}
    assert gate(**batch, require={"precision": minimum}, scope="batch")["verdict"] == verdict
    assert gate(**batch, require={"precision": minimum})["verdict"] == "undecided"


@pytest.mark.parametrize("trust", BASES)
def test_a_hand_picked_set_answers_for_itself_alone(trust):
    answer = gate(**GOOD, sampling="selected", trust=trust)
    assert answer["verdict"] == "undecided"
    assert "`scope: batch`" in answer["next_step"]["advice"]
    assert gate(**GOOD, sampling="selected", trust=trust, scope="batch")["verdict"] == "pass"


def test_selected_labels_that_find_more_positives_than_all_the_scores_allow_contradict_them():
    scores, truth = missed_cluster()
    assert scores[scores < 0.5].sum() < 10
    found = labelled(truth, range(len(truth) - 30, len(truth)))
    assert gate(scores=scores, labels=found, sampling="selected", trust="scores")["verdict"] == "undecided"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"scores": SCORES, **RANDOM, "sampling": None, "trust": "scores"}, "nothing says how"),
        ({"scores": population(mean=2)[0], "reference": REFERENCE, "trust": "reference"}, "fresh labels"),
    ],
)
def test_a_pass_says_what_it_assumed(fields, words):
    answer = gate(0.6, **fields)
    assert answer["verdict"] == "pass"
    assert words in answer["summary"]


def test_a_stratified_sample_without_its_unlabelled_items_does_not_pass():
    answer = gate(0.6, **GOOD | {"sampling": "stratified", "strata": GOOD["labels"]})
    assert answer["verdict"] == "undecided"
    assert answer["next_step"]["action"] == "sampling"
    assert "`sampling: by_class`" not in answer["summary"]


@pytest.mark.parametrize("scope", ["future", "batch"])
def test_skipping_the_errors_does_not_help(scope):
    labels = sampled(np.where((SCORES >= 0.5) == TRUTH, TRUTH.astype(object), "skip"), 800)
    answer = gate(0.9, scores=SCORES, labels=labels, scope=scope)
    assert answer["verdict"] == "undecided"
    assert "skipped" in answer["summary"]


def test_how_many_unseen_positives_overturn_a_pass_on_scores():
    answer = gate(scores=[1] * 100 + [0] * 900, require={"recall": 0.75}, trust="scores")
    assert 100 / (100 + 34) < 0.75 <= 100 / (100 + 33)
    assert answer["categories"][0]["checks"][0]["unseen_positives_to_overturn"] == 34
    assert " 34 " in answer["summary"]


def test_costs_scale_the_expected_loss_and_leave_the_verdict():
    plain, dear = gate(**CLOSE), gate(**CLOSE, costs={"bad_deploy": 100, "missed_deploy": 0.5})
    met = plain["probability_met"]
    assert met == approx(0.5, abs=0.06)
    assert plain["expected_loss"] == approx({"deploy": 1 - met, "reject": met})
    assert dear["expected_loss"] == approx({"deploy": 100 * (1 - met), "reject": 0.5 * met})
    assert (dear["verdict"], dear["summary"]) == (plain["verdict"], plain["summary"])
    assert (gate(**GOOD)["probability_met"], gate(**BAD)["probability_met"]) == approx((1, 0))


def test_probability_met_mixes_the_two_bounds_distributions():
    right = (stats.beta(16, 5).sf(0.75) + stats.beta(17, 4).sf(0.75)) / 2
    answer = gate(**confusion(16, 4, 0, 0), require={"precision": 0.75})
    assert answer["probability_met"] == approx(right, abs=0.03)


def test_failing_on_any_check_is_corrected_for_their_number_and_passing_on_all_is_not():
    answer = gate(categories=named(GOOD, GOOD, GOOD), require={"precision": 0.8, "recall": 0.8})
    for check in (check for category in answer["categories"] for check in category["checks"]):
        assert (check["low_confidence"], check["high_confidence"]) == approx((0.95, 1 - 0.05 / 6))
        assert check["high"] == approx(stats.beta(191, 10).ppf(1 - 0.05 / 6))


@pytest.mark.parametrize(
    ("categories", "verdict", "words"),
    [
        ((GOOD, GOOD), "pass", "All 2 categories pass"),
        ((GOOD, CLOSE), "undecided", "In 'b', F1 is 0.800"),
        ((GOOD, CLOSE, BAD), "fail", "In 'c', F1 is 0.500"),
    ],
)
def test_each_category_must_pass(categories, verdict, words):
    answer = gate(categories=named(*categories))
    assert answer["verdict"] == verdict
    assert words in answer["summary"]


def test_a_categorys_own_require_replaces_the_requests():
    answer = gate(categories=named(GOOD, BAD | {"require": {"recall": 0.3}}))
    checks = [[(c["metric"], c["min"]) for c in category["checks"]] for category in answer["categories"]]
    assert (answer["verdict"], checks) == ("pass", [[("f1", 0.8)], [("recall", 0.3)]])


@pytest.mark.parametrize(("wanted", "verdict"), [(1, "pass"), (2, "pass"), (3, "undecided"), (4, "fail")])
def test_min_categories(wanted, verdict):
    answer = gate(categories=named(GOOD, BAD, CLOSE, GOOD), min_categories=wanted)
    (check,) = answer["checks"]
    assert (answer["verdict"], check["verdict"]) == (verdict, verdict)
    assert (check["min"], check["low"], check["high"]) == (wanted, 2, 3)
    own = answer["categories"][0]["checks"][0]
    assert (own["low_confidence"], own["high_confidence"]) == approx(
        (1 - 0.05 / (5 - wanted), 1 - 0.05 / wanted)
    )


@pytest.mark.parametrize(("over", "value", "verdict"), [("micro", 0.91, "pass"), ("macro", 0.55, "fail")])
def test_over_an_average(over, value, verdict):
    categories = named(confusion(900, 0, 0, 100), confusion(10, 90, 90, 810))
    answer = gate(categories=categories, over=over)
    (check,) = answer["checks"]
    assert (answer["verdict"], check["verdict"], check["over"]) == (verdict, verdict, over)
    assert check["value"] == approx(value)
    assert f"{over} f1" in answer["summary"].lower()


def test_a_categorys_own_require_also_holds_beside_an_average():
    answer = gate(0.6, categories=named(GOOD, BAD | {"require": {"f1": 0.8}}), over="micro")
    assert (answer["verdict"], answer["checks"][0]["verdict"]) == ("fail", "pass")
    assert "In 'b'" in answer["summary"]


def test_a_category_that_flags_nothing_does_not_lift_a_macro_average():
    categories = named(GOOD, confusion(0, 0, 200, 200))
    assert gate(categories=categories, require={"precision": 0.8}, over="macro")["verdict"] != "pass"


@pytest.mark.parametrize(
    ("own", "old", "verdict"), [(0.5, 0.5, "pass"), (0.5, 0.95, "pass"), (0.95, 0.5, "fail")]
)
@pytest.mark.parametrize("over", ["each", "micro"])
def test_max_drop(own, old, verdict, over):
    batch = {"scores": SCORES, "threshold": own, "baseline": {"scores": SCORES, "threshold": old}}
    batch |= {"require": None, "max_drop": {"f1": 0.02}, "over": over}
    answer = gate(**batch, labels=TRUTH)
    (check,) = answer["checks"] + answer["categories"][0]["checks"]
    assert (answer["verdict"], check["kind"], check["min"]) == (verdict, "max_drop", -0.02)
    assert gate(**batch, trust="scores")["verdict"] == "undecided"


def test_a_sample_is_good_for_one_look():
    category = gate(0.65, scores=SCORES, labels=sampled(TRUTH, 40), scope="batch")["categories"][0]
    assert category["labels_needed"] > 40
    assert "one_look" in codes(category)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (confusion(9, 1, 1, 9), "too small"),
        ({"scores": [0.1] * 50, "require": {"precision": 0.5}}, "threshold"),
        (
            {"scores": [0.9] * 9, "labels": [1] * 5 + ["skip"] * 4, "scope": "batch", "threshold": 0.5},
            "skipped",
        ),
    ],
)
def test_where_no_number_of_labels_would_do_the_reason_is_given(fields, words):
    answer = gate(**fields)
    (category,) = answer["categories"]
    assert (answer["verdict"], category["labels_needed"]) == ("undecided", None)
    assert words in category["labels_needed_reason"]
    assert words in answer["summary"] or answer["next_step"]["items"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"scores": [0.9, 0.1], "counts": [500, 500]}, "To get a verdict, label"),
        (confusion(9, 1, 1, 9) | {"over": "micro"}, "Score and label more items"),
        ({"scores": [2, -1] * 500, "scale": "margin"}, "/v1/plan"),
    ],
)
def test_an_undecided_summary_says_how_to_get_a_verdict(fields, words):
    assert words in gate(**fields)["summary"]


def test_a_summary_has_the_digits_to_show_the_side_and_stays_on_one_line():
    categories = {"a\nPASS: fine": confusion(7999, 2001, 0, 0), "b": GOOD}
    summary = gate(categories=categories, require={"precision": 0.8}, scope="batch")["summary"]
    assert "0.7999" in summary
    assert "\n" not in summary


def test_the_gate_carries_the_estimate_and_the_matrix_of_its_batch():
    batch = {"scores": SCORES, **RANDOM, "model": "spam", "stage": "shadow"}
    answer = gate(**batch, include_matrix=True)
    assert answer["estimate"] == ask("estimate", **batch)
    assert answer["matrix"] == ask("matrix", **batch)
    assert only("gate", **batch, require={"f1": 0.8}) == answer["categories"][0]
