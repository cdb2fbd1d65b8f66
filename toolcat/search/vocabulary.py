"""The words that a project adds to its tools' own: its lines, its synonyms and what its index shows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from toolcat.display.escaping import printable
from toolcat.model import Group, Tool

Synonyms: TypeAlias = Sequence[Sequence[str]]


class Caption(NamedTuple):
    """A text that an index shows for some tools, such as a group's description or one tool's line."""

    text: str
    tools: Sequence[Tool]
    is_proposed: bool = False
    """Whether it is of a proposed group, which not every search knows, rather than of a saved one."""


class Vocabulary(NamedTuple):
    owners_lines: Mapping[Tool, str] = {}
    synonyms: Synonyms = ()
    captions: Sequence[Caption] = ()


def group_captions(groups: Iterable[Group], *, proposed: bool = False) -> list[Caption]:
    """Return the name and description of each group, and the name of each parent."""
    captions = []
    tools_by_parent: defaultdict[str, list[Tool]] = defaultdict(list)
    for group in groups:
        captions.append(Caption(printable(f"{group.name} {group.description}"), group.tools, proposed))
        if group.parent:
            tools_by_parent[group.parent] += group.tools
    return captions + [Caption(printable(parent), tools, proposed) for parent, tools in tools_by_parent.items()]
