"""Ids, categories and classes come back from every kind of work list as they went in."""

import csv
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.command import fhat, rows_of
from tests.inputs.label_studio import FORMATS, annotation, export

NAMES = [
    *("a\x01b", "a\x02b", "a\ufffdb", "a\\u0001b", "nul\x00=1", "two\r\nlines", "two\nlines", "tab\t=1+1"),
    *("a;=9+9", "a;'=9+9", 'a;"=9+9', "a; @b", "a;b", "line\n-1+1", "=1", "'=1", "007", "'007", "7"),
    *("tile_x0100_y", "tile_x005F_y", "$cost", "US$5", "a ::b", "soft\xadhyphen", '<&">', "1/2", "+"),
]
DISTINCT_CLASSES = [
    name for name in NAMES if name not in ("two\nlines", "a\\u0001b", "a;'=9+9", "'=1", "'007")
]
every_list = pytest.mark.parametrize("ending", ["csv", "xlsx", "json"])


def plan(table, ending, options=""):
    """Plan a label for every row. The column `row` tells the labeller which one it is."""
    table.assign(row=range(len(table))).to_parquet("s.parquet")
    done = fhat(f"plan s.parquet --budget {len(table)} --work-list list.{ending} {options}")
    assert done.status == 0, done.err
    return done


def config_of(done):
    return ElementTree.fromstring(re.search("<View>.*</View>", done.err)[0])


def stored_choices(done):
    return [choice.get("alias", choice.get("value")) for choice in config_of(done).iter("Choice")]


def label(ending, labels):
    """Give each row its label, and return the name of the file that has them."""
    if ending == "json":
        tasks = json.loads(Path("list.json").read_text("utf-8"))
        for task in tasks:
            task["annotations"] = [annotation(labels[int(task["data"]["row"])])]
        return export(tasks, "JSON")
    if ending == "csv":
        work = pd.DataFrame(rows_of("list.csv"))
        work.assign(label=[labels[int(row)] for row in work["row"]]).to_csv("list.csv", index=False)
    else:
        book = openpyxl.load_workbook("list.xlsx")
        headings, *rows = book.active.rows
        at = {cell.value: cell.column - 1 for cell in headings}
        for cells in rows:
            cells[at["label"]].value = labels[int(cells[at["row"]].value)]
        book.save("list.xlsx")
    return f"list.{ending}"


def estimate(labels, options="", stored="plan.json"):
    return fhat(
        f"estimate s.parquet --plan {stored} --labels {labels} --scope batch --format json {options}"
    ).json


def one_item_per_class(classes, repeats=1):
    scores = np.tile(np.eye(len(classes)), (repeats, 1))
    return pd.DataFrame({"id": range(len(scores)), "score": scores.tolist()})


def name_classes(classes):
    Path("fhat.toml").write_text(f"version = 1\nclasses = {json.dumps(classes)}\n")


@every_list
def test_ids_come_back(ending):
    truth = np.arange(len(NAMES)) % 2
    plan(pd.DataFrame({"id": NAMES, "score": 0.1 + 0.8 * truth}), ending)
    answer = estimate(label(ending, list(map(str, truth))))
    assert (answer["categories"][0]["labeled"], answer["overall"]["f1"]["low"]) == (len(NAMES), 1)


@every_list
def test_categories_come_back(ending):
    plan(pd.DataFrame({"id": 1, "category": DISTINCT_CLASSES, "score": 0.9}), ending)
    answer = estimate(label(ending, ["1"] * len(DISTINCT_CLASSES)))
    labelled = {category["name"]: category["labeled"] for category in answer["categories"]}
    assert labelled == dict.fromkeys(DISTINCT_CLASSES, 1)


@every_list
@pytest.mark.parametrize("column", ["score", "decision"])
def test_classes_that_an_extended_list_carries_come_back(ending, column):
    classes = [name for name in DISTINCT_CLASSES if column == "score" or not re.search(";|x005F", name)]
    table = pd.DataFrame({"id": range(len(classes)), "decision": classes})
    if column == "score":
        table = one_item_per_class(classes)
        name_classes(classes)
    table[["id"]].assign(label=classes).to_parquet("first.parquet")
    plan(table, "csv")
    more = f"--plan plan.json --labels first.parquet --save 2.json --work-list longer.{ending}"
    assert fhat(f"plan s.parquet {more}").status == 0
    labels = (
        export(json.loads(Path("longer.json").read_text()), "JSON")
        if ending == "json"
        else f"longer.{ending}"
    )
    answer = estimate(labels, stored="2.json")
    assert {category["name"] for category in answer["categories"]} == set(classes)
    assert answer["accuracy"]["low"] == 1


