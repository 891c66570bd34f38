"""The real `fhat serve`, on a free loopback port."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

FHAT = (sys.executable, "-c", "from fhat.cli import main; main()")
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen
    log_file: Path

    @property
    def address(self):
        return "127.0.0.1", int(self.url.rpartition(":")[2])

    def log(self):
        return _lines(self.log_file)

    def workers(self):
        """The process ids of the workers, oldest first, dead ones too."""
        return [line["pid"] for line in self.log() if line["message"].startswith("Booting worker")]


def descendants(pid):
    """The ids of the processes that this one started, of theirs, and so on."""
    listed = subprocess.run(
        ["ps", "-A", "-o", "ppid=,pid="], capture_output=True, text=True, check=True
    ).stdout
    found, pairs = [pid], [list(map(int, line.split())) for line in listed.splitlines()]
    for parent in found:
        found += [child for own, child in pairs if own == parent]
    return found[1:]


def _lines(log_file):
    return [json.loads(line) for line in log_file.read_text().split("\n")[:-1] if line.startswith("{")]


def wait_for(condition, seconds=60):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s"
        time.sleep(0.02)
    return value


def call(url, body=None, headers=None, timeout=120):
    """(status, headers, bytes) of a GET, or of a POST of `body`: bytes, chunks, or a dict as JSON."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    request = urllib.request.Request(url, data, {"Content-Type": "application/json", **(headers or {})})
    try:
        response = _DIRECT.open(request, timeout=timeout)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, response.headers, response.read()


@contextlib.contextmanager
def server_process(command=FHAT, cwd=None, **env):
    """A `Server` with two workers and the settings in `env`, such as FHAT_MAX_ROWS=10."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("FHAT_")}
    environment = inherited | {"FHAT_WORKERS": "2"} | {name: str(value) for name, value in env.items()}
    with tempfile.TemporaryDirectory() as folder:
        log_file = Path(folder, "log")
        with log_file.open("w") as log:
            process = subprocess.Popen(
                [*command, "serve", "--port", "0"],
                env=environment,
                cwd=cwd,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

        def announced():
            assert process.poll() is None, log_file.read_text()
            return next((line["url"] for line in _lines(log_file) if "url" in line), None)

        try:
            server = Server(wait_for(announced), process, log_file)
            assert call(server.url + "/readyz")[0] == 200
            yield server
        finally:
            process.terminate()
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


@contextlib.contextmanager
def running_server(**env):
    """The base URL of a `server_process`."""
    with server_process(**env) as server:
        yield server.url
