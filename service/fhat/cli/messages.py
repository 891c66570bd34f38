"""Standard error: faults in the terms of the command line, notes, and progress."""

import itertools
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fhat.cli.arguments import STORED, name_of
from fhat.cli.inputs import Inputs
from fhat.reports import plain
from fhat.wire.errors import InputError, path_of
from fhat.wire.tables.request import TABLE_PARTS
from fhat.words import shown
from fhat.words.front_ends import INNER_FIELDS
from fhat.words.shell import command_line

_NOUNS = {"systems": "system", "candidates": "candidate", "categories": "category"}
_ON_A_TERMINAL = (1.0, 0.2)
"""Seconds to the first sign of life, and between signs. A quick command shows none."""
_IN_A_LOG = (3.0, 15.0)
"""Seconds to the first sign of life, and between signs, where each is a line that stays."""


def tell(text: str) -> None:
    """Print one line on standard error. It may hold a user's text, which must not steer the terminal."""
    print(plain(text), file=sys.stderr, flush=True)


def explained(error: InputError, inputs: Inputs) -> list[str]:
    """Return a line for each fault, which begins with the file or the option to change."""
    lines = []
    for flaw in error.flaws:
        place = flaw.spot or _place(flaw.pointer, inputs)
        detail = flaw.sentence()
        lines.append(f"{place}: {detail}" if place else detail)
        if flaw.options and sys.argv[1:2] != ["audit"]:  # That takes them from its policy file.
            more = (
                word
                for name, value in flaw.options.items()
                for word in (inputs.arguments.options[name].flag, value)
            )
            lines[-1] += f" That is: {command_line(['fhat', *sys.argv[1:], *more])}"
    return lines


def _place(at: str, inputs: Inputs) -> str:
    steps, arguments = path_of(at), inputs.arguments
    if not steps:
        return ""
    if steps[0] == "policy" and len(arguments.all("policy")) + arguments.has("no_policy") > 1:
        return "--policy"
    if steps[0] == "policy" or _holds(inputs.from_policy, steps):
        keys = steps[steps[0] == "policy" :]
        return str(arguments.policy()) + (f", key {'.'.join(keys)}" if keys else "")
    within = []
    while len(steps) > 1 and steps[0] in _NOUNS:
        within.append(f"{_NOUNS[steps[0]]} {shown(steps[1])}")
        steps = steps[2:]
    if ".".join(steps) in INNER_FIELDS.values() and (inputs.request_file is None or arguments.has(steps[0])):
        steps = ["_".join(steps)]
    name = steps[0] if steps else ""
    if name in STORED and len(arguments.all(name)) == 1:
        return ", ".join([name_of(arguments.all(name)[0]), *within])
    if _holds(inputs.from_policy, steps[:1]) and steps:
        return f"{arguments.policy()}, key {name}"
    if inputs.request_file is not None and not arguments.has(name):
        return f"{inputs.request_file}, at {at}"
    if name in TABLE_PARTS and len(arguments.all(name)) == 1 and steps[1:]:
        return ", ".join([name_of(arguments.all(name)[0]), *within])
    if name in arguments.options:
        return ", ".join([" ".join([arguments.options[name].flag, *steps[1:2]]), *within])
    return ", ".join(within)


def _holds(settings: object, steps: list[str]) -> bool:
    for step in steps:
        if not isinstance(settings, dict) or step not in settings:
            return False
        settings = settings[step]
    return True


@contextmanager
def progress(doing: str, quiet: bool) -> Iterator[None]:
    """Show signs of life during long work: a turning line on a terminal, or now and then a line in a log."""
    done = threading.Event()
    started = time.monotonic()
    is_terminal = sys.stderr.isatty()

    def show() -> None:
        first, later = _ON_A_TERMINAL if is_terminal else _IN_A_LOG
        line = ""
        for frame in itertools.cycle("|/-\\"):
            if done.wait(later if line else first):
                break
            line = f"{doing} ({time.monotonic() - started:.0f} s)"
            print(f"\r{frame} {line}" if is_terminal else line + "\n", end="", file=sys.stderr, flush=True)
        if line and is_terminal:
            print("\r" + " " * (len(line) + 2), end="\r", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show, daemon=True)
    if quiet:
        done.set()
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
