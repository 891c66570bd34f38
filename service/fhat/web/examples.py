"""The requests that `/docs` offers. The numbers are made up."""

import json
from typing import Any

_SCORES = [0.98, 0.95, 0.91, 0.84, 0.72, 0.61, 0.43, 0.31, 0.18, 0.09, 0.04, 0.02]
_LABELS = [1, 1, 1, 1, 0, 1, 1, 0, 0, 0, 0, 0]
_MARGINS = [2.4, 1.9, 1.3, 0.8, 0.4, 0.1, -0.2, -0.6, -1.1, -1.5, -2.2, -2.8]
_TEST_SET = {
    "scores": [0.9, 0.9, 0.2, 0.2],
    "labels": [1, 0, 1, 0],
    "counts": [188, 12, 20, 780],
    "sampling": "random",
}
_TOPICS = {
    "sports": {"scores": _SCORES, "labels": _LABELS},
    "politics": {"scores": _SCORES[::-1], "labels": [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 1]},
}


def _record(day: int, right: int) -> dict[str, Any]:
    """Return the record of a day with ten labels on its flagged items."""
    cell = {"kind": "all", "flagged": True, "size": 500, "seen": [10 - right, right, 0]}
    sizes = {"items": 500, "flagged": 500, "labeled": 10, "claimed": [0, 465], "banded": []}
    category = {"name": "default", "threshold": 0.5, **sizes, "audit": {"drawn": "random", "cells": [cell]}}
    time = f"2026-01-{day:02}T00:00:00Z"
    return {"version": 1, "time": time, "batch_id": f"day-{day}", "categories": [category]}


_RECORDS = [_record(day, right) for day, right in enumerate([9, 10, 9, 6, 5, 6, 5], 1)]

BODIES: dict[str, dict[str, dict[str, Any]]] = {
    "estimate": {
        "Scores alone": {"scores": _SCORES},
        "A few random labels, shown in /metrics": {
            "model": "example",
            "scores": _SCORES,
            "labels": {"index": [1, 4, 6, 9], "value": [1, 0, 1, 0]},
            "sampling": "random",
        },
        "Margins, with a labelled test set": {
            "scale": "margin",
            "scores": [1.7, 0.9, 0.2, -0.4, -1.3, -2.0],
            "reference": {"scores": _MARGINS, "labels": _LABELS},
        },
        "Several categories": {"categories": _TOPICS, "sampling": "random"},
        "A row of class probabilities per item": {
            "classes": ["cat", "dog", "bird"],
            "scores": [[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.3, 0.3, 0.4], [0.5, 0.4, 0.1]],
        },
    },
    "gate": {
        "A labelled test set that passes": {**_TEST_SET, "require": {"precision": 0.85, "f1": 0.85}},
        "The same, against a minimum that it fails": {**_TEST_SET, "require": {"recall": 0.97}},
        "Scores alone decide nothing": {"scores": _SCORES, "require": {"f1": 0.7}},
    },
    "choose": {
        "Two models on the same items": {
            "candidates": {"old": {"scores": [0.9, 0.4, 0.6, 0.1]}, "new": {"scores": [0.9, 0.8, 0.3, 0.1]}},
            "labels": [1, 1, 0, 0],
            "counts": [150, 50, 40, 760],
            "labels_per": "item",
            "sampling": "random",
            "require": {"precision": 0.9},
            "maximize": "recall",
        },
    },
    "plan": {
        "A budget of labels": {"scores": _SCORES, "budget": 10},
        "A queue that may be checked at any time": {"scores": _SCORES, "require": {"precision": 0.5}},
    },
    "calibrate": {
        "Margins to probabilities": {
            "scale": "margin",
            "scores": _MARGINS,
            "labels": _LABELS,
            "sampling": "random",
        },
    },
    "matrix": {"Two labelled categories": {"categories": _TOPICS, "sampling": "random"}},
    "backtest": {
        "Two methods, two trials": {
            "min": 0.75,
            "runs": [
                {"method": "lewis", "category": "sports", "trial": 1, "estimate": 0.93, "truth": 0.71},
                {"method": "lewis", "category": "sports", "trial": 2, "estimate": 0.95, "truth": 0.78},
                {"method": "sample", "category": "sports", "trial": 1, "estimate": 0.68, "truth": 0.71},
                {"method": "sample", "category": "sports", "trial": 2, "estimate": 0.82, "truth": 0.78},
            ],
        }
    },
    "trend": {"A week in which precision falls": {"records": _RECORDS, "require": {"precision": 0.85}}},
}

_TABLE = "score,label\n" + "".join(
    f"{score},{label}\n" for score, label in zip(_SCORES, _LABELS, strict=True)
)
TABLES = dict.fromkeys(BODIES, _TABLE) | {
    "plan": "score\n" + "".join(f"{score}\n" for score in _SCORES),
    "backtest": "method,category,trial,estimate,truth\nlewis,sports,1,0.93,0.71\nlewis,sports,2,0.95,0.78\n",
    "trend": "".join(json.dumps(record) + "\n" for record in _RECORDS[:2]),
}
TABLE_OPTIONS = {
    "gate": {"require": "precision=0.3", "sampling": "random"},
    "choose": {"require": "precision=0.3", "sampling": "random"},
    "calibrate": {"sampling": "random"},
}
"""The query string that a table needs."""
