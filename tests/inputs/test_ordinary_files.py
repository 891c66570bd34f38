"""Files that other tools write, whose header, encoding or nesting could be misread."""

import json
import re
from pathlib import Path

import pytest
from pytest import approx  # noqa: PT013

from fhat.wire.errors import InputError, TooLarge
from fhat.wire.formats import read_grid
from fhat.wire.formats.grid import Source
from fhat.wire.layout import Layout
from fhat.wire.limits import Limits
from tests.command import fhat
from tests.inputs.scoring import codes
from tests.inputs.test_proposals import as_proposed


def table(data, limits=None, **layout):
    """Return the columns of a file by their names."""
    data = data.encode() if isinstance(data, str) else data
    grid = read_grid(data, Source("scores", "file", limits or Limits(), Layout(**layout)))
    return {name: grid.column(at).to_pylist() for at, name in enumerate(grid.names)}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("first", "_#$%*+.?@€«é")
def test_text_is_read_whatever_its_first_character(first, encoding):
    data = f"{first}key,label\n1,thé\n".encode(encoding)
    assert table(data) == table(data, encoding=encoding) == {f"{first}key": ["1"], "label": ["thé"]}


@pytest.mark.parametrize(
    "rows",
    [
        ["ticket,seen,guess", "1,Low,High", "2,High,Low"],
        [",seen,guess", "0,LABEL_0,LABEL_1", "1,SCORE_1,LABEL_1"],
        ["seen;guess", "truth;method", "low;high"],
    ],
)
@pytest.mark.parametrize("title", ["", "Results of May\n\n", "Results,,\n"])
def test_no_row_of_data_is_taken_for_the_header(title, rows):
    found = table(title + "\n".join(rows) + "\n")
    assert "seen" in found
    assert len(found["guess"]) == 2


def test_a_title_as_wide_as_the_table_is_passed_over_for_a_header_with_our_names():
    assert table("Model,v2\nscore,label\n0.9,1\n") == {"score": ["0.9"], "label": ["1"]}


def averages(answer):
    return [answer["overall"][metric]["value"] for metric in ("precision", "recall")]


def test_an_answer_in_a_list_of_one_object_is_proposed_and_read():
    said, true = ["yes"] * 3 + ["no"] * 2, ["yes"] * 2 + ["no"] * 3
    records = (
        {"key": at, "reply": {"options": [{"text": {"role": "bot", "body": own}}]}}
        for at, own in enumerate(said)
    )
    Path("replies.jsonl").write_text("\n".join(map(json.dumps, records)))
    Path("true.csv").write_text("key,label\n" + "".join(f"{at},{own}\n" for at, own in enumerate(true)))
    answer = as_proposed("estimate replies.jsonl --labels true.csv --columns id=key --sampling random")
    assert averages(answer) == approx([2 / 3, 1])


def test_of_two_lists_the_one_with_the_named_columns_is_the_table():
    cases = [{"want": want, "got": {"text": got}} for want, got in ("yy", "yn", "nn", "yy")]
    Path("log.json").write_text(json.dumps({"totals": [{"name": "mean"}], "cases": cases, "ok": True}))
    answer = fhat(
        "estimate log.json --columns label=want,decision=got_text --sampling random --format json"
    ).json
    assert averages(answer) == approx([1, 2 / 3])


def test_json_lines_count_by_their_longest_line_and_a_list_by_its_whole_size():
    records = [{"score": at / 20_000, **({"late": "x"} if at > 15_000 else {})} for at in range(20_000)]
    lines, limits = "\n".join(map(json.dumps, records)), Limits(max_body_bytes=2**20)
    found = table(lines, limits)
    assert (found["score"][10_000], found["late"][::6000]) == ("0.5", ["", "", "", "x"])
    for indent in (None, 1):
        with pytest.raises(TooLarge):
            table(json.dumps(records, indent=indent), limits)
    with pytest.raises(InputError) as caught:
        table(lines.replace('{"score": 0.0001}', '{"score": }'), limits)
    assert caught.value.flaws[0].spot.line == 3


