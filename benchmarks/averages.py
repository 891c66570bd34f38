"""Averages over many classes: how often do their bounds miss, and how far out do they lie?

Run as `python -m benchmarks.averages`.
"""

from dataclasses import dataclass

import numpy as np
from scipy.stats import beta

from benchmarks.adversary.model import batch_of
from benchmarks.worlds import METRICS, Tally, arguments, ask, row, sparse
from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.gate.averages import AverageSource
from fhat.stats.metrics.table import HEADLINE


def by_class(labels, decisions, classes, weights=None):
    """Return each class's precision, recall and F1, shaped (metric, class), and its positives."""
    weights = np.ones(len(labels)) if weights is None else weights
    right = np.bincount(labels, weights * (labels == decisions), classes)
    flagged, positives = (np.bincount(column, weights, classes) for column in (decisions, labels))
    with np.errstate(invalid="ignore"):
        return np.array([right / flagged, right / positives, 2 * right / (flagged + positives)]), positives


def means(labels, decisions, classes, weights=None):
    """Return the macro and the weighted averages, over the classes in which each metric is defined."""
    values, positives = by_class(labels, decisions, classes, weights)
    weighted = np.nansum(values * positives, axis=1) / (~np.isnan(values) @ positives)
    return {"macro": np.nanmean(values, axis=1), "weighted": weighted}


@dataclass(frozen=True)
class Classes:
    """A multiclass model, which takes a class that it gets wrong for one of the next three."""

    classes: int
    items: int
    right: tuple[float, float] = (0.7, 0.95)
    """The recall of the last class and of the first. The others' lie between."""
    tail: float = 0.0
    """The classes' shares fall with this power of their rank."""
    labelled: float = 1.0
    skipped: float = 0.0
    """The share of the wrong items that labellers skip."""

    def table(self):
        """Return every pair of a label and a decision that can occur, and its chance."""
        labels, offsets = np.divmod(np.arange(4 * self.classes), 4)
        shares = (1.0 + labels) ** -self.tail
        right = np.linspace(*self.right[::-1], self.classes)[labels]
        chances = shares * np.where(offsets == 0, right, (1 - right) / 3)
        return labels, (labels + offsets) % self.classes, chances / chances.sum()

    def trial(self, rng, scope):
        """Return a request, its items' labels and decisions, and the true averages."""
        *pairs, chances = self.table()
        drawn = rng.choice(len(chances), self.items, p=chances)
        labels, decisions = (column[drawn] for column in pairs)
        is_skipped = (labels != decisions) & (rng.random(self.items) < self.skipped)
        answers = np.where(is_skipped, "skip", labels.astype(object)) if self.skipped else labels
        request = {"decisions": decisions, "classes": list(range(self.classes)), "scope": scope}
        request |= {
            "labels": sparse(np.arange(round(self.labelled * self.items)), answers),
            "sampling": "random",
        }
        true = (
            means(*pairs, self.classes, chances)
            if scope == "future"
            else means(labels, decisions, self.classes)
        )
        return request, (labels, decisions), true


POPULATIONS = {
    "10 classes × 100 items": Classes(10, 1000),
    "26 × 115": Classes(26, 2990),
    "100 × 20": Classes(100, 2000),
    "500 × 20": Classes(500, 10_000),
    "100 × 8": Classes(100, 800),
    "100 × 20, poor": Classes(100, 2000, right=(0.2, 0.6)),
    "100 × 3": Classes(100, 300),
    "100 with a long tail, some unseen": Classes(100, 2000, right=(0.3, 0.95), tail=1.3),
    "100 × 20, hard items skipped": Classes(100, 2000, skipped=0.1),
    "100 × 100, a fifth labelled": Classes(100, 10_000, labelled=0.2),
    "100 × 100, a twentieth labelled": Classes(100, 10_000, labelled=0.05),
    "100 × 20, nine tenths labelled": Classes(100, 2000, labelled=0.9),
}


