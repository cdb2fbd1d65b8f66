"""Which subjects are central: those that the tools of other subjects refer to, however few tools they have."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from toolcat.english.lexicon import english
from toolcat.english.names import join_compounds
from toolcat.english.summary import summary_of
from toolcat.english.words import words
from toolcat.groups.phrases import MOST_TEXT, MOST_WORDS, Phrase, trimmed
from toolcat.groups.routes import route_resources
from toolcat.model import Tool

_MOST_PARAMETERS = 60
_WEIGHT_OF_PROSE = 0.3


def as_phrase(text: str) -> Phrase:
    lexicon = english()
    return tuple(map(lexicon.noun, join_compounds(words(text[:MOST_TEXT]), lexicon)))


def central_first(tools_of: Mapping[Phrase, Sequence[Tool]]) -> list[Phrase]:
    """Return the subjects, starting with those that most others take as a parameter, have in a path or speak of."""
    referring: Counter[Phrase] = Counter()
    speaking: Counter[Phrase] = Counter()
    for own, tools in tools_of.items():
        referring.update({phrase for tool in tools for phrase in _references(tool) if phrase in tools_of} - {own})
        speaking.update({phrase for tool in tools for phrase in _prose(tool) if phrase in tools_of} - {own})

    def centrality(phrase: Phrase) -> float:
        return (1 + referring[phrase] + _WEIGHT_OF_PROSE * speaking[phrase]) * math.log(2 + len(tools_of[phrase]))

    return sorted(tools_of, key=lambda phrase: (-centrality(phrase), phrase))


def _references(tool: Tool) -> list[Phrase]:
    """Return the things that a tool's parameters and path name whole: `customer_id` names a customer."""
    names = [*sorted(tool.parameters)[:_MOST_PARAMETERS], *map(" ".join, route_resources(tool))]
    return [trimmed(as_phrase(name)) for name in names]


def _prose(tool: Tool) -> list[Phrase]:
    text = as_phrase(summary_of(tool))
    return [text[start : start + length] for start in range(len(text)) for length in range(1, MOST_WORDS + 1)]
