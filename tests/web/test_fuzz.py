"""No input gives a 500. Seeded here; for a long run on fresh seeds, set FUZZ_EXAMPLES."""

import copy
import csv
import gzip
import io
import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fhat.operations import ROUTES
from fhat.web import examples
from fhat.wire.table_options import settings_of
from tests.web.in_process import in_process

LONG = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(
    max_examples=LONG or 60,
    derandomize=not LONG,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

WORDS = (
    "skip random stratified weighted selected batch logit margin labels reference scores micro macro anytime"
)
WORDS += (
    " multilabel isotonic platt beta simple committee f1 precision default cat sports yes no NaN 0,5 1e999"
)
EDGES = [0, 1, -1, 2, 0.5, 1e-320, 1 - 1e-16, 1e308, -1e308, 2**31, 10**12, 2**53, 2**63, 10**30]
FIELDS = sorted(
    {name for route in ROUTES for name in settings_of(route)} | {"index", "value", "f1", "held_out"}
)
COLUMNS = (
    "score label category id decision count stratum inclusion_probability baseline_score system member_0"
)
WORDS += " by_class"
COLUMNS += " score_a label_a estimate truth method trial"

unit = st.floats(0, 1)
scalars = st.one_of(
    st.sampled_from([*EDGES, None, True, False, *WORDS.split()]),
    unit,
    st.floats(),
    st.integers(),
    st.text(max_size=5),
)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=3),
    max_leaves=8,
)
routes = st.sampled_from(list(ROUTES))


@pytest.fixture(scope="module")
def post(tmp_path_factory):
    client = in_process(tmp_path_factory.mktemp("fuzz"))

    def send(route, body, media_type="application/json", **more):
        response = client.post(f"/v1/{route}", data=body, content_type=media_type, **more)
        assert response.status_code in (200, 400, 413, 415, 422), (route, body)
        assert response.status_code == 200 or response.json["errors"][0]["detail"]
        return response

    return send


@pytest.fixture(scope="module")
def seeds(post):
    """The examples of /docs, and requests that bring back a plan or a calibrator."""
    found = [(route, body) for route, bodies in examples.BODIES.items() for body in bodies.values()]
    for route, body in list(found):
        answer = post(route, json.dumps(body)).json
        if route == "plan":
            labelled = {"scores": body["scores"], "labels": [1, 0] * 6, "plan": answer["plan"]}
            found += [("gate", labelled | {"require": {"f1": 0.5}}), ("matrix", labelled)]
        if route == "calibrate":
            stored = answer["categories"][0]["calibrator"]
            found.append(("estimate", {"scores": body["scores"], "scale": "margin", "calibrator": stored}))
    return found


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def damage(draw, data):
    """`data` with a few bytes cut, changed or added."""
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        noise = draw(
            st.binary(max_size=3)
            | st.sampled_from([b'"', b",", b"\n", b"[", b"\\ud800", b"\xff\xfe", b"--b"])
        )
        data = data[:at] + noise + data[at + draw(st.integers(0, 4)) :]
    return data


@st.composite
def batches(draw):
    """Requests that are mostly valid, with odd numbers, so that they reach the statistics."""
    route, size = (
        draw(st.sampled_from([name for name in ROUTES if name != "backtest"])),
        draw(st.integers(1, 12)),
    )

    def column(items):
        return st.lists(items, min_size=size, max_size=size)

    def one_of(*choices):
        return st.sampled_from(choices)

    scale = draw(one_of("probability", "probability", "logit", "margin"))
    score = (
        unit
        if scale == "probability"
        else st.floats(allow_nan=False, allow_infinity=False) | st.floats(-3, 3)
    )
    minimums = st.dictionaries(one_of("precision", "recall", "f1", "accuracy"), unit, min_size=1)
    sample = st.fixed_dictionaries({"scores": column(score), "labels": column(one_of(0, 1))})
    extras = {
        "threshold": score,
        "counts": column(one_of(0, 1, 2, 1000, 10**11)),
        "decisions": column(one_of(0, 1)),
        "reference": sample,
        "scope": one_of("batch", "future"),
        "confidence": one_of(0.5, 0.9999),
        "float32": st.booleans(),
        "bins": one_of(1, 100),
        "model": st.text(min_size=1, max_size=4),
        "clusters": column(one_of("a", "b", "c", 1, 2)),
        "judge": column(one_of(0, 1, 3, 0.4, None, -1e15)),
    }
    body = {"scores": draw(column(score)), "scale": scale}
    body |= {name: draw(extras[name]) for name in draw(st.lists(one_of(*extras), max_size=3, unique=True))}
    if route != "plan" and (sampling := draw(one_of("random", "stratified", "weighted", "selected", None))):
        body |= {"sampling": sampling, "labels": draw(column(one_of(0, 1, None, "skip")))}
        body |= {"strata": draw(column(one_of("a", "b", 1)))} if sampling == "stratified" else {}
        body |= {"inclusion_probabilities": draw(column(unit))} if sampling == "weighted" else {}
    if route != "plan" and draw(one_of(False, False, True)):
        drawn = one_of(
            {"sampling": "random", "weights": draw(column(one_of(0, 1, 50, 1e-6, 1e8)))},
            {"sampling": "by_class", "prevalence": draw(one_of(None, 1e-9, 0.5, [1e-9, 1 - 1e-9]))},
        )
        holder = body.get("reference", body)
        holder |= draw(drawn) | {"labels": draw(column(one_of(0, 1)))}
    if route == "gate" or (route == "plan" and draw(st.booleans())):
        body["require"] = draw(minimums)
        if draw(st.booleans()):
            body |= {"max_drop": draw(minimums), "baseline": {"scores": draw(column(score))}}
    if route == "gate":
        body |= {
            "trust": draw(one_of("labels", "reference", "scores")),
            "over": draw(one_of("each", "micro", "macro")),
        }
    return route, body


