"""What the Python API takes for a column, a table or a stored object."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from fhat.operations.calibrate import CalibrateAnswer
from fhat.operations.plan import PlanAnswer
from fhat.stats.calibration.calibrator import Calibrator
from fhat.stats.planning.plan import Plan


class Array(Protocol):
    """A NumPy array, a data frame or one of its columns."""

    def __array__(self) -> Any: ...


class Frame(Protocol):
    """A table with Arrow's stream interface, such as a pandas or a Polars frame."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Table: TypeAlias = Frame | str | PathLike[str]
Tables: TypeAlias = Mapping[str, Table]
Column: TypeAlias = Array | Sequence[Any]
Labels: TypeAlias = Column | Mapping[str, Column]
PerMetric: TypeAlias = Mapping[str, float]
Prevalence: TypeAlias = float | Sequence[float]
Json: TypeAlias = Mapping[str, Any] | str | bytes | Path
"""A JSON object: decoded, as text, or in a file."""


StoredPlan: TypeAlias = Plan | PlanAnswer | Json
StoredCalibrator: TypeAlias = Calibrator | CalibrateAnswer | Json
