"""The keys of the choices in Label Studio. Left to itself it counts from 1, so that 7 would choose 6."""

import re
from collections.abc import Sequence

_DIGITS = "1234567890"
_LETTERS = "qwetasdfgzxcvbyiopjklnm"
"""The letters that Label Studio hands out to choices. It keeps the others for its own commands."""
_SKIP_KEY = "s"
_NUMBERED = re.compile(r"(?!-\d)\D*(\d)\D*", re.ASCII)
"""A name with a single digit, such as LABEL_7 or 5 stars. The digit of -1 does not stand for it."""


def hotkeys(choices: Sequence[str], skip: str) -> dict[str, str]:
    """Return the key of each choice and of `skip`, for as long as there are keys.

    A digit or a letter chooses the class of that name. Where classes are numbered, the others get letters.
    """
    wishes = [
        (name.lower(), name) for name in choices if len(name) == 1 and name.lower() in _DIGITS + _LETTERS
    ]
    wishes += [(match[1], name) for name in choices if (match := _NUMBERED.fullmatch(name))]
    wishes.append((_SKIP_KEY, skip))
    keys: dict[str, str] = {}
    for key, name in wishes:
        if name not in keys and key not in keys.values():
            keys[name] = key
    are_numbered = any(character in _DIGITS for name in choices for character in name)
    spare = [key for key in (_LETTERS if are_numbered else _DIGITS + _LETTERS) if key not in keys.values()]
    waiting = [name for name in (*choices, skip) if name not in keys]
    return keys | dict(zip(waiting, spare, strict=False))