@st.composite
def tables(draw):
    size = draw(st.integers(0, 5))
    kinds = st.sampled_from(
        [unit, st.sampled_from([0, 1, None]), st.text(max_size=3), st.booleans(), scalars]
    )
    names = draw(st.lists(st.sampled_from(COLUMNS.split()), max_size=3, unique=True))
    columns = {"score": unit} | {name: draw(kinds) for name in names}
    return {name: draw(st.lists(kind, min_size=size, max_size=size)) for name, kind in columns.items()}


def as_csv(table, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, escapechar="\\").writerows(
        [table, *zip(*table.values(), strict=True)]
    )
    return text.getvalue().encode(encoding, "replace")


@fuzz
@given(batches(), st.sampled_from(["application/json", "text/html"]))
def test_odd_batches(post, batch, accept):
    post(batch[0], json.dumps(batch[1]), headers={"Accept": accept})


@fuzz
@given(st.data())
def test_changed_fields(post, seeds, data):
    route, body = copy.deepcopy(seeds[data.draw(st.integers(0, len(seeds) - 1))])
    for _ in range(data.draw(st.integers(1, 2))):
        spots = [*places(body), *((body, name) for name in settings_of(route))]
        parent, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        parent[key] = data.draw(scalars | values)
    post(route, json.dumps(body))


@fuzz
@given(st.data())
def test_damaged_json(post, seeds, data):
    route, body = seeds[data.draw(st.integers(0, len(seeds) - 1))]
    post(route, damage(data.draw, json.dumps(body).encode()))


@fuzz
@given(routes, tables(), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-16", "cp1252"]), st.data())
def test_text_tables(post, route, table, separator, encoding, data):
    body = as_csv(table, separator, encoding)
    options = data.draw(
        st.dictionaries(st.sampled_from(sorted(settings_of(route))), values.map(str), max_size=1)
    )
    post(route, body, "text/csv", query_string=examples.TABLE_OPTIONS.get(route, {}) | options)
    post(route, damage(data.draw, body), "text/csv")
    post(
        route,
        damage(data.draw, gzip.compress(body, mtime=0)),
        "text/csv",
        headers={"Content-Encoding": "gzip"},
    )


@fuzz
@given(routes, tables(), st.sampled_from(["none", "snappy"]), st.data())
def test_parquet(post, route, table, compression, data):
    def array(cells):
        try:
            return pa.array(cells)
        except (pa.ArrowException, OverflowError):
            return pa.array([[str(cell)] for cell in cells])

    file = io.BytesIO()
    pq.write_table(
        pa.table({name: array(cells) for name, cells in table.items()}), file, compression=compression
    )
    for body in (file.getvalue(), damage(data.draw, file.getvalue())):
        post(route, body, "application/vnd.apache.parquet", query_string=examples.TABLE_OPTIONS.get(route))


@fuzz
@given(
    routes,
    tables(),
    st.sampled_from([*FIELDS, "policy"]),
    tables().map(as_csv) | values.map(json.dumps),
    st.data(),
)
def test_forms(post, route, table, name, second, data):
    head = b'--b\r\nContent-Disposition: form-data; name="%s"; filename="f"\r\n\r\n'
    second = second if isinstance(second, bytes) else second.encode()
    body = head % b"scores" + as_csv(table) + b"\r\n" + head % name.encode() + second + b"\r\n--b--\r\n"
    for each in (body, damage(data.draw, body)):
        post(route, each, "multipart/form-data; boundary=b")


@fuzz
@given(st.lists(st.tuples(unit, st.sampled_from([0, 1, None])), min_size=1, max_size=20))
def test_a_table_gives_what_json_gives(post, rows):
    scores, labels = zip(*rows, strict=True)
    table = post(
        "estimate", as_csv({"score": scores, "label": labels}), "text/csv", query_string="sampling=random"
    )
    same = post("estimate", json.dumps({"scores": scores, "labels": labels, "sampling": "random"}))
    assert (table.status_code, table.json.get("overall")) == (same.status_code, same.json.get("overall"))
