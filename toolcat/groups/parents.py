"""The upper level of a big catalog."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from toolcat.display.wording import listing
from toolcat.groups.categories import label_words, labels_of
from toolcat.groups.clustering import cluster
from toolcat.groups.leaves import Leaf, qualified
from toolcat.groups.naming import Namer
from toolcat.groups.spelling import capitalized
from toolcat.groups.subjects import Subjects, summed, unit
from toolcat.model import Group, Tool

MOST_AT_A_LEVEL = 60
_LARGEST_CATEGORY = 150
_SAMPLE_SIZE = 5
_MOST_LISTED = 7


def families(leaves: list[Leaf], subjects: Subjects, namer: Namer) -> list[tuple[list[str], list[Leaf]]]:
    """Return each parent's possible names and its leaves: by the author's sections, else category, else likeness."""
    sections: dict[str | int, list[Leaf]] = defaultdict(list)
    for number, leaf in enumerate(leaves):
        sections[leaf.section or number].append(leaf)
    if len(sections) <= MOST_AT_A_LEVEL and all(leaf.section for leaf in leaves):
        return [([members[0].section], members) for members in sections.values()]
    several_servers = len({leaf.tools[0].server.name for leaf in leaves}) > 1
    by_category: dict[str, list[list[Leaf]]] = defaultdict(list)
    for members in sections.values():
        by_category[_shared_category(members, namer) if several_servers else ""].append(members)
    found = []
    for category, units in by_category.items():
        if category and len(units) <= _LARGEST_CATEGORY:
            found.append(([category], [leaf for members in units for leaf in members]))
        else:
            found += _by_likeness(category, units, subjects, namer)
    return found


def describe_parents(groups: Sequence[Group]) -> dict[str, str]:
    """Return a line for each parent, which names its largest leaves or is the description of its only one."""
    children: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        if group.parent:
            children[group.parent].append(group)
    described = {}
    for parent, leaves in children.items():
        largest = sorted(leaves, key=lambda leaf: (-len(leaf.tools), leaf.name))
        names = listing((leaf.name.removeprefix(f"{parent} ") for leaf in largest), _MOST_LISTED)
        described[parent] = leaves[0].description if len(leaves) == 1 else capitalized(names) + "."
    return described


def _sample(leaf: Leaf) -> list[Tool]:
    """Return a few evenly spaced tools of a leaf, so that one large leaf does not name its whole parent."""
    step = 1 + len(leaf.tools) // _SAMPLE_SIZE
    return leaf.tools[::step]


def _shared_category(leaves: list[Leaf], namer: Namer) -> str:
    tools = [tool for leaf in leaves for tool in leaf.tools]
    users = Counter(label for tool in tools for label in labels_of(tool))
    shared = min((label for label, count in users.items() if count == len(tools)), default="")
    return namer.spelling.written(label_words(shared))


def _by_likeness(
    category: str, units: list[list[Leaf]], subjects: Subjects, namer: Namer
) -> list[tuple[list[str], list[Leaf]]]:
    documents = [unit(summed(subjects[tool].terms for leaf in members for tool in leaf.tools)) for members in units]
    count = math.ceil(len(units) / MOST_AT_A_LEVEL) if category else round(len(units) ** 0.5)
    usual = len(units) // count
    found = cluster(documents, 2 * usual, count, smallest=max(2, usual // 3))
    parts = [[leaf for at in part for leaf in units[at]] for part in found]
    samples = [[tool for leaf in part for tool in _sample(leaf)] for part in parts]
    # Leaves that are merely alike need more than one word to cover them.
    names = namer.names(samples, category, broad=True)
    if category:
        names = [[qualified(f"{category}:", name) for name in choices] or [category] for choices in names]
    return list(zip(names, parts, strict=True))
