"""Does a gate's advice work, followed to the letter? Run as `python -m benchmarks.advice --data DIR`."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.worlds import (
    KINDS,
    METRICS,
    World,
    arguments,
    ask,
    beyond_chance,
    real,
    row,
    sparse,
    synthetic,
    truth,
)

STARTS = ("no labels", "random sample", "fixed plan", "queue")
SCOPES = ("batch", "future")
LEADS = (0.2, 0.1, 0.05, -0.05, -0.1, -0.2)
"""The truth less the minimum, in the runs that count verdicts."""
JUST_UNDER = -0.002
_FIRST_LABELS = {"random sample": 500, "fixed plan": 150, "queue": 100}
_MOST_STEPS = 12
_MOST_ITEMS = 200_000
"""The user scores no more than this, to keep a run short."""
_LOOKS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
"""The shares of a queue's new labels after which the user asks."""


@dataclass
class User:
    """Has scores and can get their labels, by category, and may score more items from `worlds`."""

    worlds: dict
    question: dict
    rng: np.random.Generator
    size: int | None = None
    evidence: dict = field(default_factory=dict)
    labelled: dict = field(default_factory=dict)
    named: list = field(default_factory=list)
    """For each step that named a number of labels: that answer, and the one once they were done."""
    scored: list = field(default_factory=list)
    """For each step that named a number of items: whether a verdict came before the next such step."""

    def __post_init__(self):
        self.seed = int(self.rng.integers(2**31))  # One for all plans, as the default seed is.
        whole = len(next(iter(self.worlds.values())).scores)
        self.scores, self.labels = {name: [] for name in self.worlds}, {name: [] for name in self.worlds}
        is_the_table = self.size is None and self.question["scope"] == "batch"
        self._add(np.arange(whole) if is_the_table else self.rng.choice(whole, self.size or whole))

    def _add(self, rows):
        for name, world in self.worlds.items():
            self.scores[name] = np.append(self.scores[name], world.scores[rows])
            drawn = self.rng.random(len(rows)) < world.chances[rows]
            self.labels[name] = np.append(self.labels[name], drawn).astype(np.int8)
        self.items = len(self.scores[name])

    def truth(self, name, metric):
        world = self.worlds[name]
        in_batch = truth(self.scores[name] >= world.threshold, self.labels[name])
        return (in_batch if self.question["scope"] == "batch" else world.truth)[metric]

    def _ask(self, route, labelled, **fields):
        categories = {name: {"scores": each} for name, each in self.scores.items()}
        for name, index in labelled.items():
            categories[name]["labels"] = sparse(index, self.labels[name])
        scale = next(iter(self.worlds.values())).scale
        return ask(route, categories=categories, scale=scale, **self.question, **fields)

    def gate(self):
        return self._ask("gate", self.labelled, **self.evidence)

    def plan(self, **fields):
        return self._ask("plan", {}, seed=self.seed, **fields)

    def work(self, plan, done=0, looks=_LOOKS):
        """Label the plan's items after the first `done`: a queue only until there is a verdict."""
        self.evidence = {"plan": plan.plan}
        longest = max(each.budget for each in plan.categories)
        # For the future, a queue keeps the best bounds of all its checkpoints, so one look stands for all.
        for share in looks if (plan.plan.stopping, self.question["scope"]) == ("anytime", "batch") else [1]:
            length = done + int(np.ceil(share * (longest - done)))
            self.labelled = {each.name: each.indices[:length] for each in plan.categories}
            if (answer := self.gate()).verdict != "undecided":
                break
        return answer

    def start(self, how):
        if how in ("random sample", "test set"):
            index = self.rng.choice(self.items, _FIRST_LABELS.get(how, self.items), replace=False)
            self.labelled, self.evidence = dict.fromkeys(self.worlds, index), {"sampling": "random"}
        elif how != "no labels":
            stopping = "fixed" if how == "fixed plan" else "anytime"
            return self.work(self.plan(budget=_FIRST_LABELS[how], stopping=stopping), looks=[1])
        return self.gate()

    @property
    def done(self):
        return max(map(len, self.labelled.values()), default=0)

    def take(self, answer, looks=_LOOKS):
        """The gate's answer after its next step, or None if labelling and scoring cannot take it."""
        step = answer.next_step
        if step.action == "more_items" and step.items and step.items <= _MOST_ITEMS:
            self._add(self.rng.choice(len(next(iter(self.worlds.values())).scores), step.items - self.items))
            self.scored.append(False)
        elif step.action not in ("new_plan", "more_labels"):
            return None
        self.question["confidence"] = step.confidence
        if step.action == "more_items" and step.stopping is None:
            after = self.start("test set")
        elif step.action == "more_labels":
            after = self.work(self.plan(budget=step.budget, **self.evidence), self.done, looks)
        else:
            after = self.work(self.plan(budget=step.budget, stopping=step.stopping), 0, looks)
        if step.budget:
            self.named.append((answer, after))
        if self.scored:
            self.scored[-1] = after.verdict != "undecided"
        return after

    def follow(self, answer):
        """The last answer."""
        for _ in range(_MOST_STEPS):
            if answer.verdict != "undecided" or (after := self.take(answer)) is None:
                break
            answer = after
        return answer


