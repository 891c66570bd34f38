"""Whose job runs when. A worker runs one long job at a time, and one quick job beside it."""

import pickle
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from werkzeug.exceptions import InternalServerError

from fhat.web.jobs import Job, Reply
from fhat.web.problems import ClientGone, busy
from fhat.web.processes import JobProcess, Spawner
from fhat.web.settings import Settings
from fhat.wire.errors import TooLarge
from fhat.words import say

_QUICK_SECONDS = 1.0
"""A job that takes longer must leave the quick lane. An ordinary gate does not, even on a busy machine."""
_LOOK_SECONDS = 0.02
"""The time between two looks at a job's memory and its client. A process fills some 40 MiB in it."""


class Lanes:
    """One worker's two lanes, and the processes that are between jobs."""

    def __init__(self, settings: Settings, spawner: Spawner) -> None:
        self._settings, self._spawner = settings, spawner
        self._quick = threading.Semaphore()
        self._long = threading.Semaphore()
        self._idle: list[JobProcess] = []

    def run(self, job: Job, has_gone: Callable[[], bool]) -> Reply:
        """Return the job's reply, or raise the HTTP error that says why there is none."""
        try:
            with ExitStack() as held:
                return self._finished(job, has_gone, held).reply()
        except (OSError, EOFError, pickle.UnpicklingError):
            raise InternalServerError(
                "The process that worked on this request was killed, most likely for lack of memory. Send it "
                "again, or give the service more memory."
            ) from None

    def _finished(self, job: Job, has_gone: Callable[[], bool], held: ExitStack) -> JobProcess:
        """Return a process that has done the job. `held` takes it back, and frees its lane."""
        if job.is_small:
            with self._turn(self._quick, has_gone):
                process = held.enter_context(self._begun(job))
                if self._has_ended(job, process, _QUICK_SECONDS):
                    return process
            if self._long.acquire(blocking=False):
                held.callback(self._long.release)
                return self._awaited(job, process, has_gone)
            held.close()  # It starts again in its turn, so that a job holds no memory while it waits.
        held.enter_context(self._turn(self._long, has_gone))
        process = held.enter_context(self._begun(job))
        if isinstance(job.sent.body, pickle.PickleBuffer):
            job.sent.body.release()  # The process has its own copy.
        return self._awaited(job, process, has_gone)

    @contextmanager
    def _turn(self, lane: threading.Semaphore, has_gone: Callable[[], bool]) -> Iterator[None]:
        """Hold the lane inside the block. The job of a client that left while it waited is not started."""
        must_wait = not lane.acquire(blocking=False)
        if must_wait and not lane.acquire(timeout=self._settings.queue_timeout_seconds):
            raise busy("FHAT_QUEUE_TIMEOUT_SECONDS")
        try:
            if must_wait and has_gone():
                raise ClientGone
            yield
        finally:
            lane.release()

    @contextmanager
    def _begun(self, job: Job) -> Iterator[JobProcess]:
        process = self._process()
        try:
            process.begin(job)
            yield process
        finally:
            if process.is_reusable and len(self._idle) < 2:  # That is one for each lane.
                self._idle.append(process)
            else:
                process.stop()

    def _process(self) -> JobProcess:
        """Return an idle process that is still alive, or else a new one."""
        try:
            while (process := self._idle.pop()).has_ended():
                process.stop()
        except IndexError:
            return JobProcess(self._spawner)
        return process

    def _has_ended(self, job: Job, process: JobProcess, within: float) -> bool:
        """Tell whether the job ends in so many seconds. A small body that outgrows its memory is refused.

        No dimension foretells every such body, since a parser unpacks a page or a cell before it is counted.
        """
        deadline, most = time.monotonic() + within, self._settings.most_small_bytes
        while not process.has_ended(_LOOK_SECONDS):
            if job.is_small and process.growth() > most:
                raise TooLarge("", say("over_limit.small_body", most=most, what="bytes once it is read"))
            if time.monotonic() > deadline:
                return False
        return True

    def _awaited(self, job: Job, process: JobProcess, has_gone: Callable[[], bool]) -> JobProcess:
        deadline = time.monotonic() + self._settings.work_timeout_seconds
        while not self._has_ended(job, process, _LOOK_SECONDS):
            if has_gone():
                raise ClientGone
            if time.monotonic() > deadline:
                raise InternalServerError(
                    "The work took far longer than was predicted, and was stopped. Give the service more "
                    "processor time, or raise FHAT_MAX_WORK_SECONDS."
                )
        return process
