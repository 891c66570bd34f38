"""What an operator may set."""

import os
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveInt, SecretStr, field_validator

from fhat.wire.work_limits import Seconds, WorkLimits

_OVERTIME = 1.2
"""A job may take this many times the most work that is allowed, since the estimate is for a quiet machine."""
_PASSING_NEEDS = 1.25
"""A small body's job may take this many times the memory that it may keep. The service then has 500 MiB."""
_LEAST_TIMEOUT = 5.0
"""Seconds in which a job can at least be read and refused."""
_MOST_WORKERS = 4
"""The most workers by default. Each may need 4.5 GiB, and a container may see cores that it cannot use."""


def _default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


class Settings(WorkLimits):
    """The limits of one request, and those of the server. Each is read from `FHAT_` and its name."""

    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    """The address to listen on."""
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    """The port to listen on. 0 takes a free one."""
    workers: PositiveInt = Field(default_factory=_default_workers)
    """Worker processes."""
    api_token: SecretStr | None = None
    """The bearer token of `/v1/*` and `/metrics`."""
    metrics_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """A second port, on which `/metrics` needs no token."""
    max_requests_in_flight: PositiveInt = 32
    """POSTs that one worker holds, running or waiting."""
    queue_timeout_seconds: Seconds = 30
    """How long a request may wait for its turn."""
    client_timeout_seconds: Seconds = 30
    """How long a client may stall while it sends or receives."""
    shutdown_timeout_seconds: PositiveInt = 270
    """How long requests in flight may go on after SIGTERM: the longest wait, and the longest work."""
    export_slices: bool = False
    """Whether `/metrics` shows slices. Their values may be personal, and its port needs no token."""
    max_series: NonNegativeInt = 100_000
    """Series about models in `/metrics`, over all workers."""
    series_ttl_seconds: Annotated[float, Field(gt=0)] = 7 * 86_400
    """How long a series stays after the request that set it."""

    @property
    def work_timeout_seconds(self) -> float:
        """The time after which a job is stopped. By default, under the 300 s that fhat's client waits."""
        return max(_OVERTIME * self.max_work_seconds, _LEAST_TIMEOUT)

    @property
    def most_small_bytes(self) -> int:
        """The memory at which the job of a body under a mebibyte is stopped."""
        return round(_PASSING_NEEDS * self.allowance(is_small=True).memory)

    @field_validator("max_body_bytes")
    @classmethod
    def _within_memory(cls, most: int) -> int:
        """Cap the limit at half the machine's memory, since a worker and its job each hold the body."""
        return min(most, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2)

    @field_validator("api_token")
    @classmethod
    def _trimmed(cls, token: SecretStr | None) -> SecretStr | None:
        """Trim the token, since one read from a file ends in a newline, which no header can carry."""
        text = token.get_secret_value().strip() if token else ""
        return SecretStr(text) if text else None
