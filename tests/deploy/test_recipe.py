import subprocess
import sys

import dask.dataframe
import distributed
import duckdb
import numpy as np
import pandas as pd
import pytest

import fhat
from benchmarks.scale import RECIPES, estimate, group, largest_gaps, make_scores
from deploy.recipes.partitions import dask_records
from fhat import operations
from fhat.wire.errors import InputError
from fhat.wire.limits import Limits
from tests.asking import assert_alike, population


def test_grouped_rows_give_the_direct_answer():
    database = duckdb.connect()
    make_scores(database, 200_000, labelled_share=0.01)
    table = group(database, 200_000)
    grouped, direct = estimate(table), estimate(database.sql("FROM scores").to_arrow_table())
    assert len(table) < 3000
    assert (grouped.items, grouped.labeled) == (direct.items, direct.labeled)
    assert grouped.predicted_positive == direct.predicted_positive
    gaps = largest_gaps(grouped, direct)
    assert max(gaps["lewis"]) < 1e-6
    assert max(gaps["stratified"]) < 0.1 * (direct.best.f1.high - direct.best.f1.low)


def counts(values, kind):
    database = duckdb.connect()
    database.execute(
        f"CREATE TABLE scores AS SELECT 'c' category, unnest(?)::{kind} score, NULL::INT AS label", [values]
    )
    rows = database.sql((RECIPES / "counts.sql").read_text().replace("SELECT 0.5", "SELECT 0.7")).fetchall()
    document = {"scores": [row[1] for row in rows], "counts": [row[3] for row in rows], "threshold": 0.7}
    return operations.run("estimate", document, Limits()).categories[0]


@pytest.mark.parametrize("kind", ["FLOAT", "DOUBLE"])
def test_no_item_crosses_the_threshold(kind):
    answer = counts([0.0, 1e-40, 0.6999, *[0.7] * 1001, 1.0], kind)
    assert (answer.items, answer.predicted_positive) == (1005, 1002)


@pytest.mark.parametrize("bad", [None, "nan", "89", "-1"])
def test_a_bad_score_is_not_averaged_away(bad):
    with pytest.raises(InputError):
        counts(["0.9", "0.1", bad], "DOUBLE")


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, each in a process that cannot import the recipe."""
    address_file, python = tmp_path / "scheduler.json", [sys.executable, "-I", "-m"]
    common = ["--host", "127.0.0.1", "--scheduler-file", address_file, "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    scheduler = [*python, "distributed.cli.dask_scheduler", "--port", "0", *common]
    worker = [*python, "distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1", *common]
    processes = [subprocess.Popen(command, cwd=tmp_path) for command in (scheduler, worker, worker)]
    try:
        with distributed.Client(scheduler_file=str(address_file), timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.slow
@pytest.mark.usefixtures("cluster")
def test_dasks_partitions_add_up_to_the_table():
    scores, labels = population(5000)
    table = pd.DataFrame({"score": scores, "label": np.where(np.arange(5000) % 20, np.nan, labels)})
    frame = dask.dataframe.from_pandas(table.assign(row=np.arange(5000)), npartitions=7)
    parts = dask_records(frame[frame["row"] >= 1000], "2026-01-31", sampling="random")
    whole = fhat.partition_records(table[1000:], 0, time="2026-01-31", sampling="random")
    assert len(parts) == 6
    assert_alike(*(fhat.trend(each).categories for each in (parts, whole)))


def test_a_partition_that_is_done_twice_counts_once():
    table = pd.DataFrame({"score": population(100)[0]})
    records = [fhat.partition_records(table, number, time="2026-01-31")[0] for number in (0, 1, 1)]
    assert fhat.trend(records).categories[0].items == 200
