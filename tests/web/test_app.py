import gzip
import io
import json
import logging
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fhat import operations
from fhat.web.logs import JsonFormatter

BATCH = {"scores": [0.9, 0.8, 0.3]}
CSV = b"score\n0.9\n0.8\n0.3\n"
FORM = "multipart/form-data; boundary=b"


def problem(response, status):
    """The detail of a well-formed problem."""
    assert (response.status_code, response.content_type) == (status, "application/problem+json")
    assert response.json["status"] == status
    assert 1 <= len(response.json["errors"]) <= 20
    return response.json["detail"]


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


def test_estimate_worked_by_hand(client):
    best = client.post("/v1/estimate", json=BATCH).json["overall"]
    assert best["confusion"] == pytest.approx({"tp": 1.7, "fp": 0.3, "fn": 0.3, "tn": 0.7})
    assert best["f1"]["value"] == pytest.approx(0.85)


@pytest.mark.parametrize("encoding", [None, "gzip"])
@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("application/json; charset=utf-8", b"\xef\xbb\xbf" + json.dumps(BATCH).encode()),
        ("text/csv", CSV),
        ("Text/CSV; header=present", gzip.compress(CSV)),
        ("text/tab-separated-values", b"score\tnote\n0.9\ta\n0.8\tb\n0.3\tc\n"),
        ("application/vnd.apache.parquet", parquet(score=BATCH["scores"])),
        ("application/jsonl", b'{"score": 0.9}\n{"score": 0.8}\n{"score": 0.3}\n'),
        ("application/x-ndjson", b'{"score": [0.9, 0.8, 0.3]}'),
        ("application/json", b' [{"score": 0.9}, {"score": 0.8}, {"score": 0.3}]'),
        (FORM, b'--b\r\nContent-Disposition: form-data; name="scores"\r\n\r\n' + CSV + b"\r\n--b--\r\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_form_of_a_body_gives_one_answer(client, media_type, body, encoding):
    headers = {"Content-Encoding": encoding} if encoding else {}
    data = gzip.compress(body) if encoding else body
    response = client.post("/v1/estimate", data=data, content_type=media_type, headers=headers)
    assert response.json | {"input": None} == client.post("/v1/estimate", json=BATCH).json


def test_a_form_joins_tables_objects_fields_and_the_query(client):
    reference = {"scores": [0.9, 0.7, 0.4, 0.1] * 10, "labels": [1, 0, 1, 0] * 10}
    form = {
        "scores": (io.BytesIO(CSV), "scores.csv"),
        "reference": (io.BytesIO(parquet(score=reference["scores"], label=reference["labels"])), "r"),
        "require": '{"f1": 0.2}',
        "model": "naïve",
    }
    same = {**BATCH, "reference": reference, "require": {"f1": 0.2}, "model": "naïve", "trust": "reference"}
    response = client.post("/v1/gate?trust=reference", data=form, headers={"Fhat-Wording": "json"})
    assert response.status_code == 200
    assert response.json | {"input": None} == client.post("/v1/gate", json=same).json


PART = b'--b\r\nContent-Disposition: form-data; name="scores"; filename="s"\r\n\r\n' + CSV + b"\r\n"


@pytest.mark.parametrize(
    ("request_fields", "status", "word"),
    [
        ({"data": b"{", "content_type": "application/json"}, 400, "JSON"),
        ({"data": b"", "content_type": "application/json"}, 400, "JSON"),
        ({"data": b"{}"}, 415, "missing"),
        ({"data": b"{}", "content_type": "application/x-www-form-urlencoded"}, 415, "application/json"),
        ({"json": BATCH, "headers": {"Content-Encoding": "br"}}, 415, "gzip"),
        ({"json": BATCH, "headers": {"Content-Encoding": "gzip"}}, 400, "gzip"),
        ({"json": BATCH, "query_string": {"threshold": "0.2"}}, 422, "into the JSON body"),
        ({"json": {"scores": [89, 12]}}, 422, "scale"),
        ({"json": {**BATCH, "treshold": 0.2}}, 422, "'threshold'"),
        ({"data": CSV, "content_type": "text/csv", "query_string": {"treshold": "1"}}, 422, "threshold"),
        ({"data": PART, "content_type": FORM}, 400, "closing boundary"),
        ({"data": PART + b"--b--", "content_type": "multipart/form-data"}, 400, "boundary"),
        ({"data": PART * 2 + b"--b--", "content_type": FORM}, 422, "twice"),
        ({"data": PART * 1001 + b"--b--", "content_type": FORM}, 413, "parts"),
        ({"data": PART.replace(b'name="scores"; ', b"") + b"--b--", "content_type": FORM}, 400, "name"),
    ],
)
def test_refusals_say_what_to_change(client, request_fields, status, word):
    assert word in problem(client.post("/v1/estimate", **request_fields), status)


def test_errors_point_at_the_field(client):
    response = client.post("/v1/estimate", json={"categories": {"a/b": {"scores": [0.1, None]}}})
    assert response.json["errors"][0]["pointer"] == "/categories/a~1b/scores/1"


def test_wrong_routes_and_methods_are_problems_too(client):
    assert "/docs" in problem(client.get("/v2/estimate"), 404)
    problem(client.get("/docs/nothing.js"), 404)
    response = client.get("/v1/gate")
    assert "POST" in problem(response, 405)
    assert "POST" in response.headers["Allow"]


def test_the_body_limit_is_exact_and_holds_after_decompression(make_client):
    client, body = make_client(max_body_bytes=1000), json.dumps(BATCH).encode()

    def post(data, **headers):
        return client.post("/v1/estimate", data=data, content_type="application/json", headers=headers)

    assert post(body.ljust(1000)).status_code == 200
    assert "FHAT_MAX_BODY_BYTES" in problem(post(body.ljust(1001)), 413)
    packed = gzip.compress(body.ljust(1001))
    assert "FHAT_MAX_BODY_BYTES" in problem(post(packed, **{"Content-Encoding": "gzip"}), 413)


@pytest.mark.parametrize(
    "sent", [None, "Bearer", "Bearer sesam", "Bearer sesame2", "Basic sesame", "Bearer é"]
)
def test_a_wrong_token_is_refused(make_client, sent):
    client, headers = make_client(api_token="sesame"), {"Authorization": sent} if sent else {}
    for response in (
        client.post("/v1/estimate", json=BATCH, headers=headers),
        client.get("/metrics", headers=headers),
    ):
        problem(response, 401)
        assert response.headers["WWW-Authenticate"] == "Bearer"


def test_the_token_opens_the_routes_and_the_probes_need_none(make_client):
    client = make_client(api_token="sesame\n")
    assert (
        client.post("/v1/estimate", json=BATCH, headers={"Authorization": "bearer sesame"}).status_code == 200
    )
    assert [client.get(path).status_code for path in ("/healthz", "/readyz", "/docs")] == [200] * 3


@pytest.mark.parametrize(
    ("accept", "media_type"),
    [("*/*", "application/json"), ("image/png", "application/json"), ("text/html,*/*;q=0.8", "text/html")],
)
def test_html_only_for_those_who_prefer_it(client, accept, media_type):
    response = client.post("/v1/estimate", json={**BATCH, "model": "<b>m</b>"}, headers={"Accept": accept})
    assert (response.status_code, response.mimetype) == (200, media_type)
    assert (b"&lt;b&gt;m" in response.data) == (media_type == "text/html")


def test_request_ids_are_kept_if_harmless(client):
    assert client.get("/healthz", headers={"X-Request-ID": "job-7"}).headers["X-Request-ID"] == "job-7"
    assert len(client.get("/healthz", headers={"X-Request-ID": '"a b'}).headers["X-Request-ID"]) == 32


def test_a_crash_is_logged_by_place_and_quotes_no_data(client, monkeypatch, caplog):
    monkeypatch.setattr(operations, "run", lambda route, document, limits: {}[document["model"]])
    with caplog.at_level(logging.INFO):
        response = client.post("/v1/estimate", json={**BATCH, "model": "private"})
    crash, summary = (json.loads(JsonFormatter().format(record)) for record in caplog.records)
    assert crash["request_id"] == summary["request_id"] == response.headers["X-Request-ID"]
    assert crash["request_id"] in problem(response, 500)
    assert (crash["exception"], summary["status"]) == ("KeyError", 500)
    assert "test_app.py" in crash["traceback"][-1]
    assert "private" not in f"{crash}{summary}{response.text}"


def test_a_declared_charset_is_used(client):
    table = "category,score\nспорт,0.9\n".encode("cp1251")
    media_type = "text/csv; charset=windows-1251"
    as_body = client.post("/v1/estimate", data=table, content_type=media_type)
    as_part = client.post("/v1/estimate", data={"scores": (io.BytesIO(table), "s.csv", media_type)})
    assert [each.json["categories"][0]["name"] for each in (as_body, as_part)] == ["спорт", "спорт"]


def test_a_form_is_read_wherever_its_boundary_falls(client):
    table = parquet(score=BATCH["scores"])
    end = b'\r\n--b\r\nContent-Disposition: form-data; name="scores"; filename="s"\r\n\r\n' + table
    start, end = PART.replace(b"scores", b"policy").replace(CSV, b"#")[:-2], end + b"\r\n--b--\r\n"
    for length in range(2**18 - 12, 2**18 + 12):
        body = start + b"#" * (length - len(start) - len(end)) + end
        assert client.post("/v1/estimate", data=body, content_type=FORM).status_code == 200, length


def test_the_advice_for_a_table_works_when_it_is_put_in_the_query(client):
    table = b"score,label\n" + b"0.9,1\n0.1,0\n" * 100

    def gate(*options):
        return client.post("/v1/gate?" + "&".join(options), data=table, content_type="text/csv").json

    limit = re.search(r"`(require=.*?)`", gate()["detail"])[1]
    sampling = re.search(r"`(sampling.*?)`", gate(limit)["summary"])[1]
    assert (gate(limit)["verdict"], gate(limit, sampling)["verdict"]) == ("undecided", "pass")


@pytest.mark.parametrize(("most", "status"), [(300, 200), (299, 413)])
def test_a_matrix_in_json_has_the_limit_on_class_scores(make_client, most, status):
    request = {"scores": [[0.5, 0.25, 0.25]] * 100, "classes": list("abc")}
    client = make_client(max_rows=100, max_class_scores=most)
    assert client.post("/v1/estimate", json=request).status_code == status
