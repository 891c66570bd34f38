"""What do plans cost, and do they keep the promise? Run as `python -m benchmarks.plans --data DIR`."""

import bisect
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import expit, logit

from benchmarks.worlds import (
    LIMITS,
    Tally,
    arguments,
    ask,
    best_times,
    beyond_chance,
    real,
    row,
    sparse,
    synthetic,
    truth,
)
from fhat.operations.assessment.category import Assessment
from fhat.operations.requirements import goal_of
from fhat.stats.data.columns import Labels
from fhat.stats.designs.by_unit import ItemUnits, from_labels
from fhat.stats.intervals.checkpoints import checkpoints
from fhat.wire.batches import read_batch
from fhat.wire.model import validate
from fhat.wire.requests import GateRequest

TABLES = {
    "reuters-supervised": {},
    "goemotions-supervised": {},
    "reuters-active-svm": {"scale": "margin"},
}
_BUDGETS = np.unique(np.geomspace(4, 60_000, 100).round().astype(int))


def planned(scores, labels, **fields):
    """A plan, and the labels that it asks for."""
    answer = ask("plan", scores=scores, **fields)
    return {"plan": answer.plan, "labels": sparse(answer.categories[0].indices, labels)}


def randomly(rng, labels, budget):
    index = rng.choice(len(labels), min(budget, len(labels)), replace=False)
    return {"sampling": "random", "labels": sparse(index, labels)}


def f1_errors(worlds, budget, scope, trials):
    rng, tally = np.random.default_rng(budget), Tally()
    for world in worlds:
        for seed in range(trials):
            scores, labels, true = world.trial(rng, scope)
            batch = {"scores": scores, "scale": world.scale, "scope": scope}
            plan = planned(labels=labels, budget=budget, seed=seed, **batch)
            tally.add_estimate("plan", ask("estimate", **batch, **plan).overall, true)
            found = ask("estimate", **batch, **randomly(rng, labels, budget)).categories[0]
            tally.add_estimate("random", found.best, true)
            tally.add_estimate("counts", found.estimates["sample"], true)
    return tally


