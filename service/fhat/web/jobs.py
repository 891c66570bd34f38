"""The work on one request, from its body to the bytes of its answer. It needs nothing of the connection."""

import signal
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from fhat import operations, reports
from fhat.web import problems
from fhat.web.metrics import Exporter
from fhat.web.settings import Settings
from fhat.wire import bodies
from fhat.wire.errors import InputError
from fhat.wire.limits import SMALL, is_slight
from fhat.wire.openapi import HTML, JSON, PROBLEM
from fhat.wire.work_limits import NotQuick
from fhat.words import front_ends


@dataclass(frozen=True)
class Job:
    """A request that has arrived whole."""

    route: str
    sent: bodies.Sent
    front_end: front_ends.Json
    wants_page: bool
    request_id: str
    most_seconds: float = 0
    """If it is not 0, longer work is `POSTPONED`, or ends the process where that was not predicted."""

    @cached_property
    def is_small(self) -> bool:
        """Whether the job's body is under a mebibyte. It is kept, as the worker lets go of the body."""
        return memoryview(self.sent.body).nbytes < SMALL


@dataclass(frozen=True)
class Reply:
    """What is sent back."""

    status: int
    media_type: str
    body: bytes
    tallies: dict[str, int] = field(default_factory=dict)
    """What the job adds to the service's own counters."""


POSTPONED = Reply(503, PROBLEM, b"")
"""The reply to a job that was not quick. Nothing of it was exported, and no client gets this."""


class Answerer:
    """Turns any job into a reply, also one that is refused or fails."""

    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings, self._exporter = settings, Exporter(settings, folder)

    def __call__(self, job: Job) -> Reply:
        try:
            with front_ends.worded_for(job.front_end):
                return self._answer(job)
        except NotQuick:
            return POSTPONED
        except InputError as error:
            return Reply(error.status, PROBLEM, problems.encode(error.status, str(error), error.faults))
        except Exception as error:
            return Reply(500, PROBLEM, problems.encode(500, problems.logged(error, job.request_id)))

    def _answer(self, job: Job) -> Reply:
        settings = self._settings
        limits = settings.of_small_body(job.most_seconds) if is_slight(bytes(job.sent.body)) else settings
        signal.setitimer(signal.ITIMER_REAL, job.most_seconds)
        try:
            answer = operations.run(job.route, bodies.read_document(job.route, job.sent, limits), limits)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        answer, tallies = self._exporter.export(answer)
        if job.wants_page:
            return Reply(200, f"{HTML}; charset=utf-8", reports.render(answer, "html").encode(), tallies)
        return Reply(200, JSON, operations.to_json(answer), tallies)
