"""The parts of a call in a JSON record, whatever kind of log it is from."""

import json
import re
from typing import Final

from toolcat.model import Json, as_object
from toolcat.usage.log_fields import Call, fields_among

_CONTEXTS: Final = ("attributes", "_meta", "metadata", "meta", "headers", "context")
_NAMED_PARTS: Final = ("tool", "function", "conversation", "session", "thread", "server")
_GATEWAY_CALL: Final = re.compile(r"(?:^|[_/.:-])call_(?:read_)?tool$")
_GATEWAY_SEARCH: Final = re.compile(r"(?:^|[_/.:-])search_tools$")
_TOOL_NAME: Final = re.compile(r"[\w./:-]{1,200}")


class NotACallError(ValueError):
    """A record that should describe a call, but does not."""


def call_of(fields: dict[str, Json], path: str, line: int) -> Call:
    """Return the call that a flattened record describes. A part that it lacks is empty."""
    keys = fields_among(tuple(fields))
    time = next((fields[key] for key in keys.time if fields[key] not in (None, "")), None)
    tool, conversation = first_text(fields, keys.tool), first_text(fields, keys.conversation)
    return Call(tool, conversation, first_text(fields, keys.server), time, line, path)


def is_gateway_call(name: str) -> bool:
    """Whether a name is that of `call_tool` or `call_read_tool`, with which `serve` runs any other tool."""
    return name.endswith("_tool") and bool(_GATEWAY_CALL.search(name))


def is_gateway_tool(name: str) -> bool:
    """Whether a name is that of a tool which `serve` or the loader offers in place of the catalog's."""
    return is_gateway_call(name) or bool(_GATEWAY_SEARCH.search(name))


def unwrapped(call: Call, arguments: Json) -> Call:
    """Return the call that a call of `call_tool` stands for, and any other call as it is."""
    if not is_gateway_call(call.tool):
        return call
    name = text_of(as_object(decoded(arguments)).get("name"))
    # An unknown name is printed, so text that a model put here by mistake must not pass for one.
    return call._replace(tool=name, server="", through=call.tool) if _TOOL_NAME.fullmatch(name) else call


def is_built_in(name: str) -> bool:
    """Whether a name in Claude Code's logs is one of its own tools. Those of servers begin with `mcp__`."""
    return name[:1].isupper() and name.isalnum()


def flattened(record: dict[str, Json]) -> dict[str, Json]:
    """Return a record with the fields of its known nested objects brought to the top, where its own fields win."""
    fields = record
    for key, value in record.items():
        if type(value) is dict:
            if key in _CONTEXTS:
                fields = value | fields
            elif key in _NAMED_PARTS:
                fields = {f"{key}.{part}": each for part, each in value.items()} | fields
    return fields


def decoded(value: Json) -> Json:
    """Return the value that a text holds as JSON, or None if it holds none. Other values are returned as they are."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return None


def objects_in(value: Json) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def first_text(record: dict[str, Json], keys: tuple[str, ...]) -> str:
    for key in keys:
        if text := text_of(record.get(key)):
            return text
    return ""


def text_of(value: Json) -> str:
    if isinstance(value, str):
        return value.strip()
    return str(value) if type(value) in (int, float) else ""
