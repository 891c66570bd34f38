"""Whose job runs when. A small body never waits for a large one, and a quick job passes slow ones."""

import pickle
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from werkzeug.exceptions import InternalServerError

from fhat.web.jobs import POSTPONED, Job, Reply
from fhat.web.problems import ClientGone, busy
from fhat.web.processes import JobProcess, Spawner
from fhat.web.settings import Settings
from fhat.words import say

_SMALL_JOBS = 2
"""The small bodies that a worker answers at once, apart from the one that passes them."""
_PASSING_SECONDS = 0.5
"""The time that a job has to pass in. An undecided gate needs half of it, on a core that three jobs share."""
_LOOK_SECONDS = 0.02
"""The time between two looks at a job's memory and its client. A process fills some 40 MiB in it."""
_IDLE_SECONDS = 10
"""How often the idle processes are ended, which gives back the memory that their jobs left behind."""
_HALF_CLOSED_SECONDS = 1.0
"""The time before a client counts as gone. One that only shut its half of the connection looks the same."""


class _Killed(InternalServerError):
    """The job's process has ended without a reply."""


class Lanes:
    """One worker's three lanes, and the processes that are between jobs."""

    def __init__(self, settings: Settings, spawner: Spawner) -> None:
        self._settings, self._spawner = settings, spawner
        self._small = threading.Semaphore(_SMALL_JOBS)
        self._passing, self._large = threading.Semaphore(), threading.Semaphore()
        self._idle: list[JobProcess] = []
        threading.Thread(target=self._end_idle_processes, daemon=True).start()

    def run(self, job: Job, has_gone: Callable[[], bool]) -> Reply:
        """Return the job's reply, or raise the HTTP error that says why there is none.

        While the small lane is full, a small job tries to pass. If it is not quick, it starts anew in turn.
        """
        lane = self._small if job.is_small else self._large
        if lane.acquire(blocking=False):
            return self._do(job, lane, has_gone)
        if job.is_small:
            self._wait_for(self._passing, has_gone)
            with suppress(_Killed):
                reply = self._do(replace(job, most_seconds=_PASSING_SECONDS), self._passing, has_gone)
                if reply != POSTPONED:
                    return reply
        self._wait_for(lane, has_gone)
        return self._do(job, lane, has_gone)

    def _wait_for(self, lane: threading.Semaphore, has_gone: Callable[[], bool]) -> None:
        """Take a place in the lane, unless the wait runs out or the client leaves during it."""
        if not lane.acquire(timeout=self._settings.queue_timeout_seconds):
            raise busy("FHAT_QUEUE_TIMEOUT_SECONDS")
        if has_gone():
            lane.release()
            raise ClientGone

    def _do(self, job: Job, lane: threading.Semaphore, has_gone: Callable[[], bool]) -> Reply:
        """Do the job, and then give up its place in the lane."""
        try:
            with self._process() as process:
                process.begin(job)
                self._watch(job, process, has_gone)
                return process.reply()
        except (OSError, EOFError, pickle.UnpicklingError):
            raise _Killed(say("job_killed").text) from None
        finally:
            lane.release()

    @contextmanager
    def _process(self) -> Iterator[JobProcess]:
        """Lend an idle process that is still alive, or else a new one."""
        try:
            while (process := self._idle.pop()).has_ended():
                process.stop()
        except IndexError:
            process = JobProcess(self._spawner)
        try:
            yield process
        finally:
            if process.is_reusable:
                self._idle.append(process)
            else:
                process.stop()

    def _end_idle_processes(self) -> None:
        while True:
            time.sleep(_IDLE_SECONDS)
            with suppress(IndexError):
                while True:
                    self._idle.pop().stop()

    def _watch(self, job: Job, process: JobProcess, has_gone: Callable[[], bool]) -> None:
        """Wait for the job's end, and raise if it must be stopped before.

        The limits on memory and time are last resorts, which no request within its dimensions should meet.
        A single huge cell can, as it is unpacked before it is counted.
        """
        start, most = time.monotonic(), self._settings.most_small_bytes
        while not process.has_ended(_LOOK_SECONDS):
            seconds = time.monotonic() - start
            if job.is_small and process.growth() > most:
                raise InternalServerError(say("job_stopped.memory").text)
            if seconds > _HALF_CLOSED_SECONDS and has_gone():
                raise ClientGone
            if seconds > self._settings.work_timeout_seconds:
                raise InternalServerError(say("job_stopped.time").text)
