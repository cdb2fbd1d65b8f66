"""Places new tools in groups that already exist. It runs in a commit hook, so it imports no scikit-learn."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from toolcat.english.words import stem
from toolcat.groups.categories import labels_of
from toolcat.groups.subjects import Subjects, Terms, nouns, subjects_of, summed, unit, unit_vectors
from toolcat.model import Group, Tool

_HEADING_WEIGHT = 0.3
_GROUPS_PER_TERM = 50


def place_tools(groups: Sequence[Group], new_tools: Iterable[Tool]) -> dict[Tool, str]:
    """Return the name of the best group for each tool; empty where there are no groups."""
    new = list(new_tools)
    if not groups or not new:
        return {}
    subjects = subjects_of([*(tool for group in groups for tool in group.tools), *new])
    return {tool: groups[at].name for tool, at in nearest_groups(groups, new, subjects).items()}


def nearest_groups(groups: Sequence[Group], new: Sequence[Tool], subjects: Subjects) -> dict[Tool, int]:
    """Return the position of each new tool's group: the most similar of those that hold its server and tags."""
    tools = [*(tool for group in groups for tool in group.tools), *new]
    vectors = dict(zip(tools, unit_vectors([subjects[tool].terms for tool in tools]), strict=True))
    postings: dict[str, list[tuple[float, int]]] = defaultdict(list)
    holders: dict[tuple[str, str], set[int]] = defaultdict(set)
    for at, group in enumerate(groups):
        heading = dict.fromkeys(map(stem, nouns(group.name)), _HEADING_WEIGHT)
        centre = unit(summed([unit(summed(vectors[tool] for tool in group.tools)), heading]))
        for term, weight in centre.items():
            postings[term].append((weight, at))
        for tool in group.tools:
            for label in ("", *labels_of(tool)):
                holders[tool.server.name, label].add(at)
    strongest = {term: {at: weight for weight, at in sorted(found, reverse=True)} for term, found in postings.items()}
    placed = {}
    for tool in new:
        by_label = [found for label in labels_of(tool) if (found := holders.get((tool.server.name, label)))]
        if tool.tags:
            # OpenAPI puts the main tag first.
            by_label = by_label[:1]
        fitting = min(by_label, key=len, default=holders.get((tool.server.name, "")))
        scores = _scores(vectors[tool], strongest, fitting)
        placed[tool] = max(sorted(scores), key=scores.__getitem__, default=min(fitting or [0]))
    return placed


def _scores(vector: Terms, postings: dict[str, dict[int, float]], fitting: set[int] | None) -> dict[int, float]:
    """Return a tool's likeness to each group. A term counts only for its strongest groups, to keep the work linear."""
    scores: dict[int, float] = defaultdict(float)
    for term, weight in vector.items():
        marked = postings.get(term, {})
        few = fitting if fitting and len(fitting) <= _GROUPS_PER_TERM else islice(marked, _GROUPS_PER_TERM)
        for at in few:
            if at in marked and (not fitting or at in fitting):
                scores[at] += weight * marked[at]
    return scores
