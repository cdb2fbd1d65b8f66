"""An index: groups of tools, each with its line."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from toolcat.model import Tool

Detail: TypeAlias = Literal["lines", "names", "groups"]
DETAILS: tuple[Detail, ...] = ("lines", "names", "groups")
FORMAT_VERSION = 1
SEARCH_TOOL = "search_tools"
"""The tool that the index tells a model to call."""


class IndexEntry(NamedTuple):
    """One tool as the index shows it."""

    tool: Tool
    line: str
    """Empty where the name says it all, or the detail shows no lines."""
    always_loaded: bool = False


class Section(NamedTuple):
    """One group as the index shows it."""

    name: str
    description: str
    entries: tuple[IndexEntry, ...]
    parent: str = ""


@dataclass(frozen=True)
class Index:
    sections: tuple[Section, ...]
    detail: Detail = "lines"
    outline: bool = False
    """With the detail `groups`: whether only the top level is shown, with each parent in place of its groups."""
    described: bool = True
    """With the detail `groups`: whether descriptions are shown."""

    @property
    def entries(self) -> list[IndexEntry]:
        return [entry for section in self.sections for entry in section.entries]

    @property
    def always_loaded_tools(self) -> list[Tool]:
        return [entry.tool for entry in self.entries if entry.always_loaded]

    @property
    def deferred_tools(self) -> list[Tool]:
        return [entry.tool for entry in self.entries if not entry.always_loaded]
