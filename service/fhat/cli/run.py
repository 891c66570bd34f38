"""One command, from its arguments to its exit status."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fhat import operations
from fhat.api.service import RETRIES, TIMEOUT, Service, ServiceError
from fhat.cli import Exit, destinations, keeping, next_commands, outputs, records, writing, wrong_list
from fhat.cli.arguments import Arguments
from fhat.cli.destinations import Destination
from fhat.cli.inputs import Inputs
from fhat.cli.kinds import Kind
from fhat.cli.messages import explained, progress, tell
from fhat.operations.estimate import EstimateAnswer
from fhat.reports import check_format
from fhat.stats.types import LARGEST_WHOLE
from fhat.wire.errors import InputError, TooLarge, pointer
from fhat.wire.formats.files import LOCAL_BYTES
from fhat.wire.limits import Limits
from fhat.wire.precision import one_precision
from fhat.words import say
from fhat.words.front_ends import COMMAND, Command, worded_for

_STATUSES = {"fail": Exit.FAIL, "alarm": Exit.FAIL, "undecided": Exit.UNDECIDED}
"""The exit status, by a gate's verdict or a trend's status. Any other answer is done."""
_SHOWN_ERRORS, _ERRORS_OF_A_PAGE, _ALL_ERRORS = 5, 1000, LARGEST_WHOLE - 1
"""How many wrong items are printed beside a file of all, how many a page gets, and what stands for all."""


def local_limits() -> Limits | None:
    """Return the limits for the user's own files, or tell what is wrong with them."""
    try:
        return Limits() if "FHAT_MAX_BODY_BYTES" in os.environ else Limits(max_body_bytes=LOCAL_BYTES)
    except ValidationError as error:
        for fault in error.errors():
            tell(f"Error: FHAT_{str(fault['loc'][0]).upper()}: {fault['msg']}.")
        return None


def refusing(work: Callable[[], Exit], inputs: Callable[[], Inputs]) -> Exit:
    """Do the work, or tell why it cannot be done. `inputs` gives those that it read last."""
    try:
        return work()
    except InputError as error:
        tell_notes(inputs())
        for line in explained(error, inputs()):
            tell(f"Error: {line}")
        return Exit.BAD_INPUT
    except ServiceError as error:
        tell(f"Error: {error}")
        return Exit.ERROR


def run(route: str, given: Mapping[str, Any], front_end: Command = COMMAND) -> Exit:
    """Run the command of that route, with its messages worded for the front end."""
    with worded_for(front_end):
        if (limits := local_limits()) is None:
            return Exit.BAD_INPUT
        inputs = Inputs(Arguments(route, given), limits)
        return refusing(lambda: _answer(inputs), lambda: inputs)


def _answer(inputs: Inputs) -> Exit:
    arguments = inputs.arguments
    route = arguments.route
    quiet = arguments.has("quiet")
    format = arguments.one("format") or "text"
    service = _service(arguments)
    kept = keeping.destinations(arguments)
    reports = [outputs.Report.parse(text) for text in arguments.all("report")]
    reported = [report.destination(route) for report in reports]
    recorded = [
        Destination("record", Path(path), Kind.RECORDS) for path in filter(None, [arguments.one("record")])
    ]
    listed = [
        Destination("errors", Path(path), Kind.WRONG_ITEMS)
        for path in filter(None, [arguments.one("errors")])
    ]
    if listed and listed[0].path.suffix.lower() not in ("", ".csv", ".txt"):
        raise InputError("/errors", say("errors_ending"))
    destinations.check([*kept.values(), *recorded, *listed, *reported], arguments.inputs())
    formats = {format, *(report.format for report in reports)}
    for name in formats - {"json"}:
        check_format(route, name)
    for_the_page = "html" in formats and "include_matrix" in arguments.options
    needed = {"include_matrix": for_the_page, "include_record": bool(recorded)}
    with progress("Reading the tables", quiet):
        request = inputs.read({name: True for name, is_needed in needed.items() if is_needed})
    document = one_precision(request.document)
    asked_errors = document.get("include_errors", _SHOWN_ERRORS if listed else 0)
    if (listed or for_the_page) and isinstance(asked_errors, int) and asked_errors >= 0:
        document["include_errors"] = _ALL_ERRORS if listed else max(asked_errors, _ERRORS_OF_A_PAGE)
    tell_notes(inputs)
    with progress("Computing" if service is None else f"Waiting for {service.url}", quiet):
        if service is None:
            answer = operations.run(route, document, inputs.limits)
        else:
            answer = _ask(service, route, document, inputs.limits)
    files, advice = keeping.to_keep(arguments, kept, request, answer, inputs.notes) if kept else ([], "")
    files += [records.addition(destination, answer.record, inputs.notes) for destination in recorded]
    table = request.filler.batch if listed and inputs.request_file is None else None
    files += [
        destination.output(wrong_list.as_csv(_estimate(answer).wrong_items, table)) for destination in listed
    ]
    if route == "plan" and arguments.has("dry_run"):
        advice = "This was a dry run, and nothing was written. To get the plan, leave out --dry-run."
    if route in ("gate", "choose"):
        advice = next_commands.after_verdict(arguments, answer, document)
    # The page needs the matrix and the wrong items. The other outputs are the same with a page as without.
    asked = replace(answer, matrix=None) if for_the_page and not arguments.has("include_matrix") else answer
    if listed or for_the_page:
        answer = _with_errors(answer, max(asked_errors, _ERRORS_OF_A_PAGE))
        asked = _with_errors(asked, asked_errors)
    steps = advice.splitlines()
    for report, destination in zip(reports, reported, strict=True):
        content = report.content(answer if report.format == "html" else asked, steps)
        files.append(destination.output(content))
    writing.write_all(files)
    outputs.show(answer if format == "html" else asked, format, arguments.has("verbose"), steps)
    tell_notes(inputs)
    for line in [] if quiet else steps:
        tell(line)
    return _STATUSES.get(answer.status if route == "trend" else getattr(answer, "verdict", ""), Exit.DONE)


def _estimate(answer: Any) -> EstimateAnswer:
    found: EstimateAnswer = getattr(answer, "estimate", answer)
    return found


def _with_errors(answer: Any, most: int) -> Any:
    """Return the answer of estimate or gate, as it is with this `include_errors`."""
    whole = _estimate(answer)
    cut = replace(whole, wrong_items=whole.wrong_items[:most], wrong=whole.wrong if most else None)
    return cut if whole is answer else replace(answer, estimate=cut)


def _ask(service: Service, route: str, document: dict[str, Any], limits: Limits) -> Any:
    """Return the service's answer. Its refusal is text, so the same checks run here to find the place."""
    try:
        return service.post(route, document)
    except InputError as refusal:
        if refusal.status == InputError.status:
            with suppress(TooLarge):
                operations.run(route, document, limits)
        raise


def tell_notes(inputs: Inputs) -> None:
    """Tell each new note once."""
    for note in [] if inputs.arguments.has("quiet") else dict.fromkeys(inputs.notes):
        tell(note)
    inputs.notes.clear()


def _service(arguments: Arguments) -> Service | None:
    numbers: dict[str, float] = {"timeout": TIMEOUT, "retries": RETRIES}
    for name in numbers:
        if (text := arguments.one(name)) is not None:
            if not text.replace(".", "", 1).isdecimal():
                raise InputError(pointer(name), say("not_a_number.from_zero", text=text))
            numbers[name] = float(text)
    url = arguments.one("url")
    return None if url is None else Service(url, None, numbers["timeout"], int(numbers["retries"]))
