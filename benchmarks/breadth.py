"""Many categories, beside the first release in the same run: `python -m benchmarks.breadth --before FOLDER`.

FOLDER is the `service` folder of a checkout of commit 9af203f. The two servers take turns, and each is given
its best time.
"""

import argparse
import os

import numpy as np
import pyarrow as pa
from scipy.special import expit, softmax
from sklearn.metrics import average_precision_score

from benchmarks.serving import MIB, PARQUET, Client, as_parquet, memory, timer
from benchmarks.worlds import row
from tests.server import server_process


def classes(items, count, kind=np.float64):
    """The scores, the true classes, and both as Parquet."""
    rng = np.random.default_rng(0)
    labels, logits = rng.integers(count, size=items), rng.standard_normal((count, items), kind)
    logits[labels, np.arange(items)] += rng.normal(4.5, 1.5, items)
    scores = softmax(2 * logits, axis=0)
    columns = {f"score_c{at}": each for at, each in enumerate(scores)}
    return scores, labels, as_parquet(**columns, label=[f"c{each}" for each in labels])


def categories(count, items, labelled):
    rng = np.random.default_rng(0)
    scores = expit(rng.normal(-1.5, 3, count * items))
    is_drawn = rng.permuted(np.tile(np.arange(items) < labelled, (count, 1)), axis=1).ravel()
    labels = pa.array((rng.random(len(scores)) < scores) * 1, mask=~is_drawn)
    return as_parquet(
        category=np.repeat([f"c{at}" for at in range(count)], items), score=scores, label=labels
    )


def compare(clients, work, path, body, rounds, *others):
    timers = [*(each.timer(path + "&sampling=random", body, PARQUET) for each in clients), *others]
    now, *rest = np.min([[each() for each in timers] for _ in range(rounds)], axis=0)
    row(work, now, *(cell for each in rest for cell in (each, each / now)))


def largest():
    scores, _, body = classes(50_000, 1000, np.float32)
    with server_process(FHAT_WORKERS=1) as server:
        (worker,) = server.workers()
        client, path = Client(server), "/v1/gate?require=f1=0.5&over=micro&sampling=random"
        client.timer(path, classes(1000, 3)[2], PARQUET)()  # A worker's first table loads some libraries.
        before = memory(worker)
        seconds = client.timer(path, body, PARQUET)()
        peak = memory(worker, "VmHWM") - before
    print(
        f"\n50,000 × 1,000 float32: {seconds:.1f} s, {peak / MIB:.0f} MiB, {peak / scores.nbytes:.2f} × "
        "the scores"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--before", metavar="FOLDER", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    row("Work", "Seconds", "Before", "Ratio", "scikit-learn", "Ratio")
    before = os.path.abspath(options.before)
    with server_process(FHAT_WORKERS=1) as now, server_process(FHAT_WORKERS=1, PYTHONPATH=before) as old:
        clients, (scores, labels, body) = [Client(now), Client(old)], classes(10_000, 500)
        peer = timer(lambda: [average_precision_score(labels == at, each) for at, each in enumerate(scores)])
        compare(
            clients,
            "Micro gate, 10,000 × 500",
            "/v1/gate?require=f1=0.5&over=micro",
            body,
            options.rounds,
            peer,
        )
        compare(clients, "Gate on each class", "/v1/gate?require=f1=0.1", body, options.rounds)
        body = categories(500, 2000, 200)
        compare(clients, "Estimate, 500 categories", "/v1/estimate?bins=10", body, options.rounds)
        compare(clients, "Gate, 500 categories", "/v1/gate?require=f1=0.5", body, options.rounds)
    largest()


if __name__ == "__main__":
    main()
