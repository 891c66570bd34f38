"""Do the further metrics' bounds hold, and how wide are they?

Run as `python -m benchmarks.metrics --data DIR`.
"""

import numpy as np
from scipy.special import expit, ndtr, ndtri
from scipy.stats import rankdata
from sklearn import metrics as sk

import fhat
from benchmarks.adversary.model import COSTS, FURTHER, assessed, textbook
from benchmarks.coverage import at_random, by_importance, by_score, by_strata
from benchmarks.plans import TABLES, planned
from benchmarks.worlds import Tally, World, arguments, ask, best_times, real, row, sparse, synthetic
from fhat.stats.estimators.finding import intervals_of
from fhat.stats.metrics.table import statistic_of

ALPHA = 0.05
AREAS = ("roc_auc", "average_precision")
POINTS = ("recall_at_fpr:0.05", "recall_at_precision:0.8")
SCOPES = ("batch", "future")


def of_ranking(scores, chances, names=AREAS + POINTS):
    """By scikit-learn, with each item as a positive and a negative of those weights. None where undefined."""
    if not 0 < chances.sum() < len(chances):
        return dict.fromkeys(names)
    weights = np.concatenate([chances, 1 - chances])
    data = np.repeat([1, 0], len(scores))[weights > 0], np.tile(scores, 2)[weights > 0]
    options = {"sample_weight": weights[weights > 0]}

    def value(name):
        kind, _, level = name.partition(":")
        if kind == "recall_at_fpr":
            rates, recalls, _ = sk.roc_curve(*data, **options, drop_intermediate=False)
            return recalls[rates <= float(level)].max()
        if kind == "recall_at_precision":
            precisions, recalls, _ = sk.precision_recall_curve(*data, **options)
            return recalls[precisions >= float(level)].max()
        return getattr(sk, f"{name}_score")(*data, **options)

    return {name: value(name) for name in names}


def true_values(scores, chances, threshold, names):
    """Of any metrics."""
    flagged = scores >= threshold
    tp, fn = chances[flagged].sum(dtype=float), chances[~flagged].sum(dtype=float)
    found = textbook(tp, flagged.sum() - tp, fn, (~flagged).sum() - fn)
    found = {name: None if np.isnan(each) else each for name, each in found.items()}
    return found | of_ranking(scores, chances.astype(float), [each for each in names if each not in found])


def _sampled(design):
    def fields(rng, world, batch, labels):
        index, declared = design(
            rng, batch["scores"] if world.scale == "probability" else expit(batch["scores"])
        )
        return {"labels": sparse(index, labels), **declared}

    return fields


def _planned(**goal):
    return lambda rng, world, batch, labels: planned(
        labels=labels, seed=int(rng.integers(2**32)), **batch, **goal
    )


def _reference(rng, world, batch, labels):
    scores, own = world.batch(rng, 1000)
    return {"reference": {"scores": scores, "labels": own}}


def _skipping(rng, world, batch, labels):
    """The labeller skips half of the model's errors."""
    index = rng.choice(len(labels), 500, replace=False)
    is_skipped = ((batch["scores"] >= world.threshold) != labels)[index] & (rng.random(500) < 0.5)
    values = [
        "skip" if skip else label for skip, label in zip(is_skipped, labels[index].tolist(), strict=True)
    ]
    return {"labels": {"index": index, "value": values}, "sampling": "random"}


DESIGNS = {
    "500 random": _sampled(at_random(500)),
    "5 strata of 60": _sampled(by_strata(by_score, 60)),
    "300 weighted": _sampled(by_importance(300)),
    "Fixed plan of 300": _planned(budget=300, target="roc_auc"),
    "Queue of 300": _planned(budget=300, require={"f1": 0.3}),
    "Reference of 1,000": _reference,
    "With skips": _skipping,
}


def flat_precision(level):
    """The precision lies just under `level` at every threshold that finds under half of the positives."""
    scores = np.linspace(0, 1, 20_000)
    return World(scores, np.where(scores > 0.7, level - 0.002, 0.3))


