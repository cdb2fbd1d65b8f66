"""What the conversations of one index share: finding its tools, and their shapes."""

from __future__ import annotations

from collections import defaultdict
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

from toolcat.index.model import SEARCH_TOOL, Entry, Index, Section
from toolcat.index.native import anthropic_tool, legal_names, openai_function
from toolcat.model import Json, Tool

if TYPE_CHECKING:
    from toolcat.search.ranking import Searcher

Shape: TypeAlias = Literal["mcp", "anthropic", "openai", "openai-chat"]


def shaped(name: str, tool: Tool, shape: Shape) -> dict[str, Json]:
    """A definition that the caller is free to change."""
    if shape == "mcp":
        definition = {**tool.definition, "name": name, "inputSchema": tool.input_schema or {"type": "object"}}
    elif shape == "anthropic":
        definition = anthropic_tool(name, tool)
    else:
        definition = openai_function(name, tool)
        if shape == "openai-chat":
            definition = {"type": definition.pop("type"), "function": definition}
    return deepcopy(definition)


class Names:
    """What each tool is called in one shape."""

    def __init__(self, entries: list[Entry], target: str) -> None:
        self.sent = legal_names([entry.tool for entry in entries], target, [SEARCH_TOOL])
        self._exact = {entry.tool.id: entry for entry in entries}
        self._exact |= {self.sent[entry.tool.id]: entry for entry in entries}
        self._bare: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            self._bare[entry.tool.name].append(entry)

    def find(self, name: str) -> list[Entry]:
        """The tool of this id or sent name, or else every server's tool of this name."""
        return [self._exact[name]] if name in self._exact else list(self._bare.get(name, ()))


class Directory:
    def __init__(self, index: Index) -> None:
        self.sections = index.sections
        self.entries = {entry.tool.id: entry for entry in index.entries}
        self.always_loaded = [entry for entry in self.entries.values() if entry.always_loaded]
        self._names: dict[str, Names] = {}
        self._groups: dict[str, list[Section]] = defaultdict(list)
        for section in index.sections:
            for key in {_key(section.name), _key(section.parent), _key(f"{section.parent}/{section.name}")} - {""}:
                self._groups[key].append(section)

    def names(self, shape: Shape) -> Names:
        target = shape.removesuffix("-chat")
        if target not in self._names:
            self._names[target] = Names(list(self.entries.values()), target)
        return self._names[target]

    def group(self, name: str) -> list[Section]:
        """The group of this name, or those whose parent it is."""
        return self._groups.get(_key(name), [])

    def search(self, query: str, limit: int) -> list[Entry]:
        return [self.entries[tool.id] for tool in self._searcher.search(query, limit)]

    @cached_property
    def _searcher(self) -> Searcher:
        from toolcat.search.ranking import Searcher

        return Searcher([entry.tool for entry in self.entries.values()])


_SEPARATORS = str.maketrans("_-/>:#", "      ")


def _key(name: str) -> str:
    """Models vary a heading's case and separators."""
    return " ".join(name.translate(_SEPARATORS).casefold().split())
