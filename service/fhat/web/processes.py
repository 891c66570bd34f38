"""Processes that do the jobs, so that a job can be stopped at any moment and its memory is given back.

A worker has threads, so it is not safe to fork. It forks a `Spawner` before it starts them, and that forks
the job processes, which find every library loaded. `multiprocessing`'s fork server would load them all again,
and stops working when the temporary folder is emptied.
"""

import gc
import os
import pickle
import resource
import signal
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

from fhat.web.jobs import Job, Reply

_MOST_GROWTH = 64 * 2**20
"""Bytes by which a process's peak may have risen for it to get another job. The allocator keeps much of
what is freed, and only a new process is rid of that."""
_RUSAGE_BYTES = 1 if sys.platform == "darwin" else 1024
"""The unit of `ru_maxrss`."""


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RUSAGE_BYTES


def _own_bytes(pid: int) -> int:
    """Return the memory that a process holds apart from mapped files. It is 0 where there is no `/proc`."""
    try:
        _, resident, mapped, *_ = map(int, Path(f"/proc/{pid}/statm").read_text().split())
    except OSError:
        return 0
    return (resident - mapped) * resource.getpagesize()


def _do_jobs(connection: socket.socket, answer: Callable[[Job], Reply]) -> None:
    """Do the jobs that come over the connection, until it is closed."""
    stream = connection.makefile("rwb")
    most = _peak_bytes() + _MOST_GROWTH
    pickle.dump(os.getpid(), stream)
    stream.flush()
    while True:
        job = pickle.load(stream)
        pickle.dump((answer(job), _peak_bytes() <= most), stream)
        stream.flush()
        is_large = not job.is_small
        del job
        if is_large:  # Cycles hold its columns, and would make the process outgrow its allowance.
            gc.collect()


def _spawn(orders: socket.socket, answer: Callable[[Job], Reply]) -> None:
    """Fork a process for each connection that is handed over, until the worker has gone."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A service manager sends it to all, and jobs must finish.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The system then reaps the processes.
    while descriptors := socket.recv_fds(orders, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as connection:
            if os.fork() == 0:
                try:
                    orders.close()
                    _do_jobs(connection, answer)
                finally:
                    os._exit(0)


class Spawner:
    """The parent of the job processes. Make it while the worker has one thread. All end with the worker."""

    def __init__(self, answer: Callable[[Job], Reply], listeners: Iterable[socket.socket]) -> None:
        """Fork the spawner, which closes its copies of the `listeners`, as they would keep the port open."""
        self._orders, theirs = socket.socketpair()
        if os.fork() == 0:
            os.setpgid(0, 0)
            try:
                for inherited in (self._orders, *listeners):
                    inherited.close()
                _spawn(theirs, answer)
            finally:
                os.killpg(0, signal.SIGKILL)
        theirs.close()

    def hand_over(self, connection: socket.socket) -> None:
        """Have a new process serve the connection."""
        try:
            socket.send_fds(self._orders, [b"."], [connection.fileno()])
        except OSError:  # The spawner was killed. This worker ends, and gunicorn starts another.
            os.kill(os.getpid(), signal.SIGTERM)
            raise


class JobProcess:
    """A process for jobs. Its methods raise `OSError`, `EOFError` or `UnpicklingError` if it has died."""

    def __init__(self, spawner: Spawner) -> None:
        self._connection, theirs = socket.socketpair()
        self._stream = self._connection.makefile("rwb")
        with theirs:
            spawner.hand_over(theirs)
        self._pid: int = pickle.load(self._stream)
        self._before_job = 0
        self.is_reusable = False
        """Whether the process has finished its job, and has stayed small."""

    def begin(self, job: Job) -> None:
        """Send the job to the process."""
        self.is_reusable = False
        self._before_job = _own_bytes(self._pid) + memoryview(job.sent.body).nbytes
        pickle.dump(job, self._stream, protocol=5)  # The first that writes a buffer without a copy.
        self._stream.flush()
        if not job.is_small and isinstance(job.sent.body, pickle.PickleBuffer):
            job.sent.body.release()  # The process has its own copy, and a large job never starts anew.

    def has_ended(self, within: float = 0) -> bool:
        """Tell whether a reply waits, or the process has died, after at most so many seconds."""
        return bool(wait([self._connection], within))

    def growth(self) -> int:
        """Return the bytes that the process holds beyond its job's body and what it had before."""
        return _own_bytes(self._pid) - self._before_job

    def reply(self) -> Reply:
        """Return the reply to its job."""
        sent: tuple[Reply, bool] = pickle.load(self._stream)
        reply, self.is_reusable = sent
        return reply

    def stop(self) -> None:
        """End the process. One that is not at work ends by itself, when its connection closes."""
        with suppress(OSError), self._connection, self._stream:
            if not self.has_ended():
                os.kill(self._pid, signal.SIGKILL)