def test_a_pattern_leaves_out_the_column_that_names_the_class():
    Path("a.csv").write_text("p_top,p_u,p_v,p_w,truth\nu,.6,.3,.1,u\nv,.2,.7,.1,w\nw,.1,.1,.8,w\n")
    answer = fhat("estimate a.csv --columns score=p_*,label=truth --sampling random --format json").json
    assert [category["name"] for category in answer["categories"]] == ["u", "v", "w"]
    assert answer["accuracy"]["value"] == approx(2 / 3)


@pytest.mark.parametrize(("again", "status"), [("0.9", 0), ("0.8", 2)])
def test_a_column_may_stand_twice_if_it_is_the_same(again, status):
    Path("a.csv").write_text(f"score,label,score\n0.9,1,{again}\n0.1,0,0.1\n")
    assert fhat("estimate a.csv --sampling random").status == status


def test_a_column_with_the_words_of_the_decisions_is_proposed_as_the_truth():
    Path("a.csv").write_text("size,left,prediction\n3.1,1,1\n2.2,0,1\n1.5,0,0\n0.3,1,1\n")
    assert averages(as_proposed("estimate a.csv --sampling random")) == approx([2 / 3, 1])


def sliced(by, ages=(17, 29.9, 30, 44, 45, "")):
    rows = (f"{age},{'ab'[at % 2]},0.9,1\n" for at, age in enumerate(ages))
    Path("a.csv").write_text("age,side,score,label\n" + "".join(rows))
    return fhat("estimate a.csv --sampling random --format json --by", by)


def sizes(result):
    return {own["value"]: own["items"] for own in result.json["categories"][0]["slices"]}


def test_a_number_is_cut_into_bands_that_begin_at_their_cuts():
    assert sizes(sliced("age:30:45")) == {"under 30": 2, "30 to under 45": 2, "45 and over": 1, "": 1}
    assert sizes(sliced("age:30+side"))["30 and over+a"] == 2


@pytest.mark.parametrize("by", ["age:45:30", "age:nan", "age:x", "side:3", ":30", "years:30"])
def test_bands_that_make_no_sense_are_refused(by):
    assert sliced(by).status == 2


def test_bands_are_proposed_for_a_column_of_many_numbers():
    (notice,) = (
        own
        for own in sliced("age", range(20, 80)).json["input"]["notices"]
        if own["code"] == "slices_of_numbers"
    )
    by = re.search(r"age(:\d+)+", notice["message"])[0]
    assert list(sizes(sliced(by, range(20, 80))).values()) == approx([20] * 3, abs=1)
    assert "slices_of_numbers" not in str(sliced("age", [1, 2, 3] * 20).json)


@pytest.mark.parametrize("sign", [1, -1])
def test_scores_that_point_the_other_way_are_named(sign):
    Path("a.csv").write_text(
        "score,label\n" + "".join(f"{sign * (at - 8)},{int(at > 7)}\n" for at in range(16))
    )
    answer = fhat("gate a.csv --scale margin --require roc_auc=0.7 --sampling random --format json").json
    assert ("scores_reversed" in codes(answer)) == (sign < 0)


@pytest.mark.parametrize("title", ["Category,spam,v2", "ID,run7,x", "# columns: id, score, label"])
def test_a_title_with_some_of_our_names_is_passed_over(title):
    assert list(table(f"{title}\nid,score,label\n1,0.9,1\n")) == ["id", "score", "label"]
    assert list(table("Model,v2\nscore_cat,score_dog\n0.9,0.1\n")) == ["score_cat", "score_dog"]


def test_a_list_that_is_longer_in_some_rows_gives_no_column():
    records = [{"score": 0.9, "votes": [{"y": 1}]}, {"score": 0.9, "votes": [{"y": 0}, {"y": 0}]}]
    assert list(table("\n".join(map(json.dumps, records)))) == ["score", "votes"]


def test_of_two_tables_of_scores_neither_is_picked():
    rows = [{"score": 0.9, "label": 1}] * 2
    Path("a.json").write_text(json.dumps({"train": [row | {"id": 1} for row in rows], "test": rows}))
    assert fhat("estimate a.json --sampling random").status == 2
