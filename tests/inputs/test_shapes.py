"""Tables as tools write them give the values of the plain table."""

import io
import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pytest import approx  # noqa: PT013
from sklearn.linear_model import LogisticRegression

import fhat as library
from fhat.wire.errors import TooLarge
from fhat.wire.limits import Limits
from tests.asking import ask, labelled
from tests.command import fhat, model
from tests.inputs.scoring import codes, expected, values
from tests.tables import parquet, read, refusal

TABLE = model(300).drop(columns="text")
SCORES, LABELS = TABLE["score"].to_numpy(), TABLE["label"].to_numpy()
RIGHT = expected(LABELS, SCORES >= 0.5)
PAIRS = np.column_stack([1 - SCORES, SCORES])


def estimate(line):
    return fhat(f"estimate {line} --scope batch --format json").json


def best(answer):
    return values(answer["categories"][0]["best"])


def spark_vector(pair):
    """Spark keeps a vector with zeros in it sparse."""
    if pair.all():
        return {"type": 1, "size": None, "indices": None, "values": pair.tolist()}
    return {"type": 0, "size": 2, "indices": pair.nonzero()[0].tolist(), "values": pair[pair > 0].tolist()}


CELLS = {
    "lists": PAIRS.tolist(),
    "one each": PAIRS[:, 1:].tolist(),
    "Spark": list(map(spark_vector, PAIRS)),
}


@pytest.mark.parametrize("kind", CELLS)
def test_scores_in_one_cell_of_parquet(kind):
    pq.write_table(pa.table({"score": CELLS[kind], "label": LABELS}), "t.parquet")
    assert best(estimate("t.parquet")) == approx(RIGHT)


@pytest.mark.parametrize("cells", [PAIRS.tolist(), list(PAIRS)], ids=["Python's", "NumPy's"])
def test_scores_in_one_cell_of_csv(cells):
    pd.DataFrame({"score": cells, "label": LABELS}).to_csv("t.csv")
    assert best(estimate("t.csv")) == approx(RIGHT)


@pytest.mark.parametrize("name", ["t.jsonl", "t.csv", "t.parquet"])
def test_a_list_of_classes_is_read_by_name_whatever_its_order(name):
    ranked = [
        sorted([{"label": "ham", "score": no}, {"label": "spam", "score": yes}], key=lambda x: -x["score"])
        for no, yes in PAIRS.tolist()
    ]
    frame = pd.DataFrame({"score": ranked, "label": np.array(["ham", "spam"])[LABELS]})
    writers = {"t.jsonl": lambda to: frame.to_json(to, orient="records", lines=True), "t.csv": frame.to_csv}
    writers.get(name, frame.to_parquet)(name)
    assert best(estimate(f"{name} --positive spam")) == approx(RIGHT)


def test_classes_name_a_lists_positions_and_must_be_as_many():
    table = 'score,label\n"[0.1, 0.7, 0.2]",c\n'
    assert read(table, {"classes": "c,a,b"}) == read("score_c,score_a,score_b,label\n0.1,0.7,0.2,c\n")
    assert "vector_length" in refusal(table, {"classes": "a,c"})


@pytest.mark.parametrize("cell", ["[0.1,", "[]", "{1}", '[{""label"": 1}]', "", "0.5", "[" * 5000])
def test_a_broken_list_is_refused_at_its_line(cell):
    assert "line 3" in refusal(f'id,score\na,"[0.1, 0.9]"\nb,"{cell}"\n')


def test_a_folder_of_parts_with_the_writers_own_files():
    Path("out/_temporary").mkdir(parents=True)
    for at, rows in enumerate([TABLE[:100], TABLE[:0], TABLE[100:]]):
        rows.to_parquet(f"out/part-{at}.snappy.parquet")
    TABLE.to_parquet("out/_temporary/part-0.parquet")
    Path("out/_SUCCESS").touch()
    Path("out/.part-0.snappy.parquet.crc").write_text("x")
    for path in ("out", "out/", "out/part-*"):
        answer = estimate(path)
        assert (best(answer), answer["categories"][0]["items"]) == (approx(RIGHT), 300)


