"""A command writes all its files whole, or changes none."""

import errno
import fcntl
import json
import os
import resource
import stat
import subprocess
from pathlib import Path

import pytest

from tests.command import INSTALLED, environment, fhat, installed, model

GATE = "gate scores.csv --sampling random --require f1=0.6"
RECORD = "estimate scores.csv --record records.jsonl --time 2026-01-0"
CALIBRATE = "calibrate scores.csv --sampling random --save calibrator.json"
not_as_root = pytest.mark.skipif(os.geteuid() == 0, reason="No permission holds root back.")


@pytest.fixture(autouse=True)
def _scores(_in_an_empty_folder):
    model(400).to_csv("scores.csv", index=False)


def folder():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_a_full_disk_changes_nothing(line, room, **env):
    """Run the command in a process whose files cannot grow beyond `room` bytes."""
    before = folder()
    done = subprocess.run(
        [INSTALLED, *line.split()],
        env=environment(PYTHONDONTWRITEBYTECODE="1", **env),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert os.strerror(errno.EFBIG) in done.stderr
    assert folder() == before


@pytest.mark.slow
@pytest.mark.parametrize("line", [CALIBRATE, f"{GATE} --report a.html"])
def test_a_full_disk_keeps_the_earlier_file(line):
    assert fhat(line).status == 0
    assert_a_full_disk_changes_nothing(line, 100)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "xlsx", "json"])
def test_a_full_disk_leaves_no_plan_without_its_list(ending):
    line = f"plan scores.csv --budget 200 --work-list list.{ending}"
    assert_a_full_disk_changes_nothing(line, 3000)
    assert fhat(line).status == 0
    assert Path("plan.json").stat().st_size < 3000


@pytest.mark.slow
def test_a_full_disk_leaves_no_half_record_and_no_empty_file():
    assert_a_full_disk_changes_nothing(RECORD + "1", 50)
    assert fhat(RECORD + "1").status == 0
    assert_a_full_disk_changes_nothing(RECORD + "2", Path("records.jsonl").stat().st_size + 50)
    assert fhat(RECORD + "2").status == 0
    assert fhat("trend records.jsonl --format json").json["records"] == 2


def test_a_full_step_summary_takes_the_record_back():
    Path("summary").write_text("Earlier step\n" * 1000)
    line = f"{RECORD}1 --report a.txt --report markdown=./summary"
    assert_a_full_disk_changes_nothing(line, 13_100, GITHUB_STEP_SUMMARY=str(Path("summary").absolute()))


@pytest.mark.parametrize("whole", [0, 1])
@pytest.mark.parametrize("kept", [5, 100])
def test_the_half_record_of_a_killed_job_gives_way_to_the_next(whole, kept):
    fhat(RECORD + "1")
    line = Path("records.jsonl").read_bytes()
    Path("records.jsonl").write_bytes(line * whole + line[:kept])
    assert fhat(RECORD + "2").status == 0
    assert fhat("trend records.jsonl --format json").json["records"] == whole + 1


def test_a_whole_record_without_its_line_end_is_kept():
    fhat(RECORD + "1")
    Path("records.jsonl").write_bytes(Path("records.jsonl").read_bytes().rstrip())
    fhat(RECORD + "2")
    assert fhat("trend records.jsonl --format json").json["records"] == 2


@pytest.mark.slow
def test_jobs_may_share_a_file_of_records():
    jobs = " ".join(f"fhat {RECORD}{day} &" for day in range(1, 5))
    assert "Error" not in installed(f"{jobs} wait").err
    assert fhat("trend records.jsonl --format json").json["records"] == 4


def test_a_record_is_not_lost_when_the_job_before_it_removes_its_new_file(monkeypatch):
    lock = fcntl.flock

    def lock_after_the_other_job(*arguments):
        monkeypatch.setattr(fcntl, "flock", lock)
        Path("records.jsonl").unlink()
        lock(*arguments)

    monkeypatch.setattr(fcntl, "flock", lock_after_the_other_job)
    assert fhat(RECORD + "1").status == 0
    assert fhat("trend records.jsonl --format json").json["records"] == 1


def test_a_link_stays_a_link_and_a_file_keeps_its_permissions():
    Path("latest.txt").symlink_to("reports/today.txt")
    assert fhat(f"{GATE} --report latest.txt").status == 0
    target = Path("reports/today.txt")
    assert target.stat().st_mode == Path("scores.csv").stat().st_mode
    target.chmod(0o640)
    assert fhat(f"{GATE} --model second --report latest.txt").status == 0
    assert Path("latest.txt").is_symlink()
    assert ("second" in target.read_text(), stat.S_IMODE(target.stat().st_mode)) == (True, 0o640)
    assert os.listdir("reports") == ["today.txt"]


@not_as_root
def test_a_write_protection_holds():
    fhat(CALIBRATE)
    Path("calibrator.json").chmod(0o444)
    assert fhat(CALIBRATE).status == 2


@not_as_root
def test_a_file_is_replaced_in_a_folder_that_takes_no_new_one():
    fhat(f"{GATE} --report fixed/a.txt")
    Path("fixed").chmod(0o555)
    assert fhat(f"{GATE} --model second --report fixed/a.txt").status == 0
    assert "second" in Path("fixed/a.txt").read_text()


def test_a_file_that_is_mounted_by_itself_is_replaced(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))

    fhat(f"{GATE} --report a.txt")
    expected = folder()
    fhat(f"{GATE} --model a-longer-title --report a.txt")
    monkeypatch.setattr(Path, "replace", refuse)
    assert fhat(f"{GATE} --report a.txt").status == 0
    assert folder() == expected


def test_a_device_and_a_pipe_are_written_to_and_stay_what_they_are():
    os.mkfifo("pipe")
    reports = "--report text=/dev/null --report html=/dev/null --report json=pipe --report junit=/dev/stdout"
    done = installed(f"timeout 60 cat pipe >answer & fhat {GATE} {reports} && wait")
    assert (done.status, done.out.startswith("<?xml")) == (0, True)
    assert json.loads(Path("answer").read_text())["verdict"] == "pass"
    assert Path("pipe").is_fifo()


@pytest.mark.slow
@pytest.mark.parametrize(("target", "descriptor"), [("/dev/stdout", 1), ("/dev/fd/3", 3)])
def test_a_log_that_a_descriptor_leads_to_keeps_all_its_lines(target, descriptor):
    line = f"echo before >&{descriptor}; fhat {GATE} --report junit={target}; echo after >&{descriptor}"
    installed(f"({line}) {descriptor}>log")
    log = Path("log").read_text()
    assert (log.startswith("before\n<?xml"), "</testsuites>" in log, log.endswith("after\n")) == (True,) * 3
