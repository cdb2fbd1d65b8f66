"""Groups of tools that act on the same things."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain

from toolcat.display.wording import collapse
from toolcat.groups.centrality import as_phrase
from toolcat.groups.gathering import OTHER
from toolcat.groups.leaves import Leaf, leaves_of, qualified
from toolcat.groups.naming import Namer, has_known_name
from toolcat.groups.parents import MOST_AT_A_LEVEL, families
from toolcat.groups.repeated_names import repeated_name_warnings
from toolcat.groups.routes import VERSION
from toolcat.groups.sets import LARGEST_LEAF
from toolcat.groups.spelling import capitalized
from toolcat.groups.stated import server_description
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
    # A parent of one leaf would only repeat it.
    found = [(names, members) for names, members in found if len(members) > 1]
    names = _unique_names([(leaf.names, len(leaf.tools)) for leaf in leaves])
    adopted = {id(leaf) for _, members in found for leaf in members}
    at_top = [name for name, leaf in zip(names, leaves, strict=True) if id(leaf) not in adopted]
    parents = _unique_names([(own, sum(len(leaf.tools) for leaf in members)) for own, members in found], at_top)
    parent_of = {id(leaf): parent for parent, (_, members) in zip(parents, found, strict=True) for leaf in members}
    things: dict[str, set[str]] = defaultdict(set)
    for name, leaf in zip(names, leaves, strict=True):
        things[leaf.tools[0].server.name].update(as_phrase(name)[-1:])
    groups = [
        Group(
            name,
            collapse(leaf.description or namer.description(leaf.tools, name, things[leaf.tools[0].server.name])),
            tuple(sorted(leaf.tools, key=lambda tool: tool.id)),
            parent_of.get(id(leaf), ""),
        )
        for name, leaf in zip(names, leaves, strict=True)
    ]
    return tuple(sorted(groups, key=lambda group: (_place(group.parent or group.name), _place(group.name))))


def _place(name: str) -> tuple[bool, str]:
    """Return a key that sorts names by the alphabet, with "Other" last."""
    return name.partition(" ")[0] == OTHER, name.casefold()


def _all_leaves(tools: list[Tool], subjects: Subjects, namer: Namer) -> list[Leaf]:
    """Return the leaves of every server. Among several servers, a small one is one leaf."""
    by_server = tools_by_server(tools)
    if len(by_server) == 1:
        leaves, server = leaves_of(tools, subjects, namer), tools[0].server
        if len(leaves) > 1:
            return leaves
        # A few unrelated tools have no subject but their server.
        names = leaves[0].names + (_server_titles(server.name, namer) if has_known_name(tools) else [])
        return [Leaf(names, tools, description=leaves[0].description or server_description("".join(names[:1]), tools))]
    titles = _unique_names([(_server_titles(server, namer), len(own)) for server, own in by_server.items()])
    leaves = []
    for title, own in zip(titles, by_server.values(), strict=True):
        if len(own) <= LARGEST_LEAF:
            leaves.append(Leaf([title], own, title, server_description(title, own)))
            continue
        for leaf in leaves_of(own, subjects, namer):
            names = [f"{OTHER} {title} tools" if name == OTHER else qualified(title, name) for name in leaf.names]
            leaves.append(Leaf(names or [title], leaf.tools, title, leaf.description))
    return leaves


def _server_titles(name: str, namer: Namer) -> list[str]:
    """Return titles for a server, best first: `@acme/mcp-server-billing` gives "billing", then "acme billing"."""
    parts = [re.findall(r"[^\W_]+", _REVERSED_DOMAIN.sub("", part)) for part in name.lower().split("/")]
    telling = [kept for part in parts if (kept := [word for word in part if word not in _PACKAGING])]
    own = list(chain(*telling[-1:]))
    choices = [[word for word in own if not VERSION.fullmatch(word)], own, list(chain(*telling[-2:]))]
    return [*map(namer.spelling.written, choices), name]


def _unique_names(candidates: Sequence[tuple[list[str], int]], reserved: Sequence[str] = ()) -> list[str]:
    """Return a different name for each group, given its possible names and its size.

    Groups with only one name choose first, and then the larger ones. A number is the last resort.
    """
    taken = {name.casefold() for name in reserved}
    numbers: Counter[str] = Counter()
    chosen = [""] * len(candidates)
    turns = [(len(possible) > 1, -size) for possible, size in candidates]
    for at in sorted(range(len(candidates)), key=turns.__getitem__):
        possible, _ = candidates[at]
        choices = [capitalized(collapse(name)) for name in possible if name.strip()] or ["Tools"]
        name = next((choice for choice in choices if choice.casefold() not in taken), choices[0])
        while name.casefold() in taken:
            numbers[choices[0]] += 1
            name = f"{choices[0]} {numbers[choices[0]] + 1}"
        taken.add(name.casefold())
        chosen[at] = name
    return chosen
