"""A model that is bad just where the design sees poorly gets no pass."""

import numpy as np
import pytest
from scipy.special import expit

import fhat

RANDOM = {"sampling": "random"}


def passes(gate, trials=20):
    return sum(gate(np.random.default_rng(seed)).verdict == "pass" for seed in range(trials))


def test_a_heavy_cluster_may_be_missing_from_a_slice():
    def gate(rng):
        is_german, weights = rng.random(600) < 0.07, np.where(rng.random(600) < 0.03, 20.0, 1.0)
        labels, user = rng.integers(2, size=600), np.arange(600).repeat(10)
        decisions = labels ^ (is_german & (weights > 1))  # The accuracy in German is 0.62.
        columns = {"decisions": decisions[user], "labels": labels[user], "weights": weights[user]}
        slices = {"language": np.where(is_german, "de", "en")[user]}
        return fhat.gate(**columns, clusters=user, slices=slices, require={"accuracy": 0.8}, **RANDOM)

    assert passes(gate) <= 1


def test_a_whole_cluster_may_lie_in_a_slice_that_has_little_of_the_others():
    def gate(rng):
        user, labels = np.arange(100).repeat(20), rng.integers(2, size=2000)
        is_fan = (rng.random(100) < 0.01)[user]
        slices = {"topic": np.where(is_fan | (rng.random(2000) < 0.05), "x", "other")}  # In x it is 0.83.
        columns = {"decisions": labels ^ is_fan, "labels": labels, "clusters": user, "slices": slices}
        return fhat.gate(**columns, require={"accuracy": 0.85}, **RANDOM)

    assert passes(gate) <= 1


def test_a_weighted_mean_on_a_reference_has_an_upper_bound():
    def draw(rng, size):
        labels = rng.random((size, 3)) < 0.3
        return expit(2.5 * (labels - 0.5) + rng.normal(0, 1.3, (size, 3))), labels

    def gate(rng):
        (scores, truth), reference = draw(rng, 2000), draw(rng, 300)
        missed = np.average((truth & (scores < 0.5)).mean(axis=0), weights=truth.sum(axis=0))
        fields = {"classes": list("abc"), "task": "multilabel", "scope": "batch", "trust": "reference"}
        fields["reference"] = {"scores": reference[0], "labels": reference[1].astype(int)}
        return fhat.gate(scores, at_most={"missed": missed - 0.001}, over="weighted", **fields)

    assert passes(gate) <= 1


@pytest.mark.parametrize("way", ["reference", "spot check", "calibrator", "calibrator of a sample"])
def test_a_references_ignored_items_may_be_in_the_batch_too(way):
    def draw(rng, size):
        is_junk, scores = rng.random(size) < 0.5, rng.random(size)
        labels = np.where(is_junk, -100, rng.random(size) < scores)
        return {"scores": np.where(is_junk, 0.95 + scores / 20, scores), "labels": labels}

    def gate(rng):  # Among the others, the precision is 0.75.
        fields = {"reference": draw(rng, 3000), "ignore_label": -100, "trust": "reference"}
        batch = draw(rng, 5000)
        if way == "spot check":
            fields["labels"] = {"index": np.arange(10), "value": batch["labels"][:10]}
        if way == "calibrator of a sample":
            labels = fields["reference"]["labels"]
            fields["reference"]["labels"] = np.where((labels < 0) | (rng.random(3000) < 0.4), labels, np.nan)
        if way.startswith("calibrator"):
            fields["calibrator"] = fhat.calibrate(**fields.pop("reference"), ignore_label=-100, **RANDOM)
        return fhat.gate(batch["scores"], require={"precision": 0.8}, **fields)

    assert passes(gate, 3) == 0


def reviewed(size, share, first, **more):
    labels = np.arange(size) % 2
    scores = np.where(np.arange(size) < share * size, 0.5, 0.1 + 0.8 * labels)
    return {"scores": scores, "labels": labels, "ids": first + np.arange(size), **more}


