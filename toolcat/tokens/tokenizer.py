"""Exact token counts, offline. A catalog repeats itself endlessly, so each distinct chunk is counted once."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from toolcat.errors import ToolcatError, unknown
from toolcat.lazy import lazy
from toolcat.tokens.pieces import PieceCounter
from toolcat.tokens.vocabulary import SPECIFICATIONS, Vocabulary

if TYPE_CHECKING:
    from toolcat.tokens.bulk import BulkCounter

DEFAULT_ENCODING = "o200k_base"
ENCODINGS = tuple(SPECIFICATIONS)

# Past this much new text, loading the whole vocabulary into tiktoken pays for itself.
_MOST_CHARACTERS_BY_PIECE = 1_200_000
_LONGEST_BLANK = 500_000
_BLANK_PART = 65_536


class Tokenizer:
    """Counts as tiktoken does. Counting many texts in one call is much quicker than one by one."""

    def __init__(self, encoding: str = DEFAULT_ENCODING) -> None:
        if encoding not in SPECIFICATIONS:
            raise ToolcatError(unknown("encoding", encoding, ENCODINGS))
        self.encoding = encoding
        self._counts = {"": 0}
        self._bulk: BulkCounter | None = None

    @lazy
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.encoding)

    @lazy
    def _pieces(self) -> PieceCounter:
        return PieceCounter(self._vocabulary)

    def count(self, text: str) -> int:
        return self.count_each([text])[0]

    def count_each(self, texts: Iterable[str]) -> list[int]:
        # One object for each distinct chunk, so that memory grows with what is new and not with the text.
        distinct: dict[str, str] = {}
        chunked = [list(map(distinct.setdefault, chunks, chunks)) for chunks in map(_chunks, texts)]
        if new := [chunk for chunk in distinct if chunk not in self._counts]:
            self._counts.update(zip(new, self._counter_for(new).count_each(new), strict=True))
        count_of = self._counts.__getitem__
        return [sum(map(count_of, chunks)) for chunks in chunked]

    def _counter_for(self, chunks: list[str]) -> BulkCounter | PieceCounter:
        """Return the counter that suits this amount of text."""
        if not self._bulk and sum(map(len, chunks)) > _MOST_CHARACTERS_BY_PIECE:
            from toolcat.tokens.bulk import BulkCounter

            self._bulk = BulkCounter(self._vocabulary)
        return self._bulk or self._pieces


def _chunks(text: str) -> list[str]:
    """Cut JSON where no token can span, between a letter and a quote."""
    # tiktoken's pattern overflows its stack on a million spaces in a row. A cut there moves the count by a token or so.
    if len(text) > _LONGEST_BLANK and (blank := re.search(rf"(?<!\s)\s{{{_LONGEST_BLANK},}}+", text)):
        cuts = [0, *range(blank.start() + _BLANK_PART, blank.end(), _BLANK_PART)]
        return [*(text[start:end] for start, end in pairwise(cuts)), *_chunks(text[cuts[-1] :])]
    if '"' not in text or "\0" in text:
        return [text]
    return text.replace('description"', 'description\0"').replace('"type"', '"type\0"').split("\0")
