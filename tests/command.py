"""Running the `fhat` command, and a model to run it on."""

import contextlib
import csv
import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from fhat.cli import main, run

ROOT = Path(__file__).parent.parent
INSTALLED = Path(sys.executable).with_name("fhat")


@dataclass(frozen=True)
class Result:
    status: int
    out: str
    err: str
    flaws: tuple = ()
    """The faults that it reported."""

    @property
    def codes(self):
        return tuple(flaw.message.code for flaw in self.flaws)

    @property
    def fault(self):
        """The first fault's place, its code and its parameters."""
        return str(self.flaws[0].spot), self.codes[0], dict(self.flaws[0].message.parameters)

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def findings(self):
        """The answer, without its account of the files."""
        return self.json | {"input": None}


def _stream(data=b""):
    return io.TextIOWrapper(io.BytesIO(data), "utf-8")


def fhat(*arguments, stdin=b""):
    """The command, run in this process. A first argument with spaces is split."""
    words = [*arguments[0].split(), *map(str, arguments[1:])]
    out, err, status = _stream(), _stream(), None
    with (
        mock.patch.multiple(sys, argv=["fhat", *words], stdin=_stream(stdin)),
        mock.patch.object(run, "explained", wraps=run.explained) as explained,
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit:
            status = exit.code
    flaws = tuple(flaw for call in explained.call_args_list for flaw in call.args[0].flaws)
    return Result(status, *(stream.detach().getvalue().decode() for stream in (out, err)), flaws)


def environment(**more):
    """One in which `fhat` and `python` are those under test, and no FHAT_* variable is set."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("FHAT_")}
    return inherited | {"PATH": f"{INSTALLED.parent}{os.pathsep}{os.environ['PATH']}", **more}


def installed(line, stdin=None, **env):
    """A shell line that runs the installed command."""
    done = subprocess.run(
        ["bash", "-c", line], input=stdin, env=environment(**env), capture_output=True, encoding="utf-8"
    )
    return Result(done.returncode, done.stdout, done.stderr)


def model(items=2000, seed=0, categories=None):
    """Calibrated scores with an F1 near 0.85, and their true labels."""
    if categories:
        parts = [model(items, seed + at).assign(category=name) for at, name in enumerate(categories)]
        return pd.concat(parts, ignore_index=True)
    rng = np.random.default_rng(seed)
    scores = rng.beta(0.1, 0.25, items).round(5)
    ids = [f"{number:05d}" for number in range(items)]
    texts = [f"Text of item {number}, café" for number in range(items)]
    return pd.DataFrame(
        {"id": ids, "score": scores, "label": (rng.random(items) < scores) * 1, "text": texts}
    )


def rows_of(path):
    """A CSV file's rows, as dicts."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill_in(path, truth, count=None):
    """Label the first `count` rows of a work list from `truth`, a data frame."""
    work = pd.DataFrame(rows_of(path))
    keys = [key for key in ("id", "category") if key in work]
    known = work[keys].merge(truth.astype(str), on=keys, how="left")["label"]
    work["label"] = known.where(work.index < (len(work) if count is None else count), work["label"])
    work.to_csv(path, index=False)
    return work