WORLDS = {
    "calibrated, 20%": synthetic("calibrated", 0.2),
    "over-confident, 3%": synthetic("overconfident", 0.03),
    "tied, 10%": synthetic("tied", 0.1),
    "hidden cluster, 5%": synthetic("cluster", 0.05),
    "flat precision": flat_precision(0.8),
}


def tally_of(worlds, design, scope, names, trials, size=3000):
    """The best finding's one-sided bounds. Without a `size`, a real table is its own batch."""
    rng, tally = np.random.default_rng(len(names)), Tally()
    for world in worlds:
        population = true_values(world.scores, world.chances, world.threshold, names)
        for _ in range(trials):
            scores, labels, _ = world.trial(rng, scope, size)
            is_own = scope == "batch" and size is not None
            true = true_values(scores, labels, world.threshold, names) if is_own else population
            batch = {"scores": scores, "scale": world.scale, "scope": scope}
            request = (
                batch | design(rng, world, batch, labels) | {"metrics": list(names), "error_costs": COSTS}
            )
            assessment = assessed(request)
            statistics = [statistic_of(each) for each in assessment.batch.metrics if each.name in names]
            found = intervals_of([assessment.best], statistics, ALPHA)[assessment.best]
            for name in names:
                if found[name].value is not None:
                    tally.add(name, found[name].value, found[name].low, found[name].high, true[name])
    return tally


def _report(tally, names, *heads):
    misses = (tally.worst_miss([name]) if tally.rows[name] else "-" for name in names)
    row(*heads, *misses, *(tally.width(name) for name in names), ", ".join(tally.too_often(ALPHA)))


def _synthetic(options, names, designs):
    row("Scores", "Design", "Scope", *(f"Miss: {each}" for each in names), "Widths", "", "Beyond chance")
    for name, world in WORLDS.items():
        for title in (each for each in designs if any(word in each for word in options.only)):
            for scope in SCOPES:
                _report(
                    tally_of([world], DESIGNS[title], scope, names, options.trials), names, name, title, scope
                )


def areas(options):
    _synthetic(options, AREAS, DESIGNS)


def points(options):
    _synthetic(options, POINTS, ("500 random", "Fixed plan of 300"))


