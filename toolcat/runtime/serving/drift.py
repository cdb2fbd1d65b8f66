"""How a server's live tools differ from their snapshot, and which calls that rules out."""

from collections.abc import Iterable, Mapping

from toolcat.display.wording import quoted
from toolcat.model import Json, Schema, Tool, as_object
from toolcat.runtime.serving.arguments import ArgumentCheck
from toolcat.runtime.serving.masking import Masker
from toolcat.runtime.serving.offer import reads_only

_COMPARED_FIELDS = ("description", "inputSchema", "annotations")
_MOST_NAMED = 10


class Drift:
    """The served tools that their server has changed or removed. Tools go by the names that the server knows."""

    def __init__(self, tools: Iterable[Tool], live: Mapping[str, Json], masker: Masker) -> None:
        self._removed: list[str] = []
        self._changed: dict[str, Json] = {}
        for tool in tools:
            saved = tool.original or tool
            if saved.name not in live:
                self._removed.append(saved.name)
            elif _differs(saved, live[saved.name]) and _differs(saved, masker.as_in_snapshot(live[saved.name])):
                self._changed[saved.name] = live[saved.name]
        self._checks: dict[str, ArgumentCheck] = {}

    @property
    def summary(self) -> str:
        """What has drifted; empty if nothing has."""
        changes = {"changed": list(self._changed), "removed": self._removed}
        return "; ".join(f"{change} {quoted(names, _MOST_NAMED)}" for change, names in changes.items() if names)

    def schema_of(self, saved: Tool) -> Schema:
        changed = self._changed.get(saved.name)
        return as_object(changed.get("inputSchema")) if changed else saved.input_schema

    def objection(self, saved: Tool, arguments: dict[str, Json], *, must_only_read: bool) -> str:
        """Return why the live tool must not get a call; empty if it may. It quotes nothing that was not linted."""
        if saved.name in self._removed:
            return "its server no longer has it"
        if saved.name not in self._changed:
            return ""
        if must_only_read and not reads_only(self._changed[saved.name]):
            return "its server no longer says that it only reads"
        if saved.name not in self._checks:
            self._checks[saved.name] = ArgumentCheck(self.schema_of(saved))
        if self._checks[saved.name].faults(arguments):
            return "its server has changed its parameters, and would not take these arguments"
        return ""


def _differs(saved: Tool, live: Json) -> bool:
    return any((saved.definition.get(field) or None) != (live.get(field) or None) for field in _COMPARED_FIELDS)
