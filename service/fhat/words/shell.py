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
    """Return the word in double quotes, the only ones that cmd.exe knows, if it needs them.

    By the C runtime's rules, backslashes count double before a quote. A quote is doubled, since cmd.exe
    would take one with a backslash for the end, and run what follows an ampersand.
    """
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)
    return '"' + doubled.replace('"', '""') + '"'
