"""The one place where the command writes files. It writes all of them whole, or changes none.

New content goes to a temporary file beside its target, and takes the target's name only when everything
else has been written. An addition to a file is made under a lock, and is cut off again after a failure.
"""

import errno
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from io import FileIO
from pathlib import Path

from fhat.wire.errors import InputError, pointer
from fhat.words import say

_STDOUT, _STDERR = 1, 2
_DESCRIPTOR_FOLDERS = (Path("/dev/fd"), Path("/proc/self/fd"))
_FIXED_NAME = (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY)
"""How a system refuses to replace a file that it may still let us write, such as one mounted in Docker."""
_LOCKED_BYTE = 2**31 - 2
"""Windows keeps readers from a locked byte, so this one lies beyond the content."""


@dataclass(frozen=True)
class Output:
    """A file to write."""

    option: str
    """The option that named the file."""
    path: Path
    data: bytes
    is_addition: bool = False
    """Whether the data follows the file's content, on a line of its own, and does not replace it."""
    mend: Callable[[FileIO], None] | None = None
    """What is done to the locked file before an addition."""


def is_stream(path: Path) -> bool:
    """Tell whether the path leads to a pipe, a device or an open descriptor, which has nothing to lose."""
    try:
        status = path.stat()
    except OSError:
        return False
    is_stored = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
    return not is_stored or _descriptor(path) is not None


@contextmanager
def errors_of(option: str, path: Path) -> Iterator[None]:
    """Report a failure of the system as an error that names the option, the file and the cause."""
    try:
        yield
    except OSError as error:
        raise InputError(
            pointer(option), say("file_unwritable", path=path, cause=error.strerror or error)
        ) from None


def write_all(outputs: Sequence[Output]) -> None:
    """Write the outputs. If one fails, every file is left as it was, though a stream cannot be recalled."""
    streams = [output for output in outputs if is_stream(output.path)]
    additions = [output for output in outputs if output not in streams and output.is_addition]
    replacements = [output for output in outputs if output not in streams and not output.is_addition]
    # Each step is a context that undoes its work when an exception passes through it.
    with ExitStack() as steps:
        drafts = []
        for output in replacements:
            with errors_of(output.option, output.path):
                drafts.append(steps.enter_context(_draft(_target(output.path), output.data)))
        for output in streams:
            with errors_of(output.option, output.path):
                _send(output.path, output.data)
        for output in additions:
            with errors_of(output.option, output.path):
                steps.enter_context(_addition(output))
        for output, draft in zip(replacements, drafts, strict=True):
            with errors_of(output.option, output.path):
                steps.enter_context(_replacement(_target(output.path), draft, output.data))


def _target(path: Path) -> Path:
    """Return the file that the path's links lead to, and make its folder."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    return target


def _descriptor(path: Path) -> int | None:
    """Return the descriptor by which this process already writes to the path, as with /dev/stdout."""
    candidates = [_STDOUT, _STDERR]
    if path.parent in _DESCRIPTOR_FOLDERS and path.name.isdecimal():
        candidates.append(int(path.name))
    status = path.stat()
    for descriptor in candidates:
        with suppress(OSError):
            # Windows gives the number 0 to all its pipes and devices.
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None


def _send(path: Path, data: bytes) -> None:
    """Write to a stream. To open /dev/stdout anew would write over a log that it is redirected to."""
    descriptor = _descriptor(path)
    try:
        with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
            stream.write(data)
    except BrokenPipeError:
        if descriptor != _STDOUT:  # `| head` does not change a verdict.
            raise


def _store(file: FileIO, data: bytes) -> None:
    """Write all of the data, and wait for the disk, since a network drive may only then say it is full."""
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]
    try:
        os.fsync(file.fileno())
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some file systems have no such call.
            raise


@contextmanager
def _draft(target: Path, data: bytes) -> Iterator[Path | None]:
    """Yield a temporary file with the data, or None if the target's folder takes no new file."""
    if target.exists():
        target.open("r+b").close()  # A new name would get around a write protection.
    draft = target.with_name(f".fhat-{secrets.token_hex(8)}.tmp")
    try:
        file = FileIO(draft, "x")
    except OSError as error:
        if error.errno not in _FIXED_NAME or not target.exists():
            raise
        file = None
    if file is None:
        yield None
        return
    try:
        with file:
            if target.exists():
                _copy_permissions(target, draft)
            _store(file, data)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    """Copy the group, the owner, the mode and the access lists, as far as this user and the drive may."""
    status = source.stat()
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)
    with suppress(OSError):
        shutil.copystat(source, target)


@contextmanager
def _replacement(target: Path, draft: Path | None, data: bytes) -> Iterator[None]:
    """Give the draft the target's name. Where that cannot be done, write over the target itself."""
    earlier = target.read_bytes() if target.exists() else None
    try:
        if draft is None or not _rename(draft, target):
            _overwrite(target, data)
        yield
    except BaseException:
        with suppress(OSError):
            if earlier is None:
                target.unlink()
            else:
                _overwrite(target, earlier)
        raise


def _rename(draft: Path, target: Path) -> bool:
    """Rename the draft, and return False if the target must keep its name."""
    try:
        draft.replace(target)
    except OSError as error:
        if error.errno not in _FIXED_NAME or not target.exists():
            raise
        return False
    return True


def _overwrite(target: Path, data: bytes) -> None:
    """Write over a file without emptying it first, so that it keeps the space to take its content back."""
    with FileIO(target, "r+") as file:
        _store(file, data)
        file.truncate()


@contextmanager
def _addition(output: Output) -> Iterator[None]:
    """Add to a file that other jobs may share. They wait until this addition stands or has been cut off."""
    target = _target(output.path)
    is_new = not target.exists()
    with _locked(target) as file:
        if output.mend:
            output.mend(file)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(size - 1, 0))
        separator = b"" if file.read(1) in (b"", b"\n") else b"\n"
        try:
            _store(file, separator + output.data)
            yield
        except BaseException:
            with suppress(OSError):
                file.truncate(size)
                if is_new and not size:
                    if sys.platform == "win32":
                        file.close()  # Windows removes no file that is open.
                    target.unlink()
            raise


@contextmanager
def _locked(target: Path) -> Iterator[FileIO]:
    """Yield the file, open for reading and appending, once no other job has its lock."""
    while True:
        with FileIO(target, "a+") as file:
            _lock(file)
            # The job that had the lock may have failed, and removed the file that it had made.
            counts_links = target.parent.stat().st_nlink > 0
            if os.fstat(file.fileno()).st_nlink or not counts_links:
                yield file
                return


def _lock(file: FileIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        file.seek(_LOCKED_BYTE)
        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        with suppress(OSError):  # On a drive that has no locks, a single write still keeps lines apart.
            fcntl.flock(file, fcntl.LOCK_EX)
