"""A matrix of scores with class names, multiclass or multilabel."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.special import softmax
from scipy.stats import beta, binomtest
from sklearn.metrics import precision_recall_fscore_support

from tests.asking import ROUTES, ask, ask_any, assert_alike, codes, labelled, refusal, sampled, values

NAMES = np.array(["zebra", "ant", "moth", "bee"])
RNG = np.random.default_rng(0)
LOGITS = RNG.normal([1, 0, 0, -1], 2.5, (500, 4))
SCORES = softmax(LOGITS, axis=1)
TRUTH = NAMES[(LOGITS + RNG.gumbel(size=LOGITS.shape)).argmax(axis=1)]
TAGGED = RNG.random(SCORES.shape) < SCORES
MULTICLASS = {"classes": NAMES, "scores": SCORES, "labels": TRUTH}
MULTILABEL = MULTICLASS | {"task": "multilabel", "labels": [NAMES[row] for row in TAGGED]}


@pytest.mark.parametrize(
    ("batch", "truth", "flagged"),
    [
        (MULTICLASS, TRUTH[:, None] == NAMES, np.eye(4)[SCORES.argmax(axis=1)]),
        (MULTILABEL, TAGGED, SCORES >= 0.5),
    ],
    ids=["multiclass", "multilabel"],
)
def test_metrics_match_scikit_learns(batch, truth, flagged):
    answer = ask("estimate", **batch)
    assert [each["name"] for each in answer["categories"]] == NAMES.tolist()
    found = np.array([list(values(each["best"]).values())[:3] for each in answer["categories"]])
    assert approx(np.array(precision_recall_fscore_support(truth, flagged)[:3])) == found.T
    for key, average in (("overall", "micro"), ("macro", "macro")):
        right = precision_recall_fscore_support(truth, flagged, average=average)[:3]
        is_right = truth == flagged if "task" in batch else (truth == flagged).all(axis=1)
        assert list(values(answer[key]).values()) == approx([*right, is_right.mean()])
    assert (answer["accuracy"] is None) == ("task" in batch)


def test_multiclass_accuracy_has_the_exact_interval_and_is_what_micro_gates():
    right = binomtest(int((NAMES[SCORES.argmax(axis=1)] == TRUTH).sum()), len(TRUTH))
    accuracy = ask("estimate", **MULTICLASS)["accuracy"]
    assert [accuracy[key] for key in ("value", "low", "high")] == approx(
        [right.statistic, *right.proportion_ci()]
    )
    (check,) = ask("gate", **MULTICLASS, sampling="random", over="micro", require={"f1": 0.5})["checks"]
    assert (check["low"], check["high"]) == approx(right.proportion_ci(0.9))


@pytest.mark.parametrize("over", ["each", "micro", "macro"])
def test_a_multiclass_model_never_passes_on_the_accuracy_of_its_easy_noes(over):
    assert np.mean(NAMES[SCORES.argmax(axis=1)] == TRUTH) < 0.8
    right = (NAMES[SCORES.argmax(axis=1)] == MULTICLASS["labels"]).mean()
    for minimum, verdict in ((right - 0.01, "pass"), (right + 0.01, "fail")):
        answer = ask("gate", **MULTICLASS, scope="batch", require={"accuracy": minimum}, over=over)
        assert (answer["verdict"], answer["checks"][0]["value"]) == (verdict, approx(right))
    averages = [answer["estimate"][name]["accuracy"]["value"] for name in ("overall", "macro", "weighted")]
    assert averages == approx([right] * 3)


def test_accuracy_is_asked_of_the_model_beside_a_minimum_for_each_class():
    for require, verdict in (
        ({"accuracy": 0.1, "recall": 0.1}, "pass"),
        ({"accuracy": 0.99, "recall": 0.1}, "fail"),
        ({"accuracy": 0.1, "recall": 0.99}, "fail"),
    ):
        answer = ask("gate", **MULTICLASS, scope="batch", require=require)
        assert answer["verdict"] == verdict
        assert [check["metric"] for check in answer["checks"]] == ["accuracy"]
        assert {check["metric"] for own in answer["categories"] for check in own["checks"]} == {"recall"}


def test_a_drop_in_accuracy_is_one_in_the_share_of_right_items():
    labels = np.arange(2000) % 10
    decisions = np.where(np.arange(2000) < 60, (labels + 1) % 10, labels)
    request = {
        "decisions": decisions,
        "labels": labels,
        "baseline": {"decisions": labels},
        "classes": list(range(10)),
    }
    answer = ask("gate", **request, sampling="random", max_drop={"accuracy": 0.02})
    (check,) = answer["checks"]
    assert (answer["verdict"], check["value"]) == ("fail", approx(-0.03))
    assert check["low"] == approx(-beta.ppf(0.95, 61, 1940), rel=0.05)


def test_following_the_advice_on_accuracy_gives_a_pass():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=6000)
    request = {
        "decisions": np.where(rng.random(6000) < 0.9, labels, (labels + 1) % 4),
        "classes": list(range(4)),
    }
    request["require"] = {"accuracy": 0.86}
    step = ask("gate", **request, labels=labelled(labels, np.arange(30)), sampling="random")["next_step"]
    settings = {name: step[name] for name in ("budget", "stopping", "confidence")}
    plan = ask("plan", **request, **settings)
    answers = labelled(labels, [item["id"] for item in plan["items"]])
    assert len(plan["items"]) < 3000
    assert ask("gate", **request, plan=plan["plan"], labels=answers)["verdict"] == "pass"


def test_multilabel_scores_sent_as_multiclass_get_a_notice():
    assert "not_multiclass" in codes(ask("estimate", classes=["a", "b"], scores=[[0.9, 0.8]]))
    assert "not_multiclass" not in codes(ask("estimate", **MULTICLASS))


def test_without_labels_accuracy_is_the_mean_top_probability():
    batch = {"classes": NAMES, "scores": SCORES}
    answer = ask("estimate", **batch)
    assert answer["accuracy"]["value"] == approx(SCORES.max(axis=1).mean())
    assert_alike(ask("estimate", **batch | {"scores": LOGITS + 100}, scale="logit"), answer)


@pytest.mark.parametrize("route", ROUTES)
def test_multilabel_is_a_category_per_class(route):
    own = {"ant": {"threshold": 0.2}}
    categories = {
        name: {"scores": SCORES[:, at], "labels": TAGGED[:, at]} | own.get(name, {})
        for at, name in enumerate(NAMES.tolist())
    }
    assert ask_any(route, **MULTILABEL, categories=own) == ask_any(
        route, categories=categories, ids=np.arange(len(SCORES))
    )


def test_dense_sparse_null_and_skipped_class_labels():
    sparse = sampled(TRUTH.astype(object), 120)
    sparse["value"][:5] = "skip"
    dense = np.full(len(TRUTH), None)
    dense[sparse["index"]] = sparse["value"]
    one, other = (
        ask("estimate", **MULTICLASS | {"labels": each}, sampling="random") for each in (dense, sparse)
    )
    assert one == other
    assert {(each["labeled"], each["skipped"]) for each in one["categories"]} == {(115, 5)}


def test_an_empty_list_is_a_label_and_a_class_may_be_named_skip():
    batch = {"classes": ["skip", "play"], "scores": [[0.9, 0.1]] * 3, "task": "multilabel"}
    first, _ = ask("estimate", **batch, labels=[[], "skip", None])["categories"]
    assert (first["labeled"], first["skipped"]) == (2, 0)


def test_a_plan_and_calibrators_serve_a_multiclass_model():
    batch = MULTICLASS | {"labels": None, "scope": "batch", "confidence": 0.999}
    planned = ask("plan", **batch, budget=150)
    labels = labelled(TRUTH, [item["id"] for item in planned["items"]])
    fitted = {
        each["name"]: {"calibrator": each["calibrator"]}
        for each in ask("calibrate", **MULTICLASS)["categories"]
    }
    truth = np.mean(NAMES[SCORES.argmax(axis=1)] == TRUTH)
    for fields, basis in (
        ({"plan": planned["plan"], "labels": labels}, "labels"),
        ({"categories": fitted}, "reference"),
        ({"reference": {"scores": SCORES, "labels": TRUTH}}, "reference"),
    ):
        answer = ask("estimate", **batch | fields)
        assert answer["overall"]["basis"] == basis
        assert truth - 0.22 < answer["accuracy"]["low"] < truth < answer["accuracy"]["high"] < truth + 0.2


def test_a_class_may_have_its_own_minimum_and_a_baseline_is_a_matrix_too():
    batch = MULTICLASS | {"scope": "batch", "require": {"f1": 0.4}}
    answer = ask("gate", **batch, categories={"bee": {"require": {"recall": 1}}})
    assert [each["verdict"] for each in answer["categories"]] == ["pass", "pass", "pass", "fail"]
    perfect = {"scores": (TRUTH[:, None] == NAMES).astype(int)}
    verdicts = [
        ask("gate", **batch, baseline=each, max_drop={"f1": 0})["verdict"]
        for each in ({"scores": SCORES}, perfect)
    ]
    assert verdicts == ["pass", "fail"]


@pytest.mark.parametrize(
    ("fields", "pointer", "words"),
    [
        ({"classes": ["a", "a"]}, "/classes", "classes_invalid"),
        ({"classes": [1, "1"]}, "/classes", "classes_invalid"),
        ({"classes": ["a"], "scores": [[1]]}, "/classes", "classes_invalid"),
        ({"classes": ["a", "b", "c"]}, "/scores", "scores_shape"),
        ({"scores": [0.7, 0.3]}, "/scores", "scores_shape"),
        ({"scores": [[0.7, 0.3], [1]]}, "/scores/1", "row_length"),
        ({"scores": [[0.7, 0.3], [70, 30]]}, "/scores/1/0", "not_probability"),
        ({"scores": [[0.7, 0.3], [0.5, None]]}, "/scores/1/1", "entry_type"),
        ({"probabilities": [[0.3, 0.7]]}, "/probabilities", "scores_and_probabilities"),
        (
            {"scores": None, "probabilities": [[0.3, 0.7]], "scale": "logit"},
            "/probabilities",
            "scores_and_probabilities",
        ),
        ({"labels": ["c"]}, "/labels/0", "class_unknown"),
        ({"labels": [0]}, "/labels/0", "class_unknown"),
        ({"labels": {"index": [0], "value": ["c"]}}, "/labels/value/0", "class_unknown"),
        ({"labels": ["a", "b"]}, "/labels", "length_differs"),
        ({"labels": [["a", "b"]]}, "/labels/0", "class_unknown"),
        ({"labels": [[1, 0]], "task": "multilabel"}, "/labels/0", "class_unknown"),
        ({"labels": [[1, 1]], "task": "multilabel", "classes": [0, 1]}, "/labels/0", "list_of_bits"),
        ({"threshold": 0.4}, "/threshold", "threshold_for_classes"),
        ({"decisions": [1]}, "/decisions/0", "decision_number"),
        ({"categories": {"c": {}}}, "/categories/c", "class_unknown"),
        ({"categories": {"a": {"scores": [1]}}}, "/categories/a/scores", "not_per_class"),
        (
            {"categories": {"a": {"threshold": 7}}, "task": "multilabel"},
            "/categories/a/threshold",
            "threshold_invalid",
        ),
        ({"reference": {"scores": [0.5], "labels": ["a"]}}, "/reference/scores", "scores_shape"),
    ],
)
def test_refusals(fields, pointer, words):
    fault = refusal("estimate", **{"classes": ["a", "b"], "scores": [[0.7, 0.3]]} | fields)
    assert fault.pointer == pointer
    assert words == fault.code
