"""The client, against a scripted server and against the real one."""

import contextlib
import http.server
import socket
import ssl
import subprocess
import threading

import numpy as np
import pytest

import fhat
from fhat.api import service
from tests.command import model
from tests.server import running_server
from tests.tools import program

ANSWER = fhat.to_json(fhat.estimate([0.9])).encode()
HANG, DROP = object(), object()


@contextlib.contextmanager
def scripted(*replies):
    """A server's address, and the headers of the requests that it has had."""
    seen, released = [], threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            seen.append(self.headers)
            reply = replies[len(seen) - 1]
            if reply is HANG:
                released.wait(10)
            elif reply is not DROP:
                status, headers, body = reply
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            released.set()
            server.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(service.time, "sleep", taken.append)
    return taken


def test_passing_trouble_is_waited_out(pauses):
    cut = (200, {"Content-Length": len(ANSWER)}, ANSWER[:20])
    with scripted((503, {"Retry-After": "7"}, b""), DROP, cut, (200, {}, ANSWER)) as (url, seen):
        assert fhat.Client(url, token="sesame").estimate([0.9]) == fhat.estimate([0.9])
    assert [headers["Authorization"] for headers in seen] == ["Bearer sesame"] * 4
    assert pauses == pytest.approx([7, 1, 2], rel=0.26)


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        ([(503, {}, b"")] * 2, 503),
        ([(500, {}, b"")], 500),
        ([(200, {}, b"<html>Sign in</html>")], 200),
        ([(200, {}, b'{"verdict": "pass"}')], 200),
        ([(400, {}, b"A proxy's page")], 400),
        ([(302, {"Location": "/elsewhere"}, b"")], 302),
        ([HANG], None),
        ([DROP] * 2, None),
    ],
)
@pytest.mark.usefixtures("pauses")
def test_anything_but_an_answer_is_a_service_error(replies, status):
    timeout = 0.2 if HANG in replies else 30
    with scripted(*replies) as (url, seen), pytest.raises(fhat.ServiceError) as caught:
        fhat.Client(url, retries=1, timeout=timeout).gate([0.9], require={"f1": 0.5})
    assert caught.value.status == status
    assert len(seen) == len(replies) or HANG in replies


@pytest.mark.parametrize(
    ("status", "named"), [(413, "client_max_body_size"), (504, "time-out"), (502, "memory")]
)
def test_a_proxys_refusal_is_named_and_the_work_is_not_repeated(status, named, monkeypatch):
    monkeypatch.setattr(service, "_PROMPT", -1)
    with scripted((status, {}, b"<html>")) as (url, seen), pytest.raises(fhat.ServiceError, match=named):
        fhat.Client(url).estimate([0.9])
    assert len(seen) == 1


def test_the_real_service_answers_as_the_library_does():
    truth = model(60_000)
    scores = truth["score"].astype("float32").mask(truth.index < 50, np.float32(0.7))
    given = {"labels": truth["label"].where(truth.index % 100 == 0), "sampling": "random", "threshold": 0.7}
    with running_server(FHAT_WORKERS=1) as url:
        client = fhat.Client(url + "/")
        assert client.gate(scores, require={"f1": 0.6}, **given) == fhat.gate(
            scores, require={"f1": 0.6}, **given
        )
        planned = client.plan(scores, budget=50)
        assert planned == fhat.plan(scores, budget=50)
        assert client.estimate(scores, plan=planned.plan) == fhat.estimate(scores, plan=planned.plan)
        with pytest.raises(fhat.InputError, match="/scores/1"):
            client.estimate([0.5, 89])


def test_a_request_to_this_machine_bypasses_the_proxy(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy, running_server(FHAT_WORKERS=1) as url:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        for host in ("127.0.0.1", "localhost", "127.1"):
            address = url.replace("127.0.0.1", host)
            assert fhat.Client(address, timeout=20).estimate([0.9]).categories[0].items == 1


def test_a_bad_certificate_is_named_and_not_tried_again(tmp_path, pauses):
    files = ["-keyout", tmp_path / "key.pem", "-out", tmp_path / "certificate.pem"]
    command = [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*command, *files], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    with http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(fhat.ServiceError) as caught:
            fhat.Client(f"https://127.0.0.1:{server.server_port}", timeout=5).estimate([0.9])
    assert (caught.value.code, pauses) == ("certificate_untrusted", [])


def test_https_to_a_plain_service_is_named():
    with running_server(FHAT_WORKERS=1) as url, pytest.raises(fhat.ServiceError) as caught:
        fhat.Client(url.replace("http:", "https:"), timeout=20).estimate([0.9])
    assert caught.value.code == "not_tls"


@pytest.mark.parametrize("setting", [{"threshold": np.inf}, {"require": {"f1": 0.7, "recall": np.nan}}])
def test_a_setting_that_is_no_number_is_not_sent_as_if_left_out(setting):
    with scripted() as (url, seen), pytest.raises(fhat.InputError):
        fhat.Client(url).gate([0.9], **{"require": {"f1": 0.7}} | setting)
    assert not seen


@pytest.mark.parametrize("labels", [[np.inf, 1], np.array([1, -np.inf])])
def test_an_infinite_label_is_not_sent_as_a_blank(labels):
    with scripted((200, {}, ANSWER)) as (url, seen), pytest.raises(fhat.InputError):
        fhat.Client(url).estimate([0.9, 0.1], labels=labels)
    assert not seen
