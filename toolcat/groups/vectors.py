"""Weighted terms, by which tools are compared."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

Terms: TypeAlias = Mapping[str, float]


def summed(many: Iterable[Terms]) -> Terms:
    total: dict[str, float] = {}
    for terms in many:
        for term, weight in terms.items():
            total[term] = total.get(term, 0) + weight
    return total


def unit_vectors(documents: Sequence[Terms]) -> list[Terms]:
    """Return each document as a vector of length 1, in which rare terms weigh more than common ones."""
    users = Counter(term for terms in documents for term in terms)
    rarity = {term: math.log((len(documents) + 1) / count) for term, count in users.items()}
    return [unit({term: weight * rarity[term] for term, weight in terms.items()}) for terms in documents]


def unit(terms: Terms) -> Terms:
    length = math.hypot(*terms.values()) or 1
    return {term: weight / length for term, weight in terms.items()}
