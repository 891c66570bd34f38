"""`by` makes slices of a table's columns, on the command line, in the policy and over HTTP."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

import fhat as library
from tests.command import fhat, fill_in, model
from tests.inputs.scoring import codes, expected, values
from tests.tables import read, refusal

_rng = np.random.default_rng(0)
TABLE = model(3000).assign(
    language=_rng.choice(["en", "NA", None], 3000), age=_rng.choice(["18", "60+"], 3000)
)


def slices(line):
    return fhat(f"estimate {line} --scope batch --format json").json["categories"][0]["slices"]


@pytest.mark.parametrize("name", ["t.csv", "t.parquet", "t.jsonl"])
def test_columns_and_their_crossing(name):
    writers = {"t.csv": TABLE.to_csv, "t.parquet": TABLE.to_parquet}
    writers.get(name, lambda to: TABLE.to_json(to, orient="records", lines=True))(name)
    found = {
        (each["by"], each["value"]): values(each["best"])
        for each in slices(f"{name} --by language,language+age")
    }
    table, right = TABLE.fillna({"language": ""}), {}
    for (language, age), rows in table.groupby(["language", "age"]):
        right["language+age", f"{language}+{age}".replace("60+", '"60+"')] = rows
    right |= {("language", value): rows for value, rows in table.groupby("language")}
    assert found == {
        key: approx(expected(rows["label"], rows["score"] >= 0.5)) for key, rows in right.items()
    }


def test_each_category_of_a_long_table_has_its_own_rows():
    found = read("category,score,s\na,0.1,x\nb,0.2,y\na,0.3,z\n", {"by": "s"})["categories"]
    assert {name: each["slices"]["s"] for name, each in found.items()} == {
        "a": ["x", "z"],
        "b": ["y"],
    }


def test_a_column_that_is_not_there_is_named():
    assert "column_missing" in refusal("score,language\n0.1,en\n", {"by": "langage"})


def test_the_notice_on_strata_leads_to_a_gate_on_each():
    TABLE.rename(columns={"age": "stratum"}).to_csv("t.csv")
    line = "gate t.csv --scope batch --require f1=0.5"
    assert "`--by stratum`" in " ".join(fhat(line).out.split())
    answer = fhat(f"{line} --by stratum --format json").json
    assert (len(answer["categories"][0]["slices"]), codes(answer) & {"strata_not_gated"}) == (2, set())


def test_a_labelling_round_by_the_policy():
    Path("fhat.toml").write_text(
        'by = ["language"]\nscope = "batch"\n[require]\n"f0.5" = 0.6\n'
        "[at_most]\nfpr = 0.3\n[slice_at_most]\nfnr = 0.5\n"
    )
    TABLE.drop(columns="label").to_csv("t.csv", index=False)
    command = fhat("plan t.csv --budget 600").err.rpartition("  fhat ")[2].strip()
    fill_in("labels.csv", TABLE)
    (category,) = fhat(f"{command} --format json").json["categories"]
    assert [each["metric"] for each in (*category["checks"], *category["slices"][0]["checks"])] == [
        "f0.5",
        "fpr",
        "fnr",
    ]
    assert category["verdict"] == "pass"


@pytest.mark.parametrize("limit", ["at-most fpr=0.3", "max-gap fpr=0.3", "slice-require f1=0.5"])
def test_a_plan_for_any_limit_leads_to_a_gate(limit):
    TABLE.drop(columns="label").to_csv("t.csv", index=False)
    command = fhat(f"plan t.csv --by age --scope batch --budget 600 --{limit}").err.rpartition("  fhat ")[2]
    fill_in("labels.csv", TABLE)
    assert fhat(f"{command.strip()} --format json").json["verdict"] == "pass"


def test_limits_as_they_are_typed():
    TABLE.to_csv("t.csv")
    limits = ["--require", "F2>=0.5,recall_at_fpr:0.1>=0.5", "--at-most", "fpr<=0.3", "--slice-require", ""]
    (category,) = fhat("gate t.csv --scope batch --by age --format json", *limits).json["categories"]
    assert [each["metric"] for each in category["checks"]] == ["f2", "recall_at_fpr:0.1", "fpr"]
    assert [each["verdict"] for each in category["slices"]] == [None, None]


def test_a_frames_periods_intervals_and_mixed_cells_are_sliced_as_pandas_prints_them():
    frame = model(400).assign(
        band=pd.cut(np.arange(400), [-1, 99, 399]),
        month=pd.period_range("2020-01", periods=2, freq="M").repeat(200),
        note=[1, "a"] * 200,
    )
    (category,) = library.estimate(frame, by=["band", "month", "note"]).categories
    assert {(each.value, each.items) for each in category.slices} == {
        *[("(-1, 99]", 100), ("(99, 399]", 300)],
        *[("2020-01", 200), ("2020-02", 200), ("1", 200), ("a", 200)],
    }


def test_a_bad_number_to_cut_into_bands_is_named_in_its_own_file():
    Path("parts").mkdir()
    Path("parts/a.csv").write_text("score,age\n0.1,20\n0.2,\n0.3,50\n")
    Path("parts/b.csv").write_text("score,age\n0.1,\n0.2,old\n")
    (flaw,) = fhat("estimate parts/*.csv --by age:40").flaws
    assert (Path(flaw.spot.file).name, flaw.spot.line) == ("b.csv", 3)
