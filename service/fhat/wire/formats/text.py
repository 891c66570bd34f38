"""Bytes as text. Every file that holds text passes through here, and loses its byte-order mark here."""

import math
import re

import charset_normalizer

from fhat.wire.errors import Unreadable
from fhat.wire.formats.grid import Source
from fhat.words import say, shown

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_WITH_MARK = re.compile(r"[-_]sig$", re.IGNORECASE)
"""Python's name for UTF-8 with a byte-order mark ends so. The library drops a mark anyway."""


def decode(data: bytes, source: Source) -> str:
    """Return the text in `data`, decoded by its byte-order mark, else as UTF-8, else as Windows-1252."""
    encoding = source.layout.encoding
    allowed = [_WITH_MARK.sub("", encoding)] if encoding else _ENCODINGS
    # With no limit on how messy text may look, the first encoding that decodes it all wins.
    match = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=allowed, preemptive_behaviour=False
    ).best()
    if match is None:
        tried = shown(encoding) if encoding else "UTF-8, UTF-16 or Windows-1252"
        raise source.error(say("not_text", tried=tried), Unreadable)
    if match.encoding == "cp1252" and not encoding:
        source.note(say("windows_encoding"))
    return str(match)
