"""Making tables, and reading them as the service does."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from fhat.wire.errors import InputError
from fhat.wire.limits import Limits
from fhat.wire.tables import read_table_request


def parquet(columns, **options):
    """A Parquet file's bytes."""
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **options)
    return file.getvalue()


def document(scores, options=(), route="estimate", limits=None, **others):
    """The request that these tables make. A part that begins with a brace is JSON."""
    parts = {}
    for name, body in {"scores": scores, **others}.items():
        data = body.encode() if isinstance(body, str) else body
        parts[name] = (data, "application/json" if data.startswith(b"{") else "application/octet-stream")
    pairs = options.items() if isinstance(options, dict) else options
    return read_table_request(route, parts, pairs, limits or Limits())


def plain(value):
    """A document with lists in place of arrays."""
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    return value.tolist() if hasattr(value, "tolist") else value


def read(*arguments, **parts):
    """`document`, fit to compare with a literal. It leaves out the account of how the tables were read."""
    return {key: value for key, value in plain(document(*arguments, **parts)).items() if key != "input"}


def refusal(*arguments, kind=InputError, **parts):
    """Each fault of the error, by its place, its code and its parameters."""
    with pytest.raises(kind) as caught:
        document(*arguments, **parts)
    flaws = caught.value.flaws
    return "\n".join(
        f"{own.spot or own.pointer}: {own.message.code} {own.message.parameters}" for own in flaws
    )
