"""The formats that only the command line reads."""

import gzip
import json
from pathlib import Path

import openpyxl
import pytest

from tests.command import fhat, model

TABLE = model(30, categories=["a", "é"])
ASK = "estimate --sampling random --format json"


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


ROWS = [list(TABLE), *TABLE.to_numpy().tolist()]
WRITERS = {
    "records.json": lambda path: TABLE.to_json(path, orient="records", indent=2),
    "columns.json": lambda path: TABLE.to_json(path),
    "index.json": lambda path: TABLE.to_json(path, orient="index"),
    "report.json": lambda path: Path(path).write_text(
        json.dumps({"run": {"prompts": [{"raw": "a"}, {"raw": "b"}], "results": TABLE.to_dict("records")}})
    ),
    "split.json": lambda path: TABLE.to_json(path, orient="split"),
    "table.json": lambda path: TABLE.to_json(path, orient="table"),
    "lists.json": lambda path: Path(path).write_text(json.dumps(TABLE.to_dict("list")), "utf-16"),
    "lines.jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "lines.jsonl.gz": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "plain.XLSX": lambda path: workbook(path, Data=ROWS),
    "titled.xlsx": lambda path: workbook(
        path, Notes=[["Read me"]], Data=[["Scores"], [], *ROWS[:5], [], *ROWS[5:]]
    ),
    "t.parquet": TABLE.to_parquet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_answer_from_a_file_or_a_pipe(name):
    expected = fhat(ASK, "-", stdin=gzip.compress(TABLE.to_csv().encode())).findings
    WRITERS[name](name)
    assert fhat(ASK, name).findings == expected
    assert fhat(ASK, "-", stdin=Path(name).read_bytes()).findings == expected


def test_nested_json_has_a_column_per_class():
    Path("t.jsonl").write_text('{"score": {"a": 0.9, "b": 0.8}, "label": ["a"]}\n' * 2)
    answer = fhat(ASK, "t.jsonl", "--task", "multilabel").json
    assert [each["best"]["precision"]["value"] for each in answer["categories"]] == [1, 0]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"score": 0.9}\n\n{"id": 2}\n', "t.json, line 3, column 'score': The cell is empty"),
        ('[{"score": 0.9}, {"score": NaN}]', "t.json, record 2, column 'score': nan is not a finite"),
        ('{"score": 0.9}\n{"score": 0.', "t.json, line 2, character"),
        ('[{"score": 0.9, "score": 0.1}]', "The key 'score' stands twice"),
        ('{"score": [0.9, 0.1], "label": [1]}', "The columns differ in length"),
        ("[0.9, 0.1]", "t.json, record 1: Write an object"),
        ("[]", "t.json: This is empty"),
        ('{"scores": [0.9, 7]}', "t.json, at /scores/1: "),
        ('{"scores": [0.9, NaN]}', "t.json, at /scores/1: "),
        ('{"scores": [0.9], "treshold": 1}', "Did you mean 'threshold'?"),
    ],
)
def test_json_refusals(content, said):
    Path("t.json").write_text(content)
    done = fhat("estimate t.json")
    assert (done.status, said in done.err) == (2, True), done.err


def test_workbook_refusals():
    workbook("two.xlsx", Monday=ROWS, Tuesday=ROWS)
    assert fhat("estimate two.xlsx").fault == ("two.xlsx", "several_sheets", {"ours": ["Monday", "Tuesday"]})
    workbook("bad.xlsx", Data=[["Title"], ["id", "score"], [1, 0.5], [2, "#DIV/0!"]])
    assert "bad.xlsx, row 4, column 'score': '#DIV/0!'" in fhat("estimate bad.xlsx").err
    Path("cut.xlsx").write_bytes(Path("two.xlsx").read_bytes()[:500])
    assert "workbook_invalid" in fhat("estimate cut.xlsx").codes


def test_a_whole_request_takes_options_and_labels():
    request = {"ids": ["x", 7], "categories": {"a": {"scores": [0.9, 0.6]}}, "threshold": 0.95}
    Path("r.json").write_text(json.dumps(request))
    Path("l.csv").write_text("id,category,label\n7,a,0\nx,a,1\n")
    (category,) = fhat(ASK, "r.json", "--threshold", 0.5, "--labels", "l.csv").json["categories"]
    assert (category["predicted_positive"], category["best"]["precision"]["value"]) == (2, 0.5)
    assert fhat("plan r.json --budget 2").status == 0
    rows = sorted(line.rpartition(",")[0] for line in Path("labels.csv").read_text().split())
    assert rows == ["7,a,", "id,category,label", "x,a,"]
