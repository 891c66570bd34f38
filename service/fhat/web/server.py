"""The application on gunicorn."""

import gc
import ipaddress
import logging
import socket
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from wsgiref.types import WSGIApplication

from flask import request
from gunicorn import util
from gunicorn.app.base import BaseApplication
from pydantic import ValidationError

from fhat import __version__
from fhat.web import logs, worker
from fhat.web.app import create_app
from fhat.web.jobs import Job, Reply, reply_to
from fhat.web.lanes import Lanes
from fhat.web.metrics import Metrics
from fhat.web.processes import Spawner
from fhat.web.settings import Settings

_SPARE_THREADS = 16
"""Threads that no POST may keep, for the probes, `/metrics` and refusals."""
_IMPORTED_ON_DEMAND = ("scipy.optimize", "fhat.reports.html")
"""The modules to load before forking. Each new job process would load them again, and grow by them."""


class CannotStart(Exception):
    """The operator has to change a setting."""


def configure(options: Mapping[str, Any]) -> Settings:
    """Return the environment's settings, with `options` in their place where given."""
    try:
        return Settings(**options)
    except ValidationError as error:
        faults = (f"FHAT_{str(fault['loc'][0]).upper()}: {fault['msg']}." for fault in error.errors())
        raise CannotStart(" ".join(faults)) from None


def listen(settings: Settings) -> list[socket.socket]:
    """Bind the ports. gunicorn would retry for seconds, and then exit with the status of a failed model."""
    ports = {"--port": settings.port, "FHAT_METRICS_PORT": settings.metrics_port}
    return [_listener(settings.host, port, name) for name, port in ports.items() if port is not None]


def _listener(host: str, port: int, setting: str) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    takes_both = host == "::" and socket.has_dualstack_ipv6()
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=takes_both)
    except OSError as error:
        raise CannotStart(
            f"Cannot listen on {host} port {port}: {error.strerror}. Change --host or {setting}."
        ) from None


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings, listeners: Sequence[socket.socket], folder: Path) -> None:
        self.settings, self.metrics = settings, Metrics(settings, folder)
        self.host, self.port = listeners[0].getsockname()[:2]
        self.descriptors = [listener.detach() for listener in listeners]
        super().__init__()

    def load_config(self) -> None:
        config = {
            "bind": [f"fd://{descriptor}" for descriptor in self.descriptors],
            "workers": self.settings.workers,
            "worker_class": worker.Worker,
            "threads": self.settings.max_requests_in_flight + _SPARE_THREADS,
            "preload_app": True,
            "graceful_timeout": self.settings.shutdown_timeout_seconds,
            "keepalive": 75,  # Above the 60 s of common load balancers, which then close first.
            "limit_request_line": 8190,  # gunicorn's highest, since a table's options are in the query.
            "control_socket_disable": True,
            "logconfig_dict": logs.CONFIG,
            "proc_name": "fhat",
            "post_fork": lambda _arbiter, forked: self._start_lanes(forked.sockets),
            "when_ready": lambda _arbiter: self._announce(),
        }
        for name, value in config.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        app = create_app(self.settings, self.metrics, self._run)
        for name in _IMPORTED_ON_DEMAND:
            import_module(name)
        gc.freeze()  # Or each full collection would visit all the libraries' objects.
        return worker.honouring_close(app)

    def _start_lanes(self, listeners: Sequence[socket.socket]) -> None:
        self.lanes = Lanes(self.settings, Spawner(partial(reply_to, self.settings, self.metrics), listeners))

    def _run(self, job: Job) -> Reply:
        return self.lanes.run(job, request.environ["gunicorn.socket"].has_gone)

    def _announce(self) -> None:
        url = f"http://[{self.host}]:{self.port}" if ":" in self.host else f"http://{self.host}:{self.port}"
        logs.log.info(f"fhat {__version__} is ready. Try it at {url}/docs", extra={"fields": {"url": url}})
        if self.settings.api_token is None and not ipaddress.ip_address(self.host).is_loopback:
            logs.log.warning("FHAT_API_TOKEN is not set, so anyone who reaches this port may use it.")


def run(settings: Settings, listeners: Sequence[socket.socket], folder: Path) -> None:
    """Serve until SIGTERM or SIGINT. The workers share their metrics in `folder`."""
    util.write_error = worker.write_problem  # gunicorn has no setting for its HTML error page.
    logging.captureWarnings(True)
    _Server(settings, listeners, folder).run()
