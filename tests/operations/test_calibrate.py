"""/v1/calibrate against scikit-learn, and against section 4 of Schütze, Velipasaoglu and Pedersen (2006)."""

import json

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.special import expit, logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, precision_recall_fscore_support

from tests.asking import ask, assert_alike, codes, only, population, refusal, sampled, values

CHANCES, TRUTH = population(1500)
SCORES = expit(2.5 * logit(CHANCES) + 1).clip(1e-9, 1 - 1e-9)
MARGINS = logit(SCORES) / 7
LABELLED = {"scores": SCORES, "labels": TRUTH, "sampling": "random"}
METHODS = ["auto", "isotonic", "platt", "beta"]


def probabilities(**fields):
    return np.array(only("calibrate", **fields, include_probabilities=True)["probabilities"])


def logistic(rows, targets):
    """An unpenalised fit to targets that may lie between 0 and 1."""
    classes, weights = np.repeat([1, 0], len(rows)), np.concatenate([targets, 1 - targets])
    model = LogisticRegression(C=np.inf, tol=1e-11, max_iter=1000).fit(
        np.vstack([rows, rows]), classes, weights
    )
    return lambda others: model.predict_proba(others)[:, 1]


def platts_targets(labels):
    return np.where(labels, (labels.sum() + 1) / (labels.sum() + 2), 1 / ((1 - labels).sum() + 2))


@pytest.mark.parametrize("scores", [SCORES, SCORES.round(1)], ids=["distinct", "tied"])
def test_isotonic_is_scikit_learns(scores):
    calibrator = only("calibrate", **LABELLED | {"scores": scores}, method="isotonic")["calibrator"]
    later = np.linspace(0, 1, 501)
    right = IsotonicRegression(out_of_bounds="clip").fit(scores, TRUTH).predict(later)
    assert probabilities(scores=later, calibrator=calibrator) == approx(right, abs=1e-9)


@pytest.mark.parametrize(
    ("scale", "scores"), [("probability", SCORES), ("logit", 7 * MARGINS), ("margin", MARGINS)]
)
def test_platt_is_scikit_learns(scale, scores):
    model = LogisticRegression().fit(MARGINS[:, None], TRUTH)
    right = CalibratedClassifierCV(FrozenEstimator(model), method="sigmoid").fit(MARGINS[:, None], TRUTH)
    found = probabilities(**LABELLED | {"scores": scores}, scale=scale, method="platt")
    assert found == approx(right.predict_proba(MARGINS[:, None])[:, 1], abs=1e-4)


def test_beta_is_a_logistic_fit_on_both_logarithms():
    rows = np.column_stack([np.log(SCORES), -np.log1p(-SCORES)])
    assert probabilities(**LABELLED, method="beta") == approx(
        logistic(rows, platts_targets(TRUTH))(rows), abs=1e-4
    )


def test_auto_mends_bad_scores_and_leaves_good_ones_alone():
    assert np.abs(probabilities(**LABELLED) - CHANCES).mean() < np.abs(SCORES - CHANCES).mean() / 4
    good = [population(500, seed) for seed in range(20)]
    assert sum((probabilities(scores=scores, labels=labels) == scores).all() for scores, labels in good) >= 17


def test_after_is_measured_out_of_sample():
    noise = LABELLED | {"scores": np.random.default_rng(3).random(200), "labels": TRUTH[:200]}
    found = only("calibrate", **noise, method="isotonic", include_probabilities=True)
    assert found["before"]["brier"] == approx(brier_score_loss(TRUTH[:200], noise["scores"]))
    assert found["after"]["brier"] > brier_score_loss(TRUTH[:200], found["probabilities"]) + 1e-3


def test_a_fit_is_weighted_by_the_design():
    batch = {"scores": [0.5] * 1000, "strata": [0] * 100 + [1] * 900, "sampling": "stratified"}
    found = probabilities(**batch, labels=[1] * 100 + [0] * 50 + [None] * 850, method="isotonic")
    assert found == approx(0.1)