def tables(options):
    """Every metric, over each table's categories."""
    names = (*FURTHER, *AREAS, *POINTS)
    row("Table", "Design", "Scope", "Worst miss", "Of", "Runs", "Beyond chance")
    for table, fields in (
        (TABLES | {"reuters-keyword-dice": {"scale": "margin"}}).items() if options.data else ()
    ):
        worlds = list(real(options.data, table, **fields).values())
        for title in ("500 random", "Fixed plan of 300"):
            for scope in SCOPES:
                tally = tally_of(
                    worlds, DESIGNS[title], scope, names, -(-options.trials // len(worlds)), None
                )
                worst = max(
                    (each for each in names if tally.rows[each]), key=lambda each: tally.worst_miss([each])
                )
                found = (
                    tally.worst_miss([worst]),
                    worst,
                    len(tally.rows[worst]),
                    ", ".join(tally.too_often(ALPHA)),
                )
                row(table, title, scope, *found)


def delong(scores, labels):
    """The one-sided bounds of DeLong, DeLong and Clarke-Pearson (1988), from each item's placement."""
    ranks, placements = rankdata(scores), []
    for label in (0, 1):
        own = labels == label
        placements.append((ranks[own] - rankdata(scores[own])) / (~own).sum())
    error = np.sqrt(sum(each.var(ddof=1) / len(each) for each in placements))
    return placements[1].mean() + ndtri([ALPHA, 1 - ALPHA]) * error


def bootstrap(rng, scores, labels, draws=1000):
    """The percentile bounds on AUC. There are no ties."""
    positive = labels[np.argsort(scores)] == 1
    weights = rng.multinomial(len(scores), np.full(len(scores), 1 / len(scores)), draws)
    below = np.cumsum(weights * ~positive, axis=1)
    wins, pairs = (weights * positive * below).sum(axis=1), (weights @ positive) * below[:, -1]
    return np.quantile(wins[pairs > 0] / pairs[pairs > 0], [ALPHA, 1 - ALPHA])


def beside_others(auc, positives, hidden, trials):
    """For DeLong's bounds, the bootstrap's and ours: the worse side's miss, and the distance to the lower."""
    rng, shift, size = np.random.default_rng(positives), 2**0.5 * ndtri(auc), 1000
    true, found = (1 - hidden) * auc + hidden * ndtr(-1 / 2**0.5), []
    for _ in range(trials):
        labels = (rng.random(size) < positives / size).astype(np.int8)
        scores = rng.normal(size=size) + labels * np.where(rng.random(size) < hidden, -1, shift)
        request = {
            "scores": scores,
            "labels": labels,
            "scale": "margin",
            "sampling": "random",
            "confidence": 0.9,
        }
        ours = ask("estimate", **request, metrics=["roc_auc"]).overall.metrics["roc_auc"]
        ends = np.array([delong(scores, labels), bootstrap(rng, scores, labels), (ours.low, ours.high)])
        found.append([ends[:, 0] > true, ends[:, 1] < true, ours.value - ends[:, 0]])
    below, above, distances = np.mean(found, axis=0)
    return np.maximum(below, above), distances


def others(options):
    row(
        "AUC",
        "Positives",
        "Hidden",
        "DeLong's miss",
        "The bootstrap's",
        "Ours",
        "Our distance over the bootstrap's",
    )
    for case in ((0.8, 200, 0), (0.8, 30, 0), (0.99, 30, 0), (0.99, 30, 0.04)):
        misses, distances = beside_others(*case, options.trials)
        row(*case, *misses, distances[2] / distances[1])


def averaged(scope, trials, names=("precision", "mcc", *AREAS)):
    """Four categories of one item share their hard cases, and have 300 random labels."""
    rng, tally = np.random.default_rng(4), Tally()
    odds = 2 * rng.normal(size=(20_000, 1)) + rng.normal(size=(20_000, 4)) + [-1, -2, -3, -4]
    chances, scores = expit(odds), expit(odds + rng.normal(size=(20_000, 1)))

    def averages(scores, chances):
        each = [true_values(*own, 0.5, names) for own in zip(scores.T, chances.T, strict=True)]
        micro = true_values(scores.ravel(), chances.ravel(), 0.5, names)
        values = {name: [own[name] for own in each] for name in names}
        return {
            **{("overall", name): micro[name] for name in names},
            **{("macro", name): np.mean(own) for name, own in values.items()},
            **{
                ("weighted", name): np.average(own, weights=chances.sum(axis=0))
                for name, own in values.items()
            },
        }

    population = averages(scores, chances)
    for _ in range(trials):
        rows = rng.choice(len(scores), 2000)
        labels = (rng.random((2000, 1)) < chances[rows]).astype(np.int8)
        categories = {
            str(at): {"scores": scores[rows, at], "labels": sparse(np.arange(300), labels[:, at])}
            for at in range(4)
        }
        request = {"categories": categories, "sampling": "random", "scope": scope, "confidence": 0.9}
        answer = ask("estimate", **request, metrics=list(names))
        for key, true in (population if scope == "future" else averages(scores[rows], labels)).items():
            found = getattr(answer, key[0]).metrics[key[1]]
            tally.add(key, found.value, found.low, found.high, true)
    return tally


def averages(options):
    row("Average", "Metric", "Scope", "Worst miss", "Width", "Beyond chance")
    for scope in SCOPES:
        tally = averaged(scope, options.trials)
        for key in tally.rows:
            row(
                *key,
                scope,
                tally.worst_miss([key]),
                tally.width(key),
                "yes" * (key in tally.too_often(ALPHA)),
            )


def speed(options):
    rng = np.random.default_rng(0)
    scores = expit(rng.normal(-2, 2, 10**6))
    labels = (rng.random(len(scores)) < scores).astype(np.int8)
    ours, theirs = best_times(
        lambda: fhat.estimate(scores, labels=labels, sampling="random", metrics=AREAS),
        lambda: (sk.roc_auc_score(labels, scores), sk.average_precision_score(labels, scores)),
    )
    row("Both areas with bounds, 1M labelled rows", ours, "scikit-learn's two values", theirs, ours / theirs)


if __name__ == "__main__":
    parts = (others, areas, points, tables, averages, speed)
    arguments(__doc__, 200, {each.__name__: each for each in parts})
