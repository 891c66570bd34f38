"""Points in time and lengths of time, as requests give them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, TypeAlias

from pydantic import PlainValidator, WithJsonSchema

from fhat.wire.errors import InputError
from fhat.words import say

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
_DURATION = "^([1-9][0-9]{0,5})([smhdwy])$"
_LONGEST = timedelta(days=365_000)


def _time(sent: Any) -> datetime:
    """Return the time in UTC. A bare date is that day's start in UTC."""
    try:
        time = datetime.fromisoformat(sent.upper() + "T00:00Z" * (len(sent) == len("2026-01-31")))
        if time.tzinfo and 1970 <= time.astimezone(UTC).year < 9999:
            return time.astimezone(UTC)
    except (AttributeError, TypeError, ValueError, OverflowError):
        pass
    raise InputError("", say("time_invalid", sent=sent))


def _duration(sent: Any) -> timedelta:
    if not (isinstance(sent, str) and (found := re.fullmatch(_DURATION, sent))):
        raise InputError("", say("duration_invalid", sent=sent))
    return min(timedelta(seconds=int(found[1]) * _SECONDS[found[2]]), _LONGEST)


def seconds_in(duration: str) -> int:
    """Return the seconds in a duration that has been checked, such as `7d`."""
    return int(_duration(duration).total_seconds())


def _checked(sent: Any) -> Any:
    _duration(sent)
    return sent


Time: TypeAlias = Annotated[
    str,
    PlainValidator(lambda sent: _time(sent).isoformat()),
    WithJsonSchema({"type": "string", "examples": ["2026-01-31T14:00:00Z"]}),
]
Duration: TypeAlias = Annotated[
    str, PlainValidator(_checked), WithJsonSchema({"type": "string", "pattern": _DURATION})
]
Window: TypeAlias = Annotated[
    str,
    PlainValidator(lambda sent: sent if sent == "all" else _checked(sent)),
    WithJsonSchema({"type": "string", "pattern": f"^all$|{_DURATION}"}),
]
