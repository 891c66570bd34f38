"""The labelling round trip."""

import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.command import ROOT, fhat, fill_in, model, rows_of

JOINED = "scores.csv --plan plan.json --labels labels.csv --format json"


def planned(truth, options):
    truth.drop(columns="label").to_csv("scores.csv")
    done = fhat("plan scores.csv --report answer.json " + options)
    assert done.status == 0, done.err
    return done


def test_the_list_has_the_text_and_none_of_the_models_output():
    done = planned(
        model(300).assign(
            yPred=1,
            spam_prob=0.5,
            stratum="s",
            problem="p",
            member_0=1,
            member_1=1,
            lr=np.linspace(0, 1, 300),
        ),
        "--budget 40",
    )
    rows = rows_of("labels.csv")
    assert list(rows[0]) == ["id", "label", "order", "text", "problem"]
    assert all(row["text"] == f"Text of item {int(row['id'])}, café" and len(row["id"]) == 5 for row in rows)
    assert "'yPred', 'spam_prob', 'lr'" in done.err
    assert fhat("plan scores.csv --budget 40 --show Problem --work-list few.csv").status == 0
    assert list(rows_of("few.csv")[0]) == ["id", "label", "order", "problem"]


@pytest.mark.parametrize("categories", [None, ["b", "a"]])
def test_the_list_keeps_the_order_of_the_queue(categories):
    planned(model(500, categories=categories), "--require f1=0.6 --budget 60")
    items = pd.read_json("answer.json", typ="series")["items"]
    expected = [(item["id"], name) for item in items for name in item["categories"]]
    assert [(row["id"], row.get("category", "default")) for row in rows_of("labels.csv")] == expected


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_sort_can_be_undone_beside_a_users_own_order(ending):
    planned(model(500).assign(Order="theirs"), f"--require f1=0.6 --budget 30 --work-list labels.{ending}")
    if ending == "csv":
        work = pd.read_csv("labels.csv", dtype={"id": str})
    else:
        head, *rows = openpyxl.load_workbook("labels.xlsx").active.values
        work = pd.DataFrame(rows, columns=head)
    queue = [item["id"] for item in pd.read_json("answer.json", typ="series")["items"]]
    assert work.sort_values("text").sort_values("order")["id"].tolist() == queue
    assert set(work["Order (source)"]) == {"theirs"}


def test_ids_may_be_named_order():
    planned(model(300).rename(columns={"id": "order"}), "--budget 30 --columns id=order")
    assert list(rows_of("labels.csv")[0]) == ["order", "label", "list_order", "text"]
    pd.DataFrame(rows_of("labels.csv")).assign(label=1).to_csv("labels.csv")
    assert fhat(f"estimate {JOINED} --columns id=order").json["categories"][0]["labeled"] == 30


def test_an_extended_queue_counts_its_new_rows_and_leads_to_the_gate():
    truth = model()
    planned(truth, "--require f1=0.8 --budget 50")
    fill_in("labels.csv", truth, 40)
    line = re.search(r"^fhat (plan .*--plan .*)", (ROOT / "docs/cli.md").read_text(), re.MULTILINE)[1]
    done = fhat(line)
    assert "(60 new rows, beside 40 labelled already)" in done.err
    assert done.err.endswith(
        "fhat gate scores.csv --require f1=0.8 --plan plan-2.json --labels labels-2.csv\n"
    )
    bare = fhat("plan scores.csv --plan plan.json --save 3.json --work-list 3.csv").err
    assert "fhat gate scores.csv --require METRIC=MIN --plan 3.json" in bare
    assert "No label is carried over into the new list. `--labels`" in bare


def test_the_order_and_the_split_of_the_rows_do_not_matter():
    truth = model(500, categories=["a", "b"])
    planned(truth, "--budget 60")
    work = fill_in("labels.csv", truth).sample(frac=1, random_state=0)
    expected = fhat("estimate " + JOINED).findings
    assert [(each["labeled"], each["best"]["basis"]) for each in expected["categories"]] == [
        (60, "labels")
    ] * 2
    work.assign(label=work["label"].where(np.arange(len(work)) < 70, "")).to_csv("labels.csv")
    work[50:].to_excel("more.xlsx")
    assert fhat(f"estimate {JOINED} --labels more.xlsx").findings == expected
    work[50:].assign(label="1").to_csv("other.csv")
    conflict = fhat(f"estimate {JOINED} --labels other.csv")
    assert conflict.status == 2
    assert re.search(r"other.csv, line \d+.* conflict: 1 here, and 0 in labels.csv, line \d+", conflict.err)


