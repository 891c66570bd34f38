"""The `fhat` command. Nothing heavy is imported until a command runs."""

import enum
import io
import os
import sys
import traceback
from typing import NoReturn

from fhat.cli.native_exit import end_with


class Exit(enum.IntEnum):
    """The exit statuses."""

    DONE = 0
    FAIL = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    ERROR = 4
    INTERRUPTED = 130


class _WithoutPandas:
    """An import hook that hides pandas.

    pyarrow has no switch against importing it, which would slow every command that reads a table.
    """

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("fhat does not use pandas", name=name)


def main() -> NoReturn:
    """Run the command in `sys.argv`. Python and click end a crash with 1, which here is a verdict."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if "pandas" not in sys.modules:
        sys.meta_path.insert(0, _WithoutPandas())
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # The server's workers have statuses of their own, and a caller that captures the output goes on.
    is_program = sys.stdout is sys.__stdout__ and sys.argv[1:2] != ["serve"]
    status: int = Exit.ERROR
    if is_program:
        end_with(status)
    try:
        status = _dispatch()
    except KeyboardInterrupt:
        status = Exit.INTERRUPTED
    except Exception:
        try:
            traceback.print_exc()
            print("Error: fhat itself failed. This says nothing about the model.", file=sys.stderr)
        finally:
            sys.exit(Exit.ERROR)
    if is_program:
        end_with(status)
    sys.exit(status)


def _dispatch() -> int:
    import click

    from fhat.cli.commands import fhat

    try:
        return int(fhat.main(prog_name="fhat", standalone_mode=False) or Exit.DONE)
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
    except click.Abort:
        return Exit.INTERRUPTED
    except SystemExit as exit:
        if exit.code != Exit.FAIL:
            raise
        # click ends with 1 when the reader has gone. Help may go unread, and an answer's status is unknown.
        return Exit.DONE if {"--help", "-h", "--version"} & set(sys.argv) else Exit.ERROR
