"""What only real sockets and processes can show."""

import errno
import http.client
import json
import os
import select
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from prometheus_client.parser import text_string_to_metric_families

from fhat.web.server import listen
from fhat.web.settings import Settings
from tests.server import FHAT, call, server_process, wait_for

BATCH = {"scores": [0.9, 0.8, 0.3]}
BODY = json.dumps(BATCH).encode()
MIB = 2**20


@pytest.fixture(scope="module")
def server():
    with server_process(FHAT_MAX_BODY_BYTES=4 * MIB, FHAT_CLIENT_TIMEOUT_SECONDS=1) as running:
        yield running


def of_size(size, **fields):
    """A request for an estimate that has at least so many bytes, with no blanks. Its last score is padded."""
    body = json.dumps(fields | BATCH, separators=(",", ":")).encode()
    return body[:-2].ljust(size - 2, b"0") + body[-2:]


def begin(server, length, sent=b"", framing="Content-Length: {}"):
    """A POST that a worker has taken up, of whose body only `sent` has come."""
    sock = socket.create_connection(server.address, timeout=30)
    head = (
        "POST /v1/estimate HTTP/1.1\r\nHost: t\r\nContent-Type: application/json\r\nExpect: 100-continue\r\n"
    )
    sock.sendall(f"{head}{framing.format(length)}\r\n\r\n".encode())
    assert sock.recv(25) == b"HTTP/1.1 100 Continue\r\n\r\n"
    sock.sendall(sent)
    return sock


def finish(sock, rest=b""):
    with sock, http.client.HTTPResponse(sock) as response:
        if rest:
            sock.sendall(rest)
        response.begin()
        return response.status, json.load(response)


def is_refused(server):
    with socket.socket() as sock:
        return sock.connect_ex(server.address) == errno.ECONNREFUSED


def scrape(server):
    families = text_string_to_metric_families(call(server.url + "/metrics")[2].decode())
    return [sample for family in families for sample in family.samples]


def test_chunks_are_read_whole_or_refused_whole(server):
    def post(rows):
        chunks = iter([b"score\n", *[b"0.75".ljust(1023) + b"\n"] * rows])
        return call(server.url + "/v1/estimate", chunks, {"Content-Type": "text/csv"})

    assert json.loads(post(3000)[2])["categories"][0]["items"] == 3000
    status, _, body = post(5000)
    assert (status, b"FHAT_MAX_BODY_BYTES" in body) == (413, True)


def test_a_client_that_sends_all_before_reading_still_sees_its_413(server):
    status, headers, _ = call(server.url + "/v1/estimate", b" " * 40 * MIB)
    assert (status, headers["Connection"]) == (413, "close")


def test_a_body_cut_short_gets_no_answer(server):
    sock = begin(server, len(BODY) + 1, BODY)
    sock.shutdown(socket.SHUT_WR)
    assert finish(sock)[0] == 400
    assert finish(begin(server, "chunked", b"zz\r\n", "Transfer-Encoding: {}"))[0] == 400


def test_stalled_and_trickling_clients_time_out(server):
    stalled, trickling, done = begin(server, 100, b"{"), begin(server, 10_000), threading.Event()

    def trickle():
        with suppress(OSError):
            while not done.wait(0.1):
                trickling.send(b" ")

    with socket.create_connection(server.address, timeout=30) as headless, ThreadPoolExecutor(1) as thread:
        headless.sendall(b"POST /v1/estimate HT")
        thread.submit(trickle)
        try:
            assert [finish(stalled)[0], finish(trickling)[0], headless.recv(1)] == [408, 408, b""]
        finally:
            done.set()


def test_a_client_whose_body_stalled_is_not_told_to_reuse_the_connection(server):
    with begin(server, 100, b"{") as sock, http.client.HTTPResponse(sock) as response:
        response.begin()
        assert (response.status, response.headers["Connection"]) == (408, "close")


def test_what_gunicorn_refuses_is_a_problem_too(server):
    status, headers, body = call(server.url + "/healthz?" + "a" * 9000)
    assert (status, headers["Content-Type"], json.loads(body)["status"]) == (
        414,
        "application/problem+json",
        414,
    )


def test_logs_are_json_and_hold_no_data(server):
    headers = {"X-Request-ID": "logged", "Authorization": "Bearer sesame"}
    call(server.url + "/v1/estimate?threshold=0.123456789", {"scores": [0.987654321]}, headers)
    with socket.create_connection(server.address, timeout=30) as sock:
        sock.sendall(b"0.987654321,sesame\r\n\r\n")
        assert b" 400 " in sock.recv(100)
    text = server.log_file.read_text()
    (line,) = [line for line in map(json.loads, text.splitlines()) if line.get("request_id") == "logged"]
    assert (line["route"], line["status"]) == ("/v1/estimate", 422)
    assert not any(secret in text for secret in ("sesame", "987654321", "123456789"))


