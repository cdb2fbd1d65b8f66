"""Whether tools are alike beyond their names, by their whole descriptions and their parameters."""

from collections import Counter
from collections.abc import Sequence

from toolcat.english.words import stem
from toolcat.groups.centrality import as_phrase
from toolcat.groups.phrases import Phrase
from toolcat.groups.placement import Nearest, nearest_groups
from toolcat.groups.subjects import IN_COMMAND, Subjects, spread, telling_nouns
from toolcat.groups.vectors import Terms, summed, unit, unit_vectors
from toolcat.model import Group, Tool

_MOST_PARAMETERS = 30
_LEAST_KINSHIP = 0.2
_MOST_TAKING_A_HANDLE = 0.25


class Kinship:
    def __init__(self, tools: Sequence[Tool], subjects: Subjects) -> None:
        self._subjects = {tool: subjects[tool]._replace(terms=_all_terms(tool)) for tool in tools}
        self._vectors = dict(zip(tools, unit_vectors([self._subjects[tool].terms for tool in tools]), strict=True))
        self._parameters = {tool: [*map(as_phrase, list(tool.parameters)[:_MOST_PARAMETERS])] for tool in tools}
        self._takers = Counter(name for names in self._parameters.values() for name in set(names))

    def strangers(self, topic: Phrase, tools: Sequence[Tool]) -> list[Tool]:
        """Return the tools that have nothing in common with the others but the words of their topic."""
        return [tool for tool in tools if not any(self._are_kin(tool, other, topic) for other in tools)]

    def nearest(self, groups: Sequence[Group], strays: Sequence[Tool]) -> dict[Tool, Nearest]:
        return nearest_groups(groups, strays, self._subjects)

    def parameters(self, tool: Tool) -> list[Phrase]:
        return self._parameters[tool]

    def is_handle(self, topic: Phrase, tools: Sequence[Tool]) -> bool:
        """Whether most of these tools, and few others, take their topic as a parameter."""
        taking = sum(topic in self._parameters[tool] for tool in tools)
        elsewhere = self._takers[topic] - taking
        return taking * 2 > len(tools) and elsewhere <= _MOST_TAKING_A_HANDLE * len(self._parameters)

    def _are_kin(self, tool: Tool, other: Tool, topic: Phrase) -> bool:
        if tool is other:
            return False
        one, two = self._subjects[tool], self._subjects[other]
        is_sure = min(one.topics.get(topic, 0), two.topics.get(topic, 0)) >= IN_COMMAND
        if is_sure and one.phrases[:1] == two.phrases[:1]:
            return True
        shared = set(map(stem, topic))
        first, second = (_without(shared, self._vectors[each]) for each in (tool, other))
        return sum(weight * second.get(term, 0) for term, weight in first.items()) >= _LEAST_KINSHIP


def _all_terms(tool: Tool) -> Terms:
    parameters = " ".join(sorted(tool.parameters)[:_MOST_PARAMETERS])
    return summed(spread(telling_nouns(text), 1) for text in (f"{tool.name} {tool.description}", parameters))


def _without(dropped: set[str], terms: Terms) -> Terms:
    return unit({term: weight for term, weight in terms.items() if term not in dropped})
