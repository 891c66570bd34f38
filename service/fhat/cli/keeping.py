"""What `plan` and `calibrate` leave behind for later commands."""

from pathlib import Path
from typing import Any

from fhat.cli import tasks
from fhat.cli.arguments import Arguments
from fhat.cli.destinations import Destination
from fhat.cli.kinds import Kind
from fhat.cli.next_commands import carried
from fhat.cli.whole_request import has_lists
from fhat.cli.work_list import WorkList, make_work_list
from fhat.cli.writing import Output, errors_of
from fhat.operations import to_json
from fhat.operations.calibrate import CalibrateAnswer
from fhat.operations.plan import PlanAnswer
from fhat.reports.words import counted
from fhat.wire.answers import BLANK
from fhat.wire.errors import InputError, pointer
from fhat.wire.escapes import without_controls
from fhat.wire.requests import LIMIT_FIELDS
from fhat.wire.tables.candidates import is_choice
from fhat.wire.tables.request import TableRequest
from fhat.words import say
from fhat.words.shell import command_line

DEFAULT_FILES = {"save": "plan.json", "work_list": "labels.csv"}
_WRITERS = {".csv": WorkList.as_csv, ".xlsx": WorkList.as_xlsx, tasks.ENDING: tasks.as_tasks}


def destinations(arguments: Arguments) -> dict[str, Destination]:
    """Return the files to write, by option."""
    named = {option: path for option in DEFAULT_FILES if (path := arguments.one(option)) is not None}
    if arguments.route == "plan" and arguments.one("format") != "json":
        named = DEFAULT_FILES | named
    if Path(named.get("work_list", ".csv.csv")).suffix.lower() not in _WRITERS:
        raise InputError(pointer("work_list"), say("work_list_ending"))
    if arguments.has("dry_run"):
        return {}
    kinds = {"save": Kind.PLAN if arguments.route == "plan" else Kind.CALIBRATOR, "work_list": Kind.WORK_LIST}
    return {option: Destination(option, Path(path), kinds[option]) for option, path in named.items()}


def to_keep(
    arguments: Arguments,
    kept: dict[str, Destination],
    request: TableRequest,
    answer: CalibrateAnswer | PlanAnswer,
    notes: list[str],
) -> tuple[list[Output], str]:
    """Return the files to write, and the advice on what to do with them."""
    paths = {option: destination.path for option, destination in kept.items()}
    written = f"Wrote {' and '.join(map(str, paths.values()))}."
    if isinstance(answer, CalibrateAnswer):
        calibrators = [
            {"name": category.name, "calibrator": category.calibrator} for category in answer.categories
        ]
        advice = f"{written} Use it with --calibrator {command_line([str(paths['save'])])}."
        return [kept["save"].output(stored({"categories": calibrators}))], advice
    files = [kept["save"].output(stored(answer.plan))] if "save" in kept else []
    if "work_list" not in kept:
        return files, written
    if not arguments.has("work_list") and has_lists(request.filler.batch, request.document):
        return files, f"Wrote {paths['save']}. {say('lists_beside_request')}"
    show = [name.strip() for names in arguments.all("show") for name in names.split(",")]
    work = make_work_list(request, answer, show, notes)
    with errors_of("work_list", paths["work_list"]):  # openpyxl builds a workbook in temporary files.
        content = _WRITERS[paths["work_list"].suffix.lower()](work)
    files.append(kept["work_list"].output(content))
    if arguments.has("plan") and not any(work.labels):
        notes.append(say("no_labels_carried").text)
    elif arguments.has("plan") and (left := _labels_in(request) - sum(map(bool, work.labels))):
        notes.append(say("labels_not_carried", count=left).text)
    if "save" not in kept:
        return files, written
    instructions, labels = _instructions(work, paths["work_list"], bool(request.filler.batch.classes))
    command = _next_command(arguments, paths | {"work_list": labels}, request, answer.plan.stopping)
    return files, f"{written}\n{instructions}\n  {command}"


def _labels_in(request: TableRequest) -> int:
    return sum(int((codes != BLANK).sum()) for codes in request.filler.labels.values())


def stored(value: Any) -> bytes:
    """Return a plan or a calibrator as its file has it."""
    return to_json(value) + b"\n"


def _instructions(work: WorkList, path: Path, has_classes: bool) -> tuple[str, Path]:
    """Return how to label the work list at `path`, and the file that will then hold the labels."""
    blank = work.labels.count("")
    if not blank:
        return "Every item in the list has its label already. Run:", path
    amount = counted(blank, "row")
    if done := len(work.labels) - blank:
        amount = f"{counted(blank, 'new row')}, beside {done:,} labelled already"
    if path.suffix.lower() == tasks.ENDING:
        export = tasks.export_of(path)
        return (
            f"Import {path} ({amount}) into a new Label Studio project with this "
            f"labelling config:\n  {tasks.labelling_config(work)}\n"
            f"Label in order, export as JSON to {export}, and run:"
        ), export
    choices = "a class's name" if has_classes else ", ".join(map(without_controls, work.choices))
    return (
        f"Fill in the column {work.label_heading} of {path} from the top "
        f"({amount}): {choices}, or {work.skip} if you cannot tell. Then run:"
    ), path


def command_for(request: TableRequest) -> str:
    """Return the command that judges the labels of this request for a plan."""
    document = request.document
    holders = [document, *document.get("categories", {}).values()]
    if not any(holder.get(field) for holder in holders for field in LIMIT_FIELDS):
        return "estimate"
    return "choose" if "candidates" in document or is_choice("plan", document) else "gate"


def _next_command(arguments: Arguments, paths: dict[str, Path], request: TableRequest, stopping: str) -> str:
    command, limits = command_for(request), []
    # A plan does not store the minimums, but an earlier queue was most likely drawn for some.
    if (
        command == "estimate"
        and stopping == "anytime"
        and arguments.has("plan")
        and not arguments.has("target")
    ):
        command, limits = "gate", ["--require", "METRIC=MIN"]
    words = [*carried(arguments, command, without={"sampling"}), *limits]
    return command_line([*words, "--plan", str(paths["save"]), "--labels", str(paths["work_list"])])
