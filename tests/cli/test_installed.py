"""The installed command, in a process of its own."""

import os
import platform
import pty
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.command import INSTALLED, environment, fill_in, installed, model


def test_from_scores_through_plan_and_labels_to_each_exit_status():
    truth = model()
    truth.drop(columns="label").to_csv("my scores.csv", index=False)
    planned = installed("fhat plan 'my scores.csv' --require f1=0.6 --budget 300")
    assert planned.status == 0, planned.err
    gate = planned.err.splitlines()[-1]
    assert gate.strip().startswith("fhat gate 'my scores.csv'")

    assert installed(gate).status == 3
    fill_in("labels.csv", truth)
    passed = installed(gate)
    assert (passed.status, passed.err) == (0, "")
    assert "pass" in passed.out.lower()
    fill_in("labels.csv", truth.assign(label=1 - truth["label"]))
    assert installed(gate).status == 1
    unreachable = installed(gate + " --url http://127.0.0.1:$PORT --retries 0", PORT=closed_port())
    assert (unreachable.status, unreachable.out) == (4, "")
    Path("labels.csv").write_text("id,label\nnobody,1\n")
    refused = installed(gate)
    assert (refused.status, refused.out) == (2, "")
    assert re.search("labels.csv, line 2, column 'id': .*'nobody'", refused.err)


def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


def test_help_loads_no_numerical_library():
    for line in ("fhat --help", "fhat gate --help"):
        done = installed(line, PYTHONPROFILEIMPORTTIME="1")
        loaded = set(re.findall(r"\| +(\w+)", done.err))
        assert done.status == 0
        assert "click" in loaded
        assert not loaded & {"numpy", "scipy", "pyarrow", "pydantic", "flask"}


def test_a_gate_needs_no_server_library_and_no_utf8_locale():
    table = model(300, categories=["économie"]).to_csv(index=False)
    ascii_only = {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONPROFILEIMPORTTIME": "1",
    }
    done = installed("fhat gate - --require f1=0.5 --sampling random", table, **ascii_only)
    assert done.status == 0
    assert "conomie" in done.out
    loaded = set(re.findall(r"\| +([\w.]+)", done.err))
    assert not loaded & {"gunicorn", "flask", "pandas.core", "scipy.stats"}


def test_a_broken_installation_is_not_a_failed_model():
    Path("numpy.py").write_text("raise ImportError('broken')")
    done = installed("fhat gate scores.csv", PYTHONPATH=".")
    assert done.status == 4
    assert "says nothing about the model" in done.err


def test_a_closed_pipe_does_not_change_the_verdict():
    model(100).to_csv("scores.csv")
    reader, writer = os.pipe()
    os.close(reader)
    command = [INSTALLED, "gate", "scores.csv", "--require", "f1=0.5", "--quiet"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, env=environment())
    os.close(writer)
    assert (done.returncode, done.stderr) == (3, b"")


def test_slow_work_shows_progress_on_a_terminal():
    screen, terminal = pty.openpty()
    command = [INSTALLED, "estimate", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        assert b"Reading the tables" in os.read(screen, 100)
        out, _ = process.communicate(b"score\n0.9\n")
    os.close(screen)
    assert process.returncode == 0
    assert b"Reading" not in out


@pytest.mark.parametrize(("words", "status"), [("--help", 0), ("gate s.csv --require f1=0.1", 3)])
def test_a_reader_that_has_gone_is_no_failed_model(words, status):
    Path("s.csv").write_text("score\n0.9\n")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([INSTALLED, *words.split()], stdout=writer, env=environment())
    os.close(writer)
    assert done.returncode == status


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It takes glibc.")
def test_a_library_that_exits_with_1_is_no_failed_model():
    program = "import ctypes, fhat.cli as cli; cli._dispatch = lambda: ctypes.CDLL(None).exit(1); cli.main()"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 4
