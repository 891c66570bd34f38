import multiprocessing
from concurrent.futures import ThreadPoolExecutor

from fhat.web.counters import Counters


def test_no_count_is_lost_among_processes_and_their_threads():
    counters = Counters(["calls", "seconds", "unused"])

    def count():
        with ThreadPoolExecutor(2) as threads:
            list(threads.map(counters.add, [{"calls": 1, "seconds": 0.5}] * 5000))

    processes = [multiprocessing.get_context("fork").Process(target=count) for _ in range(4)]
    for process in processes:
        process.start()
    for process in processes:
        process.join(60)
    assert [counters[key] for key in ("calls", "seconds", "unused")] == [20_000, 10_000, 0]
