"""The entries of OpenAI, Anthropic, Gemini and Bedrock tool lists, brought into MCP's shape."""

from collections.abc import Iterator
from typing import NamedTuple

from toolcat.documents.parsing import Node
from toolcat.model import Json, Key, Origin
from toolcat.readers.gemini_schema import is_gemini_schema, to_json_schema

_DECLARATIONS = ("functionDeclarations", "function_declarations")
_JSON_PARAMETERS = ("parametersJsonSchema", "parameters_json_schema")
_RESPELLED = {
    **dict.fromkeys(("parameters", *_JSON_PARAMETERS), "inputSchema"),
    **dict.fromkeys(("output_schema", "response", "responseJsonSchema", "response_json_schema"), "outputSchema"),
}
_FUNCTION_KEYS = frozenset(
    {"type", "name", "description", "strict", "defer_loading", "allowed_callers", "async", "behavior", *_RESPELLED}
)
_BUILT_IN_KEYS = frozenset(
    "cachepoint systemtool googlesearch googlesearchretrieval googlemaps codeexecution urlcontext computeruse "  # noqa: SIM905
    "filesearch retrieval enterprisewebsearch mcpservers".split()
)


class ListedTool(NamedTuple):
    """One tool of a list. `value` is in MCP's shape if it is an object at all."""

    value: Json
    origin: Origin
    format: str
    certain: bool = False
    """Whether its shape alone shows that the file is a catalog."""
    namespace: str = ""
    namespace_description: str = ""


def is_provider_entry(value: Json) -> bool:
    """Whether this is a function, or a holder of functions, in a shape other than MCP's."""
    if not isinstance(value, dict) or "inputSchema" in value or "input_schema" in value:
        return False
    if any(value.get(key) is not None for key in ("toolSpec", *_DECLARATIONS, *_JSON_PARAMETERS)):
        return True
    kind = value.get("type")
    if kind == "namespace":
        return isinstance(value.get("tools"), list)
    if kind in ("function", "custom") and kind in value:
        # A model's call of a function is wrapped in the same way.
        return not (isinstance(value[kind], dict) and value[kind].keys() & {"arguments", "input"})
    if kind in ("function", "custom"):
        # A contract's ABI also lists `"type": "function"`, with other keys.
        return value.keys() <= _FUNCTION_KEYS | {"format"} or isinstance(value.get("parameters"), dict)
    return kind is None and "name" in value and _is_object_schema(value.get("parameters"))


def is_built_in(value: Json) -> bool:
    """Whether the provider defines and runs this tool, so that its owner has nothing to check."""
    if not isinstance(value, dict) or "inputSchema" in value or "input_schema" in value:
        return False
    kind = value.get("type")
    if isinstance(kind, str):
        is_own = kind in ("function", "custom", "namespace") or "function" in value
        return is_tool_search(value) or not (is_own or value.keys() & {"description", "parameters"})
    keys = {key.replace("_", "").lower() for key, member in value.items() if member is not None}
    return bool(keys) and keys <= _BUILT_IN_KEYS


def is_tool_search(value: Json) -> bool:
    return isinstance(value, dict) and str(value.get("type")).startswith("tool_search")


def entries_of(node: Node) -> Iterator[ListedTool]:
    """Yield the tools in a value for which `is_provider_entry` holds."""
    value, kind = node.value, node.value.get("type")
    if key := next((key for key in _DECLARATIONS if value.get(key) is not None), None):
        listed = node.get(key)
        for item in listed.items() if isinstance(listed.value, list) else [listed]:
            yield _function(item, "gemini", certain=True)
    elif value.get("toolSpec") is not None:
        yield _bedrock(node.get("toolSpec"))
    elif kind == "namespace":
        for item in node.get("tools").items():
            if not is_built_in(item.value):
                entry = _openai(item)
                yield entry._replace(namespace=node.text("name"), namespace_description=node.text("description"))
    elif is_gemini_schema(value.get("parameters")) or any(key in value for key in _JSON_PARAMETERS):
        yield _function(node, "gemini", certain=True)
    else:
        yield _openai(node)


def _openai(node: Node) -> ListedTool:
    kind = node.text("type")
    if kind in ("function", "custom") and kind in node.value:
        # Chat Completions wraps the definition, and Responses does not.
        node = node.get(kind)
        certain = bool(node.text("name"))
    else:
        has_schema = _is_object_schema(node.get("parameters").value)
        described = bool(node.text("description"))
        certain = (has_schema or described) if kind == "function" else (has_schema and described)
    tool = _function(node, "openai", certain=certain)
    if kind == "custom" and isinstance(tool.value, dict) and not node.value.get("parameters"):
        # Only its type tells a tool that takes free text from a function without arguments.
        return tool._replace(value=tool.value | {"type": "custom"})
    return tool


def _function(node: Node, format_name: str, *, certain: bool) -> ListedTool:
    if not isinstance(node.value, dict):
        return ListedTool(node.value, Origin(node.location), format_name)
    definition: dict[str, Json] = {}
    moved: dict[Key, Origin] = {}
    for key, value in node.value.items():
        if key == "type" or value is None:
            continue
        if field := _RESPELLED.get(key):
            origin = Origin(node.location.child(key))
            if format_name == "gemini" and key in ("parameters", "response"):
                value, origin = to_json_schema(value, origin.location)
            moved[field] = origin
        definition[field or key] = value
    if definition.get("inputSchema", {}) == {}:
        # To these providers, no `parameters` means no arguments.
        definition["inputSchema"] = {"type": "object", "properties": {}}
    return ListedTool(definition, Origin(node.location, moved), format_name, certain)


def _bedrock(node: Node) -> ListedTool:
    schema = node.get("inputSchema").get("json")
    if schema.value is None:
        return ListedTool(node.value, Origin(node.location), "bedrock", certain=True)
    origin = Origin(node.location, {"inputSchema": Origin(schema.location)})
    return ListedTool(node.value | {"inputSchema": schema.value}, origin, "bedrock", certain=True)


def _is_object_schema(value: Json) -> bool:
    return isinstance(value, dict) and (value.get("type") in ("object", "OBJECT") or "properties" in value)


def is_request(value: Json) -> bool:
    return isinstance(value, dict) and bool(value.keys() & {"model", "messages", "contents", "input"})


def nested_tools(node: Node) -> Node | None:
    """Return the list of tools in a request that keeps it anywhere but in a top-level `tools` list."""
    value = node.value
    if "tools" in value:
        return node.get("tools") if is_provider_entry(value["tools"]) else None
    if isinstance(value.get("functions"), list) and any(map(is_provider_entry, value["functions"])):
        return node.get("functions")
    holders = ["toolConfig", "tool_config"]
    if is_request(value):
        holders.append("config")
    elif "custom_id" in value:
        # A line of a batch file wraps its request.
        holders += ["body", "params"]
    lists = (node.get(holder).get("tools") for holder in holders if holder in value)
    return next((listed for listed in lists if isinstance(listed.value, list)), None)
