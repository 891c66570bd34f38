"""What callers send. Recorded releases refer to these by name, so add to them and never change one.

The data holds no random draws, and every verdict and notice is far from its edge: a corrected bound
must not move one.
"""

import csv
import gzip
import io
import json
from dataclasses import dataclass, field
from pathlib import Path

from tests.tables import parquet

MAX_SERIES = 2000
"""The service's limit. One case goes beyond it."""
SIZE = 200
IDS = [f"item-{at}" for at in range(SIZE)]
SCORES = [round((at + 0.5) / 1000 + 0.8 * (at >= SIZE // 2), 4) for at in range(SIZE)]
"""Half lie under 0.1, and half over 0.9."""
FLAGS = [int(score > 0.5) for score in SCORES]
LABELS = [flag ^ (at % 20 == 7) for at, flag in enumerate(FLAGS)]
"""Every metric is 0.95."""
MARGINS = [round(4 * score - 2, 4) for score in SCORES]
MEMBERS = [[margin - 0.1, margin + 0.1] for margin in MARGINS]
ROWS = [[round(1 - score, 4), score] for score in SCORES]
ANIMALS = ["dog" if label else "cat" for label in LABELS]


@dataclass(frozen=True)
class Kept:
    """The plan, calibrator or record that the release under test gives for this request."""

    route: str
    body: dict


@dataclass(frozen=True)
class Upload:
    """A request that is not plain JSON. Without a `body`, a GET."""

    path: str
    body: bytes | None = None
    headers: dict = field(default_factory=dict)


def _sparse(positions):
    return {"index": list(positions), "value": [LABELS[at] for at in positions]}


def _runs(methods=("lewis", "sample"), trials=(1, 2)):
    numbers = {"estimate": 0.8, "truth": 0.7, "low": 0.6, "high": 0.9}
    return [{"method": each, "category": "a", "trial": at} | numbers for each in methods for at in trials]


BARE = {"scores": SCORES}
KNOWN = BARE | {"labels": LABELS}
TEST_SET = KNOWN | {"sampling": "random"}
SOME = BARE | {"labels": _sparse(range(0, SIZE, 3))}
SAMPLE = SOME | {"sampling": "random"}
UNSCALED = {"scores": MARGINS, "scale": "margin"}
TWO = {"categories": {"a": KNOWN, "b": KNOWN}, "sampling": "random"}
NOTHING = {"scores": [0.0] * 3, "labels": [0] * 3}
TRAINING = {"scores": MARGINS, "labels": LABELS, "members": MEMBERS, "held_out": MARGINS}
EASY = {"require": {"f1": 0.5}}
QUEUE = BARE | EASY | {"ids": IDS, "budget": 61, "stopping": "anytime", "seed": 1}
FIXED = BARE | {"budget": 40, "stopping": "fixed", "target": "recall", "items_per_label": 2}
REGIONS = ["north", "south"] * 100
USERS = [at // 2 for at in range(SIZE)]
COSTS = {"false_positive": 1, "false_negative": 5}
ANSWERS = ["dog" if flag else "cat" for flag in FLAGS]
THREE = ["fox" if at % 4 == 0 and name == "cat" else name for at, name in enumerate(ANIMALS)]
THREE_ANSWERS = {"decisions": THREE[1:] + THREE[:1], "labels": THREE, "sampling": "random"}
SLICED = TEST_SET | EASY | {"slices": {"region": REGIONS}}
BROKEN = TEST_SET | {"labels": [0, 1] * 100}


def _records(*batches):
    """A record of each batch, ten days apart."""
    times = (f"2026-01-{1 + 10 * at:02}T00:00:00Z" for at in range(len(batches)))
    pairs = zip(batches, times, strict=True)
    return [Kept("estimate", batch | {"include_record": True, "time": time}) for batch, time in pairs]


JSON_REQUESTS = {
    "estimate scores": {"probabilities": SCORES, "include_matrix": True, "bins": 100},
    "estimate test set": TEST_SET | {"model": "m" * 200, "stage": "canary", "confidence": 0.9999},
    "estimate with everything": SAMPLE
    | {"ids": IDS, "reference": KNOWN, "baseline": BARE | {"threshold": 0.95}, "model": "spam"}
    | {"threshold": 0.4, "float32": True, "scope": "batch", "adjust_prevalence": True},
    "estimate undeclared": SOME,
    "estimate selected": SOME | {"sampling": "selected", "baseline": {"decisions": FLAGS}},
    "estimate stratified": SOME | {"sampling": "stratified", "strata": ["x", 2] * 100},
    "estimate weighted": SOME | {"sampling": "weighted", "inclusion_probabilities": [1 / 3] * SIZE},
    "estimate not random": BARE | {"labels": _sparse(range(100, 180)), "sampling": "random"},
    "estimate spelt labels": TEST_SET | {"labels": [True, False, None, "skip", *LABELS[4:]]},
    "estimate counts": {"scores": [0.9, 0.2], "labels": [1, 0], "counts": [5 * 10**12] * 2},
    "estimate decisions": UNSCALED | {"decisions": FLAGS},
    "estimate logits": {"scores": MARGINS, "scale": "logit"},
    "estimate missed positives": TEST_SET | {"labels": [1, 0] * 50 + [1] * 100},
    "estimate contradicted": TEST_SET | {"labels": LABELS[::-1], "reference": KNOWN},
    "estimate drifted": {"scores": [0.45, 0.55] * 100, "reference": KNOWN, "adjust_prevalence": True},
    "estimate out of range": {"scores": [0.0, 1.0] * 100, "reference": BARE | {"labels": FLAGS}},
    "estimate calibrator": BARE | {"calibrator": Kept("calibrate", TEST_SET)},
    "estimate planned": SOME | {"plan": Kept("plan", FIXED)},
    "estimate training": UNSCALED | {"training": TRAINING},
    "estimate mixed": TWO | {"categories": {"a": KNOWN, "bare": BARE, "empty": NOTHING}},
    "estimate multiclass": {"scores": ROWS, "classes": ["cat", "dog"], "labels": ANIMALS},
    "estimate unnormalized": {"scores": [[0.9, 0.8]] * 9, "classes": [1, 2], "task": "multiclass"},
    "estimate multilabel": {"scores": ROWS, "classes": ["cat", "dog"], "task": "multilabel"}
    | {"labels": [[name] for name in ANIMALS]},
    "gate pass": TEST_SET
    | {"require": {"precision": 0.5, "recall": 0.5, "f1": 0.5, "accuracy": 0.5}, "model": "spam"}
    | {"costs": {"bad_deploy": 5, "missed_deploy": 1}, "include_matrix": True},
    "gate fail": TEST_SET | {"require": {"f1": 0.999}},
    "gate undecided": SAMPLE | {"require": {"f1": 0.95}},
    "gate trusting": BARE | EASY | {"trust": "scores"},
    "gate reference": BARE | EASY | {"trust": "reference", "reference": KNOWN},
    "gate baseline": TEST_SET | {"baseline": BARE | {"threshold": 0.99}, "max_drop": {"f1": 0.1}},
    "gate macro": TWO | EASY | {"over": "macro"},
    "gate enough": TWO | {"categories": {"a": KNOWN | EASY, "b": KNOWN | EASY}, "min_categories": 1},
    "gate queue": KNOWN | EASY | {"ids": IDS, "plan": Kept("plan", QUEUE)},
    "gate reused": KNOWN
    | EASY
    | {"ids": IDS, "plan": Kept("plan", QUEUE), "plan_scores": SCORES, "plan_decisions": FLAGS},
    "plan queue": QUEUE,
    "plan extended": FIXED | {"budget": 60, "plan": Kept("plan", FIXED)},
    "plan too small": KNOWN | {"require": {"f1": 0.7}, "budget": 4},
    "plan out of reach": BARE | {"require": {"f1": 0.951}},
    "plan hopeless": BARE | {"require": {"f1": 0.999}},
    "plan too few items": {"scores": SCORES[::20], "reference": KNOWN, "require": {"f1": 0.9}},
    "plan many strata": BARE | {"budget": 10, "strata": list(range(50)) * 4},
    "plan margins": UNSCALED | {"budget": 40},
    "calibrate labels": TEST_SET | {"method": "isotonic", "include_probabilities": True},
    "calibrate reference": TEST_SET | {"method": "platt", "reference": KNOWN},
    "calibrate one class": TEST_SET | {"labels": [0] * SIZE},
    "calibrate committee": UNSCALED
    | {"method": "committee", "fit": "smoothed", "members": MEMBERS, "training": TRAINING},
    "matrix test set": TWO | {"precision_levels": [0.9, 0.5], "recall_levels": [0.5], "min_precision": 0.6},
    "matrix scores": BARE | {"recall_levels": [at / 100 for at in range(101)]},
    "matrix no positives": {"categories": {"a": KNOWN, "empty": NOTHING}},
    "matrix systems": {"systems": {"old": BARE, "new": BARE}, "trust": "scores"},
    "backtest methods": {"runs": _runs(), "min": 0.75, "min_levels": [0.6, 0.8]},
    "backtest undefined": {"runs": [*_runs(trials=[1]), {"estimate": None, "truth": 0.5}]},
    "estimate refused": {"scores": [89.0]},
    "estimate too large": BARE | {"bins": 10**6},
    "estimate only decisions": {"decisions": FLAGS, "float32": True},
    "estimate named classes": THREE_ANSWERS | {"metrics": ["fpr", "mcc"]},
    "estimate other names": {"decisions": ["a", "b"] * 100, "labels": ["a", "c"] * 100},
    "estimate confidences": THREE_ANSWERS | {"scores": [0.9] * SIZE, "score_of": "decision"},
    "estimate like confidences": {"scores": [0.9, 0.6] * 100, "decisions": FLAGS},
    "estimate all flagged": {"scores": [1.0001, 0.9] * 100},
    "estimate ignoring": TEST_SET | {"labels": [-100] * 4 + LABELS[4:], "ignore_label": -100},
    "estimate baseline by default": TEST_SET | {"threshold": 0.4, "baseline": BARE},
    "estimate one large cluster": TEST_SET | {"clusters": [0] * 150 + list(range(1, 51))},
    "estimate weights of a batch": TEST_SET | {"weights": [1, 3] * 100, "scope": "batch"},
    "estimate one of three": THREE_ANSWERS | {"sampling": "by_class", "positive": "dog", "prevalence": 0.1},
    "estimate judged": SAMPLE | {"judge": [3 * each for each in LABELS], "judge_threshold": 2},
    "estimate judged labels": SAMPLE | {"judge": [None if at % 3 else 3 * LABELS[at] for at in range(SIZE)]},
    "estimate ranking": TEST_SET
    | {"metrics": ["roc_auc", "average_precision", "recall_at_fpr:0.2"], "error_costs": COSTS},
    "estimate record": TEST_SET | {"include_record": True, "time": "2026-01-31", "batch_id": "first"},
    "estimate unfinished audit": BARE
    | {"ids": IDS, "plan": Kept("plan", QUEUE), "include_record": True, "time": "2026-01-31"}
    | {"labels": _sparse(range(1, SIZE, 2))},
    "estimate with an account": TEST_SET
    | {"input": {"tables": [], "thresholds": [], "notices": [], "doubts": []}},
    "estimate too many series": {"categories": {str(at): {"scores": [0.9]} for at in range(MAX_SERIES // 20)}}
    | {"model": "wide", "stage": "canary"},
    "gate maximums": TEST_SET | {"at_most": {"fpr": 0.3, "cost": 1.0}, "error_costs": COSTS},
    "gate slices": SLICED
    | {"slice_require": {"recall": 0.5}, "slice_at_most": {"fnr": 0.5}, "max_gap": {"recall": 0.6}}
    | {"min_slice_items": 10},
    "gate strata": TEST_SET | EASY | {"strata": REGIONS},
    "gate clusters": TEST_SET | EASY | {"clusters": USERS},
    "gate weights": TEST_SET | EASY | {"weights": [1, 3] * 100},
    "gate by class": KNOWN | EASY | {"sampling": "by_class", "prevalence": [0.3, 0.4]},
    "gate confusion counts": EASY
    | {"decisions": [1, 1, 0, 0], "labels": [1, 0, 1, 0], "counts": [95, 5, 5, 95], "sampling": "random"},
    "gate decisions": EASY | {"decisions": ANSWERS, "labels": ANIMALS, "sampling": "random"},
    "gate weighted average": TWO | EASY | {"over": "weighted"},
    "plan small slices": BARE | {"require": {"f1": 0.7}, "slices": {"desk": ["few", *["many"] * 49] * 4}},
    "plan extended queue": QUEUE | {"budget": 81, "plan": Kept("plan", QUEUE)},
    "plan judged": BARE | {"budget": 40, "judge": LABELS, "clusters": USERS},
    "matrix costs": TEST_SET | {"max_fpr": 0.3, "error_costs": COSTS},
    "trend sound": {"records": _records(TEST_SET, TEST_SET), "require": {"precision": 0.5}, "model": "spam"}
    | {"period": "7d", "window": "30d", "false_alarm_every": "100d", "at_most": {"fpr": 0.5}},
    "trend alarm": {"records": _records(TEST_SET, BROKEN), "require": {"precision": 0.85}},
    "trend unaudited": {"records": _records(SOME, {"scores": [0.1] * SIZE}), "require": {"f1": 0.5}},
}
"""Each goes to the route that its name begins with, and to the Python function of that name."""


def _csv(delimiter=",", **columns):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue().encode()


def _form(**parts):
    """Bytes are files, and text is a field."""
    body = b""
    for name, part in parts.items():
        head = f'--edge\r\nContent-Disposition: form-data; name="{name}"'
        if isinstance(part, bytes):
            head += f'; filename="{name}"\r\nContent-Type: application/octet-stream'
        body += f"{head}\r\n\r\n".encode() + (part if isinstance(part, bytes) else part.encode()) + b"\r\n"
    return body + b"--edge--\r\n"


COLUMNS = {"id": IDS, "score": SCORES, "label": LABELS}
RUNS = {name: [run[name] for run in _runs()] for name in _runs()[0]}
WORDS = ["applies" if label else "other" for label in LABELS]
COMMITTEE = {"member_0": [row[0] for row in MEMBERS], "member_1": [row[1] for row in MEMBERS]}
EXPORT = {"id": range(1, SIZE + 1), "label": LABELS} | {
    name: [1] * SIZE for name in ("annotation_id", "annotator", "created_at", "updated_at", "lead_time")
}
"""As Label Studio writes a CSV file."""
RECORDS = (Path(__file__).parents[1] / "formats" / "records-v1.jsonl").read_bytes()
FILES = {
    "test.csv": _csv(**COLUMNS),
    "test.csv.gz": gzip.compress(_csv(**COLUMNS)),
    "test.parquet": parquet(COLUMNS),
    "test.json": json.dumps(COLUMNS).encode(),
    "test.jsonl": "\n".join(json.dumps({"score": score}) for score in SCORES).encode(),
    "request.json": json.dumps(TEST_SET | EASY).encode(),
    "scores.csv": _csv(id=IDS, score=SCORES, text=IDS),
    "truth.csv": _csv(id=IDS, label=LABELS),
    "margins.csv": _csv(score=MARGINS, **COMMITTEE),
    "training.csv": _csv(score=MARGINS, label=LABELS, held_out=MARGINS, **COMMITTEE),
    "renamed.csv": _csv(";", prob=SCORES, truth=WORDS),
    "wide.csv": _csv(cat=[row[0] for row in ROWS], dog=SCORES, label=ANIMALS),
    "long.csv": _csv(
        **COLUMNS,
        category=["a", "b"] * 100,
        decision=FLAGS,
        count=[1] * SIZE,
        stratum=["x"] * SIZE,
        baseline_score=SCORES,
    ),
    "tickets.csv": _csv(ticket=IDS, billing=SCORES, refunds=SCORES, label_billing=WORDS, label_refunds=WORDS),
    "runs.csv": _csv(**RUNS),
    "users.csv": _csv(**COLUMNS, region=REGIONS, user=USERS, stands_for=[1, 3] * 100, second=LABELS),
    "padded.csv": _csv(score=SCORES, label=[-100] * 4 + LABELS[4:]),
    "confidences.csv": _csv(score=[0.9] * SIZE, decision=ANSWERS, label=ANIMALS),
    "raters.csv": _csv(id=IDS * 2, who=["a"] * SIZE + ["b"] * SIZE, label=[*LABELS, 1, *LABELS[1:]]),
    "policy.toml": (Path(__file__).parents[1] / "cli" / "policy-v1.toml").read_bytes(),
}

JSON = {"Content-Type": "application/json"}
CSV = {"Content-Type": "text/csv"}
PARQUET = {"Content-Type": "application/vnd.apache.parquet"}
FORM = {"Content-Type": "multipart/form-data; boundary=edge"}


def _tables(route, query, columns):
    """The same table in each media type."""
    path = f"/v1/{route}?{query}"
    return {
        f"{route} csv": Upload(path, _csv(**columns), CSV),
        f"{route} parquet": Upload(path, parquet(columns), PARQUET),
        f"{route} form": Upload(path, _form(scores=_csv(**columns)), FORM),
    }


UPLOADS = {
    **_tables("estimate", "sampling=random", COLUMNS),
    **_tables("gate", "sampling=random&require=f1=0.5,recall=0.5", COLUMNS),
    **_tables("plan", "budget=20", COLUMNS),
    **_tables("calibrate", "sampling=random&method=beta", COLUMNS),
    **_tables("matrix", "precision_levels=0.9,0.5", COLUMNS),
    **_tables("backtest", "min=0.7", RUNS),
    "tsv": Upload("/v1/estimate", _csv("\t", **COLUMNS), {"Content-Type": "text/tab-separated-values"}),
    "gzip": Upload("/v1/estimate", FILES["test.csv.gz"], CSV | {"Content-Encoding": "gzip"}),
    "byte-order mark": Upload("/v1/estimate", json.dumps(BARE).encode("utf-8-sig"), JSON),
    "long form": Upload("/v1/estimate?sampling=random&baseline_threshold=0.95", FILES["long.csv"], CSV),
    "wide form": Upload("/v1/estimate?classes=cat,dog", FILES["wide.csv"], CSV),
    "renamed": Upload(
        "/v1/estimate?columns=score=prob,label=truth&positive=applies&encoding=cp1251",
        FILES["renamed.csv"],
        CSV,
    ),
    "second tables": Upload(
        "/v1/gate",
        _form(
            scores=FILES["scores.csv"],
            labels=FILES["truth.csv"],
            reference=FILES["test.parquet"],
            baseline=FILES["scores.csv"],
            policy=b"[require]\nf1 = 0.5\n",
            sampling="random",
        ),
        FORM,
    ),
    "unused columns": Upload(
        "/v1/estimate?sampling=random",
        _csv(score=SCORES, label=LABELS, y_pred=LABELS, sample_weight=[1, 3] * 100),
        CSV,
    ),
    "unused clusters": Upload(
        "/v1/estimate?sampling=random",
        _csv(score=SCORES, label=LABELS, user_id=[at % 20 for at in range(SIZE)]),
        CSV,
    ),
    "joined in order": Upload(
        "/v1/estimate", _form(scores=_csv(score=SCORES), labels=_csv(label=LABELS)), FORM
    ),
    "label studio": Upload(
        "/v1/estimate",
        _form(scores=_csv(id=range(1, SIZE + 1), score=SCORES), labels=_csv(**EXPORT)),
        FORM,
    ),
    **{
        f"raters {rule}": Upload(
            f"/v1/estimate?columns=rater=who&raters={rule}",
            _form(scores=FILES["scores.csv"], labels=FILES["raters.csv"]),
            FORM,
        )
        for rule in ("unanimous", "majority")
    },
    "json lines": Upload("/v1/estimate", FILES["test.jsonl"], {"Content-Type": "application/jsonl"}),
    "stored records": Upload("/v1/trend?window=all", RECORDS, {"Content-Type": "application/jsonl"}),
    "page": Upload("/v1/estimate", FILES["test.csv"], CSV | {"Accept": "text/html"}),
    "unreadable": Upload("/v1/estimate", b"{", JSON),
    "no token": Upload("/v1/estimate", b"{}", JSON | {"Authorization": ""}),
    "no such route": Upload("/v1/nothing"),
    "wrong method": Upload("/v1/estimate"),
    "wrong media type": Upload("/v1/estimate", b"<a/>", {"Content-Type": "text/xml"}),
    **{path: Upload(path) for path in ("/healthz", "/readyz", "/metrics", "/openapi.yaml", "/docs")},
}

COMMANDS = {
    "version": "--version",
    "estimate": "estimate test.csv --sampling random --scope batch --confidence 0.9 --threshold 0.4 --float32"
    " --bins 5 --include-matrix --model spam --stage canary --quiet --no-policy --format json",
    "estimate reference": "estimate scores.csv --reference test.parquet --adjust-prevalence --format json",
    "estimate renamed": "estimate renamed.csv --columns score=prob,label=truth --positive applies"
    " --encoding cp1251 --format json",
    "estimate classes": "estimate wide.csv --classes cat,dog --task multiclass --format markdown",
    "estimate gzip": "estimate test.csv.gz --format html",
    "estimate json": "estimate test.json",
    "estimate json lines": "estimate test.jsonl",
    "estimate standard input": "estimate -",
    "gate pass": "gate scores.csv --labels truth.csv --sampling random --require f1=0.5 --over each"
    " --min-categories 1 --costs bad_deploy=5 --baseline scores.csv --baseline-threshold 0.99"
    " --max-drop f1=0.1 --report a.html --report a.md --report a.xml --report a.txt --report json=a.out",
    "gate fail": "gate test.csv --sampling random --require f1=0.999 --format junit",
    "gate undecided": "gate scores.csv --require f1=0.5 --trust labels",
    "gate request": "gate request.json --format json",
    "gate policy": "gate tickets.csv --policy policy.toml --baseline tickets.csv --format json",
    "gate service": "gate request.json --url {url} --timeout 60 --retries 0 --format json",
    "plan and gate": "plan scores.csv --require f1=0.5 --budget 100 --stopping anytime --seed 1"
    " && gate scores.csv --require f1=0.5 --plan plan.json --labels truth.csv --plan-scores scores.csv",
    "plan spreadsheet": "plan scores.csv --target recall --budget 20 --items-per-label 2 --show text"
    " --work-list list.xlsx --save kept.json"
    " && estimate scores.csv --plan kept.json --labels list.xlsx",
    "plan dry run": "plan scores.csv --budget 20 --dry-run --format json",
    "calibrate and estimate": "calibrate test.csv --sampling random --save fit.json --include-probabilities"
    " && estimate scores.csv --calibrator fit.json --format json",
    "calibrate training": "calibrate margins.csv --scale margin --training training.csv --method committee"
    " --fit smoothed --format json",
    "matrix": "matrix old=scores.csv new=scores.csv --labels truth.csv --sampling random --trust labels"
    " --precision-levels 0.9,0.5 --recall-levels 0.5 --min-precision 0.6 --format json",
    "backtest": "backtest runs.csv --min 0.7 --min-levels 0.6,0.8 --format json",
    "gate slices": "gate users.csv --sampling random --require f1=0.5 --at-most fpr=0.4 --by region"
    " --slice-require recall=0.5 --slice-at-most fnr=0.5 --max-gap recall=0.6 --min-slice-items 10"
    " --metrics roc_auc --error-costs false_positive=1,false_negative=5 --verbose",
    "gate clusters": "gate users.csv --sampling random --require f1=0.5"
    " --columns cluster=user,weight=stands_for --format json",
    "gate by class": "gate test.csv --sampling by_class --prevalence 0.3,0.4 --require f1=0.5 --format json",
    "gate ignoring": "gate padded.csv --sampling random --ignore-label -100 --require f1=0.5",
    "gate confidences": "gate confidences.csv --sampling random --score-of decision --require f1=0.5",
    "gate raters": "gate scores.csv --labels raters.csv --columns rater=who --raters majority"
    " --sampling random --require f1=0.5 --format json",
    "estimate judge": "estimate users.csv --columns judge=second --judge-threshold 1 --format json",
    "estimate balanced reference": "estimate scores.csv --reference test.csv --reference-sampling by_class"
    " --reference-prevalence 0.4 --format json",
    "plan tasks": "plan scores.csv --budget 20 --work-list tasks.json",
    "matrix rates": "matrix test.csv --sampling random --max-fpr 0.3 --format json",
    "record and trend": "estimate test.csv --sampling random --time 2026-01-31 --batch-id first"
    " --include-record --record records.jsonl"
    " && trend records.jsonl --require precision=0.5 --period 7d --window 30d --false-alarm-every 100d"
    " --report trend.html --format json",
    "bad input": "estimate runs.csv",
    "bad usage": "estimate",
    "service refuses": "estimate test.csv --url {url}/elsewhere --retries 0",
}
"""Each runs in a folder that holds `FILES`, with `test.csv` on standard input."""
