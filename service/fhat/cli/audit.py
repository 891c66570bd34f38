"""`fhat audit`: the daily routine of one model, in its folder.

`docs/guides/watch-production.md` has the layout.
"""

import contextlib
import io
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from fhat.cli import Exit
from fhat.cli.arguments import DEFAULT_POLICY, Arguments
from fhat.cli.audited import misreading_of, named_as_before, needs_list, with_list
from fhat.cli.messages import tell
from fhat.cli.run import run
from fhat.cli.writing import Output, write_all
from fhat.operations import from_json, to_json
from fhat.operations.trend.history import distinct
from fhat.stats.records.record import Record
from fhat.wire.answers import is_yes
from fhat.wire.errors import InputError
from fhat.wire.formats.files import parts_of
from fhat.wire.formats.grid import Source
from fhat.wire.formats.records import read_records
from fhat.wire.limits import Limits
from fhat.wire.policy import read_policy
from fhat.words import Message, say
from fhat.words.front_ends import AUDIT, COMMAND, worded_for

_SCORES, _SENT, _TO_LABEL, _LABELLED, _RECORDS = map(
    Path, ("scores", "sent", "to-label", "labelled", "records")
)
_CALIBRATOR = Path("calibrator.json")
_ENDINGS = re.compile(r"(\.[A-Za-z]+)*$")
_DATE = re.compile(r"\d{4}-?\d\d-?\d\d")
_FRESH_SECONDS = 24 * 3600
"""While records come, their own times stand for the present, so that past days can be replayed."""


def _day(path: Path) -> str:
    return _ENDINGS.sub("", path.name)


def _by_day(folder: Path) -> dict[str, list[Path]]:
    """Return a folder's tables by day, without what file managers, spreadsheets and Spark leave there."""
    found = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if not path.name.startswith((".", "~$", "_")):
            found[_day(path)].append(path)
    return found


def _content(table: Path) -> list[bytes]:
    """Return the bytes of a file, or of those in a folder of Parquet files."""
    return [path.read_bytes() for path in (parts_of(str(table)) if table.is_dir() else [table])]


def _kept_scores(sent: Path, day: str) -> Path | None:
    return next((path for path in _by_day(sent).get(day, ()) if path.name != f"{day}.json"), None)


def _records_in(path: Path) -> list[Record]:
    """Return a file's records. One that cannot be read has none here, and gets its error from the trend."""
    with contextlib.suppress(InputError):
        return read_records(path.read_bytes(), Source("records", str(path), Limits()))
    return []


def _word_for_yes() -> str:
    """Return the word with which the folder's model says yes, such as spam."""
    with contextlib.suppress(InputError, OSError):  # The command that reads the policy names its fault.
        policy: Any = read_policy(
            Path(DEFAULT_POLICY).read_bytes(), Source("policy", DEFAULT_POLICY, Limits())
        )
        return "yes" if policy.positive is None else str(policy.positive)
    return "yes"


def _discard(table: Path) -> None:
    if table.is_dir():
        shutil.rmtree(table)
    else:
        table.unlink()


