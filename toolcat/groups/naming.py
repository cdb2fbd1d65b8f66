"""Names and descriptions for sets of tools, from the words of the tools."""

from collections import Counter
from collections.abc import Iterator, Sequence

from toolcat.display.wording import listing
from toolcat.english.lexicon import english
from toolcat.english.words import singular, stem, words
from toolcat.groups.spelling import Spelling, capitalized
from toolcat.groups.subjects import Phrase, Subjects, nouns
from toolcat.model import Tool

_MOST_WORDS = 3
_MOST_VERBS = 4
_MOST_THINGS = 6
_ENOUGH_COVERED = 0.7
_LEAST_COVERED = 0.16
_WEIGHT_OF_DOUBTFUL = 0.4
_WEIGHT_OF_POSSIBLE_VERB = 0.8
_WEIGHT_PER_WORD = 0.1


class Namer:
    """Names and describes sets of a catalog's tools. A "run" is up to three adjacent words of a tool's phrase."""

    def __init__(self, tools: Sequence[Tool], subjects: Subjects) -> None:
        self.spelling = Spelling(tools)
        self._subjects = subjects
        self._runs = {tool: {run for phrase in subjects[tool].phrases for run in _runs(phrase)} for tool in tools}
        self._heads = {phrase[-1] for tool in tools for phrase in subjects[tool].phrases}

    def names(self, parts: Sequence[Sequence[Tool]], known: str = "", *, broad: bool = False) -> list[list[str]]:
        """Return each part's names that tell it from the others, best first. No name has only `known` words."""
        everywhere = Counter(run for part in parts for tool in part for run in self._runs[tool])
        services = {self._subjects[tool].service for part in parts for tool in part}
        skipped = {*nouns(known), *map(singular, words(known))}
        names = [self._names(part, everywhere, skipped, broad=broad) for part in parts]
        if len(services) == 1 or broad:
            return names
        return [self._with_service(part, own, skipped) for part, own in zip(parts, names, strict=True)]

    def count_about(self, tools: Sequence[Tool], title: str) -> int:
        """Return how many of the tools act on the title's own thing, rather than on a part of it."""
        own = set(nouns(title))
        return sum(own.issuperset(found[0]) for tool in tools if (found := self._subjects[tool].phrases))

    def description(self, tools: Sequence[Tool]) -> str:
        """Return a sentence of the tools' commonest verbs and objects: `List or merge pull requests and reviews.`"""
        lexicon = english()
        verbs = Counter(verb for tool in tools if (verb := self._subjects[tool].verb))
        by_action: dict[str, str] = {}
        for verb, _ in verbs.most_common():
            by_action.setdefault(lexicon.actions.get(verb, verb), verb)
        doing = list(by_action.values())[:_MOST_VERBS]
        things, more = self._things(tools)
        what = listing([*things, "more"] if more else things, _MOST_THINGS + 1)
        if what and doing:
            return f"{capitalized(listing(doing, last='or'))} {what}."
        return capitalized(what or listing(doing) or listing(tool.name for tool in tools) or "tools") + "."

    def _things(self, tools: Sequence[Tool]) -> tuple[list[str], bool]:
        """Return the commonest objects, and whether there are more. After `issues`, `issue comments` is `comments`."""
        sure = [tool for tool in tools if not self._subjects[tool].guessed]
        speaking = sure if len(sure) * 2 > len(tools) else tools
        phrases = Counter(found[0] for tool in speaking if (found := self._subjects[tool].phrases))
        said: set[str] = set()
        things: list[str] = []
        # A thing ranks by the tools on it and on its parts, so that it comes before them.
        reach = Counter(run for tool in tools for run in self._runs[tool])
        for phrase in sorted(phrases, key=lambda phrase: (-3 * phrases[phrase] - reach[phrase], len(phrase), phrase)):
            if said.issuperset(phrase):
                continue
            if len(things) == _MOST_THINGS:
                return things, True
            start = next(at for at, word in enumerate(phrase) if word not in said)
            shown = phrase[start:][-_MOST_WORDS - 1 :]
            things.append(self.spelling.things(shown))
            said.update(shown)
        return list(dict.fromkeys(things)), False

    def _names(self, tools: Sequence[Tool], everywhere: Counter[Phrase], known: set[str], *, broad: bool) -> list[str]:
        ranked = self._ranked(tools, everywhere, known)
        verbs = Counter(verb for tool in tools if (verb := self._subjects[tool].verb))
        unnamed = sum(self._subjects[tool].guessed for tool in tools)
        covered = sum(ranked[0] in self._runs[tool] for tool in tools) if ranked else 0
        mostly_bare_verbs = bool(verbs) and covered < len(tools) / 2 and unnamed > len(tools) / 2
        if not ranked or mostly_bare_verbs:
            # Tools such as `click` and `drag` have nothing but their verbs.
            return [" and ".join(verb for verb, _ in verbs.most_common(2))] if verbs else []
        best = ranked[0]
        rest = [tool for tool in tools if best not in self._runs[tool] and not self._subjects[tool].guessed]
        others = self._ranked(rest, everywhere, known | set(best))
        names = [self.spelling.things(run) for run in ranked[:6]]
        if others and self._stands_alone(others[0]):
            both = f"{names[0]} and {self.spelling.things(others[0])}"
            short = len(both.split()) <= _MOST_WORDS + 1
            needed = len(rest) > (1 - _ENOUGH_COVERED) * len(tools)
            common = sum(others[0] in self._runs[tool] for tool in rest) >= _LEAST_COVERED * len(tools)
            is_best = short and needed and (common or broad)
            names.insert(0 if is_best else 1, both)
        return names

    def _with_service(self, tools: Sequence[Tool], names: list[str], known: set[str]) -> list[str]:
        service, *others = {self._subjects[tool].service for tool in tools}
        if others or not service or singular(service) in known:
            return names
        prefix = self.spelling.written(service.split())
        return [name if stem(service) in map(stem, words(name)) else f"{prefix} {name}" for name in names]

    def _stands_alone(self, run: Phrase) -> bool:
        return run[-1] in self._heads and not (len(run[-1]) > 5 and run[-1].endswith(("ed", "ly")))

    def _ranked(self, tools: Sequence[Tool], everywhere: Counter[Phrase], known: set[str]) -> list[Phrase]:
        """Return the tools' runs, starting with those that many of these tools have and few others do."""
        here = Counter(run for tool in tools for run in self._runs[tool] if not known.issuperset(run))
        sure = {run for tool in tools if not self._subjects[tool].guessed for run in self._runs[tool]}

        def merit(run: Phrase) -> float:
            distinctiveness = (here[run] / everywhere[run]) ** 0.5
            return float(here[run] * distinctiveness * self._fitness(run, sure) * _length_weight(run, here[run]))

        return sorted(here, key=lambda run: (-merit(run), run))

    def _fitness(self, run: Phrase, sure: set[Phrase]) -> float:
        """Return how well a run serves as a name. A modifier, a guess or a word that is also a verb serves less."""
        if not self._stands_alone(run) or run not in sure:
            return _WEIGHT_OF_DOUBTFUL
        if run[-1] in english().actions:
            return _WEIGHT_OF_POSSIBLE_VERB
        return 1


def _length_weight(run: Phrase, users: int) -> float:
    """Return a weight that favours longer runs where tools share them, and two words where only one tool has it."""
    if users > 1:
        return 1 + _WEIGHT_PER_WORD * (len(run) - 1)
    return 1 - _WEIGHT_PER_WORD * abs(len(run) - 2)


def _runs(phrase: Phrase) -> Iterator[Phrase]:
    for start in range(len(phrase)):
        for end in range(start + 1, min(start + _MOST_WORDS, len(phrase)) + 1):
            yield phrase[start:end]