def tables(data):
    """Worlds by table and category.

    The forecast's constants suit synthetic, reuters-supervised, reuters-keyword-dice and the judges.
    """
    found = {"synthetic": {(k, p): synthetic(k, p, size=8000) for k in KINDS for p in (0.03, 0.2)}}
    if data is None:
        return found
    for name in ("reuters-supervised", "goemotions-supervised"):
        found[name] = real(data, name)
    found["reuters-active-svm"] = real(data, "reuters-active-svm", scale="margin")
    found["reuters-active-lr"] = real(data, "reuters-active-svm", "lr")
    for name in ("reuters-keyword-grep", "reuters-keyword-dice"):  # Any match flags an item.
        found[name] = {c: World(w.scores - 1e-6, w.chances, "margin") for c, w in real(data, name).items()}
    for name in ("reuters-temporal-drift", "census-employment-drift"):
        worlds = real(data, name, period="production")
        found[name] = {c: World(w.scores[:20_000], w.chances[:20_000]) for c, w in worlds.items()}
    images = pq.read_table(Path(data) / "cifar10-raters.parquet").to_pandas()
    found["cifar10-raters"] = {
        name: World(images[f"score_{name}"].to_numpy(float), (images["label"] == name).to_numpy(float))
        for name in sorted(set(images["label"]))
    }
    passages = pq.read_table(Path(data) / "relevance-llm-judges.parquet").to_pandas()
    found["relevance-llm-judges"] = {
        name: World(passages[name].to_numpy(float) - 1.5, passages["label"].to_numpy(float), "margin")
        for name in passages.columns[3:]
    }
    return found


def one_category(worlds, seed, scope, lead, metrics=METRICS, size=None):
    """A user whose model lies `lead` above its minimum, in a category and metric that leave room for it."""
    rng = np.random.default_rng(seed)
    while True:
        world, metric = list(worlds.values())[rng.integers(len(worlds))], str(rng.choice(metrics))
        user = User({"a": world}, {"scope": scope}, rng, size)
        true = user.truth("a", metric)
        if true is not None and 0.05 <= true - lead <= 0.995:
            user.question["require"] = {metric: true - lead}
            return user
        lead *= 0.98


def _share(outcomes):
    return f"{np.mean(outcomes):.0%} of {len(outcomes)}" if len(outcomes) else "-"


