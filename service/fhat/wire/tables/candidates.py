"""The tables of several models on the same items, as the `candidates` of a request."""

from collections.abc import Iterator, Mapping
from typing import Any

from fhat.wire.tables import join
from fhat.wire.tables.document import Document
from fhat.wire.tables.items import Items
from fhat.wire.tables.parts import PARTS
from fhat.words import say

_SLOTS = [slot for slot in PARTS["scores"] if slot.role in ("score", "decision")]


def is_choice(route: str, settings: Mapping[str, Any]) -> bool:
    """Tell whether a table's column `system` names candidates."""
    is_for_choice = any(map(settings.get, ("maximize", "minimize"))) or settings.get("review") == "search"
    return route == "choose" or (route == "plan" and is_for_choice)


def put_candidates(document: Document, batch: Items, tables: Mapping[str, Items]) -> None:
    """Give each candidate its model's columns, in the order of the batch, which is the first one's table."""
    for candidate, items in tables.items():
        for name in batch.groups:
            if name not in items.groups:
                raise items.grid.error(say("category_missing", name=name))
            columns = {slot.path: column for slot in _SLOTS if (column := items.column(slot, name))}
            if not columns:
                raise items.sheet.missing("score")
            within = () if name is None else ("categories", name)
            if items is batch:
                holder = document if name is None else document["categories"][name]
                for (field,) in columns:
                    del holder[field]
            else:
                places = join.match(batch, items, name)
                remedy = say("use_same_items")
                columns = {
                    path: join.aligned(column, places, batch, name, remedy)
                    for path, column in columns.items()
                }
            for path, column in columns.items():
                document.put(("candidates", candidate, *within, *path), column)


def with_each_model(document: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the request with each candidate as its model, or as it is if it has none."""
    for candidate in (document.get("candidates") or {"": {}}).values():
        known = document.get("categories", {})
        own = candidate.get("categories", {})
        categories = {name: known.get(name, {}) | own.get(name, {}) for name in known | own}
        yield {**document, **candidate, **({"categories": categories} if categories else {})}