def test_folders_named_after_a_value_give_its_column():
    both = model(100, categories=["a/b", "c d"])
    both.to_parquet("out", partition_cols=["category"])
    both.to_csv("t.csv")
    assert estimate("out")["categories"] == estimate("t.csv")["categories"]


def test_parts_of_different_tables_are_refused():
    TABLE.to_csv("part-1.csv", index=False)
    TABLE.drop(columns="label").to_csv("part-2.csv", index=False)
    assert fhat("estimate part-*").fault == (
        "part-2.csv",
        "parts_differ",
        {"table": "part-1.csv", "columns": ["label"]},
    )


def test_a_fault_in_a_part_is_placed_in_that_part():
    TABLE.to_parquet("part-1.parquet")
    TABLE.assign(id=TABLE["id"] + "b", label=np.where(TABLE.index == 6, 2, LABELS)).to_parquet(
        "part-2.parquet"
    )
    assert "part-2.parquet, row 7, column 'label'" in fhat("estimate part-*").err


def test_parquets_other_types_are_read_as_their_csv():
    typed = {
        "id": pa.array([b"\xff\x01", b"\xfe\x02"]),
        "score": pa.array([Decimal("0.9"), Decimal("0.25")], pa.decimal128(38, 10)),
        "label": pa.array([Decimal(1), Decimal(0)], pa.decimal128(38, 10)),
        "count": pa.array([Decimal(1), Decimal(12)], pa.decimal128(10, 3)),
    }
    assert read(parquet(typed)) == read("id,score,label,count\nff01,0.9,1,1\nfe02,0.25,0,12\n")
    lists = parquet({"score_a": [0.9, 0.1], "score_b": [0.8, 0.2], "label": [["a", "b"], []]})
    text = "score_a,score_b,label\n0.9,0.8,a; b\n0.1,0.2,none\n"
    assert read(lists, {"task": "multilabel"}) == read(text, {"task": "multilabel"})


def test_a_float16_score_reaches_the_threshold_that_it_was_rounded_from():
    scores = np.array([0.9, 0.8], np.float16)
    assert float(scores[0]) < 0.9
    pq.write_table(pa.table({"score": scores}), "t.parquet")
    assert estimate("t.parquet --threshold 0.9")["categories"][0]["predicted_positive"] == 1
    assert library.estimate(scores, threshold=0.9).categories[0].predicted_positive == 1


def test_formulas_without_a_stored_value_are_refused():
    book = openpyxl.Workbook()
    for row in (["score", "label"], [0.9, 1], [0.2, "=IF(A3>0.5,1,0)"]):
        book.active.append(row)
    book.save("t.xlsx")
    said = fhat("estimate t.xlsx").err
    assert "formula" in said
    assert "row 3" in said


def in_python(*scores, **fields):
    return json.loads(library.to_json(library.estimate(*scores, **fields)))


def test_a_column_of_scores_and_boolean_classes_in_python():
    assert best(in_python(SCORES[:, None], labels=LABELS)) == approx(RIGHT)
    truth = LABELS.astype(bool)
    fitted = LogisticRegression().fit(PAIRS, truth)
    answer = in_python(fitted.predict_proba(PAIRS), classes=fitted.classes_, labels=truth)
    assert values(answer["macro"]) == approx(expected(truth, fitted.predict(PAIRS), "macro"))


def test_ignored_items_leave_the_batch_and_the_reference():
    padded = {"scores": [*SCORES, 0.99, 0.01], "labels": [*LABELS.tolist(), -100, -100]}
    clean = {"scores": SCORES.tolist(), "labels": LABELS.tolist()}
    answer = ask("estimate", **padded, reference=padded, ignore_label=-100)
    assert (
        answer["categories"][0]["best"] == ask("estimate", **clean, reference=clean)["categories"][0]["best"]
    )
    assert "items_ignored" in codes(answer)


