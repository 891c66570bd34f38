import contextlib
import tracemalloc
import uuid

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from fhat.wire.errors import InputError, TooLarge, Unreadable
from fhat.wire.limits import Limits
from tests.tables import document, parquet, read, refusal


def test_float32_stays_float32():
    assert document(parquet({"score": np.float32([0.7])}))["scores"].values.dtype == np.float32


@pytest.mark.parametrize(
    "labels",
    [
        [1, None, 0],
        [True, None, False],
        [1.0, float("nan"), 0.0],
        [1, None, -1],
        ["yes", None, "no"],
        pa.array(["1", "", "0"]).dictionary_encode(),
        pa.array([1, None, 0]).dictionary_encode(),
        pa.array(["1", None, "0"], pa.large_string()),
        pa.array(["1", None, "0"], pa.string_view()),
    ],
)
@pytest.mark.parametrize("group", [1, 3])
def test_labels_of_any_type(labels, group):
    body = parquet({"score": [0.9, 0.5, 0.1], "label": labels}, row_group_size=group)
    assert read(body)["labels"] == {"index": [0, 2], "value": [1, 0]}


def test_what_pandas_writes():
    frame = pd.DataFrame(
        {
            "id": [7.0, 8.0],
            "category": pd.Categorical(["b", "b"], ["a", "b"]),
            "score": [0.9, 0.1],
            "label": pd.array([None, None], "Int64"),
            "tokens": [[1], [2, 3]],
        },
        index=[5, 3],
    )
    assert read(frame.to_parquet()) == {"categories": {"b": {"scores": [0.9, 0.1], "ids": [7, 8]}}}


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_what_duckdb_writes(tmp_path, version):
    rows = "select uuid() id, 's' || i stratum, 0.7 score, date '2025-01-02' category from range(3000) t(i)"
    duckdb.sql(f"copy ({rows}) to '{tmp_path}/t.parquet' (parquet_version {version})")
    category = read((tmp_path / "t.parquet").read_bytes())["categories"]["2025-01-02"]
    assert category["scores"] == [0.7] * 3000
    assert category["strata"] == [f"s{i}" for i in range(3000)]
    assert len({uuid.UUID(each) for each in category["ids"]}) == 3000


def test_ids_beyond_int64_stay_exact():
    ids = pa.array([2**64 - 1, 1], pa.uint64())
    assert read(parquet({"id": ids, "score": [0.1, 0.2]}))["ids"] == [str(2**64 - 1), "1"]


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"score": [0.9, None]}, "row 2, column 'score': cell_empty"),
        ({"score": [None, None]}, "row 1, column 'score': cell_empty"),
        ({"score": [0.9, float("nan")]}, "row 2, column 'score': not_finite"),
        ({"score": [[0.1, 0.9], [0.1]]}, "row 2, column 'score': vectors_differ"),
        ({"score": [0.9, 0.1], "label": [1, 2]}, "row 2, column 'label': label_unknown"),
        ({"score": [0.9, 0.1], "label": [1, 0.5]}, "row 2, column 'label': label_unknown"),
        ({"score": [0.9, 0.1], "id": [1, float("nan")]}, "row 2, column 'id': cell_empty"),
        ({"score": pa.array([], pa.float64())}, "no_rows"),
    ],
)
def test_refusals(columns, said):
    assert said in refusal(parquet(columns))


def test_a_cut_file_is_refused():
    assert "parquet_invalid" in refusal(parquet({"score": [0.5]})[:-5], kind=Unreadable)


def test_damage_anywhere_is_read_or_refused():
    body = parquet({"id": ["a", "b"], "score": [0.9, 0.1], "label": [1, None]}, store_schema=False)
    rng, refused = np.random.default_rng(0), 0
    for at in rng.integers(4, len(body), 400):
        refused += 1
        with contextlib.suppress(InputError):
            document(body[:at] + rng.bytes(1) + body[at + 1 :])
            refused -= 1
    assert refused > 40


def test_a_small_file_cannot_claim_many_rows():
    body = parquet({"score": np.zeros(100_001)})
    assert len(body) < 2000
    assert "over_limit" in refusal(body, limits=Limits(max_rows=100_000), kind=TooLarge)


@pytest.mark.parametrize("role", ["id", "score", "stratum"])
@pytest.mark.parametrize("delta", [False, True])
def test_a_small_file_cannot_claim_much_text(role, delta):
    text = pa.array(["1" * 1000] * 20_000)
    options = {"use_dictionary": False, "column_encoding": {role: "DELTA_BYTE_ARRAY"}} if delta else {}
    body = parquet({"score": np.zeros(len(text)), role: text}, **options)
    assert "over_limit" in refusal(body, limits=Limits(max_body_bytes=10**6), kind=TooLarge)


def test_class_names_that_are_over_a_limit_are_never_passed_over():
    names = [["a" * 150, "b" * 150], ["b" * 150, "a" * 150]] * 500
    body = parquet({"scores": [[0.9, 0.1]] * 1000, "class_names": names})
    assert "over_limit" in refusal(body, limits=Limits(max_body_bytes=10**6), kind=TooLarge)


def test_scores_and_labels_cost_no_object_per_row():
    rows, rng = 200_000, np.random.default_rng(0)
    labels = pa.array(np.ones(rows, int), mask=rng.random(rows) < 0.5)
    body = parquet({"score": rng.random(rows), "label": labels, "id": np.arange(rows)})
    document(body)
    tracemalloc.start()
    document(body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 * rows
