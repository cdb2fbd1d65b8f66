"""Groups of tools that act on the same things."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from toolcat.display.wording import collapse
from toolcat.groups.leaves import LARGEST_LEAF, Leaf, leaves_of, qualified
from toolcat.groups.naming import Namer
from toolcat.groups.parents import MOST_AT_A_LEVEL, families
from toolcat.groups.repeated_names import repeated_name_warnings
from toolcat.groups.spelling import capitalized
from toolcat.groups.subjects import Subjects, subjects_of
from toolcat.lazy import once_per_catalog
from toolcat.model import Catalog, Group, Tool, tools_by_server

_REVERSED_DOMAIN = re.compile(r"^(io[.-]github|com|org|io)[.-]")
_PACKAGING = frozenset({"mcp", "server", "servers"})


def propose_groups(catalog: Catalog) -> list[Group]:
    """Return the proposed groups in a list of the caller's own, with a Python warning for each tool left out."""
    for warning in repeated_name_warnings(catalog):
        warnings.warn(warning, stacklevel=3)
    return list(proposed_groups(catalog))


@once_per_catalog
def proposed_groups(catalog: Catalog) -> tuple[Group, ...]:
    """Return leaf groups that hold each distinct tool once. Those of one parent are adjacent."""
    tools = sorted(catalog.distinct_tools, key=lambda tool: (tool.server.name, tool.name))
    if not tools:
        return ()
    subjects = subjects_of(tools)
    namer = Namer(tools, subjects)
    leaves = _all_leaves(tools, subjects, namer)
    found = families(leaves, subjects, namer) if len(leaves) > MOST_AT_A_LEVEL else []
    parents = _unique_names([(names, sum(len(leaf.tools) for leaf in members)) for names, members in found])
    parent_of = {id(leaf): parent for parent, (_, members) in zip(parents, found, strict=True) for leaf in members}
    names = _unique_names([(leaf.names, len(leaf.tools)) for leaf in leaves])
    groups = [
        Group(
            name,
            collapse(leaf.description or namer.description(leaf.tools)),
            tuple(sorted(leaf.tools, key=lambda tool: tool.id)),
            parent_of.get(id(leaf), ""),
        )
        for name, leaf in zip(names, leaves, strict=True)
    ]
    return tuple(sorted(groups, key=lambda group: (group.parent.casefold(), group.name.casefold())))


def _all_leaves(tools: list[Tool], subjects: Subjects, namer: Namer) -> list[Leaf]:
    """Return the leaves of every server. Among several servers, a small one is one leaf."""
    by_server = tools_by_server(tools)
    if len(by_server) == 1:
        leaves, server = leaves_of(tools, subjects, namer), tools[0].server
        # A few unrelated tools have no subject but their server.
        if len(leaves) == 1 and server.declared and " and " in "".join(leaves[0].names[:1]):
            return [Leaf(_server_titles(server.name, namer), tools, description=leaves[0].description)]
        return leaves
    titles = _unique_names([(_server_titles(server, namer), len(own)) for server, own in by_server.items()])
    leaves = []
    for title, own in zip(titles, by_server.values(), strict=True):
        if len(own) <= LARGEST_LEAF:
            leaves.append(Leaf([title], own, title))
            continue
        for leaf in leaves_of(own, subjects, namer):
            names = [qualified(title, name) for name in leaf.names] or [title]
            leaves.append(Leaf(names, leaf.tools, title, leaf.description))
    return leaves


def _server_titles(name: str, namer: Namer) -> list[str]:
    """Return titles for a server, best first: `@acme/mcp-server-billing` gives "billing", then "acme billing"."""
    parts = [re.findall(r"[^\W_]+", _REVERSED_DOMAIN.sub("", part)) for part in name.lower().split("/")]
    telling = [kept for part in parts if (kept := [word for word in part if word not in _PACKAGING])]
    return [namer.spelling.written(list(chain(*telling[-count:]))) for count in (1, 2)] + [name]


def _unique_names(candidates: Sequence[tuple[list[str], int]]) -> list[str]:
    """Return a different name for each group, given its possible names and its size.

    Larger groups choose first, and a number is the last resort.
    """
    taken: set[str] = set()
    numbers: Counter[str] = Counter()
    chosen = [""] * len(candidates)
    sizes = [size for _, size in candidates]
    for at in sorted(range(len(candidates)), key=lambda at: -sizes[at]):
        possible, _ = candidates[at]
        choices = [capitalized(collapse(name)) for name in possible if name.strip()] or ["Tools"]
        name = next((choice for choice in choices if choice.casefold() not in taken), choices[0])
        while name.casefold() in taken:
            numbers[choices[0]] += 1
            name = f"{choices[0]} {numbers[choices[0]] + 1}"
        taken.add(name.casefold())
        chosen[at] = name
    return chosen
