"""Real answers of every route and shape, as the reports get them."""

import json
from functools import cache

import numpy as np

from fhat import operations, reports
from fhat.wire.limits import Limits


def ask(route, **document):
    return json.loads(operations.to_json(operations.run(route, document, Limits())))


def batch(seed=0, size=400, skill=3.0):
    """Calibrated scores with all their labels."""
    rng = np.random.default_rng(seed)
    scores = 1 / (1 + np.exp(-rng.normal(-1.5, skill, size)))
    return {"scores": scores, "labels": (rng.random(size) < scores).astype(int)}


def named(names, **options):
    """Categories from weak to strong."""
    skills = np.linspace(1, 12, len(names))
    return {name: batch(at, skill=skills[at], **options) for at, name in enumerate(names)}


def runs(methods=("lewis", "sample"), categories=("a", "b")):
    return [
        {"method": method, "category": category, "trial": trial, "truth": 0.7}
        | {
            "estimate": 0.9 - 0.2 * at / len(methods) - 0.01 * trial,
            "low": 0.75 - 0.1 * bool(at),
            "high": 0.95,
        }
        for at, method in enumerate(methods)
        for category in categories
        for trial in range(3)
    ]


ONE, OTHER, THREE = batch(), batch(1), named(["weak", "fair", "strong"])
SCORES = {"scores": ONE["scores"]}
MARGINS = {"scores": ONE["scores"] * 4 - 2, "scale": "margin"}
NOTHING = {"scores": [0.0, 0.0, 0.0], "labels": [0, 0, 0]}
BASELINE = {"baseline": SCORES | {"threshold": 0.9}}
RANDOM, F1, MATRIX = {"sampling": "random"}, {"require": {"f1": 0.8}}, {"include_matrix": True}
SYSTEMS = {"old": {"categories": THREE}, "new": {"categories": named(["strong", "fair", "weak"])}}
COSTS = {"error_costs": {"false_positive": 2, "false_negative": 50}}
SLICES = {"slices": {"group": np.array(["fine", "fine", "odd"])[np.arange(400) % 3], "one": np.zeros(400)}}
SKEWED = (
    ONE | {"scores": np.where(np.arange(400) % 3 == 2, ONE["scores"] ** 9, ONE["scores"])} | RANDOM | SLICES
)
REQUESTS = {
    "estimate slices": SKEWED | BASELINE | COSTS | MATRIX | {"metrics": ["mcc", "fpr", "roc_auc"]},
    "estimate sliced averages": {"categories": THREE, "metrics": ["f2"]} | RANDOM | SLICES,
    "gate slices": SKEWED
    | COSTS
    | {"require": {"recall": 0.55}, "at_most": {"cost": 30}, "max_gap": {"fpr": 0.5}},
    "plan slices": SCORES | SLICES | {"require": {"roc_auc": 0.6}},
    "matrix costs": ONE | RANDOM | COSTS | {"max_fpr": 0.1},
    "estimate scores": SCORES | MATRIX,
    "estimate labels": ONE | RANDOM | MATRIX | BASELINE | {"reference": OTHER, "model": "spam"},
    "estimate selected": SCORES | {"labels": {"index": [0, 1, 2], "value": [1, 0, "skip"]}},
    "estimate margins": MARGINS | MATRIX,
    "estimate undefined": NOTHING | MATRIX,
    "estimate mixed": {"categories": THREE | {"bare": SCORES, "empty": NOTHING}} | RANDOM | MATRIX,
    "estimate no average": {"categories": {"a": ONE, "b": SCORES}, "scale": "margin"} | RANDOM,
    "estimate classes": {"scores": [[0.7, 0.3], [0.1, 0.9]], "classes": ["cat", "dog"]},
    "gate pass": ONE | RANDOM | MATRIX | {"require": {"f1": 0.6, "precision": 0.6}, "model": "spam"},
    "gate fail": {"categories": THREE} | RANDOM | MATRIX | F1,
    "gate undecided": SCORES | {"require": {"f1": 0.6}},
    "gate trusting": SCORES | {"require": {"f1": 0.6}, "trust": "scores"},
    "gate margins": MARGINS | F1,
    "gate undefined": NOTHING | RANDOM | F1,
    "gate baseline": ONE | RANDOM | BASELINE | {"max_drop": {"f1": 0.01}},
    "gate macro": {"categories": THREE, "over": "macro"} | RANDOM | F1,
    "gate enough": {"categories": THREE, "min_categories": 1} | RANDOM | F1,
    "plan verdict": {"categories": {"a": SCORES, "b": {"scores": OTHER["scores"]}}, "require": {"f1": 0.6}},
    "plan margins": MARGINS | {"budget": 40},
    "calibrate one": ONE | RANDOM | {"scores": ONE["scores"] ** 3},
    "calibrate several": {"categories": THREE, "scale": "margin"} | RANDOM,
    "matrix one": SCORES,
    "matrix several": {"categories": THREE | {"empty": NOTHING}} | RANDOM,
    "matrix systems": {"systems": SYSTEMS},
    "backtest two": {"min": 0.75, "runs": runs(), "min_levels": [0.6, 0.7, 0.8]},
    "backtest undefined": {"min": 0.75, "runs": [{"estimate": None, "truth": 0.5}]},
}


@cache
def answer(name):
    """(route, answer) of one of `REQUESTS`."""
    route = name.split()[0]
    return route, ask(route, **REQUESTS[name])


ODD_NAMES = [
    "<script>document.title='run'</script>",
    '"><img src=x.png>&amp; ]]>',
    "a|b \\| *c* _d_ ~~e~~ $f$ \\",
    "[link](x.html) ![i](y.png) www.example.org",
    "@team #1 :tada: `code` ``",
    "::error::red\x1b[31m\nline\x00\u202e",
    "{{ 7 * 7 }} </style></table>",
    "long" * 45,
]
NAMED = ("estimate", "gate", "plan", "calibrate", "matrix", "backtest")


@cache
def with_odd_names(route):
    """An answer in which the categories, systems, methods, ids and model all have `ODD_NAMES`."""
    if route == "backtest":
        return ask(route, min=0.75, runs=runs(ODD_NAMES, ODD_NAMES), min_levels=[0.5])
    categories = named(ODD_NAMES, size=60)
    if route == "matrix":
        return ask(route, systems={name: {"categories": categories} for name in ODD_NAMES[:2]})
    own = {"estimate": dict(MATRIX), "gate": F1 | MATRIX, "plan": {"ids": [f"<i>{at}" for at in range(60)]}}
    if route in own:
        own[route] |= {"slices": {ODD_NAMES[0]: (ODD_NAMES * 8)[:60]}}
    return ask(route, categories=categories, model=ODD_NAMES[0], **own.get(route, {}))


@cache
def two_hundred():
    """A gate on 200 categories that share a notice."""
    categories = named([f"topic {at}" for at in range(200)], size=50)
    return ask("gate", categories=categories, scope="batch", **F1, **MATRIX)


def render(route, answer, format, **options):
    """The report of an answer that has been through JSON."""
    return reports.render(operations.from_json(route, json.dumps(answer).encode()), format, **options)