@pytest.mark.parametrize("positive", ["+", "skip", "other", "=yes"])
def test_a_carried_word_for_yes_stays_yes(positive):
    pd.DataFrame({"id": [1, 2, 3], "label": [positive, "no", "?"]}).to_csv("first.csv")
    option = f"--positive {positive}"
    plan(pd.DataFrame({"id": [1, 2, 3], "score": [0.9, 0.1, 0.8]}), "csv", option)
    fhat(f"plan s.parquet {option} --plan plan.json --labels first.csv --save 2.json --work-list 2.csv")
    assert len({row["label"] for row in rows_of("2.csv")}) == 3
    assert estimate("2.csv", option, "2.json")["overall"] == estimate("first.csv", option)["overall"]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_is_a_formula_whatever_separator_a_spreadsheet_expects(separator):
    plan(pd.DataFrame({"id": NAMES, "score": 0.5, "text": NAMES, "x;=1": NAMES[::-1]}), "csv")
    text = Path("list.csv").read_bytes().decode("utf-8-sig").replace("\0", "")
    cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))] == []


@pytest.mark.parametrize("id_", ["tile_x0100_y", "tile_x12_x3_"])
def test_a_workbook_has_nothing_that_a_spreadsheet_would_decode_into_another_id(id_):
    plan(pd.DataFrame({"id": [id_], "score": 0.5}), "xlsx")
    stored = openpyxl.load_workbook("list.xlsx").active["A2"].value
    assert re.sub("_x([0-9A-F]{1,4})_", lambda code: chr(int(code[1], 16)), stored) == id_


def test_a_heading_that_looks_like_a_formula_is_read_back():
    plan(pd.DataFrame({"@id": ["a", "b"], "score": [0.9, 0.1]}), "csv", "--columns id=@id")
    assert estimate(label("csv", ["1", "0"]), "--columns id=@id")["overall"]["f1"]["low"] == 1


@every_list
@pytest.mark.parametrize(
    ("classes", "skip"), [(["skip", "play"], "?"), (["Skip", "play"], "?"), (["skip", "?"], "<skip>")]
)
def test_a_class_named_skip_is_not_a_skip(ending, classes, skip):
    name_classes(classes)
    done = plan(one_item_per_class(classes, repeats=2), ending)
    if ending == "json":
        assert stored_choices(done) == [*classes, skip]
    elif ending == "xlsx":
        (menu,) = openpyxl.load_workbook("list.xlsx").active.data_validations.dataValidation
        assert menu.formula1.strip('"').split(",") == [*classes, skip]
    labels = label(ending, [*classes, classes[0], skip])
    fhat(f"plan s.parquet --plan plan.json --labels {labels} --save 2.json --work-list 2.csv")
    for answer in (estimate(labels), estimate("2.csv", stored="2.json")):
        assert {(category["labeled"], category["skipped"]) for category in answer["categories"]} == {(3, 1)}
        assert (answer["accuracy"]["low"], answer["accuracy"]["high"]) == (0.75, 1)


@pytest.mark.parametrize("unjudged", [annotation(cancelled=True), annotation()])
def test_label_studios_own_skip_is_not_the_class_named_skip(unjudged):
    name_classes(["skip", "play"])
    plan(one_item_per_class(["skip", "play"]), "json")
    first, second = json.loads(Path("list.json").read_text())
    tasks = [first | {"annotations": [annotation("skip")]}, second | {"annotations": [unjudged]}]
    assert estimate(export(tasks, "JSON"))["categories"][0]["skipped"] == 1


@pytest.mark.parametrize("format", FORMATS)
def test_every_class_is_a_choice_of_its_own_in_label_studio(format):
    name_classes(DISTINCT_CLASSES)
    done = plan(one_item_per_class(DISTINCT_CLASSES), "json")
    captions = [choice.get("value") for choice in config_of(done).iter("Choice")]
    assert len(set(captions)) == len(DISTINCT_CLASSES) + 1
    assert "$" not in "".join(captions)
    tasks = json.loads(Path("list.json").read_text())
    for task in tasks:
        task["annotations"] = [annotation(stored_choices(done)[int(task["data"]["row"])])]
    assert estimate(export(tasks, format))["accuracy"]["low"] == 1


@pytest.mark.parametrize(
    ("classes", "expected"),
    [
        (list("0123456789"), "0123456789s"),
        (["LABEL_0", "LABEL_1", "LABEL_2"], "012s"),
        (["-1", "0", "1"], "q01s"),
        (["2", "10", "11"], "2qws"),
        (["B", "A", "S"], "bas1"),
        (["cat", "dog"], "12s"),
    ],
)
def test_a_key_chooses_the_class_of_its_name(classes, expected):
    name_classes(classes)
    config = config_of(plan(one_item_per_class(classes), "json"))
    keys = {choice.get("value"): choice.get("hotkey") for choice in config.iter("Choice")}
    assert keys == dict(zip([*classes, "skip"], expected, strict=True))


@every_list
def test_a_row_of_small_numbers_is_not_the_header_where_the_classes_are_digits(ending):
    digits = list("0123456789")
    name_classes(digits)
    plan(one_item_per_class(digits), ending)
    assert estimate(label(ending, digits))["accuracy"]["low"] == 1


def test_the_keys_for_yes_and_no_are_1_and_0():
    config = config_of(plan(pd.DataFrame({"score": [0.9, 0.1]}), "json"))
    keys = {choice.get("hotkey"): choice.get("value") for choice in config.iter("Choice")}
    assert keys == {"1": "1", "0": "0", "s": "skip"}
