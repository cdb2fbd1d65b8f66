"""Tools in the providers' own shapes, and `tools` arrays for their deferred loading."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from toolcat.errors import ToolcatError
from toolcat.groups.even_parts import even_parts
from toolcat.index.model import Entry, Index, Section
from toolcat.model import Json, Tool
from toolcat.targets.limits import current_value
from toolcat.targets.renaming import free_name, sanitized

Provider: TypeAlias = Literal["anthropic", "openai"]

_ANTHROPIC_SEARCH = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
_OPENAI_SEARCH = {"type": "tool_search"}
_SEARCH_NAMES = {"anthropic": _ANTHROPIC_SEARCH["name"], "openai": _OPENAI_SEARCH["type"]}
_MOST_IN_NAMESPACE = 9
"""OpenAI advises fewer than ten."""
_OPENAI_NAMESPACES = ("functions", "multi_tool_use", "tool_search", "web", "browser", "python", "computer", "container")
"""Left to the model's built-in tools."""


def anthropic_tools(index: Index) -> list[Json]:
    """The `tools` of a Messages request."""
    entries, most = index.entries, current_value("anthropic", "tool-count")
    if (deferred := sum(not entry.always_loaded for entry in entries)) > most:
        raise ToolcatError(f"Anthropic defers at most {most:,} tools, and this has {deferred:,}; use --format json")
    names = _names(index, "anthropic")
    tools = (anthropic_tool(names[entry.tool.id], entry.tool) | _deferral(entry) for entry in entries)
    return [dict(_ANTHROPIC_SEARCH), *tools]


def openai_tools(index: Index) -> list[Json]:
    """The `tools` of a Responses request."""
    names = _names(index, "openai")
    characters, longest = current_value("openai", "name-characters"), current_value("openai", "name-length")
    taken = set(_OPENAI_NAMESPACES)
    tools: list[Json] = [dict(_OPENAI_SEARCH)]
    for section in index.sections:
        stem = sanitized(section.name, characters).strip("_") or "tools"
        stem += "_tools" if stem in _OPENAI_NAMESPACES else ""
        parts = even_parts(section.entries, _MOST_IN_NAMESPACE)
        for part in parts:
            name = free_name(stem, longest, taken)
            taken.add(name)
            functions = [openai_function(names[entry.tool.id], entry.tool) | _deferral(entry) for entry in part]
            description = _describe(section, functions if len(parts) > 1 else [])
            tools.append({"type": "namespace", "name": name, "description": description, "tools": functions})
    return tools


def renamed_tools(index: Index, provider: Provider) -> dict[str, str]:
    """The name that is sent, by id, wherever the two differ."""
    return {tool_id: name for tool_id, name in _names(index, provider).items() if name != tool_id}


def legal_names(tools: Sequence[Tool], target: str, reserved: Iterable[str]) -> dict[str, str]:
    """By id, a unique name that the target accepts. A name that is already both never changes."""
    characters, longest = current_value(target, "name-characters"), current_value(target, "name-length")
    taken = set(reserved)
    names = {
        tool.id: tool.name
        for tool in tools
        if not tool.qualified and tool.name not in taken and sanitized(tool.name, characters)[:longest] == tool.name
    }
    taken.update(names.values())
    # In order of id, so that regrouping renames nothing.
    for tool in sorted((tool for tool in tools if tool.id not in names), key=lambda tool: tool.id):
        name = sanitized(tool.name, characters)
        if tool.qualified or name in taken:
            # The server gives way first: the tool's own name says more.
            server = sanitized(tool.server.name, characters)[-max(longest - len(name) - 1, 8) :].strip("_")
            name = f"{server}_{name}" if server else name
        names[tool.id] = free_name(name, longest, taken)
        taken.add(names[tool.id])
    return names


def anthropic_tool(name: str, tool: Tool) -> dict[str, Json]:
    return {"name": name, **_description(tool), "input_schema": _object_schema(tool)}


def openai_function(name: str, tool: Tool) -> dict[str, Json]:
    parameters = _object_schema(tool) | {"properties": dict(tool.parameters)}
    # Left unsaid, Responses tries strict mode, where every parameter is required.
    return {"type": "function", "name": name, **_description(tool), "parameters": parameters, "strict": False}


def _names(index: Index, provider: Provider) -> dict[str, str]:
    return legal_names([entry.tool for entry in index.entries], provider, [_SEARCH_NAMES[provider]])


def _description(tool: Tool) -> dict[str, str]:
    description = tool.description or tool.stated_summary
    return {"description": description} if description else {}


def _object_schema(tool: Tool) -> dict[str, Json]:
    """Arguments are always an object, and both providers refuse a root that does not say so."""
    schema = {**tool.input_schema, "type": "object"}
    for key, kind in (("properties", dict), ("required", list)):
        if not isinstance(schema.get(key), kind):
            schema.pop(key, None)
    return schema


def _deferral(entry: Entry) -> dict[str, bool]:
    return {} if entry.always_loaded else {"defer_loading": True}


def _describe(section: Section, listed: list[Json]) -> str:
    """A model sees only this before it searches, so the parts of a split section name what they hold."""
    description = section.description or f"Tools for {section.name}."
    return f"{description} Holds {', '.join(each['name'] for each in listed)}." if listed else description
