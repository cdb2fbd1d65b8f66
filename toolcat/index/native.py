"""The `tools` arrays for the providers' own deferred loading, and tool names that they accept."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from toolcat.display.wording import listing, plural
from toolcat.errors import ToolcatError
from toolcat.groups.even_parts import even_parts
from toolcat.index.model import Index, IndexEntry
from toolcat.index.shapes import shaped
from toolcat.model import Json, Tool
from toolcat.targets.limits import current_value
from toolcat.targets.renaming import free_name, sanitized

Provider: TypeAlias = Literal["anthropic", "openai"]
PROVIDERS: tuple[Provider, ...] = ("anthropic", "openai")

_ANTHROPIC_SEARCH = {"type": "tool_search_tool_bm25_20251119", "name": "tool_search_tool_bm25"}
_OPENAI_SEARCH = {"type": "tool_search"}
_SEARCH_NAMES = {"anthropic": _ANTHROPIC_SEARCH["name"], "openai": _OPENAI_SEARCH["type"]}
_SHORTEST_SERVER_NAME = 8
_MOST_IN_NAMESPACE = 9
"""OpenAI advises fewer than ten."""
_OPENAI_NAMESPACES = ("functions", "multi_tool_use", "tool_search", "web", "browser", "python", "computer", "container")
"""Left to the model's built-in tools."""


def anthropic_tools(index: Index) -> list[Json]:
    """Return the `tools` of a Messages request."""
    most = current_value("anthropic", "tool-count")
    if (deferred := len(index.deferred_tools)) > most:
        raise ToolcatError(f"Anthropic defers at most {most:,} tools, and this has {deferred:,}; use --format json")
    names = _names(index, "anthropic")
    tools = (_definition(entry, names, "anthropic") for entry in index.entries)
    return [dict(_ANTHROPIC_SEARCH), *tools]


def openai_tools(index: Index) -> list[Json]:
    """Return the `tools` of a Responses request."""
    names = _names(index, "openai")
    characters, longest = current_value("openai", "name-characters"), current_value("openai", "name-length")
    taken = set(_OPENAI_NAMESPACES)
    tools: list[Json] = [dict(_OPENAI_SEARCH)]
    for section in index.sections:
        stem = sanitized(section.name, characters).strip("_") or "tools"
        if stem in _OPENAI_NAMESPACES:
            stem += "_tools"
        parts = even_parts(section.entries, _MOST_IN_NAMESPACE)
        for part in parts:
            name = free_name(stem, longest, taken)
            taken.add(name)
            functions = [_definition(entry, names, "openai") for entry in part]
            description = section.description or f"Tools for {section.name}."
            if len(parts) > 1:
                # A model sees only the description before it searches, and the parts must be told apart.
                description += f" Holds {', '.join(function['name'] for function in functions)}."
            tools.append({"type": "namespace", "name": name, "description": description, "tools": functions})
    return tools


def renamed_tools(index: Index, provider: Provider) -> dict[str, str]:
    """Return the name that is sent for each id, wherever the two differ."""
    return {tool_id: name for tool_id, name in _names(index, provider).items() if name != tool_id}


def renaming_warnings(index: Index, index_format: str) -> list[str]:
    """Return a warning if a format sends any tool under another name."""
    for provider in PROVIDERS:
        if provider == index_format and (renamed := renamed_tools(index, provider)):
            changes = listing(f"`{old}` is sent as `{new}`" for old, new in renamed.items())
            return [f"{provider} refuses {plural(len(renamed), 'name')}, so {changes}"]
    return []


def legal_names(tools: Sequence[Tool], target: str, reserved: Iterable[str]) -> dict[str, str]:
    """Return, by id, a unique name that the target accepts. A name that is already both never changes."""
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
            # The server's name is shortened first, since the tool's own says more.
            room = max(longest - len(name) - 1, _SHORTEST_SERVER_NAME)
            server = sanitized(tool.server.name, characters)[-room:].strip("_")
            name = f"{server}_{name}" if server else name
        names[tool.id] = free_name(name, longest, taken)
        taken.add(names[tool.id])
    return names


def _names(index: Index, provider: Provider) -> dict[str, str]:
    return legal_names([entry.tool for entry in index.entries], provider, [_SEARCH_NAMES[provider]])


def _definition(entry: IndexEntry, names: dict[str, str], provider: Provider) -> dict[str, Json]:
    return shaped(names[entry.tool.id], entry.tool, provider, deferred=not entry.always_loaded)
