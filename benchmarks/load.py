"""Load, overload and a soak, against a server of its own on loopback: `python -m benchmarks.load`."""

import argparse
import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from benchmarks.serving import (
    JSON,
    MIB,
    PARQUET,
    Client,
    as_json,
    as_parquet,
    calibrated,
    private_memory,
    probing,
    watching,
)
from benchmarks.work import Shape, as_body
from fhat.web import examples
from tests.server import descendants, server_process, wait_for


def drive(server, requests, clients, seconds, pause=0):
    """Each client sends `requests` in turn. Returns every (status, seconds), with 0 for a lost connection."""
    end = time.monotonic() + seconds

    def send(first):
        client, results = Client(server), []
        for request in itertools.islice(itertools.cycle(requests), first, 10**6):
            start = time.monotonic()
            if start > end:
                break
            try:
                status, _ = client.send(*request)
            except OSError:
                status, client = 0, Client(server)
            results.append((status, time.monotonic() - start))
            time.sleep(pause if status == 200 else 1)
        client.connection.close()
        return results

    with ThreadPoolExecutor(clients) as pool:
        return [result for results in pool.map(send, range(clients)) for result in results]


def phase(server, name, requests, clients, seconds):
    start = time.monotonic()
    with probing(server) as probes, watching(server, every=1) as usage:
        results = drive(server, requests, clients, seconds)
        elapsed = time.monotonic() - start
    wait_for(lambda: all(len(descendants(pid)) == 1 for pid in server.workers()))  # Idle job processes end.
    good = [1e3 * taken for status, taken in results if status == 200]
    others = Counter(status for status, _ in results if status != 200)
    cells = (
        name,
        clients,
        f"{len(good) / elapsed:,.1f}",
        *(f"{value:,.0f}" for value in np.percentile(good, (50, 99))),
        ", ".join(f"{count} × {status}" for status, count in others.items()) or "none",
        f"{1e3 * max(map(max, probes.values())):,.0f}",
        *(f"{size / MIB:,.0f}" for size in (private_memory(server.process.pid), usage.peak)),
    )
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def beside(server, name, load, clients, quick, seconds):
    """Print a phase, and how four quick requests a second fared beside it."""
    with ThreadPoolExecutor() as pool:
        others = pool.submit(phase, server, name, load, clients, seconds)
        time.sleep(1)
        results = drive(server, quick, 2, seconds - 1, pause=0.5)
        others.result()
    times = [1e3 * taken for status, taken in results if status == 200] or [np.nan]
    median, tail = np.percentile(times, (50, 99))
    refused = sum(status != 200 for status, _ in results)
    errors = f"{refused} of {len(results)}"
    print(f"| Quick ones beside that | 2 | | {median:,.0f} | {tail:,.0f} | {errors} | | | |")


def every_kind():
    """A request for each route, and a gate with every metric under each design."""
    found = [
        (f"/v1/{route}", as_json(**body), JSON)
        for route, own in examples.BODIES.items()
        for body in own.values()
    ]
    gate = Shape("gate", 2, metrics=6, ranking=3)
    designs = [{}, {"labels": 1}, {"strata": 20}, {"slices": 4}, {"scope": "batch"}]
    designs += [{"uses": (use,)} for use in ("baseline", "reference", "judge", "clusters", "queue")]
    return found + [("/v1/gate", as_body(replace(gate, **design).request()), JSON) for design in designs]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="of each load")
    parser.add_argument("--soak", type=float, default=300, help="seconds, reported in five parts")
    options = parser.parse_args()
    scores, labels = calibrated(10**6)
    some = {"labels": {"index": np.arange(100), "value": labels[:100]}, "sampling": "random"}
    small = [("/v1/estimate", as_json(scores=scores[:1000]), JSON)]
    gates = [
        ("/v1/gate", as_json(scores=scores[:1000], **some, require={"f1": 0.3}, model=f"m{at}"), JSON)
        for at in range(200)
    ]
    large = [
        ("/v1/estimate", as_json(scores=scores), JSON),
        ("/v1/estimate", as_parquet(score=scores), PARQUET),
    ]
    slow = [("/v1/gate", as_body(Shape("gate", 40, rows=1000, metrics=3).request()), JSON)]
    rest = [
        ("/v1/plan", as_json(scores=scores[:50_000], budget=300), JSON),
        ("/v1/calibrate", as_json(scores=scores[:5000], labels=labels[:5000], sampling="random"), JSON),
        ("/v1/matrix", as_json(scores=scores[:50_000], **some), JSON),
    ]
    rest += every_kind()
    print(
        "| Load | Clients | Answers/s | p50 ms | p99 ms | Errors | Slowest probe ms "
        "| MiB at rest | MiB at peak |"
    )
    print("|---|--:|--:|--:|--:|---|--:|--:|--:|")
    with server_process(FHAT_WORKERS=2) as server:
        phase(server, "Estimate, 1,000 scores", small, 8, options.seconds)
        phase(server, "Gate, 100 labels, 200 models", gates, 8, options.seconds)
        phase(server, "Estimate, 1M scores", large, 4, options.seconds)
        beside(server, "Overload, 1M scores", large, 100, small, options.seconds)
        for clients in (4, 40):
            beside(server, "Gate, 40 categories", slow, clients, small, options.seconds)
        for part in range(1, 6):
            phase(
                server,
                f"Soak, mixed, part {part}",
                [*small * 20, *gates[:20], *large, *rest],
                8,
                options.soak / 5,
            )


if __name__ == "__main__":
    main()
