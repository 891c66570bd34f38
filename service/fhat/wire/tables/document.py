"""The fields of a request, as they are gathered from tables and from the settings beside them."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from fhat.wire.errors import InputError, pointer
from fhat.wire.tables.rows import TableColumn
from fhat.words import say

Path: TypeAlias = tuple[str, ...]


class Document(dict[str, Any]):
    """The fields of a request, as `operations.run` takes them."""

    def put(self, path: Path, value: Any) -> None:
        """Set the field at `path`. Objects are merged, and nothing is replaced."""
        parent: Any = self
        for depth, step in enumerate(path[:-1], 1):
            parent = parent.setdefault(step, {})
            if not isinstance(parent, dict):
                raise InputError(pointer(*path[:depth]), say("not_an_object"))
        if path[-1] not in parent:
            parent[path[-1]] = value.without_file() if isinstance(value, TableColumn) else value
        elif isinstance(value, Mapping) and isinstance(parent[path[-1]], dict):
            for key, inner in value.items():
                self.put((*path, key), inner)
        else:
            raise InputError(pointer(*path), say("given_twice.table", field=path[-1]))
