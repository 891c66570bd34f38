"""One run of `fhat label`: the desk, the checks beside it, and how it ends."""

import subprocess
import sys
import threading
import time
from typing import Any

from fhat import operations
from fhat.cli import Exit
from fhat.cli.label.desk import Desk
from fhat.cli.label.job import Job
from fhat.cli.messages import tell
from fhat.cli.next_commands import carried
from fhat.cli.work_list import WorkList
from fhat.operations.advice.larger_set import rounded
from fhat.operations.gate.answer import GateAnswer, every_check
from fhat.wire.errors import InputError

_LOOK_SECONDS = 0.05
"""The time between two looks at whether the list has changed."""
_FIRST_FORECAST = 50
"""The labels that the first forecast needs. On fewer, a forecast is mostly the scores' own claim."""
_MEMORY = 0.3
"""The newest share of the labels, over whose checks the forecast is averaged."""
_LEAST_LEFT = 0.1
"""The least work left, as a share of the labels so far. Past a forecast, a verdict is seldom nearer."""
_OF_VERDICTS = (Exit.DONE, Exit.FAIL, Exit.UNDECIDED)


def _decided(answer: Any, work: WorkList) -> set[str]:
    """Return the categories that have their verdict, unless something that is open still needs their items.

    An average does, and so does a class that only the labels name, which borrows another's queue.
    """
    if not isinstance(answer, GateAnswer):
        return set()
    listed = set().union(*work.needed_by)
    if any(own.verdict == "undecided" and own.name not in listed for own in answer.categories):
        return set()
    if any(check.verdict == "undecided" and check.kind != "min_categories" for check in every_check(answer)):
        return set()
    return {own.name for own in answer.categories if every_check(own) and own.verdict != "undecided"}


class Session:
    """One run of labelling.

    The page's threads read its attributes and set its events, and one other thread runs `until_over`.
    """

    def __init__(self, job: Job) -> None:
        self.job, self.desk = job, Desk(job.open(), job.store)
        self.answer: Any = None
        """The answer of the last check."""
        self.checked = 0
        """The version of the list that the last check judged."""
        self.is_over = False
        self.error: InputError | None = None
        self.wants_more = threading.Event()
        self.wants_end = threading.Event()
        self._answered_then, self._told = 0, ""
        self._expected: float | None = None

    @property
    def remaining(self) -> int | None:
        """About how many more items it takes, or None if it is too early to tell."""
        done = self.desk.done
        if not self.job.is_queue:
            return len(self.desk.tasks) - done
        return None if self._expected is None else rounded(max(self._expected - done, _LEAST_LEFT * done))

    def _forecast(self, done: int) -> None:
        """Move the expected total towards the last check's forecast, which one label can swing."""
        categories = self.answer.categories if isinstance(self.answer, GateAnswer) else ()
        steps = {own.name: own.labels_needed_median for own in categories if own.labels_needed_median}
        if done < _FIRST_FORECAST or not steps:
            return
        forecast = done + self.desk.items_for(steps)
        weight = min(abs(done - self._answered_then) / (_MEMORY * done), 1)
        self._expected = (self._expected or forecast) ** (1 - weight) * forecast**weight

    def _check(self) -> bool:
        """Judge the files as they are, and tell whether that failed or gave a verdict.

        It runs in a process of its own, so the page never waits for it.
        """
        version = self.desk.version
        done = self.desk.done
        arguments = self.job.judging()
        _, *words = carried(arguments, self.job.command, (), also=("plan", "labels"))
        command = [sys.executable, "-P", "-m", "fhat", *words, "--format", "json", "--quiet"]
        ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        self.answer = (
            operations.from_json(self.job.command, ended.stdout) if ended.returncode in _OF_VERDICTS else None
        )
        if self.job.is_queue:
            self.desk.decided = _decided(self.answer, self.desk.work)
        self._forecast(done)
        self.checked, self._answered_then = version, done
        step = getattr(self.answer, "next_step", None)
        if step and step.action == "options" and step.advice != self._told:
            tell(f"Warning: {step.advice}")
            self._told = step.advice
        return ended.returncode != Exit.UNDECIDED

    def _is_decided(self) -> bool:
        """Check, and close the desk on a verdict. It must hold for the answers and undos that came since."""
        if not self._check():
            return False
        if self.desk.close() == self.checked or self._check():
            return True
        self.desk.is_open = True
        return False

    def _extend(self) -> None:
        self.desk.close()
        self.job.require_unchanged()
        step = getattr(self.answer, "next_step", None)
        advised = step.budget if step and step.action == "more_labels" else None
        self.desk.load(self.job.open(max(advised or 0, 2 * self.job.budget)))
        self.desk.is_open = True

    def until_over(self) -> None:
        """Check whenever the list has changed. A fixed plan is judged once, when it is complete."""
        while not (self.wants_end.is_set() or self.error):
            is_due = self.checked != self.desk.version and (self.job.is_queue or self.desk.is_complete)
            if is_due and (
                self._is_decided() or (self.desk.is_complete and not self.job.may_grow and self._is_last())
            ):
                break
            if self.wants_more.is_set():
                self._extend()
                self.wants_more.clear()
            time.sleep(_LOOK_SECONDS)
        self.desk.close()
        self.is_over = True

    def _is_last(self) -> bool:
        """Close the desk if the last check was on the complete list."""
        self.desk.is_open = self.desk.close() != self.checked
        return not self.desk.is_open
