"""Names and descriptions for sets of tools, from the words of the tools."""

from collections import Counter
from collections.abc import Iterator, Sequence

from toolcat.analysis.grouping.spelling import Spelling, capitalized
from toolcat.analysis.grouping.subjects import Phrase, Subjects
from toolcat.model import Tool
from toolcat.text.lexicon import english
from toolcat.text.words import listing, singular, stem, words

_MOST_WORDS = 3
_MOST_VERBS = 4
_MOST_THINGS = 6
_ENOUGH_COVERED = 0.7


class Namer:
    def __init__(self, tools: Sequence[Tool], subjects: Subjects) -> None:
        self.spelling = Spelling(tools)
        self._subjects = subjects
        self._runs = {tool: {run for phrase in subjects[tool].phrases for run in _runs(phrase)} for tool in tools}
        self._heads = Counter(phrase[-1] for tool in tools for phrase in subjects[tool].phrases)

    def names(self, parts: Sequence[Sequence[Tool]], known: str = "") -> list[list[str]]:
        """For each part, the names that tell it from the others, best first. None repeats only `known` words."""
        everywhere = Counter(run for part in parts for tool in part for run in self._runs[tool])
        services = {self._subjects[tool].service for part in parts for tool in part}
        skipped = {singular(word) for word in words(known)}
        return [self._names(part, everywhere, skipped, len(services) > 1) for part in parts]

    def description(self, tools: Sequence[Tool]) -> str:
        """`List, create and merge pull requests, reviews and comments.`"""
        lexicon = english()
        verbs = Counter(verb for tool in tools if (verb := self._subjects[tool].verb))
        by_action: dict[str, str] = {}
        for verb, _ in verbs.most_common():
            by_action.setdefault(lexicon.actions.get(verb, verb), verb)
        doing = list(by_action.values())[:_MOST_VERBS]
        things, more = self._things(tools)
        what = listing([*things, "more"] if more else things, _MOST_THINGS + 1)
        if what and doing:
            return f"{capitalized(what)}: {', '.join(doing)}."
        return capitalized(what or listing(doing) or listing(tool.name for tool in tools) or "tools") + "."

    def _things(self, tools: Sequence[Tool]) -> tuple[list[str], bool]:
        """The commonest objects. Once `issues` is said, `issue comments` is `comments`."""
        phrases = Counter(found[0] for tool in tools if (found := self._subjects[tool].phrases))
        said: set[str] = set()
        things: list[str] = []
        for phrase in sorted(phrases, key=lambda phrase: (-phrases[phrase], len(phrase), phrase)):
            if said.issuperset(phrase):
                continue
            if len(things) == _MOST_THINGS:
                return things, True
            start = next(at for at, word in enumerate(phrase) if word not in said)
            shown = phrase[start:][-_MOST_WORDS - 1 :]
            things.append(self.spelling.things(shown))
            said.update(shown)
        return list(dict.fromkeys(things)), False

    def _names(self, tools: Sequence[Tool], everywhere: Counter[Phrase], known: set[str], served: bool) -> list[str]:
        ranked = self._ranked(tools, everywhere, known)
        if not ranked:
            verbs = Counter(verb for tool in tools if (verb := self._subjects[tool].verb))
            return [verb for verb, _ in verbs.most_common(2)]
        best = ranked[0]
        rest = [tool for tool in tools if best not in self._runs[tool]]
        others = self._ranked(rest, everywhere, known | set(best))
        names = [self.spelling.things(run) for run in ranked[:6]]
        if others:
            both = f"{names[0]} and {self.spelling.things(others[0])}"
            short = len(both.split()) <= _MOST_WORDS + 1
            names.insert(0 if short and len(rest) > (1 - _ENOUGH_COVERED) * len(tools) else 1, both)
        service, users = Counter(self._subjects[tool].service for tool in tools).most_common(1)[0]
        if served and service and users == len(tools) and singular(service) not in known:
            prefix = self.spelling.written(service.split())
            return [name if stem(service) in map(stem, words(name)) else f"{prefix} {name}" for name in names]
        return names

    def _ranked(self, tools: Sequence[Tool], everywhere: Counter[Phrase], known: set[str]) -> list[Phrase]:
        """Phrases that many of these tools have and few others do. One that can stand alone beats a modifier."""
        here = Counter(run for tool in tools for run in self._runs[tool] if not known.issuperset(run))

        def merit(run: Phrase) -> float:
            stands_alone = 1 if self._heads[run[-1]] else 0.7
            length = 1 + 0.1 * (len(run) - 1) if here[run] > 1 else 1 - 0.1 * abs(len(run) - 2)
            return float(here[run] * (here[run] / everywhere[run]) ** 0.5 * stands_alone * length)

        return sorted(here, key=lambda run: (-merit(run), run))


def _runs(phrase: Phrase) -> Iterator[Phrase]:
    for start in range(len(phrase)):
        for end in range(start + 1, min(start + _MOST_WORDS, len(phrase)) + 1):
            yield phrase[start:end]
