"""Tables on the caller's own machine: a file, a folder of Parquet files, or those that a pattern matches."""

import glob
import re
import sys
from collections.abc import Iterator, Sequence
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
    root = Path(path)
    if root.is_dir():
        found = list(_parquet_files(root, [root.resolve()]))
    elif path == "-" or root.exists():
        return {}
    else:
        found = list(map(Path, glob.glob(path, recursive=True)))
        root = next((folder for folder in root.parents if glob.escape(str(folder)) == str(folder)), Path())
    visible = [
        file for file in found if file.is_file() and not any(map(_is_hidden, file.relative_to(root).parts))
    ]
    files = sorted(_without_aliases(visible, root), key=_in_counting_order)
    return {file: _columns_of(file.relative_to(root).parts[:-1]) for file in files}


def _without_aliases(files: Sequence[Path], root: Path) -> list[Path]:
    """Return the files without those that are reached by a link, and by their own names too."""
    real = {file: file.resolve() for file in files}
    base = root.resolve()
    own = {base / file.relative_to(root) for file in files}
    return [file for file in files if real[file] == base / file.relative_to(root) or real[file] not in own]


def _parquet_files(folder: Path, walked: list[Path]) -> Iterator[Path]:
    """Yield the files below the folder. `walked` has the real paths of the table's folders so far.

    A link to a partition is followed. One such as `latest`, which leads back into the table, is not. Any
    other may or may not be part of it.
    """
    for entry in sorted(folder.glob("[!._]*"), key=lambda entry: "=" not in entry.name):
        if not entry.is_dir():
            yield from filter(_is_parquet, [entry])
            continue
        if entry.is_symlink():
            real = entry.resolve()
            if any(real.is_relative_to(known) or known.is_relative_to(real) for known in walked):
                continue
            if "=" not in entry.name:
                raise InputError("", say("folder_linked", path=entry))
            walked.append(real)
        yield from _parquet_files(entry, walked)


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
