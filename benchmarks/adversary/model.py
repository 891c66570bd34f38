"""A design whose populations differ only in their error rates, so that one outcome's bounds serve them all.

The items lie in cells. A population gives each cell a rate at which the label contradicts the model's
decision. An outcome is what was labelled, and how many errors each cell showed.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from benchmarks.worlds import LIMITS, ask
from fhat.operations.assessment.batch import AssessedBatch
from fhat.operations.assessment.category import Assessment
from fhat.operations.assessment.ranking import ByLabels
from fhat.stats.designs.by_unit import from_labels
from fhat.stats.estimators.finding import Finding, Ranking, bound_all
from fhat.stats.metrics.table import HEADLINE, cost, metric_named, statistic_of
from fhat.stats.types import Slice
from fhat.wire.batches import read_batch
from fhat.wire.model import validate
from fhat.wire.requests import EstimateRequest

COSTS = {"false_positive": 2, "false_negative": 10}
FURTHER = (
    "specificity",
    "fpr",
    "fnr",
    "npv",
    "prevalence",
    "missed",
    "f2",
    "f0.5",
    "cost",
    "balanced_accuracy",
    "mcc",
)
OF_RANKING = ("roc_auc", "average_precision", "recall_at_fpr:0.2", "recall_at_precision:0.7")
ROWS = {name: metric_named(name) for name in (*HEADLINE, *FURTHER, *OF_RANKING)} | {"cost": cost(**COSTS)}


def textbook(tp, fp, fn, tn):
    """The metrics of the counts, by formulas that share nothing with fhat's."""
    items = tp + fp + fn + tn
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "precision": tp / (tp + fp),
            "recall": tp / (tp + fn),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "accuracy": (tp + tn) / items,
            "specificity": tn / (fp + tn),
            "fpr": fp / (fp + tn),
            "fnr": fn / (tp + fn),
            "npv": tn / (tn + fn),
            "prevalence": (tp + fn) / items,
            "missed": fn / items,
            "f2": 5 * tp / (5 * tp + fp + 4 * fn),
            "f0.5": 5 * tp / (5 * tp + 4 * fp + fn),
            "cost": (COSTS["false_positive"] * fp + COSTS["false_negative"] * fn) / items,
            "balanced_accuracy": (tp / (tp + fn) + tn / (fp + tn)) / 2,
            "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        }


def of_ranking(scores, negatives, positives):
    """The same for the ranking of a few cells, whose items are tied."""
    reaches = scores >= scores[:, None]
    tp, fp, total = reaches @ positives, reaches @ negatives, positives.sum()
    wins = (np.sign(scores[:, None] - scores) + 1) / 2
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "roc_auc": positives @ wins @ negatives / total / negatives.sum(),
            "average_precision": positives @ (tp / (tp + fp)) / total,
            "recall_at_fpr:0.2": (tp * (fp / negatives.sum() <= 0.2)).max() / total,
            "recall_at_precision:0.7": (tp * (tp / (tp + fp) >= 0.7)).max() / total,
        }


@dataclass(frozen=True)
class Block:
    """Cells that are alike. `size` and `labels` are those of one of them."""

    flagged: bool
    size: int
    labels: float
    """Exactly, or on average where the design leaves it to chance."""
    cells: int = 1
    errors: float = 0.1
    """The error rate around which the search starts."""
    baseline: bool = False
    """The baseline's decision."""
    own: bool = False
    """With several categories, each has its own labels here. Elsewhere they all have the same."""
    score: float | None = None
    baseline_score: float | None = None
    in_slice: bool = True
    """If any block is not, the metrics are those of the others, as a slice."""


@dataclass(frozen=True)
class Outcome:
    """A request, and each cell's labels and errors in it."""

    request: dict
    labels: np.ndarray
    errors: np.ndarray