@pytest.mark.parametrize("scope", ["future", "batch"])
@pytest.mark.parametrize("threshold", [0.5, 0.9])
def test_a_stored_calibrator_stands_for_its_reference(scope, threshold):
    calibrator = only("calibrate", **LABELLED, threshold=threshold)["calibrator"]
    assert (calibrator["version"], calibrator["basis"], calibrator["threshold"]) == (
        1,
        "reference",
        threshold,
    )
    assert len(json.dumps(calibrator)) < 10_000
    batch = {"scores": SCORES[:700] ** 1.2, "scope": scope, "threshold": threshold}
    stored = ask("estimate", **batch, calibrator=calibrator)
    assert stored["overall"]["method"] == "calibrated"
    assert_alike(stored, ask("estimate", **batch, reference={"scores": SCORES, "labels": TRUTH}))


def test_a_reference_is_fitted_in_place_of_the_batchs_labels():
    found = only("calibrate", scores=[0.5], labels=[1], reference={"scores": SCORES, "labels": TRUTH})
    assert found["calibrator"] == only("calibrate", **LABELLED)["calibrator"]
    assert "labels_ignored" in codes(found)


@pytest.mark.parametrize("sampling", ["selected", None])
def test_a_calibrator_from_selected_labels_has_basis_scores_wherever_it_goes(sampling):
    found = only("calibrate", scores=SCORES, labels=sampled(TRUTH, 500), sampling=sampling)
    assert found["before"]["biased"]
    assert found["after"]["biased"]
    batch = {"scores": SCORES, "calibrator": found["calibrator"]}
    category = only("estimate", **batch)
    assert category["best"]["basis"] == ask("matrix", **batch)["basis"] == "scores"
    assert "calibrator_biased" in codes(category) & codes(found)
    assert ask("gate", **batch, require={"f1": 0.3}, trust="reference")["verdict"] == "undecided"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("scores", "labels", "code"),
    [
        ([0.2, 0.4, 0.9], [1, 1, 1], "one_class"),
        ([0.2, 0.4, 0.9], [0, 0, 0], "one_class"),
        ([0.7], [1], "one_class"),
        ([0.1, 0.2, 0.8, 0.9], [0, 0, 1, 1], "calibrator_separated"),
        ([0.3] * 4, [0, 1, 0, 0], "sampling_assumed"),
    ],
)
def test_degenerate_labels_give_probabilities_and_a_notice(method, scores, labels, code):
    found = only("calibrate", scores=scores, labels=labels, method=method)
    assert code in codes(found)
    applied = probabilities(scores=[0, 0.3, 1], calibrator=found["calibrator"])
    assert ((applied >= 0) & (applied <= 1)).all()


@pytest.mark.parametrize(
    ("change", "fields", "words"),
    [
        ({}, {"scale": "margin"}, "calibrator_scale"),
        ({}, {"decisions": [1]}, "calibrator_decisions"),
        ({}, {"reference": {"scores": [0.5], "labels": [1]}}, "calibrator_and_reference"),
        ({"version": 2}, {}, "version_too_new"),
        ({"coefficients": [1.0]}, {}, "stored_invalid"),
        ({"flagged": None}, {}, "stored_invalid"),
        ({"slope": 1}, {}, "stored_key_unknown"),
    ],
)
def test_a_calibrator_that_does_not_fit_is_refused(change, fields, words):
    calibrator = only("calibrate", scores=[0.2, 0.7], labels=[0, 1], method="platt")["calibrator"] | change
    fault = refusal("estimate", scores=[0.5], calibrator=calibrator, **fields)
    assert fault.pointer == "/calibrator"
    assert words == fault.code


def active_learner(pool_size=1600, members=12):
    """Margins of a model and of its committee, on a pool and on a training set near the boundary."""
    rng = np.random.default_rng(4)
    pool, training = rng.normal(-0.8, 1, pool_size), rng.normal(0, 0.7, 110)
    pool[:4] = [0.25, -0.25, 0, 0.2500001]
    mixing = rng.normal(0, 0.15, (6, members))
    own, others = (each[:, None] + rng.normal(size=(len(each), 6)) @ mixing for each in (training, pool))
    labels = (rng.random(110) < expit(3 * training)).astype(int)
    training = {"scores": training, "labels": labels, "members": own, "held_out": own[:, 0]}
    return {"scale": "margin", "scores": pool, "members": others, "training": training}


