"""The routes, and what happens around every request."""

import hashlib
import hmac
import re
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial

from flask import Flask, Response, g, redirect, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import HTTPException, InternalServerError, Unauthorized

from fhat import operations
from fhat.web import contract, explorer, problems
from fhat.web.jobs import Job, Reply, reply_to
from fhat.web.logs import log
from fhat.web.metrics import EXPOSITION, Metrics
from fhat.web.settings import Settings
from fhat.web.uploads import Uploads
from fhat.wire.errors import InputError
from fhat.wire.limits import is_slight
from fhat.wire.openapi import HTML, JSON
from fhat.words import front_ends

_REQUEST_ID = re.compile(r"[\w.:=+/-]{1,128}", re.ASCII)
"""A request's id: a UUID, base64 or a load balancer's trace id, but nothing that could forge a log line."""
_POLLED = ("/healthz", "/readyz", "/metrics")


def create_app(settings: Settings, metrics: Metrics, run: Callable[[Job], Reply] | None = None) -> Flask:
    """Return the WSGI application. `run` has a job done elsewhere than in its request's own thread."""
    app = Flask("fhat", static_folder=None)
    app.url_map.strict_slashes = False
    uploads = Uploads(settings)
    run = run or partial(reply_to, settings, metrics)
    openapi = cache(contract.openapi_yaml)

    def answer(route: str) -> Response:
        _authorize(settings)
        front_end = _front_end()
        wants_page = request.accept_mimetypes.best_match((JSON, HTML)) == HTML
        with front_ends.worded_for(front_end), ExitStack() as held:
            sent = uploads.receive(request, held)
            reply = run(Job(route, sent, is_slight(sent.body), front_end, wants_page, g.request_id))
        return Response(reply.body, reply.status, {"Vary": "Accept"}, content_type=reply.media_type)

    def scrape() -> Response:
        if request.environ["SERVER_PORT"] != str(settings.metrics_port):  # The socket's, whatever Host says.
            _authorize(settings)
        return Response(metrics.exposition(), content_type=EXPOSITION)

    for name, route in operations.ROUTES.items():
        route.request.model_rebuild()
        app.add_url_rule(f"/v1/{name}", name, partial(answer, name), methods=["POST"])
    app.add_url_rule("/metrics", "metrics", scrape)
    app.add_url_rule("/healthz", "healthz", _alive)
    app.add_url_rule("/readyz", "readyz", _alive)
    app.add_url_rule("/openapi.yaml", "openapi", lambda: Response(openapi(), mimetype="application/yaml"))
    app.add_url_rule("/", "home", lambda: redirect("/docs"))
    app.register_blueprint(explorer.blueprint)
    app.register_error_handler(InputError, problems.of_input)
    app.register_error_handler(HTTPException, problems.of_http)
    app.register_error_handler(Exception, _internal_error)
    app.before_request(_begin)
    app.after_request(partial(_finish, metrics))
    return app


def _alive() -> Response:
    """Answer a probe. Workers start loaded, so one that answers is ready. A busy one queues or says 503."""
    return Response(b'{"status":"ok"}', content_type=JSON)


def _authorize(settings: Settings) -> None:
    if settings.api_token is None:
        return
    scheme, _, sent = request.headers.get("Authorization", "").partition(" ")
    token = settings.api_token.get_secret_value().encode()
    # Digests have one length, so the time taken says nothing about the token's.
    digests = [hashlib.sha256(secret).digest() for secret in (sent.strip().encode("latin-1"), token)]
    if not hmac.compare_digest(*digests) or scheme.lower() != "bearer":
        raise Unauthorized(
            "Send the header `Authorization: Bearer TOKEN`, with the service's FHAT_API_TOKEN.",
            www_authenticate=WWWAuthenticate("bearer"),
        )


def _front_end() -> front_ends.Json:
    """Return the front end that the client names, or else the one that its kind of body belongs to."""
    usual = front_ends.JSON if request.mimetype == JSON and not request.args else front_ends.TABLES
    return front_ends.BY_NAME.get(request.headers.get(front_ends.HEADER, ""), usual)


def _internal_error(error: Exception) -> Response:
    return problems.of_http(InternalServerError(problems.logged(error, g.request_id)))


def _begin() -> None:
    sent = request.headers.get("X-Request-ID", "")
    g.request_id = sent if _REQUEST_ID.fullmatch(sent) else uuid.uuid4().hex
    g.started = time.perf_counter()


def _finish(metrics: Metrics, response: Response) -> Response:
    seconds = time.perf_counter() - g.started
    status = response.status_code
    route = "/docs" if request.blueprint else request.url_rule.rule if request.url_rule else "other"
    response.headers["X-Request-ID"] = g.request_id
    response.headers["X-Content-Type-Options"] = "nosniff"
    if status >= 400 and status != 422:
        response.headers["Connection"] = "close"  # The body may be unread.
    metrics.count_request(route, status, seconds)
    if status >= 400 or route not in _POLLED:
        fields = {
            "request_id": g.request_id,
            "method": request.method,
            "route": route,
            "status": status,
            "seconds": round(seconds, 4),
            "request_bytes": request.content_length,
            "response_bytes": response.content_length,
        }
        log.info("request", extra={"fields": fields})
    return response
