"""Divides a large category of operations by the resources in their paths."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from toolcat.groups.phrases import Phrase
from toolcat.groups.sets import LARGEST_LEAF, Gathering
from toolcat.groups.subjects import Subjects
from toolcat.model import Tool

_SMALLEST_PIECE = 4
_FEWEST_USERS = 3
_FEWEST_HELD = 8


def by_resource(tools: Sequence[Tool], known: set[str], subjects: Subjects, scopes: set[Phrase]) -> list[Gathering]:
    """Return a set for each outermost resource that has enough operations, and last the others, without a topic."""
    paths = {tool: _own_path(subjects[tool].phrases[::-1], known, scopes) for tool in tools}
    return _divide((), list(tools), paths, 0)


def scopes_of(sections: Sequence[Sequence[Tool]], subjects: Subjects) -> set[Phrase]:
    """Return the resources that hold many others in several categories, as `/orgs/{org}` does."""
    users: dict[Phrase, set[int]] = defaultdict(set)
    held: dict[Phrase, set[Phrase]] = defaultdict(set)
    for number, tools in enumerate(sections):
        for inner, outer in (pair for tool in tools for pair in pairwise(subjects[tool].phrases)):
            users[outer].add(number)
            held[outer].add(inner)
    return {outer for outer in held if len(users[outer]) >= _FEWEST_USERS and len(held[outer]) >= _FEWEST_HELD}


def _own_path(path: Sequence[Phrase], known: set[str], scopes: set[Phrase]) -> list[Phrase]:
    """Return a path's resources after the category's own and after any scope, outermost first."""
    after = max((at + 1 for at, phrase in enumerate(path) if known.issuperset(phrase)), default=0)
    own = list(path[after:])
    while len(own) > 1 and own[0] in scopes:
        del own[0]
    return own


def _divide(topic: Phrase, tools: list[Tool], paths: dict[Tool, list[Phrase]], depth: int) -> list[Gathering]:
    if len(tools) <= LARGEST_LEAF:
        return [Gathering(topic, tools)]
    by_phrase: dict[Phrase, list[Tool]] = defaultdict(list)
    for tool in tools:
        by_phrase[paths[tool][depth] if depth < len(paths[tool]) else ()].append(tool)
    found, rest = [], by_phrase.pop((), [])
    for phrase, members in sorted(by_phrase.items(), key=lambda item: (len(item[1]), item[0])):
        fits = len(rest) + len(members) <= LARGEST_LEAF
        if len(members) == 1 or (len(members) < _SMALLEST_PIECE and fits):
            rest += members
        else:
            found += _divide(topic + phrase, members, paths, depth + 1)
    return [*found, Gathering(topic, rest)] if rest else found
