"""The demo, the example data and the README's picture."""

import re
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.tools import program

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(script, *arguments, **options):
    return subprocess.check_output(
        [sys.executable, EXAMPLES / script, *arguments], text=True, timeout=200, **options
    )


def test_the_demo_catches_one_model_passes_the_other_and_stops_its_server(tmp_path, monkeypatch):
    monkeypatch.setenv("FHAT_API_TOKEN", "a-token-for-another-service")
    out = run("demo.py", cwd=tmp_path)
    assert re.findall(r"UNDECIDED|FAIL|PASS", out) == ["UNDECIDED", "FAIL", "PASS"]
    assert 'digit = "five"' in " ".join(out.split())
    assert [int(labels) <= 250 for labels in re.findall(r"(\d+) labels show", out)] == [True, True]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", int(re.search(r"127\.0\.0\.1:(\d+)", out)[1])))


def test_the_data_are_what_the_script_writes(tmp_path):
    run("score_digits.py", tmp_path)
    names = sorted(each.name for each in tmp_path.iterdir())
    assert names == sorted(each.name for each in (EXAMPLES / "data").iterdir())
    for name in names:
        # The solvers' last digits depend on the processor and on scikit-learn's version.
        pd.testing.assert_frame_equal(
            pd.read_csv(tmp_path / name), pd.read_csv(EXAMPLES / "data" / name), atol=0.01
        )


@pytest.mark.slow
def test_the_picture_can_be_made_again(tmp_path):
    program("chromium")
    run("report_picture.py", tmp_path / "report.png")
    made, kept = (
        path.read_bytes() for path in (tmp_path / "report.png", EXAMPLES.parent / "docs/report.png")
    )
    assert made[:24] == kept[:24]  # A PNG of the same width and height.
    assert len(made) > len(kept) / 3  # Not a blank page.


@pytest.mark.slow
def test_the_month_raises_its_alarm_after_the_model_breaks(tmp_path):
    days = re.findall(r"Day +(\d+):.*ALARM", run("month.py", cwd=tmp_path))
    assert 20 <= int(days[0]) <= 28
    assert "Alarm, 2026-03" in (tmp_path / "month.html").read_text()
