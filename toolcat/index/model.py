"""An index: groups of tools, each with its line."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from toolcat.model import Tool

Detail: TypeAlias = Literal["lines", "names", "groups"]
DETAILS: tuple[Detail, ...] = ("lines", "names", "groups")
FORMAT_VERSION = 1
SEARCH_TOOL = "search_tools"
"""The tool that the index tells a model to call."""


class Entry(NamedTuple):
    tool: Tool
    line: str
    """Empty where the name says it all, or the detail shows no lines."""
    always_loaded: bool = False


class Section(NamedTuple):
    name: str
    description: str
    entries: tuple[Entry, ...]
    parent: str = ""


@dataclass(frozen=True)
class Index:
    sections: tuple[Section, ...]
    detail: Detail = "lines"
    outline: bool = False
    """With the detail `groups`: whether parents stand in for their leaves."""
    described: bool = True
    """With the detail `groups`: whether descriptions are shown."""

    @property
    def entries(self) -> list[Entry]:
        return [entry for section in self.sections for entry in section.entries]
