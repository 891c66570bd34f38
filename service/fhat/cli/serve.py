"""`fhat serve`."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import click


@click.command()
@click.option("--host", help="The address to listen on.  [default: FHAT_HOST, or 127.0.0.1]")
@click.option(
    "--port", type=click.IntRange(0, 65535), help="0 takes a free one.  [default: FHAT_PORT, or 8000]"
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    help="Worker processes.  [default: FHAT_WORKERS, or one per core up to 4]",
)
def serve(**options: str | int | None) -> None:
    """Run the HTTP service until it is interrupted.

    Limits, the token and other settings come from FHAT_* variables, which docs/operations.md lists.
    """
    if sys.platform == "win32":
        raise click.UsageError("The server needs Linux or macOS. On Windows, use WSL or the container.")
    master = os.getpid()
    folder = tempfile.mkdtemp(prefix="fhat-")
    # Libraries read these when they are imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The workers are the parallelism.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's own keeps memory for each thread.
    try:
        from fhat.web import server

        try:
            settings = server.configure({name: value for name, value in options.items() if value is not None})
            listeners = server.listen(settings)
        except server.CannotStart as error:
            raise click.UsageError(str(error)) from None
        server.run(settings, listeners, Path(folder))
    finally:
        if os.getpid() == master:  # A forked worker leaves through this block too.
            shutil.rmtree(folder, ignore_errors=True)