def test_a_plan_names_items_by_their_place_as_sent():
    marks = {"index": list(range(0, 300, 2)), "value": [-100] * 150}
    batch = {"scores": SCORES.tolist(), "ignore_label": -100, "scope": "batch"}
    plan = ask("plan", **batch, labels=marks, budget=150)
    drawn = plan["categories"][0]["indices"]
    assert sorted(drawn) == list(range(1, 300, 2))
    both = {key: marks[key] + list(labelled(LABELS, drawn)[key]) for key in marks}
    answer = ask("estimate", **batch, labels=both, plan=plan["plan"])
    assert best(answer) == approx(expected(LABELS[1::2], SCORES[1::2] >= 0.5))


def workbook_bytes():
    file = io.BytesIO()
    TABLE.to_excel(file, index=False)
    return file.getvalue()


RECORDS = json.dumps([{"score": 0.5}] * 300).encode()
LISTS = parquet({"score": [[0.25] * 4] * 300})


@pytest.mark.parametrize(
    ("table", "limit"),
    [
        (RECORDS, {"max_rows": 299}),
        (RECORDS, {"max_body_bytes": 2 * len(RECORDS)}),
        (json.dumps([{f"k{at}": 1} for at in range(300)]).encode(), {"max_categories": 10}),
        (workbook_bytes(), {"max_rows": 299}),
        (workbook_bytes(), {"max_body_bytes": 100_000}),
        (LISTS, {"max_rows": 1000}),
        (LISTS, {"max_categories": 3}),
        (LISTS, {"max_body_bytes": 10_000}),
        ('score\n"{""type"":0,""size"":99999999,""indices"":[],""values"":[]}"\n', {"max_categories": 10}),
    ],
    ids=lambda each: ",".join(each) if isinstance(each, dict) else "",
)
def test_every_reader_obeys_the_limits(table, limit):
    assert next(iter(limit)).upper() in refusal(table, limits=Limits(**limit), kind=TooLarge)


def test_two_logits_are_judged_by_their_difference():
    logits = np.log(PAIRS.clip(1e-9)) + 5
    pd.DataFrame({"score": logits.tolist(), "label": LABELS}).to_csv("t.csv")
    assert best(estimate("t.csv --scale logit --positive 1")) == approx(RIGHT)
    assert values(estimate("t.csv --scale logit")["categories"][1]["best"]) == approx(RIGHT)


def test_positive_may_be_the_first_of_a_pair():
    pd.DataFrame({"score": PAIRS.tolist(), "label": np.array(["ham", "spam"])[LABELS]}).to_csv("t.csv")
    assert "--classes" in fhat("estimate t.csv --positive ham").err
    right = expected(LABELS, SCORES > 0.5, pos_label=0)
    assert best(estimate("t.csv --positive ham --classes ham,spam")) == approx(right)


@pytest.mark.parametrize(("kind", "score"), [(np.float32, 0.7), (np.float16, 0.9)])
def test_a_list_of_narrow_floats_keeps_their_precision(kind, score):
    pairs = np.array([[1 - score, score], [0.9, 0.1]], kind)
    pq.write_table(pa.table({"score": list(pairs)}), "t.parquet")
    assert estimate(f"t.parquet --threshold {score}")["categories"][0]["predicted_positive"] == 1


def in_parts(table, folder="out", **options):
    Path(folder).mkdir(parents=True)
    for at in range(12):
        table[25 * at : 25 * at + 25].to_parquet(f"{folder}/part.{at}.parquet", **options)


@pytest.mark.parametrize("path", ["out", "out/*", "./out/../out/part.*"])
def test_parts_are_in_counting_order(path):
    in_parts(TABLE[["score"]], index=False)
    Path("out/_SUCCESS").touch()
    TABLE[["label"]].to_csv("l.csv", index=False)
    assert best(estimate(f"{path} --labels l.csv")) == approx(RIGHT)


