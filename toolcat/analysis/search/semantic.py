"""Scores from meaning: the likeness of embeddings, blended with the lexical scores."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from toolcat.analysis.search.documents import Document
from toolcat.text.words import words

Vectors: TypeAlias = NDArray[np.float32]

_LEXICAL_SHARE = 0.2
# Unrelated texts are about this alike, so less is no match.
_LEAST_LIKENESS = 0.15


class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length one for each text."""


class SemanticIndex:
    def __init__(self, documents: Sequence[Document], embedder: Embedder) -> None:
        self._embedder = embedder
        self._vectors = embedder.embed([f"{' '.join(words(each.name))}: {each.description}" for each in documents])

    def blend(self, query: str, lexical: Mapping[int, float]) -> dict[int, float]:
        likeness = self._vectors @ self._embedder.embed([query])[0]
        best = max(lexical.values(), default=1.0)
        matches = {*np.flatnonzero(likeness >= _LEAST_LIKENESS).tolist(), *lexical}
        return {number: float(likeness[number]) + _LEXICAL_SHARE * lexical.get(number, 0) / best for number in matches}
