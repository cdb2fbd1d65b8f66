"""Names and descriptions for sets of tools, from the words of the tools."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set

from toolcat.english.words import STOP_WORDS, words
from toolcat.groups.describing import subjects_sentence
from toolcat.groups.fitting import fitted_name
from toolcat.groups.gathering import OTHER
from toolcat.groups.phrases import MOST_TEXT, MOST_WORDS, Phrase, brands_of
from toolcat.groups.sets import Gathering
from toolcat.groups.spelling import Spelling, capitalized
from toolcat.groups.subjects import IN_COMMAND, IN_NAME, Subjects, known_words
from toolcat.groups.topics import Topics
from toolcat.groups.vocabulary import CONTAINER_WORDS, WEAK_SUBJECTS
from toolcat.model import Tool

_WORDS_OF_FILES = frozenset({"api", "catalog", "json", "list", "mcp", "server", "tool", "tools"}) | STOP_WORDS
_MOST_CHOICES = 6
_FEWEST_KINDS = 4
_NEARLY_ALL = 0.8
_ENOUGH_COVERED = 0.7


class Namer:
    """Names and describes sets of a catalog's tools."""

    def __init__(self, tools: Sequence[Tool], subjects: Subjects) -> None:
        counted = {noun for tool in tools for noun in subjects[tool].counted}
        # A thing that comes in several kinds has a plural too.
        kinds = Counter(phrase[-1] for phrase in {phrase for tool in tools for phrase in subjects[tool].phrases[:1]})
        self.spelling = Spelling(tools, counted | {noun for noun, count in kinds.items() if count >= _FEWEST_KINDS})
        self._subjects = subjects

    def description(self, tools: Sequence[Tool], name: str = "", neighbours: Set[str] = frozenset()) -> str:
        """Return a sentence of the tools' subjects that the group's name leaves out; nothing if there are none.

        `neighbours` are the things that the server's groups are named after.
        """
        return subjects_sentence(tools, name, neighbours, self._subjects, self.spelling)

    def gathered_names(self, found: Sequence[Gathering], known: str = "") -> list[list[str]]:
        """Return each set's possible names, best first; none for a set of strays."""
        tools = [tool for each in found for tool in each.tools]
        topics = Topics(tools, self._subjects, known_words(known))
        services = Counter(self._subjects[tool].service for tool in tools)
        usual = [service for service, count in services.items() if count > _NEARLY_ALL * len(tools)]
        names = []
        for each in found:
            own = self._names(each, topics) if each.topic else []
            # `Types` says nothing without its prefix, even if every tool has that prefix.
            needs_prefix = bool(each.topic) and CONTAINER_WORDS.issuperset(each.topic)
            names.append(self._with_service(each.tools, own, known if needs_prefix else " ".join([known, *usual])))
        return names

    def broad_names(self, parts: Sequence[Sequence[Tool]], known: str = "") -> list[list[str]]:
        """Return possible names for parts that are merely alike, and so may need two subjects to cover them."""
        topics = Topics([tool for part in parts for tool in part], self._subjects, known_words(known))
        return [self._broad_names(part, topics) for part in parts]

    def whole_names(self, tools: Sequence[Tool]) -> list[str]:
        """Return possible names for all of a server's tools. There are none where the server's own name is best."""
        topics = Topics(tools, self._subjects)
        best = _best(topics, tools, min(2, len(tools)))
        named = sum(self._subjects[tool].topics.get(best) == IN_NAME for tool in tools)
        if named >= _ENOUGH_COVERED * len(tools):
            return [self.spelling.things(best)]
        if has_known_name(tools):
            return []
        if brands := sorted(brands_of(tools)):
            return [self.spelling.written(brands[:1])]
        return self._broad_names(tools, topics)

    def _names(self, gathering: Gathering, topics: Topics) -> list[str]:
        """Return a set's names, best first. Its second subject joins the first where that leaves out many tools."""
        topic, tools, second = gathering.topic, gathering.tools, gathering.second
        names = [self.spelling.things(topic)]
        rest = [tool for tool in tools if self._subjects[tool].topics.get(topic, 0) < IN_COMMAND]
        is_service = known_words(self._subjects[tools[0]].service).issuperset(topic)
        if CONTAINER_WORDS.issuperset(topic) and len(topics.having(second, tools)) * 2 > len(tools):
            names.insert(0, self.spelling.things(second))
        elif second and set(second).isdisjoint(topic) and not is_service and not WEAK_SUBJECTS.issuperset(second):
            both = f"{names[0]} and {self.spelling.things(second)}"
            is_needed = len(topics.having(second, rest)) > (1 - _ENOUGH_COVERED) * len(tools)
            names.insert(0 if is_needed and len(both.split()) <= MOST_WORDS + 1 else 1, both)
        elif fitted := fitted_name(topic, [self._subjects[tool] for tool in tools], topics, self.spelling):
            names.insert(0, fitted)
        others = [other for other in topics.merits(tools) if other != topic][:_MOST_CHOICES]
        return names + [self.spelling.things(other) for other in others]

    def _broad_names(self, tools: Sequence[Tool], topics: Topics) -> list[str]:
        """Return names from the tools' two best subjects. They end in "and more" where those leave out most tools."""
        best = _best(topics, tools, 2) or _best(topics, tools, 1)
        if not best:
            return []
        rest = [tool for tool in tools if best not in self._subjects[tool].topics]
        second = _best(topics, rest, 2)
        names = self._names(Gathering(best, list(tools), second), topics)
        left_out = len(rest)
        if " and " in names[0]:
            left_out -= len(topics.having(second, rest))
        if left_out * 2 > len(tools):
            return [f"{name} and more" for name in names if " and " not in name]
        return names

    def _with_service(self, tools: Sequence[Tool], names: list[str], known: str) -> list[str]:
        service, *others = {self._subjects[tool].service for tool in tools}
        if others or not service or known_words(service) <= known_words(known):
            return names
        prefix = self.spelling.written(service.split())
        if not names:
            return [f"{OTHER} {capitalized(prefix)} tools"]
        return [name if known_words(service) <= known_words(name) else f"{prefix} {name}" for name in names]


def has_known_name(tools: Sequence[Tool]) -> bool:
    """Whether the server declares its name, or its tools use a word of the name that its file gave it."""
    server = tools[0].server
    named = set(words(server.name)) - _WORDS_OF_FILES
    return server.declared or any(named & set(words(f"{tool.name} {tool.description}"[:MOST_TEXT])) for tool in tools)


def _best(topics: Topics, tools: Iterable[Tool], fewest: int) -> Phrase:
    return next(iter(topics.merits(list(tools), fewest)), ())
