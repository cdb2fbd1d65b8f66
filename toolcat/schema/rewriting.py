"""Changes every subschema of a schema, without changing the original."""

from collections.abc import Callable

from toolcat.model import Schema
from toolcat.schema.keywords import APPLICATORS, subschemas
from toolcat.schema.repetition import replaced


class Rewriter:
    """Applies `edit` innermost first. What schemas share in memory is rewritten once, and stays shared."""

    def __init__(self, edit: Callable[[Schema], Schema]) -> None:
        self._edit = edit
        # Holding the original keeps its id from being reused.
        self._done: dict[int, tuple[Schema, Schema]] = {}

    def rewrite(self, schema: Schema) -> Schema:
        """Return the edited schema, which is the same object if nothing changes."""
        if APPLICATORS.isdisjoint(schema):
            return self._edit(schema)
        if known := self._done.get(id(schema)):
            rewritten, _ = known
            return rewritten
        changes = [(keys, new) for keys, child in subschemas(schema) if (new := self.rewrite(child)) is not child]
        result = self._edit(replaced(schema, changes) if changes else schema)
        self._done[id(schema)] = result, schema
        return result


def without(schema: Schema, keyword: str) -> Schema:
    return {key: value for key, value in schema.items() if key != keyword}
