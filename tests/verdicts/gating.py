"""Models of a known quality, and the gate's verdict on them."""

import numpy as np
import pandas as pd

from tests.command import fhat

PASS, FAIL, UNDECIDED = 0, 1, 3


def outcomes(tp, fp, fn, tn, seed=0):
    """Return a labelled table with these counts at the default threshold, in random order."""
    rng, counts = np.random.default_rng(seed), [tp, fp, fn, tn]
    scores = np.repeat([0.75, 0.75, 0.25, 0.25], counts) + rng.uniform(-0.2, 0.2, sum(counts))
    table = pd.DataFrame({"score": scores.round(6), "label": np.repeat([1, 0, 1, 0], counts)})
    return table.sample(frac=1, random_state=seed).reset_index(drop=True)


def worse_and_better():
    better = outcomes(480, 20, 20, 480)
    worse = better.assign(score=np.where(better.index % 5, better["score"], 1 - better["score"]))
    return worse, better


def fields(table):
    labels = table["label"].astype(object).where(table["label"].notna(), None)
    return {"scores": table["score"].to_numpy(), "labels": labels.tolist(), "sampling": "random"}


def is_wrong(table):
    return (table["score"] >= 0.5) != (table["label"] == 1)


def gate(table, options, **others):
    """Run the command on a data frame. Each further frame is written to a file and named by its option."""
    table.to_csv("scores.csv", index=False)
    for part, other in others.items():
        other.to_csv(f"{part}.csv", index=False)
        options += f" --{part} {part}.csv"
    sampling = "" if "--sampling" in options else "--sampling random"
    return fhat(f"gate scores.csv {sampling} --format json {options}")


def assert_in_doubt(answer, code):
    """The verdict waits for the option that the notice of this code names."""
    assert answer["verdict"] == "undecided", answer["summary"]
    assert answer["next_step"]["action"] == "options"
    notices = [notice for category in answer["categories"] for notice in category["notices"]]
    assert any(notice["code"] == code and notice["message"] in answer["summary"] for notice in notices)