def tally_of(population, scope, trials):
    """Return the tally of the gate's one-sided 95% bounds, by average and metric."""
    rng, tally = np.random.default_rng(0), Tally()
    for _ in range(trials):
        request, _, true = population.trial(rng, scope)
        average = AssessedBatch(batch_of(request), bins=1).average
        for over, values in true.items():
            average.estimate(over, 0.05)  # It works out all the bounds at once.
            source = AverageSource(average, over)
            for metric, value in zip(METRICS, values, strict=True):
                found = source.bounded(HEADLINE[metric], 0.05, 0.05)
                tally.add((over, metric), found.value, found.low, found.high, value)
    return tally


def over_bootstrap(population, trials):
    """Return the distance from macro F1 to its lower bound, over that to a bootstrap's 5th percentile."""
    rng, distances = np.random.default_rng(0), []
    for _ in range(trials):
        request, items, _ = population.trial(rng, "future")
        (check,) = ask("gate", **request, over="macro", require={"f1": 0.1}).checks
        weights = rng.multinomial(population.items, np.full(population.items, 1 / population.items), 400)
        resampled = [means(*items, population.classes, own)["macro"][-1] for own in weights]
        distances.append((check.value - check.low, check.value - np.quantile(resampled, 0.05)))
    ours, theirs = np.mean(distances, axis=0)
    return ours / theirs


def over_exact_drop(classes, items, broken, fixed):
    """Return the distance to the bound on a drop in accuracy, over Gaffke's on each item's own change.

    With nothing fixed that is Clopper and Pearson's bound on the share of broken items.
    """
    labels, place = np.arange(items) % classes, np.arange(items)
    is_wrong = (place < broken) | (place >= 0.9 * items)
    was_wrong = ((place >= broken) & (place < broken + fixed)) | (place >= 0.9 * items)
    decisions, baseline = ((labels + wrong) % classes for wrong in (is_wrong, was_wrong))
    request = {
        "decisions": decisions,
        "baseline": {"decisions": baseline},
        "labels": labels,
        "sampling": "random",
    }
    (check,) = ask(
        "gate", **request, classes=list(range(classes)), over="micro", max_drop={"f1": 0.01}
    ).checks
    low = -beta.isf(0.05, broken + 1, items - broken)
    if fixed:
        shares = np.random.default_rng(0).dirichlet([broken + 1, fixed, items - broken - fixed], 100_000)
        low = np.quantile(shares[:, 1] - shares[:, 0], 0.05)
    return (check.value - check.low) / (check.value - low)


def misses(options):
    row(
        "Population",
        "Scope",
        "Macro F1 misses below",
        "Above",
        "Any of six, below",
        "Above",
        "Width of macro F1",
    )
    for name, population in POPULATIONS.items():
        scopes = ("future", "batch") if population.labelled < 1 else ("future",)
        for scope in scopes if any(word in name for word in options.only) else ():
            tally = tally_of(population, scope, options.trials)
            rates = np.array([np.mean(rows, axis=0)[:2] for rows in tally.rows.values()])
            row(name, scope, *rates[2].tolist(), *rates.max(axis=0).tolist(), tally.width(("macro", "f1")))


def distances(options):
    row("Population", "Macro F1, over a bootstrap")
    for name in list(POPULATIONS)[:6]:
        row(name, over_bootstrap(POPULATIONS[name], 10))
    row("Classes", "Items", "Broken", "Fixed", "Drop in accuracy, over the exact bound")
    for case in (
        (10, 1000, 0, 0),
        (100, 2000, 0, 0),
        (100, 2000, 10, 0),
        (10, 1000, 30, 25),
        (500, 10_000, 5, 5),
    ):
        row(*case, float(over_exact_drop(*case)))


if __name__ == "__main__":
    arguments(__doc__, 200, {part.__name__: part for part in (distances, misses)})