@pytest.mark.parametrize(
    ("categories", "rate"),
    [
        (
            {
                "a": reviewed(2000, 0.01, 0, weights=[1] * 2000),
                "b": reviewed(400, 0.3, 5000, weights=[100] * 400),
            },
            12020 / 42000,
        ),
        ({name: reviewed(800, 0, 0) for name in "abcde"} | {"z": reviewed(400, 0.5, 5000)}, 200 / 1200),
        ({"a": reviewed(600, 0.1, 0, weights=[300] * 600), "b": reviewed(400, 0.3, 5000)}, 180 / 1000),
    ],
    ids=["weights", "ids with more rows than others", "weights of one alone"],
)
def test_the_share_in_review_is_of_items_by_their_weights(categories, rate):
    answer = fhat.estimate(categories=categories, review=[0.4, 0.6], **RANDOM)
    assert answer.review_rate.value == pytest.approx(rate)


def test_an_averages_slice_has_the_items_of_all_categories():
    language, labels = np.repeat(["en", "de"], [400, 20]), np.arange(420) % 2
    own = {"decisions": labels ^ (language == "de"), "labels": labels, "slices": {"language": language}}
    categories = {f"c{at}": own | {"ids": 1000 * at + np.arange(420)} for at in range(10)}
    answer = fhat.gate(categories=categories, over="micro", require={"f1": 0.9}, min_slice_items=50, **RANDOM)
    assert answer.verdict == "fail"


def test_the_share_in_review_has_slices_that_follow_the_category_in_any_order():
    categories = {
        name: reviewed(size, 0.1, 0, weights=[weight] * size, slices={"team": [name] * size})
        for name, size, weight in (("a", 600, 1), ("b", 400, 9))
    }
    fields = {"review": [0.4, 0.6], "at_most": {"review_rate": 0.3}, **RANDOM}
    one, other = (fhat.gate(categories=dict(list(categories.items())[::way]), **fields) for way in (1, -1))
    assert one.verdict == other.verdict == "pass"
    assert one.checks[0].value == pytest.approx(other.checks[0].value)


def test_a_slice_with_one_item_of_each_cluster_may_get_a_whole_one():
    labels, slices = np.arange(2000) % 3 % 2, {"turn": np.where(np.arange(2000) % 20, "later", "first")}
    columns = {"decisions": labels, "labels": labels, "clusters": np.arange(100).repeat(20), "slices": slices}
    assert fhat.gate(**columns, require={"accuracy": 0.85}, **RANDOM).verdict == "undecided"


@pytest.mark.parametrize("design", ["weighted", "clusters"])
def test_padding_is_not_taken_for_drawn_items(design):
    def gate(rng, **more):
        size, truth = 40_000, rng.random(40_000) < 0.05
        is_padding = rng.random(size) < {"weighted": 0.03, "clusters": 0.1}[design]
        flagged = (rng.random(size) < np.where(truth, 0.75, 0.005)) & ~is_padding
        chances, clusters = np.where(flagged, 0.5, 0.03), np.arange(size) // 20
        if design == "weighted":
            is_drawn, fields = (
                rng.random(size) < chances,
                {"sampling": design, "inclusion_probabilities": chances},
            )
        else:
            is_drawn, fields = (rng.random(size) < 0.1)[clusters], {"clusters": clusters, **RANDOM}
        fields["labels"] = np.where(is_padding, -100, np.where(is_drawn, truth, np.nan))
        scores = (flagged + rng.random(size)) / 2
        return fhat.gate(scores, ignore_label=-100, **fields, **({"require": {"recall": 0.76}} | more))

    assert passes(gate, 6) == 0
    settled = gate(np.random.default_rng(0), ignored_items="padding").categories[0].checks[0]
    assert settled.low < 0.75 < settled.high


