"""A safeguard on the input holds whichever other feature is in use."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy.special import expit, softmax

import fhat

RANDOM = {"sampling": "random"}
RECALL = {"require": {"recall": 0.9}, **RANDOM}


def sample(size, noise=0.2, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 2, size)
    return (0.3 + 0.4 * labels + rng.normal(0, noise, size)).clip(0.001, 0.999), labels


def codes(answer):
    return {notice.code for category in answer.categories for notice in category.notices}


def refusal(route, *tables, **fields):
    with pytest.raises(fhat.InputError) as caught:
        route(*tables, **fields)
    return caught.value.faults[0].code


SCORES, LABELS = sample(1000)
TABLE = pd.DataFrame({"id": range(1000), "score": SCORES, "label": LABELS})


@pytest.mark.parametrize(("yes", "no"), [("negative", "positive"), ("no", "yes"), (-1, 1)])
def test_a_model_that_never_names_a_positive_class_called_no_finds_nothing(yes, no):
    frame = pd.DataFrame({"decision": no, "label": np.where(LABELS, yes, no)})
    columns = {"decisions": frame["decision"], "labels": frame["label"]}
    for answer in (fhat.estimate(frame, positive=yes), fhat.estimate(**columns, positive=yes)):
        assert answer.categories[0].best.recall.value == 0


def test_marks_say_who_is_of_a_positive_class_called_no_unless_they_are_all_alike():
    asked = {"labels": np.where(LABELS, "negative", "positive"), "positive": "negative", **RECALL}
    assert fhat.gate(decisions=LABELS, **asked).verdict == "pass"
    assert fhat.gate(decisions=np.where(LABELS, "NEG", "POS"), **asked).verdict == "pass"
    assert refusal(fhat.gate, decisions=np.ones(1000, int), **asked) == "positive_unclear"


def three_classes():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 3, 3000)
    return softmax(rng.normal(size=(3000, 3)) + 1.5 * np.eye(3)[truth], axis=1), truth, rng


def test_ignored_labels_in_a_plan_leave_all_classes_the_same_rows():
    scores, truth, rng = three_classes()
    is_junk, labels = rng.random(3000) < 0.1, [None] * 3000
    plan = fhat.plan(scores, classes=[0, 1, 2], budget=600, stopping="fixed")
    for item in plan.items:
        labels[item.id] = "junk" if is_junk[item.id] else int(truth[item.id])
    batch = {"classes": [0, 1, 2], "labels": labels, "plan": plan, "ignore_label": "junk"}
    is_right = (scores.argmax(axis=1) == truth)[(scores.max(axis=1) >= 0.8) & ~is_junk]
    accuracy = fhat.estimate(scores, review=[0, 0.8], **batch).accuracy
    assert accuracy.low < is_right.mean() < accuracy.high
    assert fhat.estimate(scores, metrics=["top_k_accuracy:2"], include_errors=3, **batch).accuracy.value


def test_padding_in_one_class_is_taken_out_of_all():
    scores, truth, _ = three_classes()
    for seed in range(12):
        rng, labels = np.random.default_rng(seed), np.full(3000, None)
        padding = rng.choice(np.flatnonzero(truth == 0), 75, replace=False)
        drawn = rng.choice(np.setdiff1d(np.arange(3000), padding), 400, replace=False)
        labels[padding], labels[drawn] = "junk", truth[drawn]
        answer = fhat.estimate(scores, classes=[0, 1, 2], labels=labels, ignore_label="junk", **RANDOM)
        assert {category.items for category in answer.categories} == {2925}


@pytest.mark.parametrize("how", ["ignored", "weightless", "column", "classes"])
def test_a_baseline_that_was_sorted_by_itself_is_always_noticed(how):
    order, old = np.argsort(SCORES), np.sort(sample(1000, noise=0.08)[0])
    new, labels, is_first = SCORES[order], LABELS[order], np.arange(1000) == 0
    batch = {"scores": new, "labels": labels, "baseline": old} | {
        "ignored": {"labels": np.where(is_first, -100, labels), "ignore_label": -100},
        "weightless": {"weights": 1.0 - is_first},
        "column": {"baseline": old[:, None]},
        "classes": {
            "scores": np.c_[1 - new, new],
            "baseline": np.c_[1 - old, old],
            "classes": [0, 1],
            "positive": 1,
        },
    }[how]
    answer = fhat.gate(**batch, max_drop={"f1": 0.06}, **RANDOM)
    assert (answer.verdict, "rows_unrelated" in codes(answer)) == ("undecided", True)


@pytest.mark.parametrize("classes", [None, ["spam", "ham"]])
@pytest.mark.parametrize(("gaps", "verdict"), [(600, "undecided"), (20, "pass")])
def test_an_invalid_decision_is_no_right_no_beside_classes_either(classes, gaps, verdict):
    labels = np.where(LABELS, "spam", "ham")
    decisions = np.where((np.arange(1000) < gaps) & (labels == "ham"), None, labels)
    asked = {"classes": classes, "positive": "spam", "require": {"accuracy": 0.9}, **RANDOM}
    assert fhat.gate(decisions=decisions, labels=labels, **asked).verdict == verdict


@pytest.mark.parametrize(
    "last",
    [
        {"labels": [*LABELS, -100], "ignore_label": -100},
        {"labels": [*LABELS, 0], "weights": [1] * 1000 + [0]},
    ],
)
def test_a_row_that_does_not_count_does_not_hide_that_all_are_flagged(last):
    assert fhat.gate([*(0.5 + SCORES / 2), 0], **last, **RECALL).verdict == "undecided"


def test_rows_that_a_reference_loses_are_told_of():
    reference = {"scores": SCORES, "labels": np.where(np.arange(1000) < 200, -100, LABELS)}
    assert "items_ignored" in codes(fhat.estimate(SCORES, reference=reference, ignore_label=-100))


def test_a_model_that_gives_confidences_ranks_just_as_well_as_itself():
    model = {"scores": expit(4 * np.abs(SCORES - 0.5) - 0.5), "decisions": SCORES > 0.5}
    answer = fhat.gate(**model, baseline=model, score_of="decision", labels=LABELS, max_drop={"roc_auc": 0.1})
    assert answer.categories[0].checks[0].value == approx(0, abs=1e-9)


def test_a_baselines_invalid_decisions_need_no_labels_and_hide_no_wrong_length():
    baseline = {"decisions": ["yes", "no"] * 499 + ["unsure", "no"]}
    assert fhat.plan(SCORES, baseline=baseline, max_drop={"f1": 0.02}).items
    batch = {"decisions": list("abca") * 100, "labels": {"index": [5, 50, 100], "value": list("abc")}}
    assert refusal(fhat.estimate, **batch, baseline={"decisions": ["a", None, "c"]}) == "length_differs"


def test_the_models_own_label_is_not_the_truth_where_another_column_is_named():
    own = TABLE.assign(label=(SCORES >= 0.5) * 1)
    asked = {"reference": TABLE.rename(columns={"label": "truth"}), "columns": {"label": "truth"}, **RANDOM}
    assert refusal(fhat.estimate, own.assign(label=own["label"][1:]), **asked) == "label_may_be_decision"
    truth = TABLE[["id"]].assign(truth=LABELS)
    assert refusal(fhat.estimate, own, labels=truth, columns={"label": "truth"}) == "label_may_be_decision"
    assert fhat.estimate(own, labels=truth, columns={"label": "truth", "decision": "label"})
    partial = TABLE.assign(label=TABLE["label"][:300])
    assert fhat.estimate(partial, **asked).categories[0].labeled == 300
    usual = own.drop(columns="score").assign(y_pred=0)
    assert fhat.estimate(TABLE[["id", "score"]], labels=usual, columns={"label": "y_true"})
    labels = own.drop(columns="score").assign(reviewed=LABELS)
    assert (
        refusal(fhat.estimate, TABLE[["id", "score"]], labels=labels, columns={"label": "reviwed"})
        == "column_missing"
    )


def test_a_doubt_about_the_models_decisions_does_not_hide_one_about_the_baselines():
    old = 0.15 + 0.3 * LABELS + np.random.default_rng(1).normal(0, 0.05, 1000)
    table = TABLE.assign(
        baseline_score=old.clip(0), baseline_pred=(old >= 0.3) * 1, y_pred=(SCORES >= 0.49) * 1
    )
    assert fhat.gate(table, max_drop={"f1": 0.02}, **RANDOM).verdict == "undecided"


@pytest.mark.parametrize("raters", [1, 3])
def test_blanks_among_the_listed_items_are_doubted_however_many_raters_list_them(raters):
    listed = TABLE.assign(label=np.where((SCORES >= 0.5) == LABELS, LABELS, np.nan))[:400].drop(
        columns="score"
    )
    labels = pd.concat([listed.assign(who=rater) for rater in range(raters)], ignore_index=True)
    answer = fhat.estimate(TABLE[["id", "score"]], labels=labels, columns={"rater": "who"}, **RANDOM)
    assert "labels_blank" in codes(answer)


def test_positions_are_no_row_numbers_where_the_scores_have_their_own():
    table = TABLE.rename(columns={"id": "position"})
    scores, labels = table.drop(columns="label").sort_values("score"), table.drop(columns="score")
    assert refusal(fhat.estimate, scores, labels=labels) == "order_differs"
    joined = fhat.estimate(scores, labels=labels, columns={"id": "position"})
    assert joined.categories[0].best.f1.value == approx(fhat.estimate(TABLE).categories[0].best.f1.value)


def test_a_reference_whose_items_repeat_is_in_doubt():
    once, asked = TABLE[:100], {"trust": "reference", "require": {"f1": 0.815}}
    repeated = pd.concat([once] * 10, ignore_index=True)
    assert fhat.gate(TABLE[["score"]], reference=repeated, columns={"cluster": ""}, **asked).verdict == "pass"
    for reference in (once, repeated):
        assert fhat.gate(TABLE[["score"]], reference=reference, **asked).verdict == "undecided"


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_the_errors_of_every_system_are_searched_for_clusters(order):
    table = TABLE.assign(source=[f"s{row // 25}" for row in range(1000)])
    systems = {"a": table.assign(score=np.where(LABELS ^ (table["id"] < 75), 0.9, 0.1)), "b": table}
    answer = fhat.matrix({name: systems[name] for name in order}, **RANDOM)
    assert [doubt.code for doubt in answer.input.doubts] == ["errors_cluster"]


def test_the_rows_of_several_systems_are_neither_mixed_nor_lost_to_a_spelling():
    both = pd.concat([TABLE.assign(system=name) for name in ("old", "new")], ignore_index=True)
    assert refusal(fhat.estimate, both.drop(columns="id")) == "models_stacked"
    assert refusal(fhat.estimate, TABLE, reference=both) == "models_stacked"
    assert fhat.estimate(both.drop(columns="id"), columns={"system": ""}).categories[0].items == 2000
    labels = both.drop(columns="score").replace("new", "New")
    assert {system.basis for system in fhat.matrix(both.drop(columns="label"), labels=labels).systems} == {
        "labels"
    }


def test_a_baselines_threshold_is_used_if_any_system_has_a_baseline():
    both = pd.concat([TABLE.assign(system=name) for name in "ab"], ignore_index=True)
    baseline = both[:1000].drop(columns="label")
    assert not fhat.matrix(both, baseline=baseline, baseline_threshold=0.4).input.notices


def test_a_frame_beside_columns_may_not_contradict_their_ids_or_lose_its_weights():
    columns = {"scores": TABLE["score"], "ids": TABLE["id"], "labels": TABLE["label"]}
    baseline = TABLE[["id", "score"]]
    assert fhat.estimate(**columns, baseline=baseline).categories[0].difference.f1.value == 0
    assert (
        refusal(fhat.estimate, **columns, baseline=baseline[::-1].reset_index(drop=True))
        == "frame_ids_differ"
    )
    assert (
        refusal(fhat.estimate, SCORES, reference=TABLE.assign(sample_weight=SCORES)) == "frame_column_unused"
    )


def test_a_pass_needs_the_checks_of_each_label_where_the_classes_may_be_labels():
    truth, scores = np.arange(2000) % 10, np.full((2000, 10), 0.02)
    scores[100:, 0], scores[np.arange(2000), truth] = 0.6, 0.9
    asked = {"classes": range(10), "labels": truth, "require": {"accuracy": 0.85}, **RANDOM}
    verdicts = [fhat.gate(scores, task=task, **asked).verdict for task in ("multiclass", None, "multilabel")]
    assert verdicts == ["pass", "undecided", "fail"]


@pytest.mark.parametrize("route", [fhat.gate, fhat.choose])
def test_a_pass_needs_a_slice_that_only_another_reading_makes_large_enough(route):
    is_bad = np.arange(1000) < 30
    scores = np.where(LABELS ^ is_bad, 0.9, 0.1)
    table = TABLE.assign(score=scores, bad=is_bad, n=np.where(is_bad, 4, 1 + TABLE["id"] % 2))
    asked = {"require": {"accuracy": 0.8}, "by": "bad", "min_slice_items": 50, **RANDOM}
    assert route(table, columns={"count": ""}, **asked).verdict == "pass"
    assert route(table, **asked).verdict == "undecided"


@pytest.mark.parametrize(("yes", "other"), [(2, 1), ("fake", "true"), ("neutral", "positive")])
def test_the_other_class_is_no_yes_for_being_named_like_one(yes, other):
    batch = {"decisions": [other] * 1000, "labels": np.where(LABELS, yes, other), "positive": yes, **RECALL}
    assert refusal(fhat.gate, **batch) == "positive_unclear"
    assert fhat.gate(**batch, classes=[yes, other]).verdict == "fail"


def test_yes_and_no_answer_the_question_whatever_its_class_is_called():
    batch = {"decisions": np.where(LABELS, "negative", "positive"), "labels": np.where(LABELS, "yes", "no")}
    assert fhat.gate(**batch, positive="negative", **RECALL).verdict == "pass"


def test_a_few_yeses_need_no_no_beside_them():
    answer = fhat.estimate([0.9, 0.8], labels=["yes", "yes"], positive="spam")
    assert answer.categories[0].best.precision.value == 1


@pytest.mark.parametrize(("positive", "words"), [(0, ("no", "yes")), ("negative", (-1, 1))])
def test_a_positive_class_that_is_plainly_the_no_is_so_in_any_spelling(positive, words):
    batch = {"decisions": np.where(LABELS, positive, "positive" if positive else 1), "positive": positive}
    assert fhat.gate(**batch, labels=np.where(LABELS, *words), **RECALL).verdict == "pass"


def test_a_half_shuffled_baseline_is_noticed_beside_a_positive_class():
    old = expit(25 * (sample(1000, noise=0.1, seed=0)[0] - 0.5))
    old[:500] = np.random.default_rng(0).permutation(old[:500])
    batch = {"scores": np.c_[1 - SCORES, SCORES], "baseline": np.c_[1 - old, old], "labels": LABELS}
    assert "rows_unrelated" in codes(fhat.estimate(**batch, classes=[0, 1], positive=1))


@pytest.mark.parametrize("classes", [None, ["spam", "ham"]])
def test_padding_needs_no_decision(classes):
    labels = np.where(LABELS, "spam", "ham").tolist()
    model = {"decisions": [*labels, None]}
    asked = {
        "positive": "spam",
        "ignore_label": "pad",
        "require": {"accuracy": 0.9},
        "max_drop": {"f1": 0.05},
    }
    answer = fhat.gate(**model, baseline=model, labels=[*labels, "pad"], classes=classes, **asked, **RANDOM)
    assert answer.verdict == "pass"


def test_no_categorys_own_limit_is_dropped():
    Path("fhat.toml").write_text("require.f1 = 0.5\ncategories.b.require.recall = 0.99\n")
    table = pd.concat([TABLE.assign(category=name) for name in "ab"], ignore_index=True)
    answer = fhat.gate(table, policy="fhat.toml", categories={"a": {"threshold": 0.4}}, **RANDOM)
    assert [category.verdict for category in answer.categories] == ["pass", "fail"]
    batch = {"classes": ["a", "b"], "positive": "a", "categories": {"b": {"require": {"recall": 0.99}}}}
    assert refusal(fhat.gate, np.c_[SCORES, 1 - SCORES], **batch, **RECALL) == "limits_beside_positive"


def test_a_frame_of_class_scores_keeps_its_labels_beside_another_frame():
    frame = pd.DataFrame({"ham": 1 - SCORES, "spam": SCORES, "label": np.where(LABELS, "spam", "ham")})
    assert fhat.estimate(frame, classes=["ham", "spam"], reference=frame).categories[0].labeled == 1000


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_any_candidates_table_may_have_the_clusters(order):
    tables = {
        "a": TABLE.drop(columns="label"),
        "b": TABLE.drop(columns="label").assign(user_id=TABLE["id"] // 20),
    }
    answer = fhat.choose({name: tables[name] for name in order}, labels=TABLE[["id", "label"]], **RECALL)
    assert [doubt.column for doubt in answer.input.doubts] == ["user_id"]


def test_each_column_that_may_be_the_decisions_is_tried():
    table = TABLE.assign(review_flag=(SCORES >= 0.49) * 1, y_pred=(SCORES >= 0.9) * 1)
    assert fhat.gate(table, require={"f1": 0.7}, **RANDOM).verdict == "undecided"


def test_a_reference_must_be_a_random_sample_of_the_same_model():
    scores = TABLE[["score"]].assign(system="new")
    assert refusal(fhat.estimate, scores, reference=TABLE.assign(system="old")) == "reference_of_other_model"
    weighted = TABLE.assign(inclusion_probability=SCORES)
    assert refusal(fhat.estimate, scores, reference=weighted) == "reference_of_chances"
    assert refusal(fhat.estimate, SCORES, reference=weighted) == "frame_column_unused"


def test_stray_quotes_do_not_swallow_the_rows_between_them():
    Path("t.tsv").write_text('score\ttext\n0.1\t"so he said\n0.2\tplain\n0.3\ta nail of 6"\n')
    assert refusal(fhat.estimate, Path("t.tsv")) == "quote_unclosed"
    Path("t.tsv").write_text('score\ttext\n0.1\t"if so:\n\tone\n\ttwo"\n')
    assert fhat.estimate(Path("t.tsv")).categories[0].items == 1


def test_labels_on_the_surest_items_are_no_random_sample_of_any_of_many_classes():
    rng = np.random.default_rng(0)
    scores = softmax(2.5 * rng.normal(size=(5000, 20)), axis=1)
    truth, top = (scores.cumsum(axis=1) < rng.random((5000, 1))).sum(axis=1), scores.max(axis=1)
    drawn = rng.choice(np.flatnonzero(top > np.quantile(top, 0.3)), 300, replace=False)
    least = np.mean(scores.argmax(axis=1) == truth) + 0.02
    labels = {"index": drawn, "value": truth[drawn]}
    answer = fhat.gate(scores, classes=range(20), labels=labels, require={"accuracy": least}, **RANDOM)
    assert (answer.verdict, "sample_not_random" in codes(answer)) == ("undecided", True)


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_an_item_is_invalid_or_in_review_if_it_is_for_any_label(order):
    decided = {"a": LABELS, "b": np.where(TABLE["id"] % 4, LABELS, np.nan)}
    wide = pd.DataFrame({f"decision_{name}": decided[name] for name in order})
    assert fhat.gate(wide, task="multilabel", at_most={"invalid_rate": 0.02}, **RANDOM).checks[
        0
    ].value == approx(0.25)
    scores = {"a": SCORES, "b": SCORES[::-1]}
    categories = {name: {"scores": scores[name], "ids": TABLE["id"]} for name in order}
    in_band = [np.abs(column - 0.5) < 0.1 for column in scores.values()]
    answer = fhat.gate(categories=categories, review=[0.4, 0.6], at_most={"review_rate": 0.3}, **RANDOM)
    assert answer.checks[0].value == approx(np.any(in_band, axis=0).mean())


@pytest.mark.parametrize(("silent", "verdict"), [(None, "undecided"), ("sorry", "undecided"), ([], "pass")])
def test_invalid_lists_of_classes_are_no_right_noes(silent, verdict):
    labels = [["cat"], ["dog"], *[[]] * 8] * 100
    decisions = [silent if at % 5 == 4 else label for at, label in enumerate(labels)]
    fields = {"task": "multilabel", "classes": ["cat", "dog"], "decisions": decisions, "labels": labels}
    assert fhat.gate(**fields, require={"accuracy": 0.9}, **RANDOM).verdict == verdict
    assert fhat.gate(**fields, require={"accuracy": 0.7}, **RANDOM).verdict == "pass"
    assert fhat.gate(**fields, require={"recall": 0.9}, **RANDOM).verdict == "pass"


def test_padding_that_one_candidate_gives_away_is_padding_for_all():
    scores, truth = sample(3000)
    is_padding = np.arange(3000) >= 2500
    labels = np.where(is_padding, -100, np.where(np.arange(3000) < 600, truth, np.nan))
    candidates = {"blind": {"scores": scores}, "seeing": {"scores": np.where(is_padding, 0, scores)}}
    answer = fhat.choose(
        candidates=candidates, labels=labels, ignore_label=-100, threshold=0.5, require={"f1": 0.7}, **RANDOM
    )
    assert [candidate.verdict for candidate in answer.candidates] == ["pass", "pass"]


def test_the_precision_may_peak_at_a_skipped_item():
    labels = [1] * 20 + [0] * 8 + [1] * 9 + ["skip"] * 3 + [0] * 60 + [1] + [0] * 99
    scores, limit = np.linspace(0.99, 0.01, len(labels)), {"recall_at_precision:0.8": 0.9}
    (check,) = fhat.gate(scores, labels=labels, scope="batch", require=limit).categories[0].checks
    assert check.high >= 32 / 33  # If the skipped items are positives.


def test_a_skip_that_may_give_a_metric_its_value_fails_nothing():
    fields = {"scores": [0.1, 0.2, 0.3, 0.4], "labels": [0, 0, 0, "skip"], "scope": "batch"}
    assert fhat.gate(**fields, require={"balanced_accuracy": 0.4}).verdict != "fail"


@pytest.mark.parametrize("text", ['"Here it is:\nscore,label,id\n0.9,1,x"', "select;id;score;label;x"])
@pytest.mark.parametrize(("header", "row"), [("score,label,text", "0.9,0"), ("score,text", "0.9")])
def test_a_text_that_looks_like_a_header_hides_no_rows_above_it(tmp_path, text, header, row):
    (path := tmp_path / "scores.csv").write_text(
        f"{header}\n" + f"{row},a\n" * 9 + f"{row},{text}\n{row},b\n"
    )
    assert fhat.estimate(path).categories[0].items == 11


def test_a_second_header_with_more_columns_is_refused(tmp_path):
    text = "score,label\n" + "0.9,0\n" * 9 + "score,label,id\n" + "".join(f"0.9,1,{at}\n" for at in range(99))
    (path := tmp_path / "scores.csv").write_text(text)
    assert refusal(fhat.estimate, path) == "row_too_long"
