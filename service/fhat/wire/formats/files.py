"""Tables on the caller's own machine: a file, a folder of Parquet files, or those that a pattern matches."""

import glob
import re
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from fhat.wire.compression import GZIP_MAGIC, gunzip
from fhat.wire.errors import InputError
from fhat.wire.formats import managed_tables, read_grid
from fhat.wire.formats.grid import Grid, Source
from fhat.wire.formats.parquet import PARQUET_MAGIC
from fhat.wire.formats.parts import joined_parts
from fhat.words import say

LOCAL_BYTES = 2**34
"""A user's own file may be larger than a request, since most of it may be text that is never sent."""
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
"""What a folder's name has for a missing value."""
_Parts = dict[Path, dict[str, str]]
"""The files of one table, in order, each with the columns that its folders give it."""


def parts_of(path: str) -> _Parts:
    """Return the Parquet files in a folder, or the files that a pattern matches."""
    root, is_folder = Path(path), Path(path).is_dir()
    if is_folder:
        path = str(Path(glob.escape(path), "**"))
    elif path == "-" or root.exists():
        return {}
    else:
        root = next((folder for folder in root.parents if glob.escape(str(folder)) == str(folder)), Path())
    files: dict[Path, Path] = {}
    for file in map(Path, glob.glob(path, recursive=True)):
        if file.is_file() and not any(map(_is_hidden, file.relative_to(root).parts)):
            # A link such as `latest` may lead to a part that is there by its own name too.
            real = file.resolve()
            if real not in files or real == root.resolve() / file.relative_to(root):
                files[real] = file
    parts = (file for file in files.values() if not is_folder or _is_parquet(file))
    return {
        file: _columns_of(file.relative_to(root).parts[:-1]) for file in sorted(parts, key=_in_counting_order)
    }


def _is_parquet(file: Path) -> bool:
    """Tell whether the file is named as Parquet or begins so. Hive gives its parts no ending."""
    if file.suffix == ".parquet":
        return True
    with suppress(OSError), file.open("rb") as opened:
        return not file.suffix and opened.read(len(PARQUET_MAGIC)) == PARQUET_MAGIC
    return False


def _in_counting_order(file: Path) -> list[str | int]:
    """Return a sort key by which part 2 comes before part 10."""
    pieces = re.split(r"([0-9]+)", str(file))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def _is_hidden(name: str) -> bool:
    """Tell whether the name begins as those of a writer's own files do, such as `_SUCCESS`."""
    return name.startswith(("_", ".")) and name != ".."


def _columns_of(folders: tuple[str, ...]) -> dict[str, str]:
    """Return the columns that folders named `key=value` give their files, as in Hive."""
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
    return {key: "" if value == _NO_VALUE else unquote(value) for key, value in pairs}


def read_file(path: str, source: Source) -> bytes:
    """Return the file's content, out of its gzip if it has one. The path `-` is standard input."""
    if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise source.error(say("nothing_piped"))
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    except IsADirectoryError:
        raise source.error(say("folder_empty")) from None
    except OSError as error:
        raise source.error(say("file_unreadable", cause=error.strerror)) from None
    is_parquet_file = path != "-" and data.startswith(PARQUET_MAGIC)
    if is_parquet_file and (refusal := managed_tables.refusal(Path(path))):
        raise source.error(refusal)
    try:
        return gunzip(data, source.limits) if data.startswith(GZIP_MAGIC) else data
    except InputError as error:
        raise source.error(error.flaws[0].message) from None


def read_table(path: str, source: Source) -> Grid:
    """Return the table at this path, which may be spread over several files."""
    if not (files := parts_of(path)):
        return read_grid(read_file(path, source), source)
    sources = {file: replace(source, name=str(file), system=None) for file in files}
    grids = [(read_grid(read_file(str(file), part), part), files[file]) for file, part in sources.items()]
    return joined_parts(grids, source)
