"""Estimates in the workers of Dask or Spark, which need fhat installed. Only a record leaves each partition.

Each partition is read as a table, and the keywords are those of `fhat.estimate`:

records = dask_records(frame, time="2026-01-31", calibrator=calibrator, sampling="random")
print(fhat.trend(records).categories[0].pooled)
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

import fhat


def dask_records(frame: Any, time: str, **options: Any) -> list[str]:
    """Of a Dask data frame."""
    import dask

    parts = enumerate(frame.to_delayed())
    step = dask.delayed(partial(fhat.partition_records, time=time, **options))
    found = dask.compute(*(step(part, number) for number, part in parts))
    return [record for own in found for record in own]


def spark_records(frame: Any, time: str, **options: Any) -> list[str]:
    """Of a Spark data frame."""

    def of_partition(pieces: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        from pyspark import TaskContext

        part = pd.concat(list(pieces) or [pd.DataFrame()])
        records = fhat.partition_records(part, TaskContext.get().partitionId(), time=time, **options)
        yield pd.DataFrame({"record": records}, dtype=object)

    return [row.record for row in frame.mapInPandas(of_partition, "record string").collect()]
