"""Scores from shared words: BM25 over weighted fields, with credit for related words."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from toolcat.english.lexicon import english
from toolcat.english.words import content_stems, singular, words
from toolcat.search.documents import Document
from toolcat.search.related import RelatedTerms

# The summary counts again as part of the description. The owner chose the keywords for just this, so they count most.
_FIELD_WEIGHTS = {
    "name": 2.0,
    "summary": 0.6,
    "description": 0.5,
    "parameter_names": 0.5,
    "parameter_text": 0.4,
    "keywords": 3.0,
}
_SATURATION = 1.5
_LENGTH_PENALTY = 0.7
_NUMBER_WEIGHT = 0.2


class LexicalIndex:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._size = len(documents)
        self._postings: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for field, weight in _FIELD_WEIGHTS.items():
            self._add_field(weight, [content_stems(getattr(document, field)) for document in documents])
        self._related = RelatedTerms(self._postings)

    def _add_field(self, weight: float, fields: list[list[str]]) -> None:
        usual_length = sum(map(len, fields)) / max(sum(map(bool, fields)), 1)
        for number, terms in enumerate(fields):
            if terms:
                worth = weight / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(terms) / usual_length)
                for term, count in Counter(terms).items():
                    posting = self._postings[term]
                    posting[number] = posting.get(number, 0.0) + count * worth

    def scores(self, query: str) -> dict[int, float]:
        """Return the score of each document that matches a query at all, by the document's number."""
        scores: defaultdict[int, float] = defaultdict(float)
        for term in dict.fromkeys(content_stems(_with_long_forms(query))):
            # A number in a query is a value to pass, and seldom says which tool to pass it to.
            weight = _NUMBER_WEIGHT if term.isdigit() else 1.0
            for number, score in self._term_scores(term).items():
                scores[number] += weight * score
        return scores

    def _term_scores(self, term: str) -> dict[int, float]:
        """Return each document's BM25 score for one term, in which a related term counts as part of a match."""
        frequencies: defaultdict[int, float] = defaultdict(float)
        credits: dict[int, float] = {}
        for other, credit in sorted(self._related.credits(term).items()):
            for number, frequency in self._postings.get(other, {}).items():
                frequencies[number] += credit * frequency
                credits[number] = max(credit, credits.get(number, 0.0))
        matching_documents = sum(credits.values())
        rarity = math.log(1 + (self._size - matching_documents + 0.5) / (matching_documents + 0.5))
        return {number: rarity * count / (count + _SATURATION) for number, count in frequencies.items()}


def _with_long_forms(query: str) -> str:
    """Add the phrases that a query's abbreviations stand for, so that `PR` also asks for `pull request`."""
    lexicon = english()
    short_forms = [word for word in map(singular, words(query)) if word in lexicon.abbreviations]
    long_forms = [lexicon.spelled_out(lexicon.noun(word)) for word in short_forms]
    return " ".join([query, *(form for form in long_forms if " " in form)])