def _runs(options):
    for at, (table, worlds) in enumerate(tables(options.data).items()):
        for trial in range(options.trials):
            yield table, worlds, (at, trial), SCOPES[trial % 2], STARTS[trial // 2 % 4]


def verdicts(options):
    """How often a named number of labels, or of items, brings a verdict."""
    found = defaultdict(lambda: defaultdict(list))
    for table, worlds, seed, scope, start in _runs(options):
        lead = LEADS[seed[1] // 8 % len(LEADS)]
        user = one_category(worlds, seed, scope, lead)
        if (first := user.start(start)).verdict != "undecided":
            continue
        last = user.follow(first)
        for key in ((0, table), (1, f"{start}, {scope}"), (2, f"lead {lead:+}"), (3, "all")):
            found[key]["labels"] += [after.verdict != "undecided" for _, after in user.named]
            found[key]["items"] += user.scored
            found[key]["end"].append(last.verdict != "undecided")
            found[key]["model"].append(bool(last.next_step and last.next_step.action == "better_model"))
            found[key]["spent"].append(user.done)
    row(
        "Runs",
        "Named labels gave a verdict",
        "Named items did",
        "Ended in a verdict",
        "In a better model",
        "Median labels",
    )
    for (_, name), each in sorted(found.items()):
        row(
            name,
            *(_share(each[key]) for key in ("labels", "items", "end", "model")),
            int(np.median(each["spent"])),
        )


def test_sets(options):
    """How often a fully labelled set of 1,000 that grows as advised brings a verdict."""
    found = defaultdict(list)
    for _, worlds, seed, _, _ in _runs(options):
        lead = (*LEADS, 0.02, -0.02)[seed[1] % 8]
        user = one_category(worlds, seed, "future", lead, size=1000)
        first = user.start("test set")
        if first.verdict == "undecided" and first.next_step.items and (after := user.take(first)) is not None:
            for key in (f"lead {lead:+}", "all"):
                found[key].append((after.verdict != "undecided", user.items))
    row("Runs", "Named items gave a verdict", "Median items")
    for name, runs in sorted(found.items()):
        verdicts, items = zip(*runs, strict=True)
        row(name, _share(verdicts), int(np.median(items)))


def promise(options):
    """How often a model just under its minimum passes: at the first look, and in the end."""
    found = defaultdict(list)
    for table, worlds, seed, scope, start in _runs(options):
        user = one_category(worlds, seed, scope, JUST_UNDER)
        first = user.start(start)
        passes = bool(first), bool(user.follow(first))
        for key in ((0, table), (1, f"{start}, {scope}"), (2, "all")):
            found[key].append(passes)
    row("Runs", "Number", "Passed at first", "Passed in the end", "Beyond chance")
    for (_, name), each in sorted(found.items()):
        first, last = np.sum(each, axis=0)
        too_many = beyond_chance(last, len(each), 0.05, len(found))
        row(name, len(each), first / len(each), last / len(each), too_many or "")


def _several(options):
    """Users with up to eight categories of a table, and each one's true F1."""
    for table, worlds, seed, scope, start in _runs(options):
        if len(worlds) > 1:
            rng = np.random.default_rng(seed)
            names = [list(worlds)[at] for at in rng.permutation(len(worlds))[:8]]
            user = User({str(name): worlds[name] for name in names}, {"scope": scope}, rng)
            yield table, user, start, [user.truth(name, "f1") or 0.0 for name in user.worlds]


def categories(options):
    """One step on a gate of several categories, whose minimum is a little under the weakest one's truth."""
    found = defaultdict(lambda: ([], []))
    for table, user, start, true in _several(options):
        user.question["require"] = {"f1": max(min(true) - 0.1, 0.05)}
        first = user.start(start)
        if first.verdict == "undecided" and first.next_step.budget:
            after = user.take(first, looks=[1])
            pairs = zip(first.categories, after.categories, strict=True)
            settled = [now.verdict != "undecided" for then, now in pairs if then.labels_needed]
            for key in (table, "all"):
                found[key][0].extend(settled)
                found[key][1].append(after.verdict != "undecided")
    row("Table", "Categories with a number that were settled", "Gates that were")
    for name, each in found.items():
        row(name, *map(_share, each))


def averages(options):
    """One step on a gate on macro F1, and on weighted precision."""
    found = defaultdict(lambda: defaultdict(list))
    for over, metric in (("macro", "f1"), ("weighted", "precision")):
        for table, user, start, _ in _several(options):
            true = [user.truth(name, metric) or 0.0 for name in user.worlds]
            positives = [world.chances.sum() for world in user.worlds.values()]
            mean = np.average(true, weights=positives if over == "weighted" else None)
            minimum = float(np.clip(mean - user.rng.choice(LEADS), 0.02, 0.99))
            user.question |= {"over": over, "require": {metric: minimum}}
            first = user.start(start)
            if first.verdict == "undecided" and first.next_step.budget:
                after = user.take(first)
                for key in (table, "all"):
                    found[key][over].append(after.verdict != "undecided")
    row("Table", "Named labels gave a verdict on macro F1", "On weighted precision")
    for name, each in found.items():
        row(name, _share(each["macro"]), _share(each["weighted"]))


def forecasts(options):
    """A plan's `chance_of_verdict` before any label, against what its labels gave."""
    found = defaultdict(list)
    for _, worlds, seed, scope, _ in _runs(options):
        user = one_category(worlds, seed, scope, LEADS[seed[1] // 8 % len(LEADS)])
        plan = user.plan(budget=(100, 300, 1000, 3000)[seed[1] // 2 % 4])
        forecast, decided = plan.categories[0].forecast, user.work(plan).verdict != "undecided"
        third = min(int(3 * forecast.chance_of_verdict), 2)
        found[forecast.basis or "margins", third].append((forecast.chance_of_verdict, decided))
    row("Basis", "Mean forecast", "Verdicts")
    for (basis, _), each in sorted(found.items()):
        chances, outcomes = zip(*each, strict=True)
        row(basis, f"{np.mean(chances):.0%}", _share(outcomes))


if __name__ == "__main__":
    arguments(
        __doc__,
        48,
        {each.__name__: each for each in (verdicts, test_sets, promise, categories, averages, forecasts)},
    )
