"""The dearest requests that the default limits allow or refuse: `python -m benchmarks.limits [WORD]`.

Each goes to a fresh worker whose memory is capped, while the probes are polled.
"""

import gzip
import io
import json
import resource
import sys
import zipfile
from dataclasses import replace
from datetime import timedelta

import msgspec
import numpy as np
import openpyxl
import pyarrow as pa

from benchmarks.serving import (
    JSON,
    MIB,
    PARQUET,
    Client,
    as_json,
    as_parquet,
    calibrated,
    family,
    probing,
    watching,
)
from benchmarks.work import Shape, as_body
from benchmarks.worlds import ask
from fhat.wire import formats
from tests.server import server_process

CAP, SMALL_CAP = 4 * 1024 * MIB, 2 * 1024 * MIB
ROWS = 20_000_000
CSV, GZIP = {"Content-Type": "text/csv"}, {**JSON, "Content-Encoding": "gzip"}

LINES, WORKBOOK = {"Content-Type": "application/x-ndjson"}, {"Content-Type": formats.WORKBOOK}


def repeated(item, times):
    return b"[" + (item + b",") * (times - 1) + item + b"]"


def column(name, item, times, beside=b'"scores":[0.5],'):
    return b'{%s"%s":%s}' % (beside, name, repeated(item, times))


def batch(size, labelled=1000, **more):
    scores, labels = calibrated(size)
    some = {"index": np.arange(labelled), "value": labels[:labelled]}
    return as_json(scores=scores, labels=some, sampling="random", **more)


def categories(count, **more):
    scores, labels = calibrated(60)
    one = {"scores": scores.round(2), "labels": {"index": np.arange(20), "value": labels[:20]}}
    return as_json(categories={f"c{at}": one for at in range(count)}, sampling="random", **more)