def test_the_index_of_parts_shows_another_order():
    in_parts(TABLE[["score"]].sample(frac=1, random_state=0))
    TABLE[["label"]].to_parquet("l.parquet")
    assert "order_differs" in fhat("estimate out --labels l.parquet").codes


@pytest.mark.parametrize("path", ["count=5/out", "count=5/out/*.parquet"])
def test_folders_above_the_table_give_it_no_column(path):
    in_parts(TABLE, "count=5/out")
    assert estimate(path)["categories"][0]["items"] == 300


def test_a_folder_for_missing_values():
    table = TABLE.assign(label=TABLE["label"].astype("Int64").where(TABLE.index < 100))
    table.to_parquet("out", partition_cols=["label"])
    table.to_csv("t.csv")
    assert best(estimate("out --sampling random")) == approx(best(estimate("t.csv --sampling random")))


@pytest.mark.parametrize(
    "mark", ["_delta_log/00000.json", "metadata/snap-1-0-a.avro", ".hoodie/hoodie.properties"]
)
def test_no_part_of_a_table_with_deleted_rows_is_read(mark, monkeypatch):
    Path("lake/table/data/day=1").mkdir(parents=True)
    TABLE.to_parquet("lake/table/data/day=1/part-0.parquet")
    TABLE.to_csv("lake/table/notes.csv")
    Path("link").symlink_to("lake/table/data/day=1")
    paths = [
        "lake",
        "lake/table",
        "lake/table/data/day=1",
        "lake/*/data/*/*.parquet",
        "link",
        "link/part-0.parquet",
    ]
    assert {fhat("estimate", path).status for path in paths} == {0}
    Path("lake/table", mark).parent.mkdir()
    Path("lake/table", mark).touch()
    assert {fhat("estimate", path).status for path in paths} == {2}
    assert fhat("estimate lake/table/notes.csv --reference link").status == 2
    assert fhat("estimate lake/table/notes.csv").status == 0
    monkeypatch.chdir("lake/table/data/day=1")
    assert fhat("estimate .").status == 2
    TABLE.to_parquet("../../../plain.parquet")
    assert fhat("estimate ../../../plain.parquet").status == 0


def test_lines_that_are_only_a_list_of_classes_claim_an_accuracy():
    lines = [[{"label": "keep", "score": no}, {"label": "drop", "score": yes}] for no, yes in PAIRS.tolist()]
    Path("t.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert estimate("t.jsonl")["accuracy"]["value"] == approx(PAIRS.max(axis=1).mean(), abs=1e-6)


@pytest.mark.parametrize("kind", [pa.float16(), pa.float32(), pa.float64()], ids=str)
def test_typed_lists_give_what_columns_do_also_in_parts_and_beside_an_embedding(kind):
    scores = np.random.default_rng(0).dirichlet([1, 1, 1], 200).astype(kind.to_pandas_dtype())
    labels = np.arange(200) % 3
    lists = pa.FixedSizeListArray.from_arrays(scores.ravel(), 3)
    table = pa.table({"score": lists, "label": labels, "embedding": lists, "tokens": [[1, 2]] * 200})
    Path("parts").mkdir()
    for start in (0, 100):
        pq.write_table(table.slice(start, 100), f"parts/part-{start}.parquet")
    expected = library.estimate(scores, labels=labels, classes=[0, 1, 2]).macro
    assert library.estimate(table).macro == library.estimate("parts").macro == expected


@pytest.mark.parametrize("odd", [None, [], [0.5], [0.5, None], [0.5, np.nan]])
def test_a_broken_typed_list_is_refused_at_its_row(odd):
    with pytest.raises(library.InputError, match="row 2"):
        library.estimate(pa.table({"score": [[0.2, 0.8], odd, [0.6, 0.4]]}))
