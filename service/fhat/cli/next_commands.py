"""The commands that come next, ready to paste."""

import itertools
import math
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from fhat.cli import tasks
from fhat.cli.arguments import Arguments
from fhat.cli.options import options_of
from fhat.operations.advice.needs import BY_LABELS
from fhat.operations.choose import ChooseAnswer
from fhat.operations.gate import GateAnswer
from fhat.wire.formats.label_studio import KEYS
from fhat.words.shell import command_line

_INPUTS = (
    "policy",
    "no_policy",
    "reference",
    "calibrator",
    "training",
    "baseline",
    "plan_scores",
    "url",
    "record",
)
"""The options, other than a request's fields, that a later command needs too."""


def carried(
    arguments: Arguments, command: str, without: Collection[str], also: Collection[str] = ()
) -> list[str]:
    """Return `command` on the same files, with the inputs and fields that both commands take, and `also`."""
    # Standard input has been used up, and a pasted command would wait for more.
    words = ["fhat", command, *("SCORES_FILE" if file == "-" else file for file in arguments.all("files"))]
    for name, option in arguments.options.items():
        is_input = option.is_field or name in _INPUTS or name in also
        if is_input and name in options_of(command) and name not in without and arguments.has(name):
            values = [[]] if option.value is None else [[value] for value in arguments.all(name)]
            words += [word for value in values for word in (option.flag, *value)]
    return words


def _free_names(as_tasks: bool) -> tuple[str, str, str]:
    """Return unused file names for a plan, its work list, and the labels that come of that list."""
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))

    def names(ending: str) -> tuple[str, str, str]:
        work = f"tasks{ending}{tasks.ENDING}" if as_tasks else f"labels{ending}.csv"
        return f"plan{ending}.json", work, str(tasks.export_of(Path(work))) if as_tasks else work

    return next(files for files in map(names, endings) if not any(Path(name).exists() for name in files))


def _came_from_tasks(request: Mapping[str, Any]) -> bool:
    tables = getattr(request.get("input"), "tables", ())
    return any((name,) == table.columns.get(role) for table in tables for role, name in KEYS.items())


def _to_choose(arguments: Arguments) -> str:
    words = carried(arguments, "choose", without={"threshold"}, also=("plan", "labels"))
    return f"To search for one that passes, run:\n  {command_line(words)}"


def after_verdict(arguments: Arguments, answer: GateAnswer | ChooseAnswer, request: Mapping[str, Any]) -> str:
    """Return the search that a fail suggests, or the plan that is advised and the command for its labels."""
    if isinstance(answer, GateAnswer) and answer.another_threshold_may_pass:
        return _to_choose(arguments)
    step = answer.next_step
    if step and step.action == "more_items" and not step.stopping and step.confidence != answer.confidence:
        again = carried(arguments, arguments.route, without={"confidence"}, also=("labels",))
        return f"With those added, run:\n  {command_line([*again, '--confidence', f'{step.confidence:g}'])}"
    if step is None or step.action not in BY_LABELS:
        return ""
    is_new = step.action == "new_plan"
    if not is_new and all(
        category["budget"] >= min(sum(category["sizes"]), step.budget or math.inf)
        for category in request["plan"]["categories"]
    ):
        return ""  # The list is long enough already.
    dropped = {"sampling", "plan_scores"} if is_new else set()
    stricter = []
    if step.confidence != answer.confidence:
        dropped.add("confidence")
        stricter = ["--confidence", f"{step.confidence:g}"]
    plan, gate = ([*carried(arguments, command, dropped), *stricter] for command in ("plan", arguments.route))
    # `fhat plan` would print a gate without the options that it does not have, such as --over.
    plan += ["--quiet"] if plan[2:] != gate[2:] else []
    if isinstance(answer, ChooseAnswer) and not (arguments.has("maximize") or arguments.has("minimize")):
        plan += ["--maximize" if answer.is_maximized else "--minimize", answer.objective]
    # A weighted sample has a column of chances, which `fhat plan` reads only beside that word.
    of_plan = ["--sampling", "weighted"] if request.get("sampling") == "weighted" else []
    of_plan += ["--stopping", "fixed"] if step.stopping == "fixed" else []
    of_plan += ["--budget", str(step.budget)] if step.budget else []
    of_plan += [] if is_new or not arguments.has("plan") else ["--plan", *arguments.all("plan")]
    of_plan += [word for path in arguments.all("labels") for word in ("--labels", path)]
    saved, work_list, labels = _free_names(_came_from_tasks(request))
    of_plan += ["--save", saved, "--work-list", work_list]
    plan += of_plan
    gate += ["--plan", saved, "--labels", labels]
    opening = "To make that plan, run:" if is_new else "Once the list is done, extend it:"
    work = f"Fill in {work_list} from the top"
    if labels != work_list:
        work = f"Label {work_list} in a new Label Studio project with the same config, export it to {labels}"
    steps = f"{opening}\n  {command_line(plan)}\n{work}, and run:\n  {command_line(gate)}"
    if is_new and labels == work_list and isinstance(answer, GateAnswer) and "-" not in arguments.inputs():
        label = [*carried(arguments, "label", dropped), *stricter, *of_plan]
        steps += f"\nOr do all that in a browser:\n  {command_line(label)}"
    return steps
