"""`fhat label`, from its arguments to its exit status."""

import logging
import socket
import threading
import time
import webbrowser
from collections.abc import Mapping
from typing import Any

from werkzeug.serving import make_server

from fhat.cli import Exit, audit, destinations
from fhat.cli.arguments import Arguments
from fhat.cli.inputs import Inputs
from fhat.cli.label.images import Images
from fhat.cli.label.job import Job
from fhat.cli.label.page import Page
from fhat.cli.label.session import Session
from fhat.cli.messages import progress, tell
from fhat.cli.outputs import Report
from fhat.cli.run import local_limits, refusing, run, tell_notes
from fhat.wire.errors import InputError
from fhat.words import say
from fhat.words.front_ends import COMMAND, worded_for

_PRESENT_SECONDS = 5.0
"""A page that is open asks every second. After so long, it is not waited for to show it the report."""


def _listener(arguments: Arguments) -> socket.socket:
    host = arguments.one("host") or "127.0.0.1"
    port = arguments.one("port") or "0"
    try:
        return socket.create_server(
            (host, int(port)), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except (OSError, ValueError, OverflowError) as error:
        raise InputError("/port", say("cannot_listen", host=host, port=port, cause=error)) from None


def _serve(job: Job, arguments: Arguments) -> None:
    """Serve the page until the labelling is over, and those who are at it have seen that."""
    if "-" in job.inputs.arguments.inputs():
        raise InputError("", say("label_needs_files"))
    with _listener(arguments) as listener:
        with progress("Planning", arguments.has("quiet")):
            session = Session(job)
        tell_notes(job.inputs)
        images = Images.of(session.desk.work, arguments.one("images"), arguments.one("image_column"))
        page = Page(session, images, arguments.one("question") or "")
        host, port = listener.getsockname()[:2]
        logging.getLogger("werkzeug").setLevel(logging.ERROR)  # Its log of requests would have the token.
        server = make_server(host, port, page.app, threaded=True, fd=listener.fileno())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        url = f"http://{name}:{port}/?token={page.token}"
        for line in say("label_ready", url=url, path=job.list).text.splitlines():
            tell(line)
        if not arguments.has("no_browser"):
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        try:
            session.until_over()
            ended = time.monotonic()
            while any(
                time.monotonic() - min(seen, ended) < _PRESENT_SECONDS for seen in list(page.waiting.values())
            ):
                time.sleep(0.1)
        finally:
            server.shutdown()
    if session.error:
        raise session.error


@worded_for(COMMAND)
def label(given: Mapping[str, Any]) -> Exit:
    """Label until there is a verdict, and end as the command that gives it does."""
    if (limits := local_limits()) is None:
        return Exit.BAD_INPUT
    arguments, jobs = Arguments("label", given), list[Job]()

    def work() -> Exit:
        reports = [Report.parse(text).destination("gate") for text in arguments.all("report")]
        destinations.check(reports, arguments.inputs())  # Now, and not after the last label.
        day = audit.day_to_label(arguments)
        jobs.append(job := Job({**given, **(day.options if day else {})}, limits))
        _serve(job, arguments)
        if day:
            day.hand_in()
        judging = job.judging()
        return run(judging.route, judging.given)

    return refusing(work, lambda: jobs[0].inputs if jobs else Inputs(arguments, limits))
