"""The labelling page, and the few requests that it makes. Each needs the token."""

import hmac
import secrets
import time
from pathlib import Path
from typing import Any

from flask import Flask, Response, abort, render_template, request, send_file

from fhat import reports
from fhat.cli.hotkeys import hotkeys
from fhat.cli.label.desk import Task
from fhat.cli.label.images import Images
from fhat.cli.label.session import Session
from fhat.wire.errors import InputError

_MOST_BYTES = 2**20
"""The size limit of an answer, which names at most an item's categories."""
_POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src 'self' data:; "
    "connect-src 'self'"
)


class Page:
    """The labelling page of one session. `app` is its WSGI application."""

    def __init__(self, session: Session, images: Images | None, question: str) -> None:
        self._session, self._desk, self._images = session, session.desk, images
        self._question = question
        self.token = secrets.token_urlsafe(24)
        self.waiting: dict[str, float] = {}
        """When each labeller who has not yet seen the end last asked."""
        self.app = Flask(__name__, static_folder=None, template_folder=str(Path(__file__).parent))
        self.app.config["MAX_CONTENT_LENGTH"] = _MOST_BYTES
        self.app.before_request(self._authorize)
        self.app.after_request(_private)
        self.app.add_url_rule("/", view_func=self._page)
        self.app.add_url_rule("/report", view_func=self._report)
        self.app.add_url_rule("/image", view_func=self._image)
        self.app.add_url_rule(
            "/<any(state, answer, undo, extend, end):action>", view_func=self._act, methods=["POST"]
        )

    def _authorize(self) -> None:
        if not hmac.compare_digest(request.args.get("token", "").encode(), self.token.encode()):
            abort(403, "Open the whole address that fhat label printed.")

    def _page(self) -> Response:
        nonce = secrets.token_urlsafe(16)
        return Response(
            render_template("page.html", nonce=nonce),
            headers={"Content-Security-Policy": _POLICY.format(nonce)},
        )

    def _report(self) -> str:
        if not (self._session.is_over and self._session.answer is not None):
            abort(404)
        self.waiting.pop(request.args.get("labeller", ""), None)
        return reports.render(self._session.answer, "html")

    def _image(self) -> Response:
        task = self._desk.tasks.get(request.args.get("item", ""))
        if not (task and self._images and (path := self._images.path(self._desk.work, task.rows[0]))):
            abort(404)
        return send_file(path, download_name=f"item{path.suffix}")

    def _act(self, action: str) -> dict[str, Any]:
        sent = request.get_json()
        session = self._session
        note = ""
        if not (isinstance(sent, dict) and isinstance(labeller := sent.get("labeller"), str)):
            abort(400)
        try:
            if action == "answer":
                note = self._answer(labeller, sent.get("item"), sent.get("labels"))
            elif action == "undo":
                self._desk.undo(labeller)
            elif action != "state" and self._phase(None) == "list_done":
                (session.wants_more if action == "extend" else session.wants_end).set()
        except InputError as error:
            session.error = error
        return self._state(labeller) | {"note": note}

    def _answer(self, labeller: str, key: Any, labels: Any) -> str:
        work = self._desk.work
        task = self._desk.tasks.get(key) if isinstance(key, str) else None
        if not (task and isinstance(labels, list) and len(labels) == len(task.rows)):
            abort(400)
        if not all(label in (*work.choices, work.skip) for label in labels):
            abort(400)
        return (
            "" if self._desk.answer(labeller, key, labels) else "That answer was not needed, and is not kept."
        )

    def _phase(self, task: Task | None) -> str:
        session = self._session
        if session.error or session.is_over:
            return "failed" if session.error or session.answer is None else "over"
        is_settled = session.checked == self._desk.version and not session.wants_more.is_set()
        return (
            "item"
            if task
            else "list_done"
            if is_settled and session.desk.is_complete and session.job.may_grow
            else "wait"
        )

    def _state(self, labeller: str) -> dict[str, Any]:
        """Return all that the page shows. Nothing in it tells of the model."""
        desk = self._desk
        task = desk.next_for(labeller) if desk.is_open else None
        self.waiting[labeller] = time.monotonic()
        phase = self._phase(task)
        if phase == "failed":
            del self.waiting[labeller]
        return {
            "phase": phase,
            "done": desk.done,
            "remaining": self._session.remaining,
            "can_undo": desk.can_undo(labeller),
            "item": self._item(task) if task else None,
        }

    def _item(self, task: Task) -> dict[str, Any]:
        work, images = self._desk.work, self._images
        names = [list(work.keys.values())[1][0][row] for row in task.rows] if len(work.keys) > 1 else []
        # With several categories, each has the same key on every item, and that marks it as a yes.
        offered = list(dict.fromkeys(list(work.keys.values())[1][0])) if len(names) > 1 else work.choices
        keys = hotkeys(sorted(offered) if len(names) > 1 else offered, work.skip)
        hidden = images and images.column
        return {
            "key": task.key,
            "columns": [(name, cells[task.rows[0]]) for name, cells in work.shown if name != hidden],
            "question": self._question,
            "has_image": images is not None,
            "categories": [(name, keys.get(name)) for name in names],
            "choices": [(name, keys.get(name)) for name in work.choices],
            "skip": (work.skip, keys.get(work.skip)),
        }


def _private(response: Response) -> Response:
    """Forbid caching and referrers, since the address holds the token and the answers hold people's texts."""
    response.headers.update(
        {"Referrer-Policy": "no-referrer", "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
    )
    return response