@dataclass(frozen=True)
class Design:
    """Blocks, and how their labels are drawn.

    `stratified`: each cell is a stratum. `crossed`: the first cells of all blocks form a stratum, and so on.
    `random`, `weighted`, `fixed` and `anytime` are fhat's. `reference`: the labels are of other items.
    """

    sampling: str
    blocks: tuple[Block, ...]
    paired: bool = False
    categories: int = 1
    over: str = "micro"
    metrics: tuple[str, ...] = ("precision", "recall", "f1", "accuracy")

    @cached_property
    def block(self):
        """Each cell's block."""
        return np.repeat(np.arange(len(self.blocks)), [each.cells for each in self.blocks])

    def column(self, name):
        return np.array([getattr(each, name) for each in self.blocks])[self.block]

    @property
    def is_tied(self):
        """A block's items have one score, so that their order among themselves affects no metric."""
        return bool(set(self.metrics) & set(OF_RANKING))

    @cached_property
    def slots(self):
        """The labels that each cell has to give, over all categories."""
        return self.column("size") * np.where(self.column("own"), self.categories, 1)

    def settled(self, rates, scope):
        """A batch holds a whole number of errors. Rounding them in a row spreads them over like cells."""
        if scope == "future" or self.sampling == "reference":
            return rates
        errors = np.zeros(len(rates))
        for block in range(len(self.blocks)):
            own = self.block == block
            errors[own] = np.diff(np.rint(np.cumsum((rates * self.slots)[own])), prepend=0)
        return np.minimum(errors / self.slots, 1)

    def truth(self, rates):
        """The metrics by their textbook formulas, or their differences from the baseline's."""
        size, flagged = self.column("size") * self.column("in_slice"), self.column("flagged")
        positives = size * np.where(flagged, 1 - rates, rates)

        def metrics(decided, score):
            tp, fn = positives[decided].sum(), positives[~decided].sum()
            found = textbook(tp, size[decided].sum() - tp, fn, size[~decided].sum() - fn)
            if self.is_tied:
                found |= of_ranking(self.column(score), size - positives, positives)
            return np.array([found[each] for each in self.metrics])

        own = metrics(flagged, "score")
        return own - metrics(self.column("baseline"), "baseline_score") if self.paired else own

    def log_likelihood(self, rates, labels, errors, scope):
        """Of each cell's errors among its labels: hypergeometric in a batch, and binomial beyond it."""
        if scope == "future" or self.sampling == "reference":
            return log_choose(labels, errors) + xlogy(errors, rates) + xlog1py(labels - errors, -rates)
        wrong = np.rint(rates * self.slots)
        right = log_choose(self.slots - wrong, labels - errors)
        return log_choose(wrong, errors) + right - log_choose(self.slots, labels)

    def outcome(self, rng, scope, errors_of, resized=False):
        """Draw the labelled items. `errors_of` says how many errors each cell's labels hold."""
        sizes = self.column("size")
        if resized:  # For the future, the batch is itself a sample.
            sizes = rng.multinomial(sizes.sum(), sizes / sizes.sum())
        cell = np.repeat(np.arange(len(sizes)), sizes)
        request = {"scope": scope, **self._items(rng, cell)}
        if self.sampling == "reference":
            expected = self.column("labels")
            cell = np.repeat(
                np.arange(len(sizes)), rng.multinomial(expected.sum(), expected / expected.sum())
            )
            index = np.arange(len(cell))
        else:
            index = self._drawn(rng, cell, request)
        copies = np.where(self.column("own"), self.categories, 1)
        labels = np.bincount(cell[index], minlength=len(sizes)) * copies
        errors = errors_of(labels)
        values = np.empty((len(index), self.categories), np.int8)
        for at, flagged in enumerate(self.column("flagged")):
            wrong = rng.permutation(labels[at]) < errors[at]
            values[cell[index] == at] = (wrong != flagged).reshape(-1, copies[at])
        if self.sampling == "reference":
            request["reference"] = {"scores": self._scores(rng, cell), "labels": values[:, 0]}
        elif self.categories == 1:
            request["labels"] = {"index": index, "value": values[:, 0]}
        else:
            del request["scores"]
            request["categories"] = {
                str(at): {
                    "scores": self._scores(rng, cell),
                    "labels": {"index": index, "value": own.copy()},
                    "ids": np.arange(len(cell)),
                }
                for at, own in enumerate(values.T)
            }
        return Outcome(request, labels, errors)

    def _scores(self, rng, cell):
        middles = [each.score or (0.9 if each.flagged else 0.1) for each in self.blocks]
        return np.array(middles)[self.block[cell]] * (
            1 if self.is_tied else rng.uniform(0.95, 1.05, len(cell))
        )

    def _items(self, rng, cell):
        items = {"scores": self._scores(rng, cell), "metrics": list(self.metrics), "error_costs": COSTS}
        if self.paired:
            items["baseline"] = {"decisions": self.column("baseline")[cell].astype(np.int8)}
        if self.paired and self.is_tied:
            items["baseline"]["scores"] = self.column("baseline_score")[cell]
        if not self.column("in_slice").all():
            items["slices"] = {"part": self.column("in_slice")[cell]}
        return items

    def _drawn(self, rng, cell, request):
        """The labelled rows, in the order of labelling. The request gets the fields that say how."""
        labels = self.column("labels")
        if self.sampling in ("fixed", "anytime"):
            goal = {"max_drop": {"f1": 0.05}} if self.paired else {"require": {"f1": 0.7}}
            seed, budget = int(rng.integers(2**32)), int(labels.sum())
            answer = ask("plan", **request, **goal, stopping=self.sampling, budget=budget, seed=seed)
            request["plan"] = answer.plan
            return np.array(answer.categories[0].indices)
        request["sampling"] = "stratified" if self.sampling == "crossed" else self.sampling
        if self.sampling == "random":
            return rng.choice(len(cell), int(labels.sum()), replace=False)
        if self.sampling == "weighted":
            request["inclusion_probabilities"] = chances = (labels / self.column("size"))[cell]
            return np.flatnonzero(rng.random(len(cell)) < chances)
        stratum = np.arange(len(labels))
        if self.sampling == "crossed":
            stratum = stratum - self.block.searchsorted(self.block)
        request["strata"] = strata = stratum[cell]
        order = np.lexsort((rng.random(len(cell)), strata))
        place = np.arange(len(cell)) - strata[order].searchsorted(strata[order])
        return order[place < np.rint(np.bincount(stratum, labels))[strata[order]]]

    def bounds(self, requests, levels):
        """The one-sided bounds that a gate would read, shaped (request, level, metric, lower or upper).

        A queue is asked after each third of its labels, and its tightest bounds count.
        """
        if self.sampling != "anytime":
            return self._bounds(requests, levels)
        looks = np.array(
            [self._bounds([_head(request, third) for request in requests], levels) for third in (1, 2, 3)]
        )
        return np.stack([looks[..., 0].max(axis=0), looks[..., 1].min(axis=0)], axis=-1)

    def _bounds(self, requests, levels):
        statistics = [statistic_of(ROWS[name], self.paired) for name in self.metrics]
        if self.categories > 1:
            return np.array([self._of_average(request, statistics, levels) for request in requests], float)
        findings = list(map(self._finding, requests))
        for level in levels:
            bound_all(findings, statistics, level, level)
        ranges = [statistic.range for statistic in statistics]
        found = [
            [own.bounds(statistics, level, level) if own else ranges for level in levels] for own in findings
        ]
        return np.array(found, float)

    def _of_average(self, request, statistics, levels):
        average = AssessedBatch(batch_of(request), bins=1).average
        found = (
            [average.interval(statistic, self.over, level, level) for statistic in statistics]
            for level in levels
        )
        return [[(interval.low, interval.high) for interval in own] for own in found]

    def _finding(self, request):
        """The finding without its value, which would take most of the time."""
        assessment = assessed(request).within(Slice("part", "true") if "slices" in request else None)
        if self.sampling == "reference":
            return assessment.findings["calibrated"]
        if (table := assessment.table(self.paired)) is None:
            return None
        scores = [table.category.scores, table.category.baseline_scores][: 1 + self.paired]
        ranking = Ranking(ByLabels(assessment.table(), scores, assessment.future))
        evidence = from_labels(assessment.item_units(self.paired))
        return Finding("stratified", "labels", evidence, evidence.counts, ranking=ranking)


def _head(request, thirds):
    """The request with only the first thirds of its labels."""
    length = len(request["labels"]["index"]) * thirds // 3
    return request | {"labels": {name: column[:length] for name, column in request["labels"].items()}}


def batch_of(request):
    return read_batch(validate(EstimateRequest, request, LIMITS), LIMITS)


def assessed(request):
    """A request's one category, without the rest of an answer, which would take most of the time."""
    batch = batch_of(request)
    return Assessment(batch.categories[0], batch)


def log_choose(total, chosen):
    """The logarithm of the binomial coefficient, which is −∞ where it is 0."""
    possible = (chosen >= 0) & (chosen <= total)
    return np.where(
        possible,
        gammaln(total + 1) - gammaln(chosen + 1) - gammaln(np.maximum(total - chosen, 0) + 1),
        -np.inf,
    )


def missed(bounds, truth):
    """Which of the bounds, shaped (..., metric, lower or upper), lie on the wrong side of the truth."""
    return (bounds - truth[:, None]) * [1, -1] > 1e-9
