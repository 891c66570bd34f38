"""A work list as tasks for Label Studio."""

import json
from pathlib import Path
from typing import Any
from xml.sax.saxutils import quoteattr

from fhat.cli import spelling
from fhat.cli.hotkeys import hotkeys
from fhat.cli.work_list import WorkList
from fhat.reports import plain
from fhat.wire.formats.label_studio import CONTROL, KEYS, ORDER, field_names

ENDING = ".json"
_ITEM = "item"
"""The name of the tag that the choices are about."""


def export_of(tasks: Path) -> Path:
    """Return the path under which the next command expects the export of these tasks."""
    return tasks.with_name(f"{tasks.stem}-export{ENDING}")


def _fields(work: WorkList) -> dict[str, list[Any]]:
    keys = {
        KEYS[role]: cells for role, cells in zip(work.roles, work.spelt_keys(spelling.for_tasks), strict=True)
    }
    names = field_names(name for name, _ in work.shown)
    shown = {name: cells for name, (_, cells) in zip(names, work.shown, strict=True)}
    return {**keys, ORDER: list(range(1, len(work.labels) + 1)), **shown}


def as_tasks(work: WorkList) -> bytes:
    """Return the list as JSON, with a task per row. A label already there is the task's annotation."""
    fields, lines = _fields(work), []
    for row, label in enumerate(work.spelt_column(spelling.for_tasks)):
        task: dict[str, Any] = {"data": {name: cells[row] for name, cells in fields.items()}}
        if label:
            result = {
                "from_name": CONTROL,
                "to_name": _ITEM,
                "type": "choices",
                "value": {"choices": [label]},
            }
            task["annotations"] = [{"result": [result]}]
        lines.append(json.dumps(task, ensure_ascii=False))
    return ("[\n" + ",\n".join(lines) + "\n]\n").encode()


def labelling_config(work: WorkList) -> str:
    """Return the config that Label Studio needs to show the tasks, on one line."""
    key, *others = (name for name in _fields(work) if name != ORDER)
    tags = [f'<Text name="{_ITEM}" value="${key}"/>']
    for name in others:
        title = "category" if name == KEYS["category"] else name
        tags.append(f'<Header value="{title}"/><Text name="show_{name}" value="${name}"/>')
    keys = hotkeys(work.choices, work.skip)
    choices = ""
    for label, stored in work.spelt_labels(spelling.for_tasks).items():
        # Label Studio reads $name as a field of the task, wherever it stands. A wide sign looks alike.
        caption = stored.replace("$", "＄")
        if label == work.skip != "skip":
            caption = f"{stored} (cannot tell)"
        choices += _choice(caption, stored, keys.get(label))
    tags.append(f'<Choices name="{CONTROL}" toName="{_ITEM}" required="true">{choices}</Choices>')
    return f"<View>{''.join(tags)}</View>"


def _choice(caption: str, stored: str, key: str | None) -> str:
    """Return the tag of a choice for which a labeller sees `caption`, and an export has `stored`."""
    attributes = {"value": caption, "alias": None if stored == caption else stored, "hotkey": key}
    return f"<Choice {' '.join(f'{name}={_quoted(text)}' for name, text in attributes.items() if text)}/>"


def _quoted(text: str) -> str:
    """Return an XML attribute's value that stays the same when it is printed as a message."""
    if plain(text) == text:
        return quoteattr(text)
    return '"' + "".join(f"&#{ord(character)};" for character in text) + '"'
