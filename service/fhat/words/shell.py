"""Commands as a user's shell takes them."""

import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = re.compile(r"[\w@+=:./\\-]+")


def command_line(words: Iterable[str]) -> str:
    """Return the words, quoted so that they can be pasted into this system's shell."""
    return " ".join(map(_for_windows, words)) if sys.platform == "win32" else shlex.join(words)


def _for_windows(word: str) -> str:
    """cmd.exe knows only double quotes. Backslashes count double before one, by the C runtime's rules."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)
    return '"' + doubled.replace('"', '\\"') + '"'
