"""What a run was asked to do: defaults, then the project's settings, then flags."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from toolcat.analysis.strategies import Assumptions
from toolcat.model import Json, Tool
from toolcat.text.tokens import DEFAULT_ENCODING

if TYPE_CHECKING:
    from toolcat.index.model import Detail


class Exemption(NamedTuple):
    rule: str
    tools: tuple[str, ...]
    reason: str

    def covers(self, tool: Tool | None) -> bool:
        """A finding about no one tool is covered only by `*`."""
        names = (tool.name, tool.qualified_name) if tool else ("",)
        return any(name == pattern or fnmatchcase(name, pattern) for pattern in self.tools for name in names)


class IndexSettings(NamedTuple):
    output: Path | None = None
    format: str = "markdown"
    detail: Detail | None = None
    budget: int | None = None
    groups: Path | None = None
    pinned: tuple[str, ...] = ()
    lines: Mapping[str, str] = {}


@dataclass(frozen=True, eq=False, repr=False)
class Settings:
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    rule_folders: tuple[Path, ...] = ()
    severities: Mapping[str, str] = field(default_factory=dict)
    """By rule id: a severity, or `off`."""
    options: Mapping[str, Mapping[str, Json]] = field(default_factory=dict)
    """By rule id: the options that differ from the rule's own."""
    exemptions: tuple[Exemption, ...] = ()
    encoding: str = DEFAULT_ENCODING
    fail_on: str = "warning"
    baseline: Path | None = None
    max_growth: str = ""
    assumptions: Assumptions = field(default_factory=Assumptions)
    index: IndexSettings = field(default_factory=IndexSettings)
