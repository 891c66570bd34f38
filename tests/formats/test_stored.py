"""What users have stored must open in every later release.

Never regenerate these files: add a new version's.
"""

import dataclasses
import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import fhat
from benchmarks.worlds import ask
from fhat.stats.data.ids import Ids
from fhat.stats.planning.plan import CategoryPlan, checksum
from fhat.wire.trend import as_record

PLANS, CALIBRATORS = (
    json.loads(Path(__file__).with_name(f"{each}-v1.json").read_text()) for each in ("plans", "calibrators")
)
PLANS_2 = json.loads(Path(__file__).with_name("plans-v2.json").read_text())
PLANS_3 = json.loads(Path(__file__).with_name("plans-v3.json").read_text())
SCORES = [((at * 37) % 400 / 400) ** 3 for at in range(400)]
LABELS = [int((at * 61) % 100 < 100 * score**0.5) for at, score in enumerate(SCORES)]
IDS = [f"doc-{at:03}" if at % 2 else at for at in range(400)]
STRATA = [("web", "mail")[at % 3 == 0] for at in range(400)]
OF_FORMAT_2 = {
    "clusters": [f"user-{at // 4}" for at in range(400)],
    "judge": [None if at % 9 == 0 else 2 * label + (at % 7 == 0) for at, label in enumerate(LABELS)],
}


@pytest.mark.parametrize("stored", [*PLANS.values(), *PLANS_2.values(), *PLANS_3.values()])
def test_a_stored_plan_has_the_same_items_and_uses_their_labels(stored):
    batch = {"scores": SCORES, "ids": IDS, "plan": stored["plan"]}
    batch |= {"strata": STRATA} if stored["plan"]["version"] == 1 else OF_FORMAT_2
    assert [item.id for item in ask("plan", **batch, budget=30).items] == stored["items"]
    labels = [label if name in stored["items"] else None for name, label in zip(IDS, LABELS, strict=True)]
    found = ask("estimate", **batch, labels=labels).categories[0]
    assert (found.best.basis, found.labeled) == ("labels", 30)
    assert not {"labels_outside_plan", "labels_skipped"} & {notice.code for notice in found.notices}


def test_a_further_field_leaves_the_checksums_of_format_1_as_they_are():
    later = dataclasses.make_dataclass("Later", [("judge", bool, False)], bases=(CategoryPlan,), frozen=True)
    for plan in (each["plan"] for each in PLANS.values()):
        categories = tuple(later(**each) for each in plan["categories"])
        assert checksum(plan["seed"], plan["stopping"], categories) == plan["checksum"]


@pytest.mark.parametrize("method", list(CALIBRATORS))
def test_a_stored_calibrator_gives_the_same_probabilities_and_its_bounds(method):
    stored = CALIBRATORS[method]
    applied = ask(
        "calibrate",
        scores=[0, 0.01, 0.3, 0.6, 1],
        calibrator=stored["calibrator"],
        include_probabilities=True,
    )
    assert applied.categories[0].probabilities == pytest.approx(stored["probabilities"], rel=1e-9)
    found = ask("estimate", scores=SCORES, calibrator=stored["calibrator"]).overall
    true = ask("estimate", scores=SCORES, labels=LABELS).overall.f1.value
    assert found.basis == "reference"
    assert true - 0.15 < found.f1.low < true < found.f1.high < true + 0.15


def _splitmix(word):
    word = (word + 0x9E3779B97F4A7C15) % 2**64
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
    return word ^ word >> 31


def test_keys_are_plain_integer_arithmetic_whatever_the_numpy():
    assert _splitmix(0) == 0xE220A8397B1DCDAF  # The generator's published first output.
    words = [7, 7, 2**64 - 3, int.from_bytes(hashlib.blake2b(b"007", digest_size=8).digest(), "little")]
    keys = [(_splitmix(_splitmix(word) ^ _splitmix(_splitmix(42))) >> 11) / 2**53 for word in words]
    assert Ids(4, [7, "7", -3, "007"]).keys(42).tolist() == keys
    assert Ids(2, np.array([7, -3])).keys(42).tolist() == keys[1:3]


def test_stored_records_open_whole_and_pool():
    path = Path(__file__).with_name("records-v1.jsonl")
    stored = [json.loads(line) for line in path.read_text().splitlines()]
    assert [json.loads(fhat.to_json(as_record(each))) for each in stored] == stored
    (found,) = fhat.trend(path).categories
    true = ask("estimate", scores=SCORES, labels=LABELS).overall.f1.value
    assert [(each.best.basis, each.labeled) for each in found.periods] == [
        ("scores", 0),
        ("reference", 0),
        *[("labels", 100)] * 3,
        ("labels", 30),
    ]
    assert true - 0.15 < found.pooled.f1.low < true < found.pooled.f1.high < true + 0.15


def test_a_batch_keeps_its_id_so_that_late_labels_find_its_stored_record():
    stored = json.loads(Path(__file__).with_name("records-v1.jsonl").read_text().splitlines()[0])
    again = ask("estimate", scores=SCORES, include_record=True, time=stored["time"]).record
    assert again.batch_id == stored["batch_id"]


def test_a_stored_plan_that_took_two_spellings_apart_has_the_same_items():
    stored = json.loads(Path(__file__).with_name("plan-v2-spellings.json").read_text())
    regions = [("North", "north", "south")[at % 3] for at in range(400)]
    users = [("user-{}", "User-{}")[at % 2].format(at // 4) for at in range(400)]
    again = ask(
        "plan", scores=SCORES, slices={"region": regions}, clusters=users, plan=stored["plan"], budget=30
    )
    assert [item.id for item in again.items] == stored["items"]


def test_a_stored_plan_that_took_two_spellings_for_two_classes_has_the_same_items():
    stored = json.loads(Path(__file__).with_name("plan-v1-spellings.json").read_text())
    decisions = [("Refund", "refund", " billing")[at % 3] for at in range(300)]
    again = ask("plan", decisions=decisions, plan=stored["plan"], budget=10)
    assert [item.id for item in again.items] == stored["items"]
