"""What the conversations of one index share: finding its tools by name, by group or by a search."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from toolcat.index.model import SEARCH_TOOL, Index, IndexEntry, Section
from toolcat.index.native import legal_names
from toolcat.index.shapes import Shape, loss_warnings

if TYPE_CHECKING:
    from toolcat.search.ranking import Searcher

_TARGETS = {"mcp": "mcp", "anthropic": "anthropic", "openai": "openai", "openai-chat": "openai"}
"""Whose limits on names apply to each shape."""


class Names:
    """What each tool is called in one shape."""

    def __init__(self, entries: list[IndexEntry], target: str, reserved: Sequence[str]) -> None:
        self.sent = legal_names([entry.tool for entry in entries], target, reserved)
        self._exact = {entry.tool.id: entry for entry in entries}
        self._exact |= {self.sent[entry.tool.id]: entry for entry in entries}
        self._bare: dict[str, list[IndexEntry]] = defaultdict(list)
        for entry in entries:
            self._bare[entry.tool.name].append(entry)

    def find(self, name: str) -> list[IndexEntry]:
        """Return the tool of this id or sent name, or else every server's tool of this name."""
        return [self._exact[name]] if name in self._exact else list(self._bare.get(name, ()))


class Directory:
    """The tools and groups of an index. No tool is sent under a `reserved` name."""

    def __init__(self, index: Index, reserved: Sequence[str] = (SEARCH_TOOL,)) -> None:
        self._reserved = reserved
        self.sections = index.sections
        self.entries = {entry.tool.id: entry for entry in index.entries}
        self.always_loaded = [entry for entry in self.entries.values() if entry.always_loaded]
        self._names: dict[Shape, Names] = {}
        self._groups: dict[str, list[Section]] = defaultdict(list)
        for section in index.sections:
            for key in {_key(section.name), _key(section.parent), _key(f"{section.parent}/{section.name}")} - {""}:
                self._groups[key].append(section)

    def names(self, shape: Shape) -> Names:
        """Return the tools' names in a shape. On a shape's first use, warn of whatever it cannot hold."""
        if shape not in self._names:
            entries = list(self.entries.values())
            for warning in loss_warnings(shape, (entry.tool for entry in entries)):
                # The caller of `LoadedIndex.conversation` chose the shape.
                warnings.warn(warning, stacklevel=4)
            self._names[shape] = Names(entries, _TARGETS[shape], self._reserved)
        return self._names[shape]

    def group(self, name: str) -> list[Section]:
        """Return the group of this name, or those whose parent it is."""
        return self._groups.get(_key(name), [])

    def search(self, query: str, limit: int) -> list[IndexEntry]:
        return [self.entries[tool.id] for tool in self._searcher.search(query, limit)]

    @cached_property
    def _searcher(self) -> Searcher:
        from toolcat.search.ranking import Searcher

        return Searcher([entry.tool for entry in self.entries.values()])


_SEPARATORS = str.maketrans("_-/>:#", "      ")


def _key(name: str) -> str:
    """Return a group's name without its case and separators, which models vary."""
    return " ".join(name.translate(_SEPARATORS).casefold().split())
