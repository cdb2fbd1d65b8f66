"""Scores from shared words: BM25 over weighted fields, with credit for words that are spelled alike."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from toolcat.analysis.search.documents import Document
from toolcat.text.words import content_stems

# In the order of `Document`'s fields. The summary counts again as part of the description.
_FIELD_WEIGHTS = (1.5, 0.5, 0.6, 0.4, 0.25)
_SATURATION = 1.5
_LENGTH_PENALTY = 0.6


class LexicalIndex:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._size = len(documents)
        self._postings: defaultdict[str, dict[int, float]] = defaultdict(dict)
        for weight, texts in zip(_FIELD_WEIGHTS, zip(*documents, strict=True), strict=False):
            self._add_field(weight, [content_stems(text) for text in texts])

    def _add_field(self, weight: float, fields: list[list[str]]) -> None:
        usual_length = sum(map(len, fields)) / max(sum(map(bool, fields)), 1)
        for number, terms in enumerate(fields):
            if terms:
                worth = weight / (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * len(terms) / usual_length)
                for term, count in Counter(terms).items():
                    posting = self._postings[term]
                    posting[number] = posting.get(number, 0.0) + count * worth

    def scores(self, query: str) -> dict[int, float]:
        """By document number, for the documents that match at all."""
        scores: defaultdict[int, float] = defaultdict(float)
        for term in dict.fromkeys(content_stems(query)):
            posting = self._postings.get(term, {})
            rarity = math.log(1 + (self._size - len(posting) + 0.5) / (len(posting) + 0.5))
            for number, frequency in posting.items():
                scores[number] += rarity * frequency / (frequency + _SATURATION)
        return scores
