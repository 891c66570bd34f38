"""The work on one request, from its body to the bytes of its answer. It needs nothing of the connection."""

import signal
from dataclasses import dataclass

from fhat import operations, reports
from fhat.web import problems
from fhat.web.metrics import Metrics
from fhat.web.settings import Settings
from fhat.wire import bodies
from fhat.wire.errors import InputError
from fhat.wire.openapi import HTML, JSON, PROBLEM
from fhat.wire.work_limits import NotQuick
from fhat.words import front_ends


@dataclass(frozen=True)
class Job:
    """A request that has arrived whole."""

    route: str
    sent: bodies.Sent
    is_small: bool
    """Whether its body has under a mebibyte apart from blanks. That decides its limits and its lane."""
    front_end: front_ends.Json
    wants_page: bool
    request_id: str
    most_seconds: float = 0
    """If it is not 0, longer work is `POSTPONED`, or ends the process where that was not predicted."""


@dataclass(frozen=True)
class Reply:
    """What is sent back."""

    status: int
    media_type: str
    body: bytes


POSTPONED = Reply(503, PROBLEM, b"")
"""The reply to a job that was not quick. Nothing of it was exported, and no client gets this."""


def reply_to(settings: Settings, metrics: Metrics, job: Job) -> Reply:
    """Return the reply to any job, also to one that is refused or fails."""
    try:
        with front_ends.worded_for(job.front_end):
            answer = metrics.export(_answer(settings, job))
            if job.wants_page:
                return Reply(200, f"{HTML}; charset=utf-8", reports.render(answer, "html").encode())
            return Reply(200, JSON, operations.to_json(answer))
    except NotQuick:
        return POSTPONED
    except InputError as error:
        return Reply(error.status, PROBLEM, problems.encode(error.status, str(error), error.faults))
    except Exception as error:
        return Reply(500, PROBLEM, problems.encode(500, problems.logged(error, job.request_id)))


def _answer(settings: Settings, job: Job) -> object:
    limits = settings.of_small_body(job.most_seconds) if job.is_small else settings
    signal.setitimer(signal.ITIMER_REAL, job.most_seconds)
    try:
        return operations.run(job.route, bodies.read_document(job.route, job.sent, limits), limits)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