def test_a_killed_worker_takes_neither_metrics_nor_the_other_workers_requests(server):
    def answered():
        wanted = {"route": "/v1/calibrate", "status": "422"}
        return sum(
            each.value
            for each in scrape(server)
            if each.name == "fhat_requests_total" and each.labels == wanted
        )

    wait_for(lambda: len(server.workers()) == 2)
    victim, survivor = server.workers()
    for stopped, score in ((survivor, 0.6), (victim, 0.7)):  # Each worker answers while the other is frozen.
        os.kill(stopped, signal.SIGSTOP)
        call(server.url + "/v1/estimate", {"scores": [score], "model": f"m{score}"})
        call(server.url + "/v1/calibrate", {})
        if stopped == survivor:
            os.kill(stopped, signal.SIGCONT)
    in_flight = begin(server, len(BODY))
    os.kill(victim, signal.SIGKILL)
    assert finish(in_flight, BODY)[0] == 200
    wait_for(lambda: len(server.workers()) == 3)
    shown = {
        each.labels["model"]: each.value for each in scrape(server) if each.name == "fhat_precision_ratio"
    }
    assert (shown, answered()) == (pytest.approx({"m0.6": 0.6, "m0.7": 0.7}), 2)


def test_overload_is_shed_the_probes_answer_and_sigterm_finishes_what_is_in_flight(tmp_path):
    limits = {
        "FHAT_MAX_REQUESTS_IN_FLIGHT": 2,
        "FHAT_MAX_BODY_BYTES": 4 * MIB,
        "FHAT_QUEUE_TIMEOUT_SECONDS": 0.2,
    }
    with server_process(FHAT_WORKERS=1, TMPDIR=tmp_path, **limits) as server, ExitStack() as sockets:
        url, large = server.url + "/v1/estimate", BODY.ljust(4 * MIB)

        def refusal(body):
            status, headers, answer = call(url, body)
            return status == 503 and int(headers["Retry-After"]) > 0 and answer

        def hold_until_refused(length, sent, other):
            """An unfinished request, begun anew if `other` wins the race for room, and that one's refusal."""
            held = []

            def attempt():
                if not held or select.select(held[-1:], [], [], 0)[0]:
                    held.append(sockets.enter_context(begin(server, length, sent)))
                return refusal(other)

            answer = wait_for(attempt)
            return held[-1], answer

        upload, answer = hold_until_refused(len(large), large[:-1], large)
        assert b"FHAT_QUEUE_TIMEOUT_SECONDS" in answer
        assert call(url, BATCH)[0] == 200  # A small request doesn't wait behind an upload.
        second, answer = hold_until_refused(len(BODY), b"", BATCH)
        assert b"FHAT_MAX_REQUESTS_IN_FLIGHT" in answer
        assert [call(server.url + path)[0] for path in ("/healthz", "/readyz", "/metrics")] == [200] * 3

        server.process.terminate()
        wait_for(lambda: any("term" in line["message"].lower() for line in server.log()))
        wait_for(lambda: is_refused(server))
        assert [finish(upload, b" ")[0], finish(second, BODY)[0]] == [200, 200]
        assert server.process.wait(30) == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_server_that_cannot_start_says_why(server):
    def start(**env):
        command = [*FHAT, "serve", "--port", str(server.address[1])]
        result = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, timeout=60)
        assert result.returncode == 2
        return result.stderr

    assert "in use" in start()
    assert "FHAT_MAX_ROWS" in start(FHAT_MAX_ROWS="many")


def test_only_the_metrics_port_and_only_metrics_go_without_the_token():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with server_process(FHAT_WORKERS=1, FHAT_API_TOKEN="secret", FHAT_METRICS_PORT=port) as server:
        assert call(f"http://127.0.0.1:{port}/metrics")[0] == 200
        assert call(f"http://127.0.0.1:{port}/v1/estimate", {"scores": [0.5]})[0] == 401
        assert call(server.url + "/metrics", headers={"Host": f"127.0.0.1:{port}"})[0] == 401


@pytest.mark.slow
@pytest.mark.parametrize("framing", ["Content-Length: {}", "Transfer-Encoding: chunked"])
def test_a_slow_upload_shuts_out_no_other(framing):
    with server_process(FHAT_WORKERS=1, FHAT_MAX_BODY_BYTES=16 * MIB, FHAT_QUEUE_TIMEOUT_SECONDS=1) as server:
        start = b"%x\r\n" % (16 * MIB) * ("chunked" in framing) + b" " * 2 * MIB
        with begin(server, 16 * MIB, start, framing):
            for body in (BODY.ljust(12 * MIB), iter([BODY.ljust(12 * MIB)])):
                assert call(server.url + "/v1/estimate", body)[0] == 200


def test_a_limit_beyond_the_machines_memory_still_takes_a_chunked_upload():
    with server_process(FHAT_WORKERS=1, FHAT_MAX_BODY_BYTES=2**50) as server:
        assert call(server.url + "/v1/estimate", iter([BODY]))[0] == 200


def test_sigint_does_not_wait_for_a_request():
    with (
        server_process(FHAT_WORKERS=1, FHAT_CLIENT_TIMEOUT_SECONDS=600) as server,
        begin(server, 99) as waiting,
    ):
        server.process.send_signal(signal.SIGINT)
        assert waiting.recv(1) == b""
        assert server.process.wait(30) == 0
        assert not [each for each in server.log() if "SIGKILL" in each["message"]]


@pytest.mark.skipif(not socket.has_dualstack_ipv6(), reason="There is no IPv6.")
def test_the_any_address_of_ipv6_takes_ipv4_too(monkeypatch):
    asked = []
    monkeypatch.setattr(socket, "create_server", lambda _, **options: asked.append(options["dualstack_ipv6"]))
    for host in ("::", "::1"):
        listen(Settings(host=host))
    assert asked == [True, False]
