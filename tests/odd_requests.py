"""Seeded requests that combine the fields in odd but well-formed ways, and what every answer must satisfy.

`python -m tests.odd_requests FIRST LAST` tries a range of seeds, and prints the first seed of each fault.
"""

import sys
import traceback
import warnings

import numpy as np
from scipy.special import expit

from fhat.wire.errors import InputError
from tests.answers import render
from tests.asking import METRICS, ROUTES, ask

LARGEST = sys.float_info.max
TRAINED = ("simple", "simple_mixed", "committee", "committee_mixed")
HIGHER = (
    "specificity",
    "npv",
    "f0.5",
    "mcc",
    "balanced_accuracy",
    "roc_auc",
    "average_precision",
    "prevalence",
)
POINTS = ("recall_at_fpr:0", "recall_at_fpr:0.2", "recall_at_precision:0.7", "recall_at_precision:1")
LOWER = ("fpr", "fnr", "missed", "cost")
COSTS = [{"false_positive": one, "false_negative": other} for one, other in ((0, 1), (1, 0), (0.001, 0.4))]


class Odd:
    """One seed's request, and the earlier ones that give it a plan or a calibrator."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.route = ROUTES[seed % len(ROUTES)]
        self.scale = self.pick("probability", "probability", "logit", "margin")
        self.size = self.pick(1, 2, 3, 7, 30, 30, 200, 600)
        self.classes = ["a", "b", "c"] if self.maybe(0.2) else None
        self.task = self.pick("multiclass", "multilabel")
        self.design = self.pick(
            None, "random", "random", "stratified", "weighted", "selected", "plan", "plan"
        )
        self.compared = self.maybe(0.25)
        self.further, self.sliced = self.maybe(0.3), self.maybe(0.25)

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def maybe(self, chance):
        return self.rng.random() < chance

    def scores(self, size, scale=None):
        shape = (size, 3) if self.classes else size
        normal = self.rng.normal(self.pick(-6, -1, 0, 3), self.pick(0.01, 1, 4, 4), shape)
        ends = np.array([0, 5e-324, 1e-40, 0.5, 1 - 1e-16, 1])
        if (scale or self.scale) == "probability":
            tied, tiny = expit(normal).round(1), expit(normal - 90)
            constant = np.full(shape, self.rng.choice(ends))
            return self.pick(*[expit(normal)] * 3, tied, tiny, constant, self.rng.choice(ends, shape))
        wild = self.rng.choice([-LARGEST, -1e39, -800, -5e-324, 0, 1e-300, 40, LARGEST], shape)
        constant = np.full(shape, wild.flat[0])
        return self.pick(*[normal] * 3, normal.round(), normal * 1e300, normal * 1e-310, wild, constant)

    def labels(self, scores, share=1.0, skips=True):
        size = len(scores)
        ranks = scores.argsort(axis=0).argsort(axis=0) / size
        chance = self.pick(ranks, ranks**4, ranks > 0.5, ranks < 0.5, 0 * ranks, 1 + ranks)
        truth = self.rng.random(scores.shape) < chance
        labels = truth.astype(int).tolist()
        if self.classes:
            names = np.array(self.classes)
            single = self.task == "multiclass"
            labels = [str(names[row.argmax()]) if single else names[row].tolist() for row in truth]
        skipped = self.rng.random(size) < (self.pick(0, 0, 0, 0.2, 1) if skips else 0)
        drawn = self.rng.random(size) < share
        return [("skip" if skipped[at] else labels[at]) if drawn[at] else None for at in range(size)]

    def counts(self, size):
        return self.rng.integers(1, self.pick(3, 1000, 10**13 // size), size)

    def threshold(self, scores):
        ends = (0, 1, 0.3) if self.scale == "probability" else (-LARGEST, LARGEST, 0.3)
        return self.pick(*ends, float(scores.flat[0]), float(scores.max()))

    def flags(self, size):
        return self.rng.random(size) < self.pick(0, 0.3, 0.3, 1)

    def minimums(self, *numbers):
        names = self.pick(HIGHER, HIGHER, POINTS) if self.further else METRICS
        return {self.pick(*names): self.pick(*numbers) for _ in range(self.pick(1, 1, 3))}

    def of_slices(self):
        own = [{}, {}, {"slice_require": {}}, {"slice_require": self.minimums(0, 0.5)}]
        gap = {"max_gap": self.minimums(0, 0.3, 1)} if self.maybe(0.4) else {}
        return (
            self.pick(*own, {"slice_at_most": {"fpr": 0.4}}) | gap | {"min_slice_items": self.pick(0, 0, 5)}
        )

    def category(self):
        size, scores = self.size, self.scores(self.size)
        share = self.pick(0, 0.05, 0.3, 0.3, 0.9, 1, 1)
        own = {"scores": scores, "labels": self.labels(scores, share)}
        if not self.classes and self.maybe(0.15):
            own["decisions"] = self.flags(size)
        elif not (self.classes and self.task == "multiclass") and self.maybe(0.3):
            own["threshold"] = self.threshold(scores)
        if self.design != "plan" and self.route != "plan" and self.maybe(0.2):
            own["counts"] = self.counts(size)
        if self.design == "stratified" or self.maybe(0.15):
            own["strata"] = self.rng.integers(self.pick(1, 3, size), size=size)
        if self.design == "weighted":
            chances = np.clip(share * self.rng.uniform(0.5, 1.5, size), 1e-9, 1)
            chances[0] = self.pick(chances[0], 1, 1e-300)
            own["inclusion_probabilities"] = chances
        if self.compared:
            own["baseline"] = {"scores": self.pick(scores, self.scores(size))}
        if self.maybe(0.3):
            own["reference"] = self.reference("decisions" in own)
            if not self.classes and self.maybe(0.5):
                fit = {"method": self.pick("auto", "isotonic", "platt", "beta"), "scale": self.scale}
                sampling = self.pick("random", "random", "selected")
                if fitted := self.ask("calibrate", **own.pop("reference"), **fit, sampling=sampling):
                    own["calibrator"] = fitted["categories"][0]["calibrator"]
        elif not self.classes and self.maybe(0.2):
            own |= self.training()
        return own

    def reference(self, decided):
        scores = self.scores(self.pick(1, 2, 10, 150))
        reference = {"scores": scores, "labels": self.labels(scores, self.pick(1, 1, 0.5))}
        if self.maybe(0.2):
            reference["counts"] = self.counts(len(scores))
        return reference | ({"decisions": self.flags(len(scores))} if decided else {})

    def training(self):
        size, width = self.pick(1, 2, 30), self.pick(1, 5, 7)
        scores, held_out = self.scores(size), self.scores(size)
        own, pool = (
            np.column_stack([self.scores(rows, "margin") for _ in range(width)]) for rows in (size, self.size)
        )
        labels = self.labels(scores, skips=False)
        return {
            "training": {"scores": scores, "labels": labels, "held_out": held_out, "members": own},
            "members": pool,
        }

    def batch(self):
        batch = {"scale": self.scale, "scope": self.pick("future", "batch"), "float32": self.maybe(0.1)}
        batch |= {"confidence": self.pick(0.95, 0.95, 0.5, 0.9999), "bins": self.pick(10, 1, 100)}
        if self.classes:
            batch |= self.category() | {"classes": self.classes, "task": self.task}
        elif self.maybe(0.3):
            batch["categories"] = {name: self.category() for name in "xyz"[: self.pick(1, 2, 3)]}
        else:
            batch |= self.category()
        parts = batch.get("categories", {"": batch}).values()
        if any("reference" in each or "calibrator" in each for each in parts):
            batch["adjust_prevalence"] = self.maybe(0.4)
        if self.maybe(0.2):
            batch["ids"] = [f"item {at}" for at in range(self.size)]
        if self.sliced:
            values = (self.rng.choice(["a", "b", ""], self.size, p=[0.8, 0.17, 0.03]) for _ in range(2))
            batch["slices"] = dict(zip("st"[: self.pick(1, 2)], values, strict=False))
        if self.design != "plan":
            return batch | {"sampling": self.design}
        planned = self.ask("plan", **batch, **self.options("plan", batch))
        if planned and not self.classes:
            for own, drawn in zip(parts, planned["categories"], strict=True):
                index = drawn["indices"][: self.pick(None, None, None, 0, 1, 10)]
                truth = self.labels(own["scores"])
                own["labels"] = {"index": index, "value": [truth[at] for at in index]}
                if self.maybe(0.2):
                    own["plan_scores"], own["scores"] = own["scores"], self.scores(self.size)
        return batch | {"plan": planned and planned["plan"]}

    def options(self, route, batch):
        asked = {"require": self.minimums(0, 0.3, 0.6, 0.9, 1)}
        if self.compared and self.maybe(0.7):
            asked = self.pick(asked, {}) | {"max_drop": self.minimums(0, 0.05, 1)}
        measured = (
            {"metrics": list(self.minimums(0)), "error_costs": self.pick(*COSTS)} if self.further else {}
        )
        if self.further:
            lower = {self.pick(*LOWER): self.pick(0, 0.2, 1)}
            asked |= measured | {self.pick("at_most", "max_drop") if self.compared else "at_most": lower}
        asked |= self.of_slices() if self.sliced else {}
        trust = self.pick("labels", "reference", "scores")
        if route == "gate":
            rule = self.pick(
                {}, {}, *({"over": each} for each in ("micro", "macro", "weighted")), {"min_categories": 1}
            )
            return asked | rule | {"trust": trust, "include_matrix": self.maybe(0.1)}
        if route == "plan":
            goal = self.pick(asked, asked, {}, {"target": next(iter(self.minimums(0)))})
            stopping = None if batch.get("plan") else self.pick("fixed", "anytime")
            return goal | {"budget": self.pick(None, 1, 5, 60, 10**6), "stopping": stopping}
        if route == "calibrate":
            methods = TRAINED if "training" in batch else ("auto", "auto", "isotonic", "platt", "beta")
            method = "auto" if "calibrator" in batch else self.pick(*methods)
            return {"method": method, "fit": self.pick("newton", "smoothed"), "include_probabilities": True}
        if route == "matrix":
            levels = self.pick({}, {}, {"precision_levels": [0]}, {"recall_levels": [0, 1e-9, 1]})
            levels |= (
                {"error_costs": self.pick(*COSTS), "max_fpr": self.pick(0, 0.1, 1)} if self.further else {}
            )
            return levels | {"trust": trust, "min_precision": self.pick(0, 0.8, 1)}
        return measured | {"include_matrix": self.maybe(0.1)}

    def ask(self, route, **fields):
        self.last = route, fields
        try:
            answer = ask(route, **fields)
        except InputError as error:
            if error.status not in (413, 422) or not error.faults[0].pointer:
                raise
            return None
        for part in objects(answer):
            check_interval(part)
            check_verdict(part)
            check_matrix(part)
        if self.further or self.sliced:
            assert render(route, answer, "text", verbose=True)
        return answer

    def run(self):
        batch = self.batch()
        options = self.options(self.route, batch)
        if self.route == "matrix" and self.maybe(0.2):
            options["systems"] = {"as sent": {}, "on a grid": {"float32": True}}
        return self.ask(self.route, **batch, **options)


def objects(value):
    if isinstance(value, dict):
        yield value
    for each in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects(each)


def check_interval(part):
    if "budgets" in part:
        for _, low, high in zip(part["budgets"], part["low"], part["high"], strict=True):
            assert low <= part["value"] <= high, part
    elif {"value", "low", "high"} <= part.keys():
        if part["value"] is None:
            assert part["reason"], part
        else:
            assert part["low"] <= part["value"] <= part["high"], part
            assert part.get("metric") == "categories" or -2 <= part["low"] <= part["high"] <= 2, part
    if "basis" in part and "f1" in part:
        ends = (part[name][end] or 0 for name in METRICS for end in ("low", "high"))
        assert all(-1 <= each <= 1 for each in ends), part
    if "rate_low" in part:
        assert 0 <= part["rate_low"] <= part["positive_rate"] <= part["rate_high"] <= 1, part
    if "tp" in part:
        assert min(part.values()) >= 0, part
    for field in ("probability_met", "chance_of_verdict", "ece", "brier", "p_value"):
        assert 0 <= (part.get(field) or 0) <= 1, (field, part[field])
    assert all(0 <= each <= 1 for each in part.get("probabilities") or ())


def check_verdict(part):
    if "low_confidence" in part:
        read = "undecided"
        if part["value"] is not None:
            most = np.inf if part["max"] is None else part["max"]
            is_outside = part["high"] < part["min"] or part["low"] > most
            read = (
                "pass"
                if part["min"] <= part["low"] and part["high"] <= most
                else "fail"
                if is_outside
                else read
            )
        assert (part["suggests"] or part["verdict"]) == read, part
        assert part["suggests"] is None or (part["verdict"] == "undecided" and part["reason"]), part
    if "labels_needed_reason" in part and part["verdict"] == "undecided":
        assert bool(part["labels_needed"]) != bool(part["labels_needed_reason"]), part
    if "trust" in part and "verdict" in part:
        assert part["summary"].startswith(part["verdict"].upper() + ": ")
        assert not any(slip in part["summary"] for slip in ("None", "..", ": .", " nan", "()")), part[
            "summary"
        ]


def check_matrix(part):
    if "precision_levels" in part:
        for name in ("counts", "certified_counts"):
            grid = np.array(part[name])[np.argsort(part["precision_levels"])]
            assert (np.diff(grid, axis=0) <= 0).all(), grid
            assert (np.diff(grid, axis=1) <= 0).all(), grid
        assert [[len(cell) for cell in row] for row in part["members"]] == part["counts"]
    if {"threshold", "precision", "recall", "f1"} == part.keys():
        assert all(0 <= part[metric] <= 1 for metric in METRICS[:3]), part


if __name__ == "__main__":
    warnings.simplefilter("error", RuntimeWarning)
    seen = set()
    for seed in range(*map(int, sys.argv[1:])):
        odd = Odd(seed)
        try:
            odd.run()
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [each for each in frames if "site-packages" not in each.filename][-1]
            if (place := f"{own.filename}:{own.lineno}") not in seen:
                seen.add(place)
                print(f"Seed {seed}, {odd.last[0]}, {place}: {own.line}\n    {error!r:.400}", flush=True)
