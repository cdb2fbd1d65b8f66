"""One server's tools as leaf groups."""

import math
from collections import defaultdict
from dataclasses import dataclass

from toolcat.english.lexicon import english
from toolcat.english.sentences import sentences
from toolcat.english.summary import summarize
from toolcat.english.words import content_stems, singular, words
from toolcat.groups.categories import categories, label_words, module_categories, route_categories
from toolcat.groups.clustering import cluster
from toolcat.groups.naming import Namer
from toolcat.groups.placement import nearest_groups
from toolcat.groups.subjects import Subjects
from toolcat.model import Group, Tool

LARGEST_LEAF = 40
_FEWEST_TO_DIVIDE = 12
_SIZE_OF_A_PIECE = 12
_MOST_WORDS = 3
_FEWEST_OWN = 4
_SAYS_NOTHING = frozenset(content_stems("manage interact access REST API endpoints operations everything"))
_LONGEST_DESCRIPTION = 140


@dataclass
class Leaf:
    """A group that holds tools, as opposed to a parent of groups, before its name is settled."""

    names: list[str]
    """Best first. The later ones serve where another group has taken the first."""
    tools: list[Tool]
    section: str = ""
    """The author's category that this leaf is, or is a piece of."""
    description: str = ""


def leaves_of(tools: list[Tool], subjects: Subjects, namer: Namer) -> list[Leaf]:
    """Divide one server's tools by their categories, else by their modules or routes, else by clustering."""
    tagged = categories(tools)
    labels = tagged
    if not labels and len(tools) >= _FEWEST_TO_DIVIDE:
        labels = module_categories(tools) or route_categories(tools)
    if not labels:
        return _clustered(tools, subjects, namer)
    sections: dict[str, list[Tool]] = defaultdict(list)
    for tool, label in labels.items():
        sections[_title(label, namer)].append(tool)
    if not tagged and any(len(members) > 2 for members in sections.values()):
        # A path of its own does not earn one operation a heading.
        sections = {title: members for title, members in sections.items() if len(members) > 1}
    placed = {tool for members in sections.values() for tool in members}
    rest = [tool for tool in tools if tool not in placed]
    leaves = []
    if len(rest) >= _FEWEST_TO_DIVIDE and tagged:
        leaves += _clustered(rest, subjects, namer)
    elif rest:
        groups = [Group(title, "", tuple(members)) for title, members in sections.items()]
        for tool, at in nearest_groups(groups, rest, subjects).items():
            sections[groups[at].name].append(tool)
    for title, members in sections.items():
        if len(members) <= LARGEST_LEAF:
            stated = members[0].server.tag_descriptions.get(labels[members[0]], "")
            leaves.append(Leaf([title], members, title, stated_description(stated, title)))
        else:
            leaves += _pieces(title, members, subjects, namer)
    return leaves


def stated_description(text: str, title: str) -> str:
    """Return the author's first sentence, if it is short, plain and says more than the title."""
    first = next(iter(sentences(summarize(text), most=1)), "")
    adds = set(content_stems(first)) - set(content_stems(title)) - _SAYS_NOTHING - english().filler_stems
    if len(adds) < 4 or len(first) > _LONGEST_DESCRIPTION or "](" in first or "<" in first or first.endswith(":"):
        return ""
    return first if first.endswith((".", "!", "?", "。")) else first + "."


def qualified(prefix: str, name: str) -> str:
    """Return a name with a prefix before it, unless the name has the prefix's words already."""
    repeats = {singular(word) for word in words(prefix)} <= {singular(word) for word in words(name)}
    return name if repeats else f"{prefix} {name}"


def _title(label: str, namer: Namer) -> str:
    is_prose = " " in label or not label.isascii()
    return label if is_prose else namer.spelling.written(label_words(label))


def _clustered(tools: list[Tool], subjects: Subjects, namer: Namer) -> list[Leaf]:
    by_service: dict[str, list[Tool]] = defaultdict(list)
    for tool in tools:
        by_service[subjects[tool].service].append(tool)
    # `jira_get_comments` and `confluence_get_comments` act on different things.
    apart = min(map(len, by_service.values())) >= _FEWEST_TO_DIVIDE and "" not in by_service
    parts = []
    for members in by_service.values() if apart else [tools]:
        parts += _parts(members, subjects, namer) if len(members) >= _FEWEST_TO_DIVIDE else [members]
    return [Leaf(names, part) for names, part in zip(namer.names(parts), parts, strict=True)]


def _parts(tools: list[Tool], subjects: Subjects, namer: Namer, title: str = "") -> list[list[Tool]]:
    """Return clusters of the tools, merging those that would get the same name."""
    count = math.ceil(len(tools) / _SIZE_OF_A_PIECE) if title else None
    found = cluster([subjects[tool].terms for tool in tools], LARGEST_LEAF, count, smallest=3 if title else 2)
    parts = [[tools[at] for at in part] for part in found]
    by_name: dict[str, list[Tool]] = {}
    for names, part in zip(namer.names(parts, title), parts, strict=True):
        first = by_name.setdefault(names[0], part) if names else part
        if first is not part and len(first) + len(part) <= LARGEST_LEAF:
            first += part
            part.clear()
    return [part for part in parts if part]


def _pieces(title: str, tools: list[Tool], subjects: Subjects, namer: Namer) -> list[Leaf]:
    """Split a large category into leaves: `Issues` becomes `Issues`, `Issue comments` and `Issue labels`."""
    parts = _parts(tools, subjects, namer, title)
    main = max(parts, key=lambda part: namer.count_about(part, title))
    modifier = singular(title) if title[1:].islower() else title
    leaves = []
    for names, part in zip(namer.names(parts, title), parts, strict=True):
        full = [qualified(modifier, name) for name in names]
        short = names[:1] if full and len(full[0].split()) > _MOST_WORDS else []
        takes_title = not names or (part is main and namer.count_about(part, title) >= _FEWEST_OWN)
        own = [title] if takes_title else []
        leaves.append(Leaf(own + short + full, part, title))
    return leaves