AWKWARD = [
    "007",
    "7",
    "0042",
    "-5",
    "1e5",
    "3-4",
    "MAR1",
    "1234567890123456789",
    "1.10",
    "TRUE",
    "=1+1",
    "@a",
    "'q",
    "é",
]


def as_a_spreadsheet_saves(cell):
    assert not cell.startswith(("=", "@", "+")), "a formula"
    try:
        return f"{float(cell):.11g}"
    except ValueError:
        return "2025-03-04" if cell in ("3-4", "MAR1") else cell


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_awkward_ids_come_back_and_no_cell_is_a_formula(ending):
    scores = np.linspace(0.05, 0.95, len(AWKWARD))
    truth = pd.DataFrame({"id": AWKWARD, "score": scores, "label": (scores > 0.5) * 1, "category": "=cmd"})
    truth["=note"] = [f"=HYPERLINK({label})\x07" for label in truth["label"]]
    planned(truth, f"--budget 20 --work-list labels.{ending}")
    if ending == "csv":
        work = (
            pd.DataFrame(rows_of("labels.csv"))
            .map(as_a_spreadsheet_saves)
            .rename(columns=as_a_spreadsheet_saves)
        )
        work["label"] = work["'=note"].str[-3]
        work.to_csv("labels.csv", sep=";", encoding="cp1252")
    else:
        book = openpyxl.load_workbook("labels.xlsx")
        assert not any(cell.data_type == "f" for row in book.active for cell in row)
        for _, _, label, _, note in book.active.iter_rows(min_row=2):
            label.value = int(note.value[-3])
        book.save("labels.xlsx")
    answer = fhat(
        f"estimate scores.csv --plan plan.json --labels labels.{ending} --scope batch --format json"
    ).json
    assert (answer["categories"][0]["labeled"], answer["overall"]["f1"]["low"]) == (len(AWKWARD), 1)


def test_the_options_that_read_the_scores_read_the_list_back():
    truth = model(200, categories=["a", "b"])
    truth.drop(columns="label").rename(columns={"id": "doc", "category": "label"}).to_csv("scores.csv")
    assert "label_heading_taken" in fhat("plan scores.csv --budget 30 --columns id=doc,category=label").codes
    done = fhat("plan scores.csv --budget 30 --columns id=doc,category=label,label=truth --positive spam")
    assert "truth of labels.csv from the top (60 rows): spam, other, or skip" in done.err
    work = pd.DataFrame(rows_of("labels.csv"))
    assert list(work) == ["doc", "label", "truth", "order", "text"]
    work.assign(truth=["spam", "other"] * 30).to_csv("labels.csv")
    answer = fhat(done.err.splitlines()[-1].replace("fhat ", ""), "--format", "json").json
    assert [each["labeled"] for each in answer["categories"]] == [30, 30]


def test_items_without_ids_go_by_position():
    truth = model(300).drop(columns="id")
    planned(truth, "--budget 30")
    work = pd.read_csv("labels.csv")
    assert work["text"].tolist() == truth["text"][work["position"]].tolist()
    work.assign(label=truth["label"][work["position"]].to_numpy()).to_csv("labels.csv")
    assert fhat("estimate " + JOINED).json["categories"][0]["labeled"] == 30


@pytest.mark.parametrize("task", ["multiclass", "multilabel"])
def test_a_column_per_class(task):
    scores = np.random.default_rng(0).dirichlet([0.2] * 3, 300)
    wide = pd.DataFrame(scores, columns=["score_x", "score_y", "score_z"]).assign(id=range(300), text="t")
    wide["label"] = np.array(list("xyz"))[scores.argmax(axis=1)]
    planned(wide, f"--budget 30 --task {task}")
    assert list(rows_of("labels.csv")[0]) == [
        "id",
        *["category"] * (task == "multilabel"),
        "label",
        "order",
        "text",
    ]
    long = pd.concat(wide.assign(category=name, label=(wide["label"] == name) * 1) for name in "xyz")
    fill_in("labels.csv", wide if task == "multiclass" else long)
    answer = fhat(f"estimate {JOINED} --task {task}").json
    assert [each["best"]["basis"] for each in answer["categories"]] == ["labels"] * 3
    assert [each["estimates"]["stratified"]["precision"]["value"] for each in answer["categories"]] == [1] * 3


