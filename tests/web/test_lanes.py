"""Jobs in their own processes: how they take turns, and how they end."""

import gzip
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import contextmanager

import numpy as np
import pytest

from benchmarks.limits import long_lists
from benchmarks.serving import PARQUET, as_form, as_parquet
from benchmarks.work import Shape, as_body
from tests.server import call, descendants, server_process, wait_for
from tests.web.test_server import BATCH, BODY, MIB, begin, finish, of_size, scrape

# A model's name makes its job wait for a file, or take memory. It leaves its process's id in `folder`.
SCRIPTED = """
import os, pathlib, time
from fhat import operations
from fhat.cli import main

def run(route, document, limits, real=operations.run):
    if name := document.get("model"):
        folder = pathlib.Path(os.environ["FOLDER"])
        (folder / f"{name}.{os.getpid()}").touch()
        filled = b"x" * {"greedy": 2**28, "held_huge": 2**29}.get(name, 0)
        while name.startswith("held") and not (folder / "go").exists():
            time.sleep(0.02)
    return real(route, document, limits)

def to_json(answer, real=operations.to_json):
    time.sleep(answer.model == "wordy")
    return real(answer)

operations.run, operations.to_json = run, to_json
main()
"""
LARGE = of_size(MIB)


class Scripted:
    def __init__(self, server, folder, threads):
        self.server, self.folder, self.threads = server, folder, threads
        self.url = server.url + "/v1/estimate"

    def body(self, name, size=0):
        return of_size(size, model=name)

    def started(self, name):
        return [int(path.suffix[1:]) for path in self.folder.glob(f"{name}.*")]

    def hold(self, name="held", size=MIB):
        """A request whose job has begun, and the process that does it."""
        answer = self.threads.submit(call, self.url, self.body(name, size))
        return answer, wait_for(lambda: self.started(name))[0]

    def release(self):
        (self.folder / "go").touch()


@pytest.fixture
def scripted(tmp_path):
    @contextmanager
    def running(**env):
        command = (sys.executable, "-c", SCRIPTED)
        with (
            server_process(command, FHAT_WORKERS=1, FOLDER=tmp_path, **env) as server,
            ThreadPoolExecutor(10) as threads,
        ):
            own = Scripted(server, tmp_path, threads)
            try:
                yield own
            finally:
                own.release()

    return running


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return bool(state.strip()) and "Z" not in state


def test_small_bodies_of_every_kind_pass_a_long_job(scripted):
    parquet = as_parquet(score=np.array(BATCH["scores"]))
    small = [
        (BODY, {}),
        (gzip.compress(BODY), {"Content-Encoding": "gzip"}),
        (parquet, PARQUET),
        as_form(scores=parquet),
    ]
    with scripted(FHAT_QUEUE_TIMEOUT_SECONDS=0.2) as service:
        answer, _ = service.hold()
        assert [call(service.url, *request)[0] for request in small] == [200] * 4
        assert call(service.url, LARGE)[0] == 503
        service.release()
        assert (answer.result()[0], call(service.url, LARGE)[0]) == (200, 200)


def test_a_quick_job_passes_slow_ones_and_one_that_is_not_quick_starts_anew_in_its_turn(scripted):
    with scripted() as service:
        large, _ = service.hold()
        (first, pid), (second, _) = (service.hold(name, size=0) for name in ("held2", "held3"))
        third, passing = service.hold("held4", size=0)
        assert call(service.url, BODY)[0] == 200
        wait_for(lambda: not is_running(passing))
        assert service.started("held4") == [passing]
        service.release()
        assert [answer.result()[0] for answer in (large, first, second, third)] == [200] * 4
        assert (service.started("held2"), len(service.started("held4"))) == ([pid], 2)


def test_a_job_that_is_predicted_to_be_slow_awaits_its_turn_and_costs_no_process(scripted):
    body = as_body(Shape("gate", 60, rows=200, metrics=3).request() | {"model": "dear"})
    with scripted() as service:
        url = service.server.url + "/v1/gate"
        for name in ("held", "held2"):
            service.hold(name, size=0)
        answer = service.threads.submit(call, url, body)
        [passing] = wait_for(lambda: service.started("dear"))
        assert not wait([answer], timeout=1).done
        assert (is_running(passing), call(service.url, BODY)[0]) == (True, 200)
        service.release()
        (status, *_, in_turn), (*_, alone) = answer.result(), call(url, body)
        assert (status, in_turn) == (200, alone)


@pytest.mark.slow
def test_a_job_that_passes_with_an_answer_that_is_slow_to_write_is_counted_once(scripted):
    with scripted() as service:
        for name in ("held", "held2"):
            service.hold(name, size=0)
        assert call(service.url, service.body("wordy"))[0] == 200
        service.release()
        totals = {
            sample.labels.get("model"): sample.value
            for sample in scrape(service.server)
            if sample.name == "fhat_scored_items_total"
        }
        assert (len(service.started("wordy")), totals["wordy"]) == (1, len(BATCH["scores"]))


def test_blanks_buy_no_other_lane(scripted):
    with scripted(FHAT_QUEUE_TIMEOUT_SECONDS=0.2) as service:
        for name in ("held", "held2"):
            service.hold(name, size=0)
        assert [call(service.url, service.body("held3").ljust(size))[0] for size in (0, 2 * MIB)] == [503] * 2
        service.hold("held4")
        assert [call(service.url, BODY.ljust(size))[0] for size in (0, 2 * MIB)] == [200] * 2


