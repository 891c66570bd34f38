"""What a second table, a folder or a policy says is heeded or refused, and never passed over."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fhat
from tests.command import fhat as run
from tests.command import model

ASKED = {"sampling": "random", "require": {"f1": 0.9}}


def refusal(route, *tables, **fields):
    with pytest.raises(fhat.InputError) as caught:
        route(*tables, **fields)
    return caught.value.faults[0].code


def confusion(*counts):
    return pd.DataFrame({"decision": [1, 1, 0, 0], "label": [1, 0, 1, 0], "count": counts})


def test_two_confusion_matrices_are_not_the_same_items():
    old, new = confusion(950, 20, 50, 980), confusion(500, 400, 500, 600)
    assert refusal(fhat.choose, {"old": old, "new": new}, **ASKED) == "multiples_differ"
    assert refusal(fhat.gate, new, baseline=old, max_drop={"f1": 0.02}) == "multiples_differ"
    assert fhat.choose({"old": old, "same": old}, **ASKED).verdict == "pass"


@pytest.mark.parametrize(("name", "value"), [("count", 3), ("inclusion_probability", 0.5)])
def test_a_column_of_the_design_is_not_lost_in_a_second_table(name, value):
    table = model()
    scores, more = table[["id", "score"]], table.assign(**{name: value})
    assert refusal(fhat.gate, scores, labels=more.drop(columns="score"), **ASKED) == "column_misplaced"
    assert refusal(fhat.choose, {"a": scores, "b": more}, **ASKED) == "column_misplaced"


@pytest.mark.parametrize("output", ["score", "decision"])
def test_a_baseline_whose_labels_are_in_another_order_is_refused(output):
    labels = np.random.default_rng(0).integers(2, size=200)
    table = pd.DataFrame({output: labels, "label": labels})
    assert (
        refusal(fhat.gate, table, baseline=table[::-1].reset_index(drop=True), max_drop={"f1": 0.1})
        == "order_differs"
    )


def test_a_folder_has_its_linked_parts_and_those_without_an_ending_once_each(tmp_path):
    table = model()
    for at, name in enumerate(["t/day=1/a.parquet", "elsewhere/b.parquet", "t/day=3/000001_0"]):
        (tmp_path / name).parent.mkdir(parents=True)
        table[100 * at : 100 * (at + 1)].to_parquet(tmp_path / name, index=False)
    (tmp_path / "t/day=2").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "t/latest").symlink_to(tmp_path / "t/day=3")
    for day in (1, 3):
        (tmp_path / f"t/day={day}/up").symlink_to("..")
    (tmp_path / "t/day=1/newest.parquet").symlink_to("a.parquet")
    assert fhat.estimate(f"{tmp_path}/t/day=1/*.parquet").categories[0].items == 100
    (tmp_path / "t/README").write_text("Scores by day.")
    assert fhat.estimate(tmp_path / "t").categories[0].items == 300
    (tmp_path / "other").mkdir()
    (tmp_path / "t/previous").symlink_to(tmp_path / "other")
    assert refusal(fhat.estimate, tmp_path / "t") == "folder_linked"


def test_a_short_table_above_one_with_more_columns_is_no_legend(tmp_path):
    (path := tmp_path / "t.csv").write_text("score,label\n0.9,0\n\n" + model()[:50].to_csv(index=False))
    assert refusal(fhat.estimate, path) == "row_too_long"


@pytest.mark.parametrize("legend", ["label,meaning\n0,ham\n1,spam\n", "model,score\nv3,0.91\n"])
def test_a_legend_above_the_table_is_no_header(tmp_path, legend):
    (path := tmp_path / "t.csv").write_text(f"{legend}\n" + model()[:50].to_csv(index=False))
    assert fhat.estimate(path).categories[0].items == 50


def test_a_wide_table_with_ignored_cells_is_read_as_the_long_one():
    rng, wide = np.random.default_rng(0), {}
    is_hard = rng.random(400) < 0.2
    for name, ignored in zip("abc", (slice(0), slice(10), slice(100, 130)), strict=True):
        labels = rng.integers(2, size=400)
        wide[f"score_{name}"] = np.where(is_hard, 0.5, 0.1 + 0.8 * labels)
        labels[ignored] = -100
        wide[f"label_{name}"] = labels
    long = pd.concat(
        pd.DataFrame(
            {
                "id": range(400),
                "category": name,
                "score": wide[f"score_{name}"],
                "label": wide[f"label_{name}"],
            }
        )
        for name in "abc"
    )
    fields = {"sampling": "random", "ignore_label": -100, "review": [0.4, 0.6]}
    one, other = fhat.estimate(pd.DataFrame(wide), task="multilabel", **fields), fhat.estimate(long, **fields)
    assert one.review_rate.value == other.review_rate.value == pytest.approx(is_hard.mean())
    assert one.macro.f1.low == pytest.approx(other.macro.f1.low)


class TestBesideARequest:
    @pytest.fixture(autouse=True)
    def _request(self, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)
        labels = ["cat"] * 90 + ["fox"] * 10
        request = {"decisions": ["cat"] * 97 + ["fox"] * 3, "labels": labels, "classes": ["cat", "fox"]}
        Path("r.json").write_text(json.dumps(request | {"scope": "batch", "require": {"recall": 0.9}}))

    def test_positive_is_heeded(self):
        assert [run(f"gate r.json --over micro {more}").status for more in ("", "--positive fox")] == [0, 1]

    def test_an_option_for_tables_is_refused(self):
        assert run("gate r.json --columns cluster=user").codes == ("option_beside_request",)

    def test_a_policy_that_is_not_named_does_not_change_its_positive(self):
        Path("r.json").write_text(json.dumps(json.loads(Path("r.json").read_text()) | {"positive": "fox"}))
        Path("fhat.toml").write_text('positive = "cat"\n')
        assert run("gate r.json").codes == ("policy_beside_request",)

    def test_a_policy_on_the_reference_is_not_passed_over(self):
        batch = {"scores": [0.9, 0.1], "labels": [1, 0]}
        Path("r.json").write_text(json.dumps({"scores": [0.9], "reference": batch}))
        Path("fhat.toml").write_text('reference_sampling = "by_class"\n')
        assert run("estimate r.json").codes == ("reference_needed",)

    def test_only_a_policy_that_is_named_replaces_its_limits(self):
        Path("fhat.toml").write_text("[require]\nprecision = 0.5\n")
        assert run("gate r.json").codes == ("policy_beside_request",)
        assert [run(f"gate r.json {more}").status for more in ("--no-policy", "--policy fhat.toml")] == [1, 0]


def test_a_policy_for_a_reference_does_not_need_one(tmp_path):
    (path := tmp_path / "fhat.toml").write_text(
        'reference_sampling = "by_class"\nreference_prevalence = 0.1\n'
    )
    assert fhat.estimate(model(), policy=path).categories