class _Routine:
    """The audit's steps, run in the model's folder. An unusable day is reported, and the others go on."""

    def __init__(self, url: str | None, budget: int) -> None:
        self._service = {"url": (url,) if url else ()}
        self._of_model = {"calibrator": (str(_CALIBRATOR),) if _CALIBRATOR.exists() else (), "quiet": True}
        self._budget = budget
        self._yes = _word_for_yes()
        self.status = Exit.DONE

    @cached_property
    def _records(self) -> dict[Path, list[Record]]:
        """The records that are kept, by their files."""
        return {path: _records_in(path) for path in sorted(_RECORDS.glob("*.jsonl"))}

    @property
    def _names(self) -> set[str]:
        """The categories of the records that are kept."""
        return {part.name for kept in self._records.values() for record in kept for part in record.categories}

    def _complain(self, message: Message) -> None:
        tell(f"Error: {message}")
        self.status = max(self.status, Exit.BAD_INPUT)

    def _ran(self, command: str, table: Path, **options: Any) -> Any:
        """Run a command on a day's table, and return its answer, or None if it did not go well."""
        if self._names == {"default"} and is_yes(self._yes):  # A stray answer must not make them classes.
            options["task"] = "binary"
        given = {
            name: (str(value),) for name, value in (options | {"files": table, "format": "json"}).items()
        }
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), write_through=True)) as printed:
            status = run(command, given | self._of_model | self._service, AUDIT)
        self.status = max(self.status, status)
        return from_json(command, printed.buffer.getvalue()) if status == Exit.DONE else None

    def _send(self, day: str, table: Path, source: Path, **options: Any) -> bool:
        """Replace the day's record, so that corrected labels take the place of the wrong ones.

        `source` is the file that has called for it.
        """
        record = _RECORDS / f"{day}.jsonl"
        if not (answer := self._ran("estimate", table, time=day, include_record=True, **options)):
            self._complain(say("audit_left_out", path=source))
            return False
        # The next audit tries the day again. A list's labels are always kept, as they may raise the alarm.
        if "plan" not in options and (notice := misreading_of(answer)):
            self._complain(say("audit_left_out.in_doubt", path=source, message=notice.message))
            return False
        made = named_as_before(answer.record, self._names, self._yes)
        if "plan" in options:
            made, fault = with_list(made, self._records.get(record, ()))
        else:
            has_guessed_classes = answer.input and answer.input.classes_seen and len(answer.categories) > 1
            fault = "classes" if has_guessed_classes else None
        if fault:
            self._complain(say(f"audit_left_out.{fault}", path=source))
            return False
        # One record that does not add to the others would stop every later trend, and hide its alarm.
        try:
            distinct(
                [kept for records in (self._records | {record: [made]}).values() for kept in records], None
            )
        except InputError:
            self._complain(say("audit_left_out.other_model", path=source))
            return False
        draft = _RECORDS / "new"
        draft.write_bytes(to_json(made) + b"\n")
        draft.replace(record)
        self._records[record] = [made]
        # No record keeps the invalid decisions, so the trend cannot show them.
        invalid = [notice for notice in answer.categories[0].notices if notice.code == "decisions_invalid"]
        if invalid and "plan" not in options:
            tell(f"Warning: {source}: {invalid[0].message}")
        return True

    def _days(self, folder: Path) -> Iterator[tuple[str, Path]]:
        for day, (table, *others) in _by_day(folder).items():
            if others:
                self._complain(say("audit_day_twice", one=table, other=others[0]))
            elif not _DATE.match(day):
                self._complain(say("audit_left_out.name", path=table))
            else:
                yield day, table

    def take_scores(self) -> None:
        """Record each new day, and list its items to label. A copy is kept for when the labels come."""
        for day, table in self._days(_SCORES):
            plan = _SENT / f"{day}.json"
            work_list = _TO_LABEL / f"{day}.csv"
            kept = _kept_scores(_SENT, day)
            # A day that has been audited keeps its record, even if its other files have been cleared away.
            if plan.exists() or work_list.exists() or (_RECORDS / f"{day}.labels").exists():
                if kept and _content(kept) != _content(table):
                    key = "audit_scores_changed" if plan.exists() else "audit_scores_changed.labelled"
                    self._complain(say(key, path=table, day=day))
                continue
            if kept:  # It could not be used the last time.
                _discard(kept)
            kept = _SENT / (f"{day}.scores.json" if table.name == plan.name else table.name)
            (shutil.copytree if table.is_dir() else shutil.copyfile)(table, kept)
            if not self._send(day, kept, table):
                continue
            if needs_list(self._records[_RECORDS / f"{day}.jsonl"][0], self._budget):
                self._ran("plan", kept, stopping="fixed", budget=self._budget, save=plan, work_list=work_list)
            else:
                (_RECORDS / f"{day}.labels").touch()

    def take_labels(self) -> None:
        """Record each day anew whose labels are new or have changed."""
        for day, labels in self._days(_LABELLED):
            plan = _SENT / f"{day}.json"
            used = _RECORDS / f"{day}.labels"
            kept = _kept_scores(_SENT, day)
            content = b"".join(_content(labels))
            if used.exists() and used.read_bytes() == content:
                continue
            if not (kept and plan.exists()):
                self._complain(say("audit_day_unknown", path=labels))
            # At a stage of its own, so that an old batch does not pass for the newest on the dashboard.
            elif self._send(day, kept, labels, plan=plan, labels=labels, stage="audit"):
                used.write_bytes(content)

    def trend(self) -> Exit:
        """Print the trend and write its page. Return its status, unless an error says more."""
        if not (records := sorted(_RECORDS.glob("*.jsonl"))):
            self._complain(say("audit_empty"))
            return self.status
        given = {"files": tuple(map(str, records)), "stage": ("production",), "report": ("trend.html",)}
        if time.time() - max(path.stat().st_mtime for path in records) > _FRESH_SECONDS:
            given["as_of"] = (f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",)
        status = run("trend", given | self._service, AUDIT)
        # A file that could not be used is the likelier cause of a doubt.
        return self.status if self.status and status in (Exit.DONE, Exit.UNDECIDED) else status


@worded_for(COMMAND)
def audit(folder: Path, url: str | None, budget: int) -> Exit:
    """Do what is due in the folder, and end with the trend's status."""
    try:
        with contextlib.chdir(folder):
            if not _SCORES.is_dir() and not _RECORDS.is_dir():
                tell(f"Error: {say('audit_empty')}")
                return Exit.BAD_INPUT
            for part in (_SCORES, _SENT, _TO_LABEL, _LABELLED, _RECORDS):
                part.mkdir(exist_ok=True)
            routine = _Routine(url, budget)
            routine.take_scores()
            routine.take_labels()
            return routine.trend()
    except OSError as error:
        tell(
            "Error: "
            f"{say('audit_folder_unusable', path=folder / (error.filename or ''), cause=error.strerror)}"
        )
        return Exit.BAD_INPUT


@dataclass(frozen=True)
class Day:
    """A day whose list `fhat label` fills in."""

    folder: Path
    name: str

    @property
    def _list(self) -> Path:
        return self.folder / _TO_LABEL / f"{self.name}.csv"

    @property
    def options(self) -> Mapping[str, Any]:
        """The options of `fhat label` that name the day's files."""
        paths = {
            "files": _kept_scores(self.folder / _SENT, self.name),
            "plan": self.folder / _SENT / f"{self.name}.json",
            "work_list": self._list,
            "policy": self.folder / DEFAULT_POLICY,
            "calibrator": self.folder / _CALIBRATOR,
        }
        found = {name: (str(path),) for name, path in paths.items() if path and path.exists()}
        return found | {"no_policy": "policy" not in found, "is_audit": True}

    def hand_in(self) -> None:
        """Put the complete list where the next audit finds it.

        Until then, its blanks would count as skips.
        """
        if others := _by_day(self.folder / _LABELLED).get(self.name):
            raise InputError("", say("audit_day_labelled_twice", other=others[0], own=self._list))
        write_all([Output("work_list", self.folder / _LABELLED / self._list.name, self._list.read_bytes())])
        tell(say("audit_day_labelled", day=self.name, folder=self.folder).text)


def day_to_label(arguments: Arguments) -> Day | None:
    """Return the oldest day without labels, if the one file is an audit's folder."""
    folder = Path(arguments.all("files")[0])
    if not all((folder / part).is_dir() for part in (_TO_LABEL, _LABELLED, _SENT)):
        return None
    for day in sorted(_by_day(folder / _TO_LABEL).keys() - _by_day(folder / _LABELLED).keys()):
        if _kept_scores(folder / _SENT, day):
            return Day(folder, day)
    raise InputError("", say("audit_all_labelled", folder=folder))
