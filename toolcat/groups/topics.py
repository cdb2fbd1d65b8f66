"""Ranks the things that a set of tools could be named after."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from toolcat.english.lexicon import english
from toolcat.groups.phrases import Phrase
from toolcat.groups.subjects import Subject, Subjects
from toolcat.groups.vocabulary import ACTIVITIES, WEAK_SUBJECTS
from toolcat.model import Tool

_WEIGHT_OF_MODIFIER = 0.75
_WEIGHT_OF_WEAK = 0.65
_WEIGHT_PER_WORD = 0.12


class Topics:
    """The topics of some tools, against which a part of them stands out."""

    def __init__(self, tools: Sequence[Tool], subjects: Subjects, known: Iterable[str] = ()) -> None:
        """`known` are words that all these tools go by already, so that no topic has only those."""
        self._subjects = subjects
        self._known = set(known)
        self._everywhere = self._weights(tools)
        self._heads = {phrase[-1] for tool in tools for phrase in subjects[tool].phrases} | {*ACTIVITIES.values()}

    def merits(self, tools: Sequence[Tool], fewest: int = 2) -> dict[Phrase, float]:
        """Return the topics that at least `fewest` of the tools have, best first: common here and rare elsewhere."""
        users = Counter(topic for tool in tools for topic in self._subjects[tool].topics)
        merits = {
            topic: weight * (weight / self._everywhere[topic]) ** 0.5 * self._fitness(topic)
            for topic, weight in self._weights(tools).items()
            if users[topic] >= fewest and not self._known.issuperset(topic)
        }
        return dict(sorted(merits.items(), key=lambda item: (-round(item[1], 9), item[0])))

    def having(self, topic: Phrase, tools: Iterable[Tool]) -> list[Tool]:
        return [tool for tool in tools if topic in self._subjects[tool].topics]

    def is_their_own(self, term: Phrase, members: Sequence[Subject]) -> bool:
        """Whether these tools have most uses of each of a term's words, so that none is the whole server's word."""
        return self._known.isdisjoint(term) and all(
            sum(subject.topics.get((word,), 0) for subject in members) * 2 > self._everywhere.get((word,), 0)
            for word in term
        )

    def _weights(self, tools: Sequence[Tool]) -> dict[Phrase, float]:
        weights: dict[Phrase, float] = defaultdict(float)
        for tool in tools:
            for topic, weight in self._subjects[tool].topics.items():
                weights[topic] += weight
        return weights

    def _fitness(self, topic: Phrase) -> float:
        """Return how well a topic serves as a name. More words say more, and a modifier or a vague word says less."""
        length = 1 + _WEIGHT_PER_WORD * (len(topic) - 1)
        if topic[-1] not in self._heads:
            return _WEIGHT_OF_MODIFIER * length
        if topic[-1] in WEAK_SUBJECTS or topic[-1] in english().vague:
            return _WEIGHT_OF_WEAK if len(topic) == 1 else length
        return length