def named(items):
    decisions = repeated(b'"spam","other"', items // 2)
    return column(b"labels", b'"spam","scam"', items // 2, b'"decisions":%s,' % decisions)


def strata(count):
    return batch(4 * count, 2 * count, strata=np.arange(4 * count) % count).replace(b"random", b"stratified")


def keys(count, value=b"0"):
    return b"{" + b",".join(b'"k%d" :%s' % (at, value) for at in range(count)) + b"}"


def long_names():
    return as_parquet(
        score=np.full(10**7, 0.5), id=pa.DictionaryArray.from_arrays(np.zeros(10**7, np.int8), ["x" * 200])
    )


GATE = {"require": {"f1": 0.3}}
CASES = {
    "Chunks without end": ("estimate", lambda: (b" " * MIB for _ in range(600)), JSON),
    "gzip of 4 GiB": ("estimate", lambda: gzip.compress(b" " * 64 * MIB) * 64, GZIP),
    "Parquet of 100M equal rows": (
        "estimate",
        lambda: as_parquet(score=np.zeros(10**8, np.float32)),
        PARQUET,
    ),
    "Parquet of 10M equal long ids": ("estimate", long_names, PARQUET),
    "CSV of 100M rows": ("estimate", lambda: b"score\n" + b"0\n" * 10**8, CSV),
    "1M levels of nesting": ("estimate", lambda: b'{"scores":' + b"[" * 10**6 + b"]" * 10**6 + b"}", JSON),
    "1M bad scores": ("estimate", lambda: column(b"scores", b'"x"', 10**6, b""), JSON),
    "1M bad runs": ("backtest", lambda: column(b"runs", b"{}", 10**6, b""), JSON),
    "250M scores": ("estimate", lambda: column(b"scores", b"0", 250 * 10**6, b""), JSON),
    "One row of 250M scores": (
        "estimate",
        lambda: column(b"scores", repeated(b"0", 250 * 10**6), 1, b""),
        JSON,
    ),
    "150M empty rows": ("estimate", lambda: column(b"scores", b"[]", 150 * 10**6, b""), JSON),
    "20M lists as labels": ("estimate", lambda: column(b"labels", b"[]", ROWS), JSON),
    "20M ids for one score": ("estimate", lambda: column(b"ids", b'"abcdefghijklmnop"', ROWS), JSON),
    "12 categories of 20M scores": (
        "estimate",
        lambda: b'{"categories":%s}' % keys(12, column(b"scores", b"0", ROWS, b"")),
        JSON,
    ),
    "20M unknown keys": ("estimate", lambda: keys(ROWS), JSON),
    "20M categories, after an option": (
        "estimate",
        lambda: b'{"bins":5,"categories":%s}' % keys(ROWS, b"{}"),
        JSON,
    ),
    "A plan of 10M lists": ("estimate", lambda: column(b"plan", b"[]", 10**7), JSON),
    "Counts of 6 trillion items": (
        "gate",
        lambda: as_json(
            scores=[0.9, 0.9, 0.9, 0.1, 0.1, 0.1],
            labels=[1, 0, None, 1, 0, None],
            counts=[10**12] * 6,
            sampling="random",
            scope="batch",
            **GATE,
        ),
        JSON,
    ),
    "10,000 strata": ("estimate", lambda: strata(10_000), JSON),
    "10,000 labelled categories, estimate": ("estimate", lambda: categories(10_000, model="m"), JSON),
    "10,000 labelled categories, gate": ("gate", lambda: categories(10_000, confidence=0.9999, **GATE), JSON),
    "10,000 labelled categories, matrix": ("matrix", lambda: categories(10_000), JSON),
    "20M scores, gate": ("gate", lambda: batch(ROWS, **GATE), JSON),
    "14M decisions among three classes": ("estimate", lambda: named(14 * 10**6), JSON),
    "20M decisions among three classes": ("estimate", lambda: named(ROWS), JSON),
    "20M scores, matrix": ("matrix", lambda: batch(ROWS), JSON),
    "20M scores, plan": ("plan", lambda: as_json(scores=calibrated(ROWS)[0], budget=10**6), JSON),
}


def small(shape):
    return shape.route, lambda: as_body(shape.request()), JSON


def decisions(items, classes):
    names = np.arange(items) % classes
    return as_json(decisions=names + 2, labels=np.roll(names, 1) + 2, sampling="random")


def records(count):
    one = ask("estimate", **json.loads(batch(200, 20)), include_record=True, time="2026-01-01").record
    each = (replace(one, time=one.time + timedelta(days=day), batch_id=str(day)) for day in range(count))
    return msgspec.json.encode({"records": list(each), "require": {"f1": 0.5}, "confidence": 0.999})


EVERY_LEVEL = {name: np.linspace(0.01, 1, 100) for name in ("precision_levels", "recall_levels")}
CASES |= {
    "Small: a plan on 10,000 strata, with a baseline": small(
        Shape("plan", rows=40_000, strata=10_000, uses=("baseline",))
    ),
    "Small: a gate on 4 × 7,400 strata": small(Shape("gate", 4, rows=20_000, strata=7400)),
    "Small: a gate on 500 categories": small(Shape("gate", 500, rows=40, labels=1)),
    "Small: a gate on 2,000 categories": small(Shape("gate", 2000, rows=40, labels=1)),
    "Small: a plan for 5,000 categories": small(Shape("plan", 5000, rows=20, labels=0)),
    "Small: 5,000 calibrators": small(Shape("calibrate", 5000, rows=10, labels=1)),
    "Small: 20 systems of 500 categories": small(Shape("matrix", 500, rows=200, systems=20)),
    "Small: 100 × 100 levels": ("matrix", lambda: categories(190, **EVERY_LEVEL), JSON),
    "Small: 4,000 slices": small(Shape("gate", 2, rows=20_000, slices=2000)),
    "Small: areas in 90 slices": small(Shape("gate", rows=20_000, slices=90, ranking=2, uses=("required",))),
    "Small: 30 metrics of the ranking": small(Shape("gate", 5, ranking=30, uses=("baseline", "required"))),
    "Small: areas at 99.9%": small(
        Shape("gate", 20, ranking=2, confidence=0.999, uses=("baseline", "required"))
    ),
    "Small: 30 metrics in slices": small(
        Shape("gate", 3, slices=100, metrics=30, uses=("baseline", "required"))
    ),
    "Small: 60 queues": small(Shape("gate", 60, uses=("queue",))),
    "Small: clusters at 99.9%": small(Shape("gate", 40, confidence=0.999, uses=("clusters", "baseline"))),
    "Small: 2,000 classes without scores": ("estimate", lambda: decisions(8000, 2000), JSON),
    "Small: 10,000 classes without scores": ("estimate", lambda: decisions(60_000, 10_000), JSON),
    "Small: 2,000 audited days": ("trend", lambda: records(2000), JSON),
}


def packed(route, build, headers=CSV):
    return route, lambda: gzip.compress(build()), headers | {"Content-Encoding": "gzip"}


def steps(rows):
    """Scores that Parquet stores in a few bytes."""
    return np.linspace(0, 1, rows).round(2)


def long_lists(rows, length, kind=np.int8):
    entries = pa.array(np.zeros(rows * length, kind))
    return as_parquet(scores=pa.FixedSizeListArray.from_arrays(entries, length))


def workbook(row, times):
    """A sheet of scores, in which each row is this XML."""
    book, file, padded = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.active.append(["score"])
    book.save(file)
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(padded, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", row * times + b"</sheetData>"))
    return padded.getvalue()


def classified(rows, labelled, sides=1):
    """A table of decisions among 100 classes, of which 92% are right."""
    rng = np.random.default_rng(0)
    truth = rng.integers(100, size=rows)
    decided = np.where(rng.random(rows) < 0.92, truth, rng.integers(100, size=rows))
    labels = [b"c%d" % label for label in truth[:labelled]] + [b""] * (rows - labelled)
    cells = zip(decided, labels, rng.integers(sides, size=rows), strict=True)
    return b"decision,label,side\n" + b"".join(b"c%d,%s,s%d\n" % row for row in cells)


def tagged(rows, tags):
    """A table in which each item has about three of so many tags, and the model gets one in ten wrong."""
    rng = np.random.default_rng(0)
    truth = rng.integers(tags, size=(rows, 3))
    decided = np.where(rng.random((rows, 3)) < 0.9, truth, rng.integers(tags, size=(rows, 3)))
    return b"decision,label\n" + b"".join(
        b"t%d;t%d;t%d,t%d;t%d;t%d\n" % tuple(row) for row in np.hstack([decided, truth]).tolist()
    )


MOST, UNPACKED, OF_RECORDS, OF_WORKBOOK = 999_000, *(size * MIB - 50_000 for size in (24, 8, 12))
"""Just under the rows and the bytes that a small body may hold."""
DRAWN = "gate?require=f1=0.3&sampling=random"
DRAWN_AT_LIMIT = "gate?require=f1=0.92&sampling=random"
CASES |= {
    "Small, packed: Parquet of 19M rows": ("estimate", lambda: as_parquet(score=steps(19 * 10**6)), PARQUET),
    "Small, packed: a plan on Parquet": ("plan?budget=300", lambda: as_parquet(score=steps(MOST)), PARQUET),
    "Small, packed: a plan for a quarter of the rows": (
        "plan?budget=250000",
        lambda: as_parquet(score=steps(MOST)),
        PARQUET,
    ),
    "Small, packed: clusters and weights in doubt": (
        DRAWN,
        lambda: as_parquet(
            score=steps(MOST),
            label=steps(MOST) > 0.4,
            cluster=np.arange(MOST) // 50,
            weight=steps(MOST) + 1,
        ),
        PARQUET,
    ),
    "Small, packed: areas in Parquet": (
        DRAWN + "&metrics=roc_auc",
        lambda: as_parquet(score=steps(MOST), baseline=steps(MOST) ** 2, label=steps(MOST) > 0.4),
        PARQUET,
    ),
    "Small, packed: Parquet of many columns": (
        DRAWN,
        lambda: as_parquet(
            score=steps(MOST),
            label=steps(MOST) > 0.4,
            **dict.fromkeys(
                ("weight", "cluster", "stratum", "baseline", "judge"), steps(MOST).round() * 0.5 + 0.25
            ),
        ),
        PARQUET,
    ),
    "Small, packed: Parquet of 100 classes": (
        "estimate",
        lambda: as_parquet(**{f"score_c{at}": steps(79_000) for at in range(100)}),
        PARQUET,
    ),
    "Small, packed: CSV": packed(DRAWN, lambda: b"score,label\n" + b"0.9,1\n0.1,0\n" * (MOST // 2)),
    "Small, packed: CSV of 12M rows": packed("estimate", lambda: b"score\n" + b"0\n" * (UNPACKED // 2)),
    "Small, packed: CSV of 100 classes": packed(
        "estimate",
        lambda: b",".join(b"score_c%d" % at for at in range(100)) + (b"\n1" + b",0" * 99) * 79_000,
    ),
    "Small, packed: lists of classes": packed(
        DRAWN, lambda: b"decision,label\n" + b"a|b,a\nc,b|c\n" * (MOST // 2)
    ),
    "Small, packed: Parquet of long lists": ("estimate", lambda: long_lists(1000, 50_000), PARQUET),
    "Small, packed: Parquet of typed scores": ("estimate", lambda: long_lists(100_000, 10, float), PARQUET),
    "Small, packed: lists as Python prints them": packed(
        "estimate", lambda: b"scores\n" + b"\"{'a': 0.5, 'b': 0.5}\"\n" * (OF_RECORDS // 48)
    ),
    "Small, packed: one long list": packed("estimate", lambda: b'scores\n"[' + b"{}," * 2 * 10**6 + b'a]"\n'),
    "Small, packed: one long decision": packed(
        "estimate", lambda: b"decision,label\n" + b"a|" * 2_500_000 + b"b,a\nb,b\n"
    ),
    "Small, packed: JSON Lines": packed("estimate", lambda: b'{"score":0}\n' * (OF_RECORDS // 12), LINES),
    "Small, packed: empty JSON Lines": packed("estimate", lambda: b"{}\n" * MOST, LINES),
    "Small, packed: a list of records": packed(
        "estimate", lambda: repeated(b'{"a":[[]]}', OF_RECORDS // 11), JSON
    ),
    "Small, packed: JSON": packed(
        "estimate", lambda: column(b"scores", repeated(b"0", 12), UNPACKED // 26, b""), JSON
    ),
    "Small, packed: JSON with names": packed("estimate", lambda: named(MOST), JSON),
    "Small, packed: a plan of lists": packed("estimate", lambda: column(b"plan", b"[]", 10**6), JSON),
    "Small, packed: an undecided gate on 100 classes": packed(
        DRAWN_AT_LIMIT, lambda: classified(199_000, 199_000)
    ),
    "Small, packed: a sample of 100 classes": packed(DRAWN_AT_LIMIT, lambda: classified(130_000, 5000)),
    "Small, packed: 100 classes in slices": packed(
        DRAWN_AT_LIMIT + "&by=side", lambda: classified(75_000, 5000, sides=4)
    ),
    "Small, packed: three of 50 tags": packed(DRAWN + "&task=multilabel", lambda: tagged(165_000, 50)),
    "Small, packed: records": packed("trend", lambda: records(9000), JSON),
    "Small, packed: runs": packed(
        "backtest",
        lambda: (
            b"category,method,estimate,truth,trial\n"
            + b"".join(b"a,m,0.5,0.6,%d\n" % at for at in range(99_000))
        ),
    ),
    "Small, packed: a workbook": (
        "estimate",
        lambda: workbook(b"<row><c><v>1</v></c></row>", OF_WORKBOOK // 26),
        WORKBOOK,
    ),
    "Small, packed: a workbook of formulas": (
        "estimate",
        lambda: workbook(b"<row><c><f/></c>" + b"<c/>" * 90 + b"</row>", 10_500),
        WORKBOOK,
    ),
}


def measure(name, route, build, headers):
    body = build()
    with server_process(FHAT_WORKERS=1) as server:
        for pid in family(server.workers()[0]):
            resource.prlimit(pid, resource.RLIMIT_DATA, (SMALL_CAP if name.startswith("Small") else CAP,) * 2)
        with probing(server) as probes, watching(server) as usage:
            status, answer = Client(server).send(f"/v1/{route}", body, headers)
        seconds, peak = usage.seconds, max(usage.peak, usage.before)
    detail = "" if status == 200 else json.loads(answer)["detail"]
    setting = detail[detail.find("FHAT_") :].rstrip(".") if "FHAT_" in detail else detail[:60]
    size = f"{len(body) / MIB:,.2f}" if isinstance(body, bytes) else "chunked"
    slowest = max(max(times, default=0) for times in probes.values())
    print(
        f"| {name} | {size} | {status} {setting} | {seconds:.1f} | {peak / MIB:,.0f} | {slowest:.2f} |",
        flush=True,
    )


if __name__ == "__main__":
    print(
        "| Request | MiB sent | Answer | CPU seconds | Peak MiB | Slowest probe, s "
        "|\n|---|--:|---|--:|--:|--:|"
    )
    for title, case in CASES.items():
        if not sys.argv[1:] or any(word in title for word in sys.argv[1:]):
            measure(title, *case)
