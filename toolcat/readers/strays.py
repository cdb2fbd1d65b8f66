"""Tool definitions in places where no reader looks. Passing over them in silence would understate a catalog."""

from collections.abc import Iterator, Mapping

from toolcat.documents.parsing import Node
from toolcat.model import Defect, DefectKind, Json

_SNAPSHOT_KEYS = frozenset({"format_version", "server", "serverInfo", "instructions", "protocolVersion"})
_LISTING_KEYS = _SNAPSHOT_KEYS | {"tools", "nextCursor", "capabilities", "_meta"}


def hides_tool(value: Json) -> bool:
    """Whether there is a tool's schema anywhere inside."""
    pending = [value]
    while pending:
        current = pending.pop()
        if isinstance(current, dict):
            if _has_schema(current):
                return True
            # In a JSON Schema, `inputSchema` may be the name of a property.
            pending += [member for key, member in current.items() if key != "properties"]
        elif isinstance(current, list):
            pending += current
    return False


def strays(members: Mapping[str, Node]) -> Iterator[Defect]:
    """For members of an object that were not read."""
    for name, member in members.items():
        if hides_tool(member.value):
            cause = f"the tools under `{name}` were not read; put them in a list of tools"
            yield Defect(DefectKind.MALFORMED, cause, member.location)


def is_keyed_by_name(value: Json) -> bool:
    return isinstance(value, dict) and any(isinstance(each, dict) and _has_schema(each) for each in value.values())


def is_emptied_listing(value: Json) -> bool:
    if isinstance(value, dict) and "jsonrpc" in value:
        value = value.get("result")
    return isinstance(value, dict) and value.get("tools") == [] and value.keys() <= _LISTING_KEYS


def _has_schema(value: dict[str, Json]) -> bool:
    schema = value.get("inputSchema", value.get("input_schema"))
    return isinstance(schema, dict) and schema.get("type") == "object"
