"""Items that belong together."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013

from benchmarks.drawn_sets import clustered
from tests.asking import ask, assert_alike, codes, labelled, only, refusal, sampled

POPULATION = clustered(10, 0.3, clusters=5000)
FIELDS, LABELS = POPULATION.draw(np.random.default_rng(0), 200)
SCORES, CLUSTERS = FIELDS["scores"], FIELDS["clusters"]
WHOLE = {"labels": LABELS, "sampling": "random"}
EVIDENCE = {
    "every label": WHOLE,
    "some labels": {"labels": sampled(LABELS, 600), "sampling": "random"},
    "a reference": {"reference": {"scores": SCORES, "labels": LABELS}},
    "scores alone": {},
}


def width(found, metric="f1"):
    own = found[metric] if metric in found else found["metrics"][metric]
    return own["high"] - own["low"]


@pytest.mark.parametrize("scope", ["future", "batch"])
@pytest.mark.parametrize("evidence", EVIDENCE)
def test_clusters_of_one_give_the_answer_without_clusters(evidence, scope):
    request = {"scores": SCORES, "scope": scope, "metrics": ["roc_auc"], **EVIDENCE[evidence]}
    alone = only("estimate", **request, clusters=[f"u{at}" for at in range(2000)])
    assert (alone["clusters"], alone["effective_items"]) == (2000, 2000)
    assert_alike(alone, only("estimate", **request), ignore=["clusters", "effective_items"], within=1e-12)


@pytest.mark.parametrize("evidence", EVIDENCE)
def test_clusters_widen_the_bounds_and_leave_the_values(evidence):
    request = {"scores": SCORES, "metrics": ["roc_auc"], **EVIDENCE[evidence]}
    plain, own = (only("estimate", **request, **more)["best"] for more in ({}, {"clusters": CLUSTERS}))
    assert own["f1"]["value"] == approx(plain["f1"]["value"])
    assert all(width(own, each) > 1.2 * width(plain, each) for each in ("f1", "roc_auc"))


def test_a_references_own_clusters_widen_its_bounds():
    def by(**more):
        return only(
            "estimate", scores=np.tile(SCORES, 20), reference={"scores": SCORES, "labels": LABELS} | more
        )

    assert width(by(clusters=CLUSTERS)["best"]) == approx(10**0.5 * width(by()["best"]), rel=0.25)


def test_a_calibrator_remembers_that_its_labels_were_clustered():
    stored = only("calibrate", scores=SCORES, clusters=CLUSTERS, **WHOLE)["calibrator"]
    reference = {"scores": SCORES, "labels": LABELS, "clusters": CLUSTERS}
    by_calibrator = only("estimate", scores=SCORES, calibrator=stored)
    assert stored["labeled"] == 200
    assert_alike(by_calibrator["best"], only("estimate", scores=SCORES, reference=reference)["best"])


def test_copies_of_an_item_are_worth_one():
    few = {"scores": SCORES[:300], "labels": LABELS[:300]}
    copies = {name: np.repeat(each, 8) for name, each in few.items()}
    found = only("estimate", **copies, sampling="random", clusters=np.repeat(np.arange(300), 8))
    exact = only("estimate", **few, sampling="random")["best"]
    assert (found["clusters"], found["effective_items"]) == (300, approx(300))
    assert all(
        found["best"][each] == approx(exact[each], abs=0.008) for each in ("precision", "recall", "f1")
    )


def test_effective_items_follow_the_correlation():
    def effective(correlation):
        fields, labels = clustered(10, correlation, clusters=5000).draw(np.random.default_rng(0), 2000)
        return only("estimate", **fields, labels=labels, sampling="random")["effective_items"]

    assert effective(0) > 18_000
    assert 20_000 / (1 + 9 * 0.3) < effective(0.3) < 20_000 / (1 + 9 * 0.2)


def test_names_and_order_of_rows_do_not_matter():
    order = np.random.default_rng(1).permutation(2000)
    shuffled = {"scores": SCORES[order], "labels": LABELS[order], "clusters": CLUSTERS[order].astype(str)}
    assert_alike(only("estimate", **shuffled, sampling="random"), only("estimate", **FIELDS, **WHOLE))


def test_in_a_batch_items_drawn_one_by_one_need_no_correction():
    request = {"scores": SCORES, "scope": "batch", **EVIDENCE["some labels"]}
    assert_alike(only("estimate", **request, clusters=CLUSTERS)["best"], only("estimate", **request)["best"])


@pytest.mark.parametrize("each", [10, 6])
def test_labels_that_gather_in_clusters_are_taken_as_drawn_by_cluster(each):
    rows = np.flatnonzero((CLUSTERS < 60) & (np.arange(2000) % 10 < each))
    request = {"scores": SCORES, "scope": "batch", "labels": labelled(LABELS, rows), "sampling": "random"}
    found = only("estimate", **request, clusters=CLUSTERS)
    assert found["best"]["basis"] == "labels"
    assert width(found["best"]) > 1.5 * width(only("estimate", **request)["best"])


def test_a_baseline_and_slices_are_bounded_by_cluster():
    request = {**WHOLE, "scores": SCORES, "slices": {"half": CLUSTERS % 2}}
    request["baseline"] = {"decisions": (SCORES >= 0.5) ^ (CLUSTERS % 10 == 0)}
    plain, own = only("estimate", **request), only("estimate", **request, clusters=CLUSTERS)
    assert width(own["difference"]) > 2 * width(plain["difference"])
    assert width(own["slices"][0]["best"]) > 1.5 * width(plain["slices"][0]["best"])


def test_an_average_of_copies_is_no_surer_than_one_of_them():
    copy = {"scores": SCORES, "labels": LABELS}
    answer = ask("estimate", categories=dict.fromkeys("abcd", copy), clusters=CLUSTERS, sampling="random")
    own = answer["categories"][0]["best"]["f1"]
    assert [answer[each]["f1"] for each in ("overall", "macro")] == [approx(own, abs=1e-6)] * 2


def test_an_average_of_independent_categories_is_surer():
    drawn = (POPULATION.draw(np.random.default_rng(seed), 200) for seed in range(6))
    categories = {
        str(at): {"scores": own["scores"], "labels": labels} for at, (own, labels) in enumerate(drawn)
    }
    answer = ask("estimate", categories=categories, clusters=CLUSTERS, sampling="random")
    assert width(answer["macro"]) < 0.75 * min(width(each["best"]) for each in answer["categories"])


def test_the_matrix_certifies_less():
    def certified(**more):
        return only("matrix", scores=SCORES, **WHOLE, **more, min_precision=0.7)["advice"]["certified"][
            "recall"
        ]

    assert certified(clusters=CLUSTERS) < certified() - 0.03


def test_advice_counts_clusters_and_works():
    goal = {"require": {"f1": POPULATION.f1 - 0.04}}
    fields, labels = POPULATION.draw(np.random.default_rng(3), 100)
    answer = ask("gate", **fields, labels=labels, sampling="random", **goal)
    step = answer["next_step"]
    assert (step["action"], step["stopping"], step["items"]) == ("more_items", None, 10 * step["clusters"])
    assert f" {step['clusters']:,} " in answer["summary"]
    fields, labels = POPULATION.draw(np.random.default_rng(4), step["clusters"])
    again = ask("gate", **fields, labels=labels, sampling="random", **goal, confidence=step["confidence"])
    assert again["verdict"] == "pass"
    assert again["max_cluster_items"] == 10


def test_a_partly_labelled_batch_of_few_clusters_is_told_to_get_more():
    fields, labels = clustered(100, 0.1, clusters=500).draw(np.random.default_rng(0), 15)
    answer = ask("gate", **fields, labels=sampled(labels, 700), sampling="random", require={"f1": 0.75})
    assert answer["next_step"]["action"] == "more_items"
    assert answer["next_step"]["clusters"] > 30
    assert f"{answer['next_step']['clusters']} clusters" in answer["summary"]


@pytest.mark.parametrize("stopping", ["fixed", "anytime"])
def test_a_plan_remembers_its_clusters(stopping):
    answer = ask("plan", **FIELDS, budget=300, require={"f1": 0.6}, stopping=stopping)
    request = {"scores": SCORES, "plan": answer["plan"], "require": {"f1": 0.6}}
    request["labels"] = labelled(LABELS, answer["categories"][0]["indices"])
    assert answer["plan"]["version"] == {"fixed": 2, "anytime": 3}[stopping]
    assert ask("gate", **request, clusters=CLUSTERS)["verdict"] == "pass"
    assert refusal("gate", **request).pointer == "/clusters"
    assert refusal("gate", **request, clusters=np.arange(2000)).pointer == "/clusters"


@pytest.mark.parametrize(
    ("sizes", "said"), [([10] * 200, False), ([1000] + [5] * 200, True), ([250] * 8, True)]
)
def test_a_few_clusters_that_hold_most_items_get_a_notice(sizes, said):
    found = only("estimate", scores=SCORES, **WHOLE, clusters=np.repeat(np.arange(len(sizes)), sizes))
    assert ("few_units" in codes(found)) == said


def test_every_item_needs_a_cluster():
    assert refusal("estimate", scores=[0.1, 0.9], clusters=["a", None]).pointer == "/clusters/1"
    assert refusal("estimate", scores=[0.1, 0.9], clusters=["a"]).pointer == "/clusters"


def test_as_many_labels_in_each_cluster_are_no_random_sample():
    sizes = np.tile([6, 60], 200)
    clusters = np.repeat(np.arange(400), sizes)
    place = np.arange(len(clusters)) - clusters.searchsorted(clusters)
    scores = np.random.default_rng(0).random(len(clusters))
    request = {"scores": scores, "clusters": clusters}
    for each, drawn in ((5, 100), (1, 400)):
        request["labels"] = labelled(scores > 0.4, np.flatnonzero((place < each) & (clusters < drawn)))
        assert "sample_not_random" in codes(only("estimate", **request, sampling="random"))
        chances = drawn / 400 * each / sizes[clusters]
        assert (
            only("estimate", **request, sampling="weighted", inclusion_probabilities=chances)["best"]["basis"]
            == "labels"
        )
    for rows in (clusters < 100, np.random.default_rng(1).random(len(clusters)) < 0.02):
        request["labels"] = labelled(scores > 0.4, np.flatnonzero(rows))
        assert "sample_not_random" not in codes(only("estimate", **request, sampling="random"))


@pytest.mark.parametrize("seed", range(4))
def test_a_queue_is_not_given_up_for_a_correlation_that_nothing_has_shown(seed):
    fields, labels = clustered(10, errors=0.03, clusters=5000).draw(np.random.default_rng(seed), 600)
    goal = fields | {"require": {"f1": 0.88}}
    answer = ask("plan", **goal, budget=200)
    labels = labelled(labels, answer["categories"][0]["indices"])
    assert (ask("gate", **goal, plan=answer["plan"], labels=labels)["next_step"] or {}).get(
        "action"
    ) != "more_items"


def test_a_missing_name_is_no_cluster_and_a_point_makes_no_other():
    assert refusal("estimate", scores=[0.1, 0.9], clusters=["a", "NA"]).pointer == "/clusters/1"
    assert only("estimate", scores=[0.1] * 5, clusters=[7, "7", "7.0", 7.0, "7.5"])["clusters"] == 2


def test_advice_on_slices_alone_reads_as_a_sentence():
    answer = ask("gate", **FIELDS, **WHOLE, require={"f1": 0.7}, slices={"s": CLUSTERS < 30})
    assert answer["verdict"] == "undecided"
    assert "None" not in answer["summary"]