def committee(scores, members):
    """Start from the last member; add the one whose highest correlation with those chosen is lowest."""
    above = sorted(np.flatnonzero(scores >= 0), key=lambda at: scores[at])[:500]
    below = sorted(np.flatnonzero(scores < 0), key=lambda at: -scores[at])[: 1000 - len(above)]
    similarity, chosen = np.corrcoef(members[above + below].T), [members.shape[1] - 1]
    while len(chosen) < 5:
        free = [at for at in range(members.shape[1]) if at not in chosen]
        chosen.append(min(free, key=lambda at: similarity[at, chosen].max()))
    return chosen


def by_the_paper(method, batch):
    """The probability of each pool item."""
    pool, training = batch["scores"], batch["training"]
    known, labels = training["scores"], training["labels"]
    guesses = np.select([pool > 0.25, pool > 0, pool >= -0.25], [1, 2 / 3, 1 / 3], 0)
    if method.startswith("committee"):
        chosen = committee(pool, batch["members"])
        guesses = (batch["members"][:, chosen] > 0).mean(axis=1)
        pool, known = batch["members"][:, chosen].mean(axis=1), training["members"][:, chosen].mean(axis=1)
    if method == "committee":
        return guesses
    if method.endswith("mixed"):
        known, labels = np.concatenate([known, pool]), np.concatenate([labels, guesses])
    return logistic(known[:, None], labels)(pool[:, None])


@pytest.mark.parametrize("method", ["simple", "simple_mixed", "committee", "committee_mixed"])
@pytest.mark.parametrize("pool_size", [1600, 4000])
def test_the_papers_methods(method, pool_size):
    batch = active_learner(pool_size)
    right = by_the_paper(method, batch)
    found = only("calibrate", **batch, method=method, include_probabilities=True)
    assert found["probabilities"] == approx(right, abs=1e-4)
    assert "calibrator_biased" in codes(found)
    if method.startswith("committee"):
        assert found["calibrator"]["members"] == committee(batch["scores"], batch["members"])

    flagged = right > 0.5
    best = only("estimate", **batch | {"training": None}, calibrator=found["calibrator"], decisions=flagged)[
        "best"
    ]
    assert (best["method"], best["basis"]) == ("calibrated", "scores")
    assert best["f1"]["value"] == approx(2 * right[flagged].sum() / (flagged.sum() + right.sum()), abs=1e-4)


def test_a_separated_training_set_is_reported_and_smoothing_tempers_it():
    batch = active_learner()
    training = batch["training"]
    training["labels"] = (training["scores"] > 0).astype(int)
    assert "calibrator_separated" in codes(only("calibrate", **batch, method="simple"))
    right = logistic(training["scores"][:, None], platts_targets(training["labels"]))(
        batch["scores"][:, None]
    )
    assert probabilities(**batch, method="simple", fit="smoothed") == approx(right, abs=1e-4)
    plain = probabilities(**batch, method="simple")
    assert (plain * (1 - plain)).mean() < (right * (1 - right)).mean() / 5


@pytest.mark.parametrize("scale", ["margin", "probability"])
@pytest.mark.parametrize("decisions", [None, [1, 0]])
def test_leave_one_out_counts_the_held_out_decisions(scale, decisions):
    training = active_learner()["training"]
    margins, labels = training["held_out"], training["labels"]
    held_out = {"held_out": margins if scale == "margin" else expit(margins), "labels": labels}
    category = only("estimate", scores=[0.9, 0.1], scale=scale, decisions=decisions, training=held_out)
    found = category["estimates"]["leave_one_out"]
    right = precision_recall_fscore_support(labels, margins >= 0, average="binary")[:3]
    assert list(values(found).values())[:3] == approx(right)
    assert found["basis"] == "scores"
    assert "training_set_biased" in codes(category)


def test_the_share_of_positives_is_the_labels_and_the_curve_is_the_calibrators():
    found = only("calibrate", **LABELLED)
    assert found["positive_share"] == approx(TRUTH.mean())
    assert found["positive_share"] != approx(SCORES.mean())
    scores, drawn = ([each[name] for each in found["curve"]] for name in ("score", "probability"))
    assert (scores[0], scores[-1]) == approx((SCORES.min(), SCORES.max()))
    assert drawn == approx(probabilities(scores=scores, calibrator=found["calibrator"]).tolist())