def test_a_log_of_reviewed_items_is_no_sample_for_one_blank():
    flagged, labels = np.arange(2000) < 1000, np.where(np.arange(2000) < 1030, 1.0, 0.0)
    labels[-1] = np.nan
    fields = {"sampling": "weighted", "inclusion_probabilities": np.where(flagged, 1, 0.05)}
    with pytest.raises(fhat.InputError) as caught:
        fhat.gate(decisions=flagged, labels=labels, require={"recall": 0.9}, **fields)
    assert caught.value.faults[0].code == "unlabelled_missing"


@pytest.mark.parametrize("over", ["micro", "weighted"])
def test_sets_by_class_count_by_their_prevalences_and_not_their_sizes(over):
    def category(size, recall, prevalence):
        labels = np.arange(size) % 2
        return {
            "decisions": labels * (np.arange(size) < recall * size),
            "labels": labels,
            "prevalence": prevalence,
        }

    categories = {"a": category(10_000, 0.98, 0.02), "b": category(600, 0.6, 0.05)}
    answer = fhat.gate(categories=categories, sampling="by_class", over=over, require={"recall": 0.85})
    assert (answer.verdict, answer.checks[0].value) == (
        "fail",
        pytest.approx((0.02 * 0.98 + 0.05 * 0.6) / 0.07),
    )


@pytest.mark.parametrize("design", ["weighted", "band", "strata"])
def test_hard_items_that_are_left_blank_flatter_no_model(design):
    rng = np.random.default_rng(0)
    scores, is_second = rng.random(6000), np.arange(6000) >= 3000
    is_hard = rng.random(6000) < (np.where(is_second, 0.4, 0.02) if design == "strata" else 0.12)
    labels = np.where(is_hard, np.nan, scores >= 0.5)
    if design == "weighted":
        fields = {"labels": labels, "sampling": design, "inclusion_probabilities": np.full(6000, 0.97)}
    elif design == "band":
        fields = {
            "labels": np.where(abs(scores - 0.5) < 0.15, np.nan, labels),
            "review": [0.35, 0.65],
            **RANDOM,
        }
    else:
        fields = {"labels": {"index": np.arange(0, 6000, 10), "value": labels[::10]}, "blank_labels": "skip"}
        fields |= {"sampling": "stratified", "strata": is_second * 1}
    assert fhat.gate(scores, require={"accuracy": 0.95}, **fields).verdict == "undecided"


def test_a_category_may_be_missing_from_a_slice_by_chance():
    def gate(rng, scope="future"):
        categories = {}
        for name, size, share in (("a", 2000, 0.3), ("b", 2000, 0.3), ("z", 150, 0.002)):
            labels, is_german = rng.integers(2, size=size), rng.random(size) < share
            decisions = labels ^ (is_german & (name == "z"))  # The macro recall in German is 2/3.
            slices = {"language": np.where(is_german, "de", "en")}
            categories[name] = {"decisions": decisions, "labels": labels, "slices": slices}
        return fhat.gate(categories=categories, over="macro", require={"recall": 0.85}, scope=scope, **RANDOM)

    assert passes(gate) == 0
    assert passes(lambda rng: gate(rng, "batch")) > 10


@pytest.mark.parametrize("limits", [{"require": {"f1": 0.8}}, {"max_gap": {"f1": 0.1}}])
def test_a_macro_average_that_cannot_pass_in_a_slice_advises_another_that_does(limits):
    labels = np.arange(2000) % 2
    everywhere = {"decisions": labels, "labels": labels, "slices": {"region": np.repeat(["a", "b"], 1000)}}
    categories = {
        "x": everywhere,
        "y": everywhere,
        "local": everywhere | {"slices": {"region": ["a"] * 2000}},
    }
    assert fhat.gate(categories=categories, over="macro", **limits, **RANDOM).next_step.action == "options"
    assert fhat.gate(categories=categories, over="micro", **limits, **RANDOM).verdict == "pass"
    strict = {"require": {"f1": 0.9999}, "max_gap": {"f1": 0.1}}
    assert fhat.gate(categories=categories, over="micro", **strict, **RANDOM).verdict == "undecided"
