"""The upper level of a big catalog."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from toolcat.display.wording import listing
from toolcat.english.summary import summary_of
from toolcat.groups.categories import label_words, labels_of
from toolcat.groups.centrality import as_phrase, central_first
from toolcat.groups.clustering import cluster
from toolcat.groups.gathering import OTHER
from toolcat.groups.leaves import Leaf, qualified
from toolcat.groups.naming import Namer
from toolcat.groups.phrases import MOST_TEXT
from toolcat.groups.spelling import capitalized
from toolcat.groups.subjects import Subjects
from toolcat.groups.vectors import summed, unit
from toolcat.model import Group, Tool

MOST_AT_A_LEVEL = 60
_LARGEST_CATEGORY = 150
_MOST_WITHOUT_GUESSING = 100
"""A parent of leaves that are merely alike can hide one of them, so a long list is the lesser evil."""
_SAMPLE_SIZE = 5
_MOST_LISTED = 15


def families(leaves: list[Leaf], subjects: Subjects, namer: Namer) -> list[tuple[list[str], list[Leaf]]]:
    """Return each parent's possible names and its leaves: by the author's sections, else category, else likeness."""
    sections: dict[str | int, list[Leaf]] = defaultdict(list)
    for number, leaf in enumerate(leaves):
        sections[leaf.section or number].append(leaf)
    several_servers = len({leaf.tools[0].server.name for leaf in leaves}) > 1
    by_category: dict[str, list[list[Leaf]]] = defaultdict(list)
    for members in sections.values():
        has_category = several_servers and len(sections) > MOST_AT_A_LEVEL
        by_category[_shared_category(members, namer) if has_category else ""].append(members)
    found = []
    for category, units in by_category.items():
        if category and len(units) <= _LARGEST_CATEGORY:
            found.append(([category], [leaf for members in units for leaf in members]))
        elif len(units) <= _MOST_WITHOUT_GUESSING:
            found += [([members[0].section], members) for members in units]
        else:
            found += _by_likeness(category, units, subjects, namer)
    return found


def describe_parents(groups: Sequence[Group]) -> dict[str, str]:
    """Return a line for each parent, which names its most central leaves or is the description of its only one."""
    children: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        if group.parent:
            children[group.parent].append(group)
    return {parent: _outline(parent, leaves) for parent, leaves in children.items()}


def _outline(parent: str, leaves: list[Group]) -> str:
    if len(leaves) == 1:
        return leaves[0].description
    names = [(leaf.name.removeprefix(f"{parent} "), leaf) for leaf in leaves if not leaf.name.startswith(f"{OTHER} ")]
    named = {as_phrase(name) or (name,): (name, leaf) for name, leaf in names or [(OTHER, leaves[0])]}
    ranked = central_first({phrase: leaf.tools for phrase, (_, leaf) in named.items()})
    shown = [_in_sentence(*named[phrase]) for phrase in ranked]
    return capitalized(listing(shown, _MOST_LISTED)) + "."


def _in_sentence(name: str, leaf: Group) -> str:
    """Return a name without its opening capital, unless it is a server's or the leaf's tools write it so."""
    first = name.partition(" ")[0]
    summaries = " ".join(summary_of(tool)[:MOST_TEXT] for tool in leaf.tools)
    is_proper = f" {first}" in summaries and first.lower() not in summaries and not name.endswith("s")
    is_server = first.lower() in leaf.tools[0].server.name.lower()
    return name[0].lower() + name[1:] if first.istitle() and not (is_proper or is_server) else name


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
    names = namer.broad_names(samples, category)
    if category:
        names = [[qualified(f"{category}:", name) for name in choices] or [category] for choices in names]
    return list(zip(names, parts, strict=True))
