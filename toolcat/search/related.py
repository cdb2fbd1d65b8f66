"""The words of a catalog that may stand in for a word of a query."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from toolcat.english.lexicon import english
from toolcat.english.words import stem

_SYNONYM_CREDIT = 0.5
_SPELLING_CREDIT = 0.5
_LEAST_OVERLAP = 0.5
_MOST_SPELLINGS = 8
_FEWEST_SHARED_TRIGRAMS = 3


class RelatedTerms:
    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._terms_by_trigram: defaultdict[str, list[str]] = defaultdict(list)
        for term in vocabulary:
            for trigram in _trigrams(term):
                self._terms_by_trigram[trigram].append(term)

    def credits(self, term: str) -> dict[str, float]:
        """How much of a match each stem is for this one, from 0 to 1."""
        return self._spelled_alike(term) | dict.fromkeys(_synonyms().get(term, ()), _SYNONYM_CREDIT) | {term: 1.0}

    def _spelled_alike(self, term: str) -> dict[str, float]:
        """Return the credit of each term that is spelled like this one.

        These are typing slips, forms that the stemmer keeps apart, and words run together.
        """
        trigrams = _trigrams(term)
        shared = Counter(other for trigram in trigrams for other in self._terms_by_trigram.get(trigram, ()))
        overlaps = (
            (2 * count / (len(term) + len(other)), other)
            for other, count in shared.items()
            if count >= _FEWEST_SHARED_TRIGRAMS
        )
        closest = sorted((pair for pair in overlaps if pair[0] >= _LEAST_OVERLAP), reverse=True)[:_MOST_SPELLINGS]
        return {other: _SPELLING_CREDIT * overlap for overlap, other in closest}


def _trigrams(term: str) -> set[str]:
    padded = f" {term} "
    return {padded[start : start + 3] for start in range(len(term))} if term.isalpha() else set()


@cache
def _synonyms() -> dict[str, list[str]]:
    lexicon = english()
    groups: defaultdict[str, set[str]] = defaultdict(set)
    for word, meaning in (*lexicon.actions.items(), *lexicon.objects.items(), *lexicon.abbreviations.items()):
        groups[lexicon.meaning(meaning)] |= {stem(word), stem(meaning)}
    synonyms: defaultdict[str, list[str]] = defaultdict(list)
    for group in groups.values():
        for term in group:
            synonyms[term] += group
    return synonyms
