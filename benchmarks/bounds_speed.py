"""How long do requests with many bounds take? Run as `python -m benchmarks.bounds_speed --earlier DIR`.

`DIR` is the `service` folder of another release, which does the same work in turn with this one.
"""

import argparse
import json
import os
import subprocess
import sys
import timeit
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
from scipy.special import softmax
from sklearn.metrics import average_precision_score, classification_report

from benchmarks.serving import MIB, memory
from benchmarks.worlds import ask, row, sparse, synthetic

CLASSES, ITEMS = 500, 10_000


def categories(count, labels=200, **more):
    """Return a gate on categories of the same 2,000 items, which all have the same ones labelled."""
    rng, world = np.random.default_rng(0), synthetic("calibrated", 0.3)
    drawn, found = rng.choice(2000, labels, replace=False), {}
    for name in map(str, range(count)):
        scores, truth = world.batch(rng, 2000)
        found[name] = {"scores": scores, "labels": sparse(drawn, truth)}
    return {"categories": found, "ids": np.arange(2000), "sampling": "random", **more}


def classes():
    """Return each item's scores for the classes, and its true class."""
    rng = np.random.default_rng(0)
    labels = np.arange(ITEMS) % CLASSES
    return softmax(rng.normal(size=(ITEMS, CLASSES)) + 4.2 * np.eye(CLASSES)[labels], axis=1), labels


def on_classes(output, **more):
    scores, labels = classes()
    model = {"scores": scores} if output == "scores" else {"decisions": scores.argmax(axis=1)}
    request = {"labels": labels, "classes": list(range(CLASSES)), "sampling": "random", **model, **more}
    return "gate", request | {"require": {"f1": 0.2}}


def queues():
    request = categories(50, 2000, require={"f1": 0.6})
    del request["sampling"]
    truth = {name: own.pop("labels") for name, own in request["categories"].items()}
    plan = ask("plan", **request, budget=300)
    for drawn in plan.categories:
        labels = truth[drawn.name]["value"][np.argsort(truth[drawn.name]["index"])]
        request["categories"][drawn.name]["labels"] = sparse(drawn.indices, labels)
    return "gate", request | {"plan": plan.plan}


def trend():
    """Return a trend on a year of hourly records with a calibrator, of which one a day has ten labels."""
    rng, world, records = np.random.default_rng(0), synthetic("calibrated", 0.3), []
    reference = dict(zip(("scores", "labels"), world.batch(rng, 2000), strict=True))
    calibrator = ask("calibrate", **reference, sampling="random").categories[0].calibrator
    for hour in range(24):
        scores, truth = world.batch(rng, 200)
        audit = {} if hour else {"labels": sparse(np.arange(10), truth), "sampling": "random"}
        request = {"scores": scores, "calibrator": calibrator, "include_record": True, **audit}
        records.append(ask("estimate", **request, time=f"2026-01-01T{hour:02}:00:00Z").record)
    records = [
        replace(record, time=record.time + timedelta(days=day), batch_id=f"{day} {record.batch_id}")
        for day in range(365)
        for record in records
    ]
    return "trend", {"records": records, "period": "1d", "require": {"f1": 0.6}}


WORK = {
    "Gate, 500 categories of 2,000 items, 200 labels each": lambda: (
        "gate",
        categories(500, require={"f1": 0.5}),
    ),
    "Gate on each of 500 classes, 10,000 items": lambda: on_classes("scores"),
    "The same, `over: macro`": lambda: on_classes("scores", over="macro"),
    "The same from decisions alone": lambda: on_classes("decisions", over="macro"),
    "AUC gate, 100 categories": lambda: ("gate", categories(100, require={"roc_auc": 0.7})),
    "Gate on 50 queues": queues,
    "A year's daily trend": trend,
}


def measured(name):
    """Return the seconds that the work takes at best, and the process's peak memory in MiB."""
    route, request = WORK[name]()
    seconds = min(timeit.repeat(lambda: ask(route, **request), number=1, repeat=2))
    return seconds, memory(os.getpid(), "VmHWM") / MIB


def by_scikit_learn():
    """Return the seconds that the peer takes for the work on classes, by the work's name."""
    scores, labels = classes()
    areas, report = (
        min(timeit.repeat(peer, number=1, repeat=2))
        for peer in (
            lambda: [average_precision_score(labels == at, scores[:, at]) for at in range(CLASSES)],
            lambda: classification_report(labels, scores.argmax(axis=1)),
        )
    )
    return dict(zip(list(WORK)[1:4], (areas, areas, report), strict=True))


def in_own_process(name, service):
    command = [sys.executable, "-m", "benchmarks.bounds_speed", "--only", name]
    environment = os.environ | {"PYTHONPATH": str(service)}
    return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--earlier", type=Path)
    parser.add_argument("--only", choices=list(WORK))
    options = parser.parse_args()
    if options.only:
        print(json.dumps(measured(options.only)))
        return
    peer = by_scikit_learn()
    row("Work", "Seconds", "MiB", "Times faster than the earlier", "Its MiB", "Times scikit-learn's")
    for name in WORK:
        seconds, peak = in_own_process(name, Path(__file__).parents[1] / "service")
        earlier, its_peak = in_own_process(name, options.earlier) if options.earlier else (np.nan, np.nan)
        row(name, seconds, peak, earlier / seconds, its_peak, seconds / peer.get(name, np.nan))


if __name__ == "__main__":
    main()