def error(options):
    row(
        "Table",
        "Scope",
        "Labels",
        "F1 error: plan",
        "Random, `best`",
        "Random, plain counts",
        "Plan's coverage",
        "Its width",
    )
    for table, how in TABLES.items() if options.data else ():
        worlds = real(options.data, table, **how).values()
        for scope in ("batch", "future"):
            for budget in (110, 500):
                tally = f1_errors(worlds, budget, scope, -(-options.trials // len(worlds)))
                errors = [f"{100 * tally.error((key, 'f1')):.1f}" for key in ("plan", "random", "counts")]
                row(
                    table, scope, budget, *errors, tally.coverage(("plan", "f1")), tally.width(("plan", "f1"))
                )


class Gate:
    """The gate's own lower bound on one requirement, without the rest of its answer, for long loops."""

    def __init__(self, **document):
        request = validate(GateRequest, document, LIMITS)
        self.batch = read_batch(request, LIMITS)
        (self.requirement,) = goal_of(request, self.batch.categories[0]).requirements

    def passes(self, index, labels):
        index, statistic = np.sort(index), self.requirement.statistic
        category = replace(self.batch.categories[0], labels=Labels(index, labels[index]))
        table = Assessment(category, self.batch).table(statistic.paired)
        if table is None:
            return False
        future = self.batch.scope == "future"
        evidence = from_labels(ItemUnits(table, future))
        return evidence.bound(statistic, 0.05, -1) >= self.requirement.limit


def fixed_budget(world, require, scope, trials, passes):
    """The smallest budget of a fine grid with which four gates in five pass.

    Infinite if all the labels won't do.
    """

    def enough(budget):
        allowed, needed = trials // 5, trials - trials // 5
        for seed in range(trials):
            rng = np.random.default_rng(seed)
            scores, labels, _ = world.trial(rng, scope)
            batch = {"scores": scores, "scale": world.scale, "scope": scope, "require": require}
            passed = passes(rng, seed, batch, labels, budget)
            allowed, needed = allowed - (not passed), needed - passed
            if allowed < 0 or needed == 0:
                break
        return needed == 0

    budgets = [*_BUDGETS[len(world.scores) > _BUDGETS].tolist(), len(world.scores)]
    return [*budgets, np.inf][bisect.bisect_left(budgets, True, key=enough)]


def by_plan(rng, seed, batch, labels, budget):
    answer = ask("plan", budget=budget, seed=seed, stopping="fixed", **batch)
    return Gate(plan=answer.plan, **batch).passes(answer.categories[0].indices, labels)


def by_chance(rng, seed, batch, labels, budget):
    return Gate(sampling="random", **batch).passes(rng.choice(len(labels), budget, replace=False), labels)


def first_pass(batch, labels, seed, looks):
    """The first of these lengths at which an anytime queue passes, or infinity."""
    answer = ask("plan", **batch, plan=ask("plan", **batch, seed=seed).plan, budget=max(looks))
    gate, queue = Gate(plan=answer.plan, **batch), np.array(answer.categories[0].indices)
    return next((length for length in looks if gate.passes(queue[:length], labels)), np.inf)


def stopping_time(world, require, scope, seed, near):
    """Asked after every 5% more labels, or at every checkpoint.

    A queue that never passes costs every item that bears on the metric.
    """
    scores, labels, _ = world.trial(np.random.default_rng(seed), scope)
    looks = np.unique(
        np.append(np.ceil(near / 5 * 1.05 ** np.arange(100)), len(scores)).clip(max=len(scores))
    )
    looks = (checkpoints(len(scores)) if scope == "future" else looks.astype(int)).tolist()
    batch = {"scores": scores, "scale": world.scale, "scope": scope, "require": require}
    useful = int((scores >= world.threshold).sum()) if "precision" in require else len(scores)
    passed = first_pass(batch, labels, seed, [each for each in looks if each <= 1.5 * useful + 10])
    return passed if passed < np.inf else useful


def floor(world, metric, minimum, alpha=0.05):
    """The fewest labels with which any valid method rules out the errors that would overturn the minimum."""
    flagged, labels = world.scores >= world.threshold, world.chances
    tp, flags, positives = labels[flagged].sum(), flagged.sum(), labels.sum()
    if metric == "precision":
        pool, hidden = tp, np.floor(tp - minimum * flags) + 1
    else:
        pool, hidden = (~flagged).sum() - (positives - tp), np.floor(2 * tp / minimum - flags - positives) + 1
    return pool * (1 - (alpha / 0.8) ** (1 / hidden))


def _certifiable(options, table, how, metric):
    """Up to 8 categories, spread over the table, that have 10 flagged items and room for a minimum."""
    worlds = [w for w in real(options.data, table, **how).values() if (w.scores >= w.threshold).sum() >= 10]
    worlds = sorted((w for w in worlds if w.truth[metric] > 0.2), key=lambda w: w.chances.mean())
    worlds = [w for w in worlds if metric == "f1" or w.chances.mean() < 0.03]
    return [worlds[at] for at in np.unique(np.linspace(0, len(worlds) - 1, 8).round().astype(int))]


def costs(world, metric, scope, trials):
    """Labels to certify the truth less 0.1: fixed plan, random sample, floor, queue and proposal."""
    require = {metric: world.truth[metric] - 0.1}
    fixed = fixed_budget(world, require, scope, trials, by_plan)
    if fixed == np.inf:
        return None
    random = min(fixed_budget(world, require, scope, trials, by_chance), len(world.scores))
    stops = [stopping_time(world, require, scope, seed, fixed) for seed in range(trials // 2)]
    fields = {"scale": world.scale, "scope": scope, "require": require, "stopping": "fixed"}
    proposed = ask("plan", scores=world.scores, **fields).categories[0].budget
    return fixed, random, floor(world, metric, require[metric]), np.mean(stops), proposed


def _certify(options, scope):
    heads = (
        "Fixed plan",
        "Over random",
        "Over the floor",
        "Queue over fixed",
        "Proposal within 2×",
        "Out of reach",
    )
    row("Table", "Metric", *heads)
    for metric in ("f1", "precision"):
        for table, how in TABLES.items() if options.data else ():
            worlds = _certifiable(options, table, how, metric)
            found = [each for world in worlds if (each := costs(world, metric, scope, options.trials // 10))]
            fixed, random, least, stops, proposed = np.array(found or [[np.nan] * 5]).T
            ratios = [float(np.median(each)) for each in (fixed / random, fixed / least, stops / fixed)]
            near = f"{(np.abs(np.log2(proposed / fixed)) <= 1).sum()} of {len(found)}"
            row(
                table,
                metric,
                f"{np.median(fixed):.0f}",
                *ratios,
                near,
                f"{len(worlds) - len(found)} of {len(worlds)}",
            )


def certify_batch(options):
    _certify(options, "batch")


def certify_future(options):
    _certify(options, "future")


def sharing(options):
    if not options.data:
        return
    worlds = real(options.data, "reuters-supervised")
    categories = {name: {"scores": world.scores} for name, world in worlds.items()}
    items = [len(ask("plan", categories=categories, budget=300, seed=seed).items) for seed in range(5)]
    print(f"{len(worlds)} categories × 300 labels: {min(items)} to {max(items)} distinct items")


def _just_short(world, rng, scope, size, metric="f1"):
    scores, labels, true = world.trial(rng, scope, size)
    return {"scores": scores, "scope": scope, "require": {metric: min((true[metric] or 0) + 1e-4, 1)}}, labels


def _passes(**document):
    return ask("gate", **document).verdict == "pass"


def fixed_plan(world, rng, seed, scope):
    batch, labels = _just_short(world, rng, scope, 2000)
    return _passes(**batch, **planned(labels=labels, budget=300, seed=seed, stopping="fixed", **batch))


def skipping(world, rng, seed, scope):
    """The labeller skips half of the model's errors."""
    batch, labels = _just_short(world, rng, scope, 2000)
    hard = (labels != (batch["scores"] >= 0.5)) & (rng.random(len(labels)) < 0.5)
    given = np.where(hard, "skip", labels.astype(object))
    return _passes(**batch, **planned(labels=given, budget=300, seed=seed, stopping="fixed", **batch))


def _rival(rng, scores):
    return np.clip(scores + rng.normal(0, 0.15, len(scores)), 0, 1)


def reused(world, rng, seed, scope):
    batch, labels = _just_short(world, rng, scope, 2000)
    earlier = _rival(rng, batch["scores"])
    return _passes(**batch, plan_scores=earlier, **planned(earlier, labels, budget=300, seed=seed))


def _just_too_much_drop(world, rng, scope):
    """The model is a noisy copy of its baseline, and drops a little more than it may."""
    noisy = _rival(np.random.default_rng(0), world.scores)
    rows = rng.choice(len(noisy), 2000)
    labels = (rng.random(len(rows)) < world.chances[rows]).astype(np.int8)
    on = (slice(None), world.chances) if scope == "future" else (rows, labels)
    drop = truth(world.scores[on[0]] >= 0.5, on[1])["f1"] - truth(noisy[on[0]] >= 0.5, on[1])["f1"]
    scores, baseline = (noisy, world.scores) if drop > 1e-3 else (world.scores, noisy)
    allowed = {"f1": max(abs(drop) - 1e-4, 0)}
    return {
        "scores": scores[rows],
        "baseline": {"scores": baseline[rows]},
        "scope": scope,
        "max_drop": allowed,
    }, labels


def dropping(world, rng, seed, scope):
    batch, labels = _just_too_much_drop(world, rng, scope)
    return _passes(**batch, **planned(labels=labels, budget=300, seed=seed, stopping="fixed", **batch))


def _looks(scope, step):
    """Bounds for the future move only at checkpoints."""
    return checkpoints(500).tolist() if scope == "future" else list(range(step, 201, step))


def queue(world, rng, seed, scope, step=1):
    batch, labels = _just_short(world, rng, scope, 600)
    return first_pass(batch, labels, seed, _looks(scope, step)) < np.inf


def dropping_queue(world, rng, seed, scope, step=10):
    batch, labels = _just_too_much_drop(world, rng, scope)
    return first_pass(batch, labels, seed, _looks(scope, step)) < np.inf


SHORT_OF_THE_LINE = (fixed_plan, skipping, reused, dropping, queue, dropping_queue)


def false_passes(case, scope, trials, **options):
    rng, worlds = np.random.default_rng(0), [synthetic("calibrated", 0.2), synthetic("cluster", 0.1)]
    return sum(case(worlds[seed % 2], rng, seed, scope, **options) for seed in range(trials))


def promise(options):
    row("A model just under the line", "Scope", "Passes", "Beyond chance")
    for case in SHORT_OF_THE_LINE:
        for scope in ("batch", "future"):
            passed = false_passes(case, scope, options.trials)
            row(
                case.__name__,
                scope,
                passed / options.trials,
                beyond_chance(passed, options.trials, 0.05) or "",
            )


def forecasts(options):
    """After a first 100 labels of a queue, `labels_needed` against the further labels that a pass took."""
    ratios = []
    for seed in range(options.trials // 3):
        rng, world = np.random.default_rng(seed), synthetic("calibrated", (0.03, 0.1, 0.3)[seed % 3])
        scores, labels, true = world.trial(rng, "batch", 5000)
        batch = {"scores": scores, "scope": "batch", "require": {"f1": true["f1"] - (0.05, 0.1)[seed % 2]}}
        first = planned(labels=labels, budget=100, seed=seed, **batch)
        needed = ask("gate", **batch, **first).categories[0].labels_needed
        if needed:
            took = first_pass(
                batch, labels, seed, [*_BUDGETS[(_BUDGETS > 100) & (_BUDGETS < 5000)].tolist(), 5000]
            )
            ratios.append(needed / (took - 100))
    near = np.mean(np.abs(np.log2(ratios)) <= 1)
    print(f"Within a factor of two in {near:.0%} of {len(ratios)} runs; median ratio {np.median(ratios):.2f}")


def speed(options):
    scores = np.random.default_rng(0).beta(0.2, 4, 1_000_000)
    for name, fields in {
        "target": {"budget": 500},
        "require": {"require": {"f1": 0.1}, "budget": 500},
    }.items():
        ours, sort = best_times(partial(ask, "plan", scores=scores, **fields), partial(np.argsort, scores))
        print(f"A plan for `{name}` over a million scores: {ours / sort:.2f} × argsort")


def named_budget(options):
    """Hold a default plan of 600 against a random sample of 600, where F1 is 0.08 above its minimum."""
    row("Table", "Log odds times", "Passed: plan", "Random sample")
    for table in ("reuters-supervised", "goemotions-supervised") if options.data else ():
        worlds = sorted(real(options.data, table).values(), key=lambda world: -world.chances.mean())[:5]
        for sharpness in (0.25, 1, 4):
            rng, passes = np.random.default_rng(0), []
            for trial in range(options.trials // 5):
                world = worlds[trial % len(worlds)]
                rows = rng.integers(len(world.scores), size=20_000)
                scores, labels = expit(sharpness * logit(world.scores[rows])), world.chances[rows].astype(int)
                flagged = world.scores >= world.threshold
                true_f1 = 2 * (flagged @ world.chances) / (flagged.sum() + world.chances.sum())
                batch = {"scores": scores, "require": {"f1": float(max(true_f1 - 0.08, 0.01))}}
                samples = (planned(labels=labels, budget=600, **batch), randomly(rng, labels, 600))
                passes.append([_passes(**batch, **sample) for sample in samples])
            row(table, sharpness, *np.mean(passes, axis=0))


if __name__ == "__main__":
    parts = (error, certify_batch, certify_future, named_budget, sharing, promise, forecasts, speed)
    arguments(__doc__, 300, {each.__name__: each for each in parts})
