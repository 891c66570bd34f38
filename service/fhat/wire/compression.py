"""gzip, within the limit on a body's size.

The standard `gzip` module takes an empty body and trailing zeros, and reads those and file names a byte
at a time: a minute or more for a body of the largest size. So this drives `zlib` itself.
"""

import zlib

from fhat.wire.errors import Unreadable
from fhat.wire.limits import Limits
from fhat.words import say

GZIP_MAGIC = b"\x1f\x8b"
_READ = 2**14
"""Bytes read at once. gzip expands up to about a thousandfold, so a step is at most 17 MiB over the limit."""
_MAX_MEMBERS = 100_000
"""The most members of a body. Empty ones add no size, but this many take a quarter of a second."""


def gunzip(data: bytes | bytearray | memoryview, limits: Limits) -> bytes:
    """Return `data` decompressed, also when it is several gzip files joined by `cat`."""
    view = memoryview(data)
    pieces = []
    size = 0
    at = 0
    for _ in range(_MAX_MEMBERS):
        member = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS)
        while not member.eof:
            if at >= len(view):
                raise Unreadable("", say("gzip_cut_short"))
            packed = view[at : at + _READ]
            try:
                pieces.append(member.decompress(packed))
            except zlib.error as error:
                raise Unreadable("", say("gzip_invalid", error=error)) from None
            at += len(packed) - len(member.unused_data)
            size += len(pieces[-1])
            limits.check_unpacked(size)
        if at == len(view):
            return b"".join(pieces)
    raise Unreadable("", say("gzip_members", max_members=_MAX_MEMBERS))
