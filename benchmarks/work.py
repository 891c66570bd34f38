"""What each dimension of a request costs, at its usual size and at ten times that: `python -m
benchmarks.work`.

Each request runs in a process of its own, and stands beside the service's estimate of its work.
"""

import argparse
import multiprocessing
import os
import time
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import numpy as np

from benchmarks.serving import MIB, memory
from benchmarks.worlds import LIMITS, ask, row, synthetic
from fhat import operations
from fhat.web.settings import Settings
from fhat.wire.batches import read_batch
from fhat.wire.candidates import read_candidates
from fhat.wire.errors import InputError
from fhat.wire.model import validate
from fhat.wire.work import seconds_of, steps_of, steps_of_choice

WORLD = synthetic("calibrated", 0.3)
FURTHER = ["fpr", "npv", "mcc", "balanced_accuracy", *(f"f{each / 4:g}" for each in range(5, 31))]


@dataclass(frozen=True)
class Shape:
    """A request's dimensions. A gate's limit is at the truth, so that it is undecided and gives advice."""

    route: str
    categories: int = 1
    rows: int = 2000
    labels: float = 0.1
    strata: int = 0
    slices: int = 0
    metrics: int = 0
    ranking: int = 0
    systems: int = 0
    candidates: int = 0
    explained: int = 0
    confidence: float = 0.95
    scope: str = "future"
    uses: tuple[str, ...] = ()

    def _category(self, rng):
        scores, truth = WORLD.batch(rng, self.rows)
        index = np.sort(rng.permutation(self.rows)[: round(self.labels * self.rows)])
        fields = {"scores": scores.round(3), "labels": {"index": index, "value": truth[index]}}
        if "skips" in self.uses:
            fields["labels"]["value"] = ["skip" if rng.random() < 0.05 else int(truth[row]) for row in index]
        if "baseline" in self.uses:
            fields["baseline"] = {"scores": rng.permutation(scores).round(3)}
        if "reference" in self.uses:
            fields["reference"] = dict(zip(("scores", "labels"), WORLD.batch(rng, self.rows), strict=True))
        if "judge" in self.uses:
            fields["judge"] = truth ^ (rng.random(self.rows) < 0.1)
        return fields, truth

    def request(self):
        rng, every = np.random.default_rng(0), np.arange(self.rows)
        drawn = {f"c{at}": self._category(rng) for at in range(self.categories)}
        request = {"categories": {name: own for name, (own, _) in drawn.items()}, "sampling": "random"}
        request |= {"confidence": self.confidence, "scope": self.scope}
        request |= {"strata": every % self.strata} if self.strata else {}
        request |= {"slices": {"part": every % self.slices}} if self.slices else {}
        request |= {"clusters": every // 3} if "clusters" in self.uses else {}
        names = FURTHER[: self.metrics] + ["roc_auc", "average_precision"][: self.ranking]
        names += [f"recall_at_fpr:{each / 50:g}" for each in range(1, self.ranking - 1)]
        request |= {"metrics": names} if names else {}
        goal = {"require": {"f1": round(WORLD.truth["f1"], 2)}}
        goal |= {"max_drop": {"f1": 0.01}} if "baseline" in self.uses else {}
        if "required" in self.uses:
            goal["require"] |= {each: 0.8 for each in names if each != "fpr"}
        if "queue" in self.uses:
            del request["sampling"]
            budget = round(self.labels * self.rows)
            made = ask("plan", **request, **goal, budget=budget, stopping="anytime")
            for (own, truth), each in zip(drawn.values(), made.categories, strict=True):
                own["labels"] = {"index": np.array(each.indices), "value": truth[list(each.indices)]}
            request["plan"] = made.plan
        request |= {"include_matrix": True} if "matrix" in self.uses else {}
        request |= {"systems": {str(at): {} for at in range(self.systems)}} if self.systems else {}
        if self.explained:
            request["explain"] = {
                f"e{at}": rng.integers(2 + at % 50, size=self.rows) for at in range(self.explained)
            }
        if self.route == "choose":
            request |= self._choice(request["categories"], rng)
        return request | (goal if self.route in ("gate", "plan", "choose") else {})

    def _choice(self, categories, rng):
        """Return the fields of a choice, whose candidates take the place of the categories' scores."""
        band = {"review": "search"} if "band" in self.uses else {}
        if self.candidates < 2:
            return band
        scores = {name: own.pop("scores") for name, own in categories.items()}

        def candidate(spread):
            noisy = {
                name: (own + rng.normal(0, spread, self.rows)).clip(0, 1) for name, own in scores.items()
            }
            return {"categories": {name: {"scores": own.round(3)} for name, own in noisy.items()}}

        # The first is the model that any plan was drawn on.
        return band | {"candidates": {f"m{at}": candidate(0.02 * bool(at)) for at in range(self.candidates)}}


ORDINARY = [
    Shape("gate", 50, slices=20),
    Shape("gate", 50, slices=20, labels=1),
    Shape("gate", 30, ranking=1, uses=("required",)),
    Shape("gate", rows=22_000, slices=110, ranking=1, uses=("required",)),
    Shape("gate", 1000, labels=1, ranking=1, uses=("required",)),
]
"""Requests that the service must answer under its default settings."""


def _tenfold(shape, dimension, usual):
    return [replace(shape, **{dimension: size}) for size in (usual, 10 * usual)]


def usual_shapes():
    """Each dimension at its usual size and at ten times that, and ordinary requests that are large."""
    for route in ("estimate", "gate", "plan", "matrix", "calibrate"):
        yield from _tenfold(Shape(route), "categories", 20)
        yield from _tenfold(Shape(route), "rows", 200_000)
        yield from _tenfold(Shape(route, rows=20_000), "strata", 1000)
    for route in ("estimate", "gate", "plan"):
        several = Shape(route, 5)
        yield from _tenfold(several, "slices", 10)
        yield from _tenfold(several, "metrics", 3)
        yield from _tenfold(several, "ranking", 2)
        yield from _tenfold(replace(several, uses=("queue",)), "categories", 5)
    yield from _tenfold(Shape("matrix", 5), "systems", 2)
    yield from _tenfold(Shape("choose"), "candidates", 5)
    yield from _tenfold(Shape("gate"), "explained", 5)
    yield from ORDINARY


def _random_shape(rng):
    def size(least, most, chance=1):
        return int(np.exp(rng.uniform(np.log(least), np.log(most)))) if rng.random() < chance else 0

    routes = {"gate": 0.3, "choose": 0.3, "estimate": 0.15, "plan": 0.1, "matrix": 0.08, "calibrate": 0.07}
    route = str(rng.choice(list(routes), p=list(routes.values())))
    measures = route in ("gate", "choose", "estimate", "plan")
    chances = {"reference": 0.1, "judge": 0.07, "clusters": 0.15, "skips": 0.25}
    chances |= {"baseline": 0.2, "queue": 0.2, "required": 0.5} if measures else {}
    chances |= {"band": 0.3, "reference": 0} if route == "choose" else {}
    uses = tuple(name for name, chance in chances.items() if rng.random() < chance)
    return Shape(
        route,
        categories=1 if "band" in uses else size(1, 3000),
        candidates=size(1, 100, route == "choose"),
        explained=size(1, 60, 0.2 * (route in ("gate", "estimate"))),
        rows=size(30, 60_000),
        labels=float(rng.choice([0.1, 0.3] if "queue" in uses else [0.1, 0.3, 1, 1])),
        strata=size(3, 3000, 0.15),
        slices=size(2, 120, 0.4 * measures),
        metrics=size(2, 28, 0.3 * measures),
        ranking=size(1, 7, 0.35 * (measures and "band" not in uses)),
        confidence=0.999 if rng.random() < 0.1 else 0.95,
        scope="batch" if rng.random() < 0.2 else "future",
        uses=uses,
    )


def dearest_shapes(count, seed):
    """Random requests under a mebibyte that the service only just takes."""
    rng, settings = np.random.default_rng(seed), Settings()
    while count:
        shape = _random_shape(rng)
        is_possible = shape.rows > max(10 * shape.slices, 4 * shape.strata)
        if (
            not is_possible
            or shape.categories * shape.rows * (shape.candidates or 1) > 150_000
            or shape.categories * (1 + shape.slices) > 4000
        ):
            continue
        if "queue" in shape.uses and shape.categories * (1 + shape.slices) > 200:
            continue  # Its plan alone would take long, and it would be refused.
        request = shape.request()
        try:
            share = _predicted(shape, request) / settings.max_small_work_seconds
        except InputError:  # It is over another limit.
            continue
        if len(as_body(request)) < MIB and 0.6 < share <= 1:
            count -= 1
            yield shape


def _predicted(shape, document):
    request = validate(operations.ROUTES[shape.route].request, document, LIMITS)
    if shape.route == "choose":
        return sum(
            seconds_of(steps_of_choice(request, list(read_candidates(request, LIMITS).values()))).values()
        )
    return sum(seconds_of(steps_of(request, read_batch(request, LIMITS), LIMITS)).values()) * (
        shape.systems or 1
    )


def _measured(shape):
    """Its mebibytes as JSON, the seconds that were predicted, those that it took, and its peak mebibytes."""
    request = shape.request()
    before, start = memory(os.getpid()), time.process_time()
    operations.to_json(operations.run(shape.route, request, LIMITS))
    seconds, peak = time.process_time() - start, memory(os.getpid(), "VmHWM")
    return len(as_body(request)) / MIB, _predicted(shape, request), seconds, round((peak - before) / MIB)


def as_body(request):
    return msgspec.json.encode(request, enc_hook=np.ndarray.tolist)


def _described(shape):
    usual = Shape(shape.route)
    return ", ".join(f"{name} {each}" for name, each in vars(shape).items() if each != getattr(usual, name))


def _report(shape):
    row(shape.route, _described(shape), *_measured(shape))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("routes", nargs="*")
    parser.add_argument("--dearest", type=int, metavar="N", help="random requests at the limit instead")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    routes = options.routes
    ask("gate", **Shape("gate").request())
    row("Route", "Request", "MiB", "Predicted seconds", "Seconds", "Peak MiB")
    for each in dearest_shapes(options.dearest, options.seed) if options.dearest else usual_shapes():
        if not routes or each.route in routes:
            process = multiprocessing.get_context("fork").Process(target=partial(_report, each))
            process.start()
            process.join()
