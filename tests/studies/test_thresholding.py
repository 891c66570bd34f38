import csv
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

from studies import corpus
from studies.thresholding import learning
from studies.thresholding.clusters import missed_clusters
from studies.thresholding.estimators import estimates
from studies.thresholding.experiment import Classifier, Settings, prepare
from studies.words import tf_idf


@pytest.fixture(scope="module")
def experiment(made_up):
    return prepare(corpus.load(made_up), Settings(trials=1, rounds=12))


@pytest.fixture(scope="module")
def classifier(experiment):
    return next(each for each in experiment.classifiers("uncertainty", "") if each.category == "ship")


def test_each_query_is_the_document_nearest_the_boundary(classifier):
    pool, labels, chosen = classifier.pool.vectors, classifier.labels, classifier.chosen
    assert labels[:10].tolist() == [True] * 5 + [False] * 5
    for size in range(10, 22):
        distances = abs(SVC(kernel="linear").fit(pool[chosen[:size]], labels[:size]).decision_function(pool))
        distances[chosen[:size]] = np.inf
        assert distances[chosen[size]] == pytest.approx(distances.min(), abs=1e-3)


@pytest.mark.parametrize("strategy", ["mixed", "random", "maxmin", "ratio"])
def test_strategies_share_seeds_and_never_ask_twice(experiment, classifier, strategy):
    *_, other = experiment.classifiers(strategy, "")
    assert other.chosen[:10].tolist() == classifier.chosen[:10].tolist()
    assert len(set(other.chosen)) == 22
    assert other.chosen.tolist() != classifier.chosen.tolist()


@pytest.mark.parametrize("rule", ["maxmin", "ratio"])
def test_the_shortlist_finds_what_two_svms_per_document_find(classifier, rule):
    kernel = (classifier.pool.vectors[classifier.chosen] @ classifier.pool.vectors.T).toarray()
    known = kernel[:, classifier.chosen], classifier.labels, np.delete(kernel, classifier.chosen, axis=1)
    assert learning.look_ahead(*known, rule) == learning.look_ahead(*known, rule, shortlist=300)


def test_estimates_and_truths_match_scikit_learn(classifier):
    found = {outcome.method: outcome for outcome in estimates(classifier)}
    training, svm = classifier.pool.vectors[classifier.chosen], SVC(kernel="linear")
    held_out = cross_val_predict(svm, training, classifier.labels, cv=LeaveOneOut())
    flagged = svm.fit(training, classifier.labels).predict(classifier.evaluation.vectors)
    assert found["LOO"].estimate.f1.value == pytest.approx(f1_score(classifier.labels, held_out))
    assert found["LOO"].truth.f1.value == pytest.approx(f1_score(classifier.truth, flagged))
    p = classifier.logistic(100)
    assert found["LR"].estimate.f1.value == pytest.approx(2 * p[p >= 0.5].sum() / (p + (p >= 0.5)).sum())
    assert found["LR"].truth.f1.value == pytest.approx(f1_score(classifier.truth, p >= 0.5))


def test_no_estimate_sees_the_labels_of_eval(classifier):
    flipped = replace(classifier.evaluation, labels={"ship": ~classifier.truth})
    for one, other in zip(
        estimates(classifier), estimates(replace(classifier, evaluation=flipped)), strict=True
    ):
        assert one.estimate == other.estimate
        assert one.truth != other.truth


def test_k_means_names_a_cluster_that_training_never_met(experiment):
    pool, barge = experiment.pool, experiment.stems.index("barg")
    without = np.flatnonzero(pool.vectors[:, barge].toarray().ravel() == 0)
    blind = Classifier("ship", 1, pool, experiment.evaluation, without[:150])
    (cluster,) = missed_clusters(blind, seed=0, count=1)
    hidden = 300 - len(without)
    assert {(experiment.stems[at], n) for at, n in cluster.new_terms[:2]} == {
        ("barg", hidden),
        ("canal", hidden),
    }
    assert cluster.margin < 0 < cluster.distance <= 2**0.5


@pytest.mark.slow
def test_the_whole_study_on_made_up_text(study, made_up, tmp_path):
    options = "--trials", "2", "--rounds", "6", "--draws", "1", "--budget", "40", "--budget", "300"
    result, tables = study("thresholding", made_up, *options)
    assert result.stdout == f"{tmp_path / 'report.md'}\n"
    assert "Estimators: 4 of 4" in result.stderr
    assert len(tables["Support vector machine active learning"]) == 3
    assert {row[1] for row in tables["Random and active sampling"]} == {"Active", "Half and half", "Random"}
    assert len(list(tmp_path.glob("*.png"))) == 4

    with (tmp_path / "estimators.csv").open() as file:
        errors = [
            float(r["estimate"]) - float(r["truth"]) for r in csv.DictReader(file) if r["method"] == "C"
        ]
    bias = next(row for row in tables["Table 1"] if row[0] == "F: bias")
    assert int(bias[4].replace("−", "-")) == round(100 * np.mean(errors))

    # 300 labels are all of EVAL, so nothing is left to estimate.
    whole = [row for row in tables["With further labels"] if row[0].startswith("300")]
    assert [(row[2], row[7]) for row in whole] == [("0.0", "0")] * 3


@pytest.mark.parametrize(
    ("option", "words"),
    [(["--category", "wool"], "no category 'wool'"), (["--rounds", "400"], "there are 600")],
)
def test_a_study_that_the_data_cannot_bear_is_refused(study, made_up, option, words):
    result, _ = study("thresholding", made_up, *option)
    assert result.exit_code == 2
    assert words in result.stderr


def test_a_corpus_of_vectors_serves_the_first_study_only(study, made_up, monkeypatch):
    texts = corpus.load(made_up)
    monkeypatch.setattr(corpus, "rcv1", lambda: corpus.Corpus(texts.labels, vectors=tf_idf(texts.texts)[0]))
    options = "--trials", "1", "--rounds", "2", "--part", "estimators", "--part", "clusters"
    assert (
        study("thresholding", "rcv1", *options)[1]["Table 1"]
        == study("thresholding", made_up, *options)[1]["Table 1"]
    )
    assert "only vectors" in study("keywords", "rcv1")[0].stderr
