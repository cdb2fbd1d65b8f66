"""One tool's definition in each provider's shape, and what a shape cannot hold of it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple, TypeAlias

from toolcat.display.wording import quoted
from toolcat.model import Json, Tool, as_object

Shape: TypeAlias = Literal["mcp", "anthropic", "openai", "openai-chat"]

PROVIDER_FORMATS = frozenset({"anthropic", "openai", "gemini", "bedrock"})
"""The values of `Tool.format` whose further fields tell a provider how to call the tool."""


class _Fields(NamedTuple):
    """The further fields that a shape holds, of a tool that was written for its provider."""

    provider: str
    of_function: tuple[str, ...]
    of_custom_tool: tuple[str, ...] = ()


_FIELDS = {
    "anthropic": _Fields(
        "anthropic", ("strict", "input_examples", "allowed_callers", "eager_input_streaming", "cache_control")
    ),
    "openai": _Fields(
        "openai", ("strict", "allowed_callers", "async", "outputSchema"), ("format", "allowed_callers", "async")
    ),
    "openai-chat": _Fields("openai", ("strict",), ("format",)),
}
_WRITTEN_ANEW = frozenset({"type", "name", "description", "inputSchema", "defer_loading"})
_DEFAULTS = {"strict": False, "allowed_callers": ["direct"], "format": {"type": "text"}}
"""Values that say no more than leaving the field out."""
_MOST_NAMED = 10


def is_custom(tool: Tool) -> bool:
    """Whether this is one of OpenAI's custom tools, which take free text in place of JSON arguments."""
    return tool.format == "openai" and tool.definition.get("type") == "custom"


def holds_custom_tools(shape: Shape) -> bool:
    return shape in ("openai", "openai-chat")


def shaped(name: str, tool: Tool, shape: Shape, *, deferred: bool = False) -> dict[str, Json]:
    """Return a tool's definition in a shape, under the name that is sent. It shares values with the tool."""
    if shape == "mcp":
        return {**tool.definition, "name": name, "inputSchema": arguments_schema(tool) or {"type": "object"}}
    definition: dict[str, Json] = {"name": name}
    if description := tool.description or tool.stated_summary:
        definition["description"] = description
    kept = _kept_fields(tool, shape, deferred)
    if shape == "anthropic":
        definition |= {"input_schema": _object_schema(tool), **kept}
    else:
        definition = _for_openai(definition, kept, tool, shape)
    return definition | {"defer_loading": True} if deferred else definition


def arguments_schema(tool: Tool) -> Mapping[str, Json]:
    """Return a tool's input schema. A custom tool has none, so its text becomes one argument."""
    if is_custom(tool):
        return {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
    return tool.input_schema


def loss_warnings(shape: Shape, loaded: Iterable[Tool], deferred: Iterable[Tool] = ()) -> list[str]:
    """Return a warning for each provider field that a shape leaves out, and for custom tools that it cannot hold."""
    custom_tools = []
    tools_by_field: dict[str, list[str]] = defaultdict(list)
    for tools, is_deferred in ((loaded, False), (deferred, True)):
        for tool in tools:
            if is_custom(tool) and not holds_custom_tools(shape):
                custom_tools.append(tool.id)
            for field in _lost_fields(tool, shape, is_deferred):
                tools_by_field[field].append(tool.id)
    warnings = [
        f"the {shape} format cannot hold {quoted([field])} of {quoted(ids, _MOST_NAMED)}, so it is left out"
        for field, ids in tools_by_field.items()
    ]
    if custom_tools:
        names = quoted(custom_tools, _MOST_NAMED)
        warnings.append(f"the {shape} format has no free-text tools, so the text of {names} is the argument `input`")
    return warnings


def _provider_fields(tool: Tool) -> dict[str, Json]:
    if tool.format not in PROVIDER_FORMATS:
        return {}
    return {key: value for key, value in tool.definition.items() if key not in _WRITTEN_ANEW and value is not None}


def _kept_fields(tool: Tool, shape: Shape, deferred: bool) -> dict[str, Json]:
    """Return the provider fields that a shape holds.

    None crosses to another provider, where `strict` allows other schemas and `allowed_callers` has other values.
    """
    fields = _FIELDS[shape]
    if tool.format != fields.provider:
        return {}
    held = fields.of_custom_tool if is_custom(tool) else fields.of_function
    kept = {key: value for key, value in _provider_fields(tool).items() if key in held}
    if deferred:
        # Anthropic refuses a cache breakpoint on a deferred tool.
        kept.pop("cache_control", None)
    return kept


def _lost_fields(tool: Tool, shape: Shape, deferred: bool) -> list[str]:
    if shape == "mcp":
        return []
    kept = _kept_fields(tool, shape, deferred)
    return [key for key, value in _provider_fields(tool).items() if key not in kept and value != _DEFAULTS.get(key)]


def _for_openai(named: dict[str, Json], kept: dict[str, Json], tool: Tool, shape: Shape) -> dict[str, Json]:
    if is_custom(tool):
        kind, body = "custom", named | kept
        if "format" in body:
            body["format"] = _text_format(body["format"], shape)
    else:
        parameters = _object_schema(tool) | {"properties": dict(tool.parameters)}
        # Left unsaid, Responses tries strict mode, where every parameter is required.
        kind, body = "function", {**named, "parameters": parameters, "strict": False, **kept}
        if "outputSchema" in body:
            body["output_schema"] = body.pop("outputSchema")
    return {"type": kind, kind: body} if shape == "openai-chat" else {"type": kind, **body}


def _text_format(written: Json, shape: Shape) -> Json:
    """Return a custom tool's `format`. Chat Completions nests a grammar's fields, and Responses does not."""
    if as_object(written).get("type") != "grammar":
        return written
    grammar = as_object(written.get("grammar")) or {key: value for key, value in written.items() if key != "type"}
    return {"type": "grammar", "grammar": grammar} if shape == "openai-chat" else {"type": "grammar", **grammar}


def _object_schema(tool: Tool) -> dict[str, Json]:
    """Return the input schema with `"type": "object"` at its root, without which both providers refuse it."""
    schema = {**arguments_schema(tool), "type": "object"}
    for key, kind in (("properties", dict), ("required", list)):
        if not isinstance(schema.get(key), kind):
            schema.pop(key, None)
    return schema
