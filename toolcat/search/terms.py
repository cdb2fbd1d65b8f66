"""The terms of a tool's text and of a query, in each spelling that should match."""

import re
from collections.abc import Container, Iterator
from itertools import pairwise

from toolcat.english.lexicon import english
from toolcat.english.words import STOP_WORDS, content_stems, singular, stem, words
from toolcat.search.vocabulary import Synonyms

_NUMBER_WEIGHT = 0.2
"""A number in a query is a value to pass, and seldom says which tool to pass it to."""
_TEAM_SYNONYM_WEIGHT = 0.8
# A particle changes a word's meaning: "on call" asks for `oncall` far more than for `call`.
_COMPOUND_WEIGHT = 1.5
_COMPOUND_PART_WEIGHT = 0.5
_MIXED_CASE = re.compile(r"\b[A-Z][a-z]+[A-Z][A-Za-z]*\b")
_PARTICLES = frozenset({"in", "on", "off", "out", "up", "down", "over", "under"})
"""The stop words that form compounds, as in `login`, `oncall` and `checkout`."""


def stop_words(text: str) -> list[str]:
    return [word for word in words(text) if word in STOP_WORDS]


def joined_pairs(text: str) -> list[str]:
    """Return the stem of each two neighbouring words written as one, such as `oncall` for "on call"."""
    return [stem(first + second) for first, second in pairwise(words(text)) if _can_join(first) and _can_join(second)]


def _can_join(word: str) -> bool:
    return word.isalpha() and word.isascii() and (word in _PARTICLES or word not in STOP_WORDS)


def unsplit_words(text: str) -> list[str]:
    """Return the stems of words such as `GitHub`, which are otherwise split, though people also type `github`."""
    return [stem(word.lower()) for word in _MIXED_CASE.findall(text)]


def query_terms(query: str, synonyms: Synonyms, known_words: Container[str]) -> dict[str, float]:
    """Return the terms to look for, each with its weight. Two words are also joined where that makes a known word."""
    weights = dict(_team_synonyms(query, synonyms))
    for term in content_stems(_with_long_forms(query)):
        weights[term] = _NUMBER_WEIGHT if term.isdigit() else 1.0
    for pair in pairwise(words(query)):
        if all(map(_can_join, pair)) and (joined := stem("".join(pair))) in known_words:
            if _PARTICLES.isdisjoint(pair):
                weights[joined] = 1.0
            else:
                weights |= dict.fromkeys(content_stems(" ".join(pair)), _COMPOUND_PART_WEIGHT)
                weights[joined] = _COMPOUND_WEIGHT
    return weights


def _team_synonyms(query: str, synonyms: Synonyms) -> Iterator[tuple[str, float]]:
    """Yield the terms of each synonym of a word or phrase in the query. A phrase's words share one weight."""
    asked = _phrase(query)
    for group in synonyms:
        if any(words(phrase) and _phrase(phrase) in asked for phrase in group):
            for terms in map(content_stems, group):
                yield from ((term, _TEAM_SYNONYM_WEIGHT / len(terms)) for term in terms)


def _phrase(text: str) -> str:
    """Return a text's stems between spaces, so that `in` matches only whole words."""
    return f" {' '.join(map(stem, words(text)))} "


def _with_long_forms(query: str) -> str:
    """Add the phrases that a query's abbreviations stand for, so that `PR` also asks for `pull request`."""
    lexicon = english()
    short_forms = [word for word in map(singular, words(query)) if word in lexicon.abbreviations]
    long_forms = [lexicon.spelled_out(lexicon.noun(word)) for word in short_forms]
    return " ".join([query, *(form for form in long_forms if " " in form)])