def test_a_slow_job_that_cannot_pass_is_refused_when_its_wait_runs_out(scripted):
    with scripted(FHAT_QUEUE_TIMEOUT_SECONDS=0.2) as service:
        answers = [service.hold(name, size=0)[0] for name in ("held", "held2", "held3")]
        assert answers[2].result()[0] == 503


def test_large_bodies_leave_a_seat_to_a_small_one(scripted):
    with scripted(FHAT_MAX_REQUESTS_IN_FLIGHT=8) as service:
        service.hold()
        others = [service.threads.submit(call, service.url, LARGE) for _ in range(7)]
        assert next(as_completed(others, timeout=20)).result()[0] == 503
        assert call(service.url, BODY)[0] == 200
        service.release()
        assert sorted(answer.result()[0] for answer in others) == [200] * 6 + [503]


@pytest.mark.slow
def test_the_job_of_a_departed_client_is_stopped_or_never_started(scripted):
    with scripted() as service:
        running, waiting = (service.body(name, MIB) for name in ("held", "late"))
        with begin(service.server, MIB, running):
            (pid,) = wait_for(lambda: service.started("held"))
            with begin(service.server, MIB, waiting) as late:
                late.shutdown(socket.SHUT_WR)
                assert call(service.url, BODY)[0] == 200
        wait_for(lambda: [line.get("status") for line in service.server.log()].count(499) == 2)
        wait_for(lambda: not is_running(pid))
        half_closed = begin(service.server, len(BODY), BODY)
        half_closed.shutdown(socket.SHUT_WR)
        assert finish(half_closed)[0] == 200


def test_the_small_job_of_a_client_that_left_while_it_waited_is_not_started(scripted):
    with scripted() as service:
        (first, _), _ = (service.hold(name, size=0) for name in ("held", "held2"))
        body = service.body("held_late")
        with begin(service.server, len(body), body):
            (passing,) = wait_for(lambda: service.started("held_late"))
            wait_for(lambda: not is_running(passing))
        service.release()
        wait_for(lambda: 499 in [line.get("status") for line in service.server.log()])
        assert (first.result()[0], service.started("held_late")) == (200, [passing])


@pytest.mark.slow
def test_a_job_that_overruns_or_is_killed_is_the_servers_failure(scripted):
    with scripted(FHAT_MAX_WORK_SECONDS=1) as service:
        killed, pid = service.hold()
        os.kill(pid, signal.SIGKILL)
        endless, pid = service.hold("held2")
        assert (killed.result()[0], endless.result()[0]) == (500, 500)
        assert b"FHAT_MAX_WORK_SECONDS" in endless.result()[2]
        wait_for(lambda: not is_running(pid))
        assert call(service.url, BODY)[0] == 200


def test_a_process_is_used_again_unless_it_has_grown_or_died(scripted):
    with scripted() as service:
        for name in ("first", "greedy", "third"):
            assert call(service.url, service.body(name))[0] == 200
        assert service.started("first") == service.started("greedy") != service.started("third")
        (idle,) = service.started("third")
        os.kill(idle, signal.SIGKILL)
        wait_for(lambda: not is_running(idle))
        assert call(service.url, BODY)[0] == 200


@pytest.mark.slow
def test_an_idle_process_ends_and_a_busy_one_does_not(scripted):
    with scripted() as service:
        answer, _ = service.hold()
        assert call(service.url, service.body("brief"))[0] == 200
        wait_for(lambda: not is_running(service.started("brief")[0]))
        service.release()
        assert (answer.result()[0], call(service.url, BODY)[0]) == (200, 200)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows a process's memory in /proc.")
def test_a_small_body_that_outgrows_its_memory_is_the_servers_failure_and_both_ways_past_that_work(scripted):
    with scripted() as service:
        stopped, pid = service.hold("held_huge", size=0)
        assert stopped.result(timeout=60)[0] == 500
        wait_for(lambda: not is_running(pid))
        assert call(service.url, service.body("held_huge").ljust(2 * MIB))[0] == 500
        service.release()
        assert call(service.url, service.body("held_huge", MIB))[0] == 200
    with scripted(FHAT_MAX_SMALL_WORK_SECONDS=16) as service:
        assert call(service.url, service.body("held_huge"))[0] == 200


@pytest.mark.slow
def test_long_lists_in_a_small_file_are_refused_by_their_size_before_they_fill_the_memory(scripted):
    with scripted() as service:
        assert call(service.url, long_lists(1000, 100_000), PARQUET)[0] == 413


def test_a_killed_worker_takes_its_processes_with_it(scripted):
    with scripted() as service:
        service.hold()
        (worker,) = service.server.workers()
        family = descendants(worker)
        os.kill(worker, signal.SIGKILL)
        wait_for(lambda: not any(map(is_running, family)))
        assert (len(family), call(service.url, BODY)[0]) == (2, 200)


def test_a_worker_whose_spawner_is_killed_is_replaced(scripted):
    with scripted() as service:
        (spawner,) = wait_for(lambda: descendants(service.server.workers()[0]))
        os.kill(spawner, signal.SIGKILL)
        wait_for(lambda: not is_running(spawner))
        assert call(service.url, BODY)[0] == 500
        wait_for(lambda: len(service.server.workers()) == 2)
        assert call(service.url, BODY)[0] == 200


def test_a_job_outlasts_an_emptied_folder_and_a_sigterm_to_every_process(scripted, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    with scripted(TMPDIR=temporary) as service:
        shutil.rmtree(next(temporary.iterdir()))
        answer, _ = service.hold()
        for pid in (service.server.process.pid, *descendants(service.server.process.pid)):
            os.kill(pid, signal.SIGTERM)
        service.release()
        assert (answer.result()[0], service.server.process.wait(30)) == (200, 0)