def test_nothing_is_overwritten_and_an_extension_keeps_the_labels():
    truth = model(500)
    planned(truth, "--budget 40")
    assert fhat("plan scores.csv --budget 40").status == 0
    first = fill_in("labels.csv", truth)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for line in ("--budget 40", "--budget 50 --work-list new.csv", "--budget 50 --save new.json"):
        done = fhat("plan scores.csv " + line)
        assert (done.status, done.codes) == (2, ("file_irreplaceable",))
    assert fhat("plan scores.csv --budget 50 --dry-run").status == 0
    assert fhat("plan scores.csv --budget 50 --format json").status == 0
    assert fhat("calibrate scores.csv --labels labels.csv --plan plan.json --save labels.csv").status == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before

    more = "plan scores.csv --plan plan.json --labels labels.csv --budget 80 --save 2.json --work-list 2.csv"
    assert fhat(more).status == 0
    second = {row["id"]: row["label"] for row in rows_of("2.csv")}
    assert len(second) == 80
    assert {id_: label for id_, label in second.items() if label} == dict(first[["id", "label"]].to_numpy())


def test_a_plan_fits_its_scores_in_any_format_and_no_others():
    truth = model(300).assign(id=range(300))
    planned(truth, "--budget 30")
    fill_in("labels.csv", truth)
    scores = truth.drop(columns="label").sample(frac=1, random_state=0)
    scores.astype({"score": "float32"}).to_parquet("same.parquet")
    assert fhat("estimate same.parquet --plan plan.json --labels labels.csv").status == 0
    scores.assign(score=scores["score"] ** 2).to_csv("scores.csv")
    done = fhat("estimate " + JOINED)
    assert (done.status, "--plan-scores" in done.err) == (2, True)


def test_columns_that_are_made_from_the_scores_are_hidden_whatever_their_names():
    table = model().drop(columns="label")
    table = table.assign(
        pct=(100 * table.score).round(),
        safety=(1000 - 1000 * table.score).round(),
        risk=pd.cut(table.score, [-1, 0.3, 0.7, 1], labels=["low", "mid", "high"]),
        reason=(table.score > 0.5).map({True: "Looks like spam", False: ""}),
        words=(20 * table.score + table.index % 7).round(),
        language=table.index % 3,
    )
    table.to_csv("scores.csv", index=False)
    assert fhat("plan scores.csv --budget 10").status == 0
    assert set(rows_of("labels.csv")[0]) & set(table) == {"id", "text", "words", "language"}


def test_a_dry_runs_page_names_no_items_to_label():
    model().drop(columns="label").to_csv("scores.csv", index=False)
    first = fhat("plan scores.csv --budget 10 --dry-run --format json").json["items"][0]["id"]
    assert fhat("plan scores.csv --budget 10 --dry-run --report page.html").status == 0
    page = Path("page.html").read_text()
    assert "--dry-run" in page
    assert first not in page
    assert not Path("plan.json").exists()


@pytest.mark.parametrize("mark", ["void", "-100"])
def test_an_ignored_label_stays_so_when_its_plan_is_extended(mark):
    model(500).drop(columns="label").to_csv("t.csv", index=False)
    fhat("plan t.csv --budget 40")
    pd.read_csv("labels.csv").assign(label=[mark, "0"] * 20).to_csv("labels.csv", index=False)
    earlier = f"--plan plan.json --labels labels.csv --ignore-label={mark}"
    fhat(f"plan t.csv {earlier} --save plan-2.json --work-list labels-2.csv")
    labels = pd.read_csv("labels-2.csv", dtype=str)["label"].str.lstrip("'")
    assert labels.value_counts().to_dict() == {mark: 20, "0": 20}
    assert fhat(f"estimate t.csv --plan plan-2.json --labels labels-2.csv --ignore-label={mark}").status == 0
    fhat(f"plan t.csv {earlier} --save plan-2.json --work-list tasks.json")
    assert Path("tasks.json").read_text().count(f'"{mark}"') == 20


def test_a_list_of_row_numbers_comes_back_beside_the_tables_own_positions():
    pd.DataFrame({"position": range(1, 3001), "score": model(3000)["score"]}).to_csv("t.csv", index=False)
    fhat("plan t.csv --budget 40")
    pd.read_csv("labels.csv").assign(label=1).to_csv("labels.csv", index=False)
    assert fhat("estimate t.csv --plan plan.json --labels labels.csv").status == 0
