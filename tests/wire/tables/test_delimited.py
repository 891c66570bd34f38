"""A table as people really save it gives the same request as a clean one."""

import contextlib
import gzip
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fhat.wire.errors import InputError, TooLarge, Unreadable
from fhat.wire.limits import Limits
from tests.tables import read, refusal

CLEAN = "id,category,score,label\n007,Café,0.91,1\n008,Café,0.125,0\n007,sport,0.00001,\n008,sport,1,1\n"
EXPECTED = {
    "categories": {
        "Café": {"scores": [0.91, 0.125], "ids": ["007", "008"], "labels": [1, 0]},
        "sport": {"scores": [0.00001, 1.0], "ids": ["007", "008"], "labels": {"index": [1], "value": [1]}},
    }
}


def each_line(change):
    return "".join(change(at, line) + "\n" for at, line in enumerate(CLEAN.splitlines()))


GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "quoted decimal commas": each_line(
        lambda _, line: '"' + line.replace(",", '","').replace(".", ",") + '"'
    ),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "German Excel": GERMAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "no last line end": CLEAN.rstrip(),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "one decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "capitals": CLEAN.replace("id,category,score,label", "ID,Category, SCORE ,Labels"),
    "empty rows": CLEAN.replace("\n", "\n\n"),
    "rows of separators": CLEAN.replace("\n", "\n,,,\n"),
    "a line of spaces": CLEAN.replace("\n", "\n   \n", 2),
    "a title": "Scores\n\n" + CLEAN,
    "a padded title": "Scores,,,\nExported on 1 May,by CI,,\n,,,\n" + CLEAN,
    "a title with an open quote": '"Scores\n' + CLEAN,
    "Excel's hint": "sep=;\n" + GERMAN,
    "pandas's index": each_line(lambda at, line: f"{at - 1 if at else ''},{line}"),
    "pandas's index, read and saved again": each_line(lambda at, line: f"{at or 'Unnamed: 0'},{line}"),
    "spaces after commas": CLEAN.replace(",", ", ").replace("sport", '"sport"'),
    "an empty last column": CLEAN.replace("\n", ",\n"),
    "an empty last header": CLEAN.replace("\n", ",\n", 1),
    "reversed columns": each_line(lambda _, line: ",".join(reversed(line.split(",")))),
    "text of several lines": each_line(lambda at, line: line + (',"a; ""b""\n\nc, d"' if at else ",text")),
    "a very long text": each_line(lambda at, line: line + (f',"{"é" * 200_000}\n"' if at else ",text")),
    "exponents": CLEAN.replace("0.00001", "1.0E-05"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_the_way_of_saving_changes_nothing(saved):
    assert read(saved) == EXPECTED


@pytest.mark.parametrize("name", ["é\0", "ÀÉÎÕÜ", "👩‍🔧 ✅", "§§§±±±¶¶", "粱蹭隔襟"])
@pytest.mark.parametrize("rows", [1, 300])
def test_utf8_is_never_taken_for_something_else(name, rows):
    assert list(read("category,score\n" + f"{name},0.5\n" * rows)["categories"]) == [name]


def test_other_encodings_are_named():
    data = "category,score\nспорт,0.5\n".encode("cp1251")
    assert list(read(data, {"encoding": "cp1251"})["categories"]) == ["спорт"]
    assert "not_text" in refusal(data, {"encoding": "klingon"})
    assert "not_text" in refusal(CLEAN.encode("utf-16-le"))
    assert read(CLEAN.encode("utf-16-le"), {"encoding": "utf-16le"}) == EXPECTED


def test_one_column_keeps_its_decimal_commas():
    assert read("score\n0,9\n0,25\n1\n") == {"scores": [0.9, 0.25, 1.0]}


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("id,score\na,0.9\nb,\n", "line 3, column 'score': cell_empty"),
        ("id,score\na,\nb,\n", "line 2, column 'score': cell_empty"),
        ("score\n0.9\n\n0.1\n", "line 3, column 'score': cell_empty"),
        ('score\n0.9\n""\n', "line 3, column 'score': cell_empty"),
        ("id,score\na,0.9\nb,NaN\n", "line 3, column 'score': not_finite"),
        ("id,score\na,0.9\nb,-inf\n", "line 3, column 'score': not_finite"),
        ("id,score\na,0.9\nb,null\n", "line 3, column 'score': not_a_number"),
        ('Title\n\nid,score\n"a\nb",0.9\n\nc,#N/A\n', "line 7, column 'score': not_a_number"),
        ("score\n" + "0.5\n" * 70_000 + "high\n", "line 70002, column 'score': not_a_number"),
        ("id,score\na,91%\n", "percentage"),
        ("id;score\na;0,9\nb;0.1\n", "line 3, column 'score': decimal_marks_differ"),
        ("id;score\na;1,234\nb;12\n", "line 2, column 'score': number_ambiguous"),
        ("score;count\n0,5;1.000\n", "line 2, column 'count': number_ambiguous"),
        ("id,score\na,0,9\n", "line 2: row_too_long"),
        (
            "id,score,label\na,0.9,1\nb,0.",
            "line 3: row_too_short",
        ),
        ('score,text\n0.9,"open\n0.1,next\n', "line 2: quote_unclosed"),
        ('score\ttext\n0.9\t"open\n0.1\ta "b" c\n', "line 2: quote_unclosed"),
        ("id,score\na,0.2\nb,0.3\nTotal,0.5\n", "line 4: total_row"),
        ("0.9,1\n0.2,0\n", "header_missing"),
        ("doc,prob\na,0.9\n", "column_missing"),
        ("score,Score\n0.1,0.9\n", "columns_alike"),
        ("id,score\n,0.9\n", "line 2, column 'id': cell_empty"),
        ("category,score\na,0.9\n,0.2\n", "line 3, column 'category': cell_empty"),
        (
            "category,score\nsport,0.9\nSport,0.2\n",
            "line 3, column 'category': name_spelt_twice",
        ),
        ("id,score\n", "no_rows"),
        ("", "empty"),
    ],
    ids=lambda value: value[:30],
)
def test_a_refusal_names_the_line_the_column_and_the_cause(table, said):
    assert said in refusal(table)


def test_a_broken_workbook_is_not_read_as_text():
    assert "workbook" in refusal(b"PK\x03\x04...", kind=Unreadable)


@pytest.mark.parametrize(
    ("table", "limit"),
    [
        ("score\n" + "0\n" * 11, "max_rows"),
        ("id,score\n" + "\n" * 11 + "a,1", "max_rows"),
        ("score_a,score_b\n" + "0,1\n" * 6, "max_rows"),
        ("category,score\n" + "".join(f"c{n},0\n" for n in range(11)), "max_categories"),
        ("score" + ",x" * 50 + "\n", "max_categories"),
        ("id,score\n" + "x" * 11 + ",1", "max_name_length"),
        ("category,score\n" + "x" * 11 + ",1", "max_name_length"),
    ],
    ids=lambda value: value[:20],
)
def test_limits(table, limit):
    assert limit.upper() in refusal(table, limits=Limits(**{limit: 10}), kind=TooLarge)


PIECES = [
    *',,,;\t"\n\n\n\r -01',
    "id",
    "score",
    "label",
    "category",
    "score_a",
    "score_b",
    "0.5",
    "é",
    "\0",
    "count",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["", "id,score,label\n"]))
@settings(derandomize=True, max_examples=400, deadline=None)
def test_any_text_is_read_or_refused(body, header):
    with contextlib.suppress(InputError):
        assert read(header + body, labels=header + body).keys() & {"scores", "categories"}
