"""A command changes only a file of the kind that it writes, whatever the file's name."""

import json
from pathlib import Path

import pytest

from tests.command import fhat, fill_in, model

GATE = "gate scores.csv --sampling random --require f1=0.6"
COMMANDS = {
    "estimate": "estimate scores.csv",
    "gate": GATE,
    "plan": "plan scores.csv --budget 20 --dry-run",
    "calibrate": "calibrate scores.csv --sampling random",
    "matrix": "matrix scores.csv",
    "backtest": "backtest runs.csv",
    "trend": "trend records.jsonl",
}
WRITES = {
    "report": f"{GATE} --report text={{}}",
    "answer": f"{GATE} --report json={{}}",
    "calibrator": "calibrate scores.csv --sampling random --save {}",
    "records": "estimate scores.csv --time 2026-01-01 --record {}",
    "plan": "plan scores.csv --budget 20 --format json --save {}",
    "plan's answer": "plan scores.csv --budget 20 --dry-run --report json={}",
    "calibrate's answer": "calibrate scores.csv --sampling random --report json={}",
    "work list": "plan scores.csv --budget 20 --format json --work-list {}",
}
USERS_OWN = [
    "id,label\n1,1\n",
    '[{"id": 1, "label": 1}]',
    '{"categories": {"a": {}}}',
    '{"verdict": "guilty", "label": 1}\n',
    '{"batch_id": 7, "label": 1}\n{"batch_id": 8, "label": 0}\n',
    "Gate (north)\n\nClosed on Sundays.\n",
    "## Notes\n\n**Summary:** mine\n",
    '<?xml version="1.0"?>\n<testsuites name="pytest tests" />',
    "<!doctype html>\n<title>Gate</title>",
    '{"a":' * 5000,
]
OLD_REPORTS = json.loads(Path(__file__).with_name("report-beginnings-06b99bc.json").read_text("utf-8"))
"""How each report of that release begins. Of a JSON answer, there are only the keys."""


@pytest.fixture(autouse=True)
def _inputs(_in_an_empty_folder):
    model(200).to_csv("scores.csv", index=False)
    Path("runs.csv").write_text("trial,estimate,truth\n1,.8,.7\n2,.6,.7\n")
    assert fhat(WRITES["records"].format("records.jsonl")).status == 0


def folder():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("first", WRITES)
def test_each_kind_is_written_again_only_by_its_own_kind(first):
    assert fhat(WRITES[first].format("file.csv")).status == 0
    content = Path("file.csv").read_bytes()
    for second, line in WRITES.items():
        Path("file.csv").write_bytes(content)
        status = fhat(line.format("file.csv")).status
        if first == second or {first, second} == {"report", "answer"}:
            assert status == 0, second
        else:
            assert (status, Path("file.csv").read_bytes()) == (2, content), second


@pytest.mark.parametrize("content", USERS_OWN, ids=range(len(USERS_OWN)))
def test_a_users_own_file_is_never_changed(content):
    Path("file.json").write_text(content)
    before = folder()
    assert {fhat(line.format("file.json")).status for line in WRITES.values()} == {2}
    assert folder() == before


def test_a_filled_list_is_kept_under_a_reports_name():
    fhat(WRITES["work list"].format("labels.csv"))
    fill_in("labels.csv", model(200))
    Path("labels.csv").rename("labels.txt")
    before = folder()
    assert fhat(f"{GATE} --report a.html --record records.jsonl --report labels.txt").status == 2
    assert folder() == before


def test_an_answer_that_holds_a_record_is_no_file_of_records():
    fhat("estimate scores.csv --time 2026-01-01 --include-record --report answer.json")
    assert fhat(WRITES["records"].format("answer.json")).status == 2


@pytest.mark.parametrize("kind", WRITES)
def test_the_refusal_comes_before_the_scores_are_read(kind):
    Path("mine.csv").write_text("mine")
    Path("scores.csv").unlink()
    done = fhat(WRITES[kind].format("mine.csv"))
    assert (done.status, "mine.csv" in done.err, "scores.csv" in done.err) == (2, True, False)


@pytest.mark.parametrize("kind", WRITES)
def test_an_empty_file_has_nothing_to_lose(kind):
    Path("file.csv").touch()
    assert fhat(WRITES[kind].format("file.csv")).status == 0
    assert Path("file.csv").read_bytes()


@pytest.mark.parametrize("route", COMMANDS)
def test_every_report_replaces_that_of_an_earlier_release_and_its_own(route):
    old = {name: text for name, text in OLD_REPORTS.items() if name.startswith(route)}
    for name, text in old.items():
        Path(name).write_text(text, "utf-8")
    line = COMMANDS[route] + "".join(f" --report {name}" for name in old)
    assert fhat(line).status == 0
    written = folder()
    assert all(written[Path(name)] != text.encode() for name, text in old.items())
    for name in old:
        Path(name).write_bytes(written[Path(name)].replace(b"\n", b"\r\n"))
    assert fhat(line).status == 0
    assert folder() == written


@pytest.mark.parametrize("name", ["m (v2)", "a long name " * 12, "<b>é*|`"])
def test_a_models_name_does_not_hide_a_report(name):
    line = f"{GATE} --report a.txt --report a.md --report a.html --report a.xml"
    assert [fhat(line, "--model", name).status for _ in range(2)] == [0, 0]
