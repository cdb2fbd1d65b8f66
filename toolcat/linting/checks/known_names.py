"""The names that a server's text may rightly use, indexed so that no lookup reads them all."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from toolcat.english.words import singular, words
from toolcat.lazy import lazy
from toolcat.model import Tool, compact_json

_WHOLE_STRING = re.compile(r'"(?<!\\")([\w$.\[\]-]++)"')
_MOST_COMPARED = 50


def spelling_key(name: str) -> str:
    """Return what is left of a name without its case and separators."""
    return "".join(words(name))


def schema_terms(*tools: Tool) -> set[str]:
    """Return the keys and one-word values of some tools' schemas at any depth: fields, enum values and defaults."""
    text = compact_json([[tool.input_schema, tool.definition.get("outputSchema")] for tool in tools])
    terms = set(_WHOLE_STRING.findall(text))
    return terms.union(*(re.split(r"[$.\[\]]", term) for term in terms if not term.isidentifier()))


class ToolNames:
    """The names of one server's tools."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = tools

    @lazy
    def terms(self) -> set[str]:
        """The spelling keys of all the fields and values in the server's schemas."""
        return set(map(spelling_key, schema_terms(*self._tools)))

    @lazy
    def openings(self) -> set[str]:
        """The first word of each name."""
        return {parts[0] for parts in self._words.values() if parts}

    def respelled(self, name: str) -> str:
        """Return the tool that has this name in another style, or had it before curation; empty if none does."""
        return self._by_spelling.get(spelling_key(name), "")

    def with_prefix(self, name: str) -> str:
        """Return the tool whose name is this one after a prefix that other tools have too; empty if none is."""
        return self._by_ending.get(spelling_key(name), "")

    def nearest(self, name: str, other_than: str) -> str:
        """Return the most similar of the names that share a word with this one; empty if none is much like it."""
        sharing = {other for word in words(name) for other in self._by_word.get(singular(word), [])[:_MOST_COMPARED]}
        return nearest_name(name, sharing - {other_than})

    @lazy
    def _words(self) -> dict[str, list[str]]:
        return {tool.name: words(tool.name) for tool in self._tools}

    @lazy
    def _by_spelling(self) -> dict[str, str]:
        return {spelling_key(name): tool.name for tool in self._tools for name in (tool.as_read.name, tool.name)}

    @lazy
    def _by_ending(self) -> dict[str, str]:
        endings: dict[str, str] = {}
        for length in (1, 2, 3):
            by_prefix: dict[tuple[str, ...], list[str]] = {}
            for name, parts in self._words.items():
                by_prefix.setdefault(tuple(parts[:length]), []).append(name)
            for names in by_prefix.values():
                for name in names if len(names) > 1 else ():
                    endings.setdefault("".join(self._words[name][length:]), name)
        return endings

    @lazy
    def _by_word(self) -> dict[str, list[str]]:
        by_word: dict[str, list[str]] = {}
        for name, parts in self._words.items():
            for word in parts:
                by_word.setdefault(singular(word), []).append(name)
        return by_word


def nearest_name(name: str, choices: Iterable[str]) -> str:
    """Return the choice that is most like a name; empty if none is much like it."""
    from rapidfuzz import fuzz, process

    ordered = sorted(set(choices))
    # A name that is nearly right beats one that only has some words more or fewer.
    for scorer, least in ((fuzz.ratio, 80), (fuzz.token_set_ratio, 100), (fuzz.token_sort_ratio, 70)):
        if found := process.extractOne(name, ordered, scorer=scorer, processor=_spaced, score_cutoff=least):
            return found[0]
    return ""


@lru_cache(maxsize=10_000)
def _spaced(name: str) -> str:
    return " ".join(map(singular, words(name)))
