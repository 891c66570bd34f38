"""`functools.cached_property`, as it is from Python 3.12.

That of Python 3.11 holds one lock for all instances of a class while it computes. A request that waited for
its lane in there would stop the very request that has the lane.
"""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

__all__ = ["cached_property"]

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property  # noqa: TID251
else:

    class cached_property:
        """The first use leaves the value on the instance, where later ones find it."""

        def __init__(self, function: Callable[[Any], Any]) -> None:
            self._function, self.__doc__ = function, function.__doc__

        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self._function.__name__] = self._function(instance)
            return value
