"""Whole HTTP requests against yardsticks timed in the same run: `python -m benchmarks.speed`.

The two sides of a pair take turns, and each is given its best time. Exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.serving import (
    JSON,
    MIB,
    PARQUET,
    Client,
    as_form,
    as_json,
    as_parquet,
    calibrated,
    timer,
    watching,
)
from tests.server import server_process

ROUTE = "/v1/estimate"


def compare(work, ours, yardstick, theirs, target, rounds):
    mine, other = np.min([(ours(), theirs()) for _ in range(rounds)], axis=0)
    ratio = mine / other
    cells = (work, f"{mine * 1e3:,.2f}", yardstick, f"{other * 1e3:,.2f}", f"{ratio:.2f}", f"{target:g}")
    print("| " + " | ".join(cells) + f" | {'yes' if ratio <= target else 'NO'} |", flush=True)
    return ratio <= target


def against_python(client, scores, rounds):
    for digits, values in (("17 digits", scores), ("6 decimals", scores.round(6))):
        body = as_json(scores=values)
        loads = timer(lambda body=body: json.loads(body))
        yield compare(
            f"1M scores, JSON, {digits}", client.timer(ROUTE, body), "`json.loads`", loads, 0.5, rounds
        )
    for values in (scores, scores.astype(np.float32)):
        ours, sort = client.timer(ROUTE, as_parquet(score=values), PARQUET), timer(values.argsort)
        yield compare(f"1M scores, Parquet, {values.dtype}", ours, "`np.argsort`", sort, 1, rounds)


def against_nannyml(client, scores, rounds, python):
    reference_scores, labels = calibrated(10_000, seed=1)
    tables = {
        "scores": as_parquet(score=scores),
        "reference": as_parquet(score=reference_scores, label=labels),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, data in tables.items():
            Path(folder, name).write_bytes(data)
        command = [
            python,
            Path(__file__).with_name("speed_peer.py"),
            *(Path(folder, name) for name in tables),
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

            def ask(job):
                print(job, file=peer.stdin, flush=True)
                return float(peer.stdout.readline())

            ask("estimate")
            ours = client.timer(ROUTE, tables["scores"], PARQUET)
            yield compare(
                "1M scores, Parquet", ours, "NannyML's estimate", lambda: ask("estimate"), 1, rounds
            )
            ours, work = client.timer(ROUTE, *as_form(**tables)), "The same with a 10,000-row reference"
            yield compare(work, ours, "NannyML's fit and estimate", lambda: ask("fit"), 0.2, rounds)


def against_a_probe(client, rounds):
    scores, labels = calibrated(1000)
    some = [int(label) if at % 10 == 0 else None for at, label in enumerate(labels)]
    bare, labelled = as_json(scores=scores), as_json(scores=scores, labels=some, sampling="random")
    for work, body, target in (("1,000 scores", bare, 3), ("1,000 scores, 100 labels", labelled, 12)):
        yield compare(
            work, client.timer(ROUTE, body), "`/healthz`", client.timer("/healthz"), target, 100 * rounds
        )


def growth(rounds, notes):
    scores, _ = calibrated(10**7)
    forms = {
        "JSON": (lambda part: as_json(scores=part), JSON, 15),
        "Parquet": (lambda part: as_parquet(score=part), PARQUET, 13),
    }
    for name, (encode, headers, target) in forms.items():
        body = encode(scores)
        with server_process(FHAT_WORKERS=1) as server:
            client = Client(server)
            client.timer(ROUTE, encode(scores[:1000]), headers)()
            ours = client.timer(ROUTE, body, headers)
            with watching(server) as usage:
                ours()
            extra = (usage.peak - usage.before - len(body)) / len(scores)
            notes.append(
                f"10M scores, {name}: the body ({len(body) / MIB:.0f} MiB) plus {extra:.1f} bytes a row"
            )
            yield extra <= 40
            tenth = client.timer(ROUTE, encode(scores[: 10**6]), headers)

            def warm(tenth=tenth):
                """Just after 10M, a request takes twice as long, which would flatter the ratio."""
                return min(tenth() for _ in range(3))

            yield compare(f"10M scores, {name}", ours, "1M scores", warm, target, rounds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--peer", metavar="PYTHON", help="a Python with nannyml 0.13.1; without it, two rows are left out"
    )
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    print("| Work | ms | Yardstick | ms | Ratio | Target | Met |\n|---|--:|---|--:|--:|--:|---|")
    (scores, _), notes = calibrated(10**6), []
    with server_process(FHAT_WORKERS=1) as server:
        met = [
            *against_python(Client(server), scores, options.rounds),
            *against_a_probe(Client(server), options.rounds),
        ]
        if options.peer:
            met += against_nannyml(Client(server), scores, options.rounds, options.peer)
    met += growth(options.rounds, notes)
    print("", *notes, sep="\n")
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
