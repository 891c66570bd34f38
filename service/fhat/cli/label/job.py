"""The files of one labelling job: its plan and its work list, made anew or taken up again."""

import itertools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fhat import operations
from fhat.cli import destinations, writing
from fhat.cli.arguments import Arguments
from fhat.cli.destinations import Destination
from fhat.cli.inputs import Inputs
from fhat.cli.keeping import DEFAULT_FILES, command_for, stored
from fhat.cli.kinds import Kind
from fhat.cli.options import options_of
from fhat.cli.work_list import WorkList, make_work_list
from fhat.cli.writing import Output, errors_of
from fhat.stats.planning.plan import Plan
from fhat.wire.errors import InputError
from fhat.wire.limits import Limits
from fhat.wire.precision import one_precision
from fhat.words import say


def _state(path: Path) -> tuple[int, int, int] | None:
    """Return what changes when anything writes to the file."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


class Job:
    """The plan and the work list of one labelling job. `given` has the options of `fhat label`."""

    def __init__(self, given: Mapping[str, Any], limits: Limits) -> None:
        self._given, self._limits = given, limits
        arguments = Arguments("label", given)
        self.inputs = Inputs(self._for("plan"), limits)
        """The inputs that were read last, for the messages."""
        self.plan = Path(arguments.one("save") or arguments.one("plan") or DEFAULT_FILES["save"])
        self.list = Path(arguments.one("work_list") or DEFAULT_FILES["work_list"])
        self._written = _state(self.list)
        self.command = "gate"
        """The command that judges the labels."""
        self.is_queue = self.may_grow = False
        self.budget = 0

    @property
    def _stored(self) -> Path:
        """The plan to go on with: the job's own, or else the earlier one that it extends."""
        earlier = self._given.get("plan")
        return Path(earlier[-1]) if earlier and not self.plan.exists() else self.plan

    def _for(self, command: str, **changes: Any) -> Arguments:
        return Arguments(
            command, {name: self._given.get(name) for name in ("files", *options_of(command))} | changes
        )

    def judging(self) -> Arguments:
        """Return the arguments of the command that judges the labels so far."""
        labels = (*(self._given.get("labels") or ()), str(self.list))
        return self._for(self.command, plan=(str(self.plan),), labels=labels, sampling=None)

    def open(self, budget: int | None = None) -> WorkList:
        """Return the list with its labels so far, and with a larger `budget` if one is given."""
        if self.list.suffix.lower() != ".csv":
            raise InputError("/work_list", say("work_list_ending.label"))
        is_new = not (self.plan.exists() or self._given.get("plan"))
        changes = dict[str, Any]()
        if not is_new:
            asked = self._for("plan").one("budget")
            labels = (*(self._given.get("labels") or ()), *[str(self.list)] * self.list.exists())
            least = max(
                min(self._stored_budgets()), int(asked) if asked and asked.isdecimal() else 0, budget or 0
            )
            changes = {"plan": (str(self._stored),), "labels": labels, "budget": (str(least),)}
        self.inputs = Inputs(self._for("plan", **changes), self._limits)
        request = self.inputs.read({})
        answer = operations.run("plan", one_precision(request.document), self._limits)
        show = [name.strip() for names in self.inputs.arguments.all("show") for name in names.split(",")]
        work = make_work_list(request, answer, show, self.inputs.notes)
        # One day's few labels give no verdict. The trend adds them up.
        self.command = "estimate" if self._given.get("is_audit") else command_for(request)
        self.is_queue = answer.plan.stopping == "anytime" and self.command != "estimate"
        self.budget = max(category.budget for category in answer.plan.categories)
        self.may_grow = self.is_queue and any(
            category.budget < sum(category.sizes) for category in answer.plan.categories
        )
        files = [
            Destination("save", self.plan, Kind.PLAN),
            Destination("work_list", self.list, Kind.WORK_LIST),
        ]
        if is_new:
            destinations.check(files, self.inputs.arguments.inputs())
            writing.write_all([files[0].output(stored(answer.plan)), files[1].output(work.as_csv())])
        else:
            destinations.refuse_in_use(files, self._for("plan", plan=None, labels=None).inputs())
            self._bring_up_to_date(answer.plan, work, keeps_copy=budget is None)
        self._written = _state(self.list)
        return work

    def _stored_budgets(self) -> list[int]:
        """Return each category's budget. What is no plan gets its error when it is read as one."""
        try:
            plan = json.loads(self._stored.read_bytes())
            return [int(category["budget"]) for category in plan.get("plan", plan)["categories"]] or [1]
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return [1]

    def _bring_up_to_date(self, plan: Plan, work: WorkList, keeps_copy: bool) -> None:
        """Write the plan if it is new or has grown, and then the list. What they held is kept beside them."""
        contents = {"work_list": (self.list, work.as_csv())}
        if (
            sum(category.budget for category in plan.categories) > sum(self._stored_budgets())
            or not self.plan.exists()
        ):
            contents = {"plan": (self.plan, stored(plan)), **contents}
        outputs = []
        for option, (path, content) in contents.items():
            with errors_of(option, path):
                earlier = path.read_bytes() if path.exists() else b""
            if earlier == content:
                continue
            if earlier and keeps_copy:
                names = (path.with_name(f"{path.name}.{number}.bak") for number in itertools.count(1))
                outputs.append(Output(option, next(name for name in names if not name.exists()), earlier))
                self.inputs.notes.append(say("work_list_copied", path=path, copy=outputs[-1].path).text)
            outputs.append(Output(option, path, content))
        writing.write_all(outputs)

    def require_unchanged(self) -> None:
        """Refuse to go on if something else has written to the list, whose labels would be lost."""
        if _state(self.list) != self._written:
            raise InputError("/work_list", say("work_list_changed", path=self.list))

    def store(self, content: bytes) -> None:
        """Put the list on disk, whole or not at all."""
        self.require_unchanged()
        writing.write_all([Output("work_list", self.list, content)])
        self._written = _state(self.list)
