"""The exit status of a process that native code ends.

OpenBLAS calls C's `exit(1)` when it cannot allocate, past all of Python's handlers. Here 1 is a verdict.
"""

import ctypes
import platform


def end_with(status: int) -> None:
    """Set the status of any later `exit`. C runs its exit handlers newest first, so the last call holds."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc["__cxa_atexit"](libc["_exit"], ctypes.c_void_p(status), None)
