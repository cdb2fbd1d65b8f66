"""Finding the tools that answer a query. Quick to import, since agents load it at run time."""

import heapq
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from toolcat.model import Tool
from toolcat.search.documents import full_document, line_document
from toolcat.search.lexical import LexicalIndex, NumberedCaption
from toolcat.search.mentions import Names
from toolcat.search.vocabulary import Vocabulary

if TYPE_CHECKING:
    from toolcat.search.semantic import Embedder, SemanticIndex

_DEPRECATED_SHARE = 0.75
"""How much of its score a deprecated tool keeps, so that a successor with a longer description still leads."""


class Searcher:
    """Ranks tools by all their text and their project's vocabulary; given `lines`, by names and those lines alone."""

    def __init__(
        self,
        tools: Sequence[Tool],
        lines: Mapping[Tool, str] | None = None,
        embedder: "Embedder | None" = None,
        vocabulary: Vocabulary | None = None,
    ) -> None:
        owners_lines, synonyms, captions = vocabulary or Vocabulary()
        # Ties go to the earlier tool, and must not depend on the order of the input.
        self._tools = sorted(tools, key=lambda tool: (tool.deprecated, tool.id))
        if lines is None:
            several = len({tool.server.name for tool in tools}) > 1
            documents = [full_document(tool, owners_lines.get(tool, ""), with_server=several) for tool in self._tools]
        else:
            documents = [line_document(tool, lines.get(tool, "")) for tool in self._tools]
        numbers = {tool: number for number, tool in enumerate(self._tools)}
        numbered = [
            NumberedCaption(each.text, [numbers[tool] for tool in each.tools], each.is_proposed) for each in captions
        ]
        self._deprecated = {numbers[tool] for tool in tools if tool.deprecated}
        self._names = Names(self._tools)
        self._lexical = LexicalIndex(documents, numbered, synonyms)
        self._semantic: SemanticIndex | None = None
        if embedder is not None and documents:
            from toolcat.search import semantic

            self._semantic = semantic.SemanticIndex(documents, embedder)

    def search(self, query: str, limit: int = 5) -> list[Tool]:
        """The best tools, best first. Tools that the query names lead; one that matches nothing is left out."""
        scores = self._lexical.scores(query)
        for number in self._deprecated & scores.keys():
            scores[number] *= _DEPRECATED_SHARE
        if self._semantic and query.strip():
            scores = self._semantic.blend(query, scores)
        named = self._names.mentioned(query)
        cutoff = min(heapq.nlargest(limit, scores.values()), default=0.0)
        contenders = named | {number for number, score in scores.items() if score >= cutoff}
        best = heapq.nsmallest(
            limit, contenders, key=lambda number: (number not in named, -scores.get(number, 0.0), number)
        )
        return [self._tools[number] for number in best]
