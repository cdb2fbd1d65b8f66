"""Exact token counts, offline."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from toolcat.errors import ToolcatError, unknown
from toolcat.text.vocabulary import SPECIFICATIONS, Vocabulary

if TYPE_CHECKING:
    from tiktoken import Encoding

DEFAULT_ENCODING = "o200k_base"
ENCODINGS = tuple(SPECIFICATIONS)

# Past either of these, loading the whole vocabulary once is quicker than picking entries.
_MOST_CHARACTERS_TO_PICK_FOR = 1_500_000
_MOST_PICKS = 5


class Tokenizer:
    """Counts as tiktoken does. Counting many texts in one call is much quicker than one by one."""

    def __init__(self, encoding: str = DEFAULT_ENCODING) -> None:
        if encoding not in SPECIFICATIONS:
            raise ToolcatError(unknown("encoding", encoding, ENCODINGS))
        self.encoding = encoding
        self._vocabulary: Vocabulary | None = None
        self._whole: Encoding | None = None
        self._picks = 0
        self._counts = {"": 0}

    def count(self, text: str) -> int:
        return self.count_each([text])[0]

    def count_each(self, texts: Iterable[str]) -> list[int]:
        chunked = [_chunks(text) for text in texts]
        counts = self._counts
        if new := list({chunk for chunks in chunked for chunk in chunks} - counts.keys()):
            encode = self._encoding_for(new).encode_ordinary
            counts.update(zip(new, map(len, map(encode, new)), strict=True))
        return [sum(map(counts.__getitem__, chunks)) for chunks in chunked]

    def _encoding_for(self, texts: list[str]) -> Encoding:
        from tiktoken import Encoding

        if self._whole:
            return self._whole
        vocabulary = self._vocabulary = self._vocabulary or Vocabulary(self.encoding)
        self._picks += 1
        picking = self._picks <= _MOST_PICKS and sum(map(len, texts)) <= _MOST_CHARACTERS_TO_PICK_FOR
        picked = vocabulary.needed_for(map(_well_formed, texts)) if picking else None
        ranks = picked or vocabulary.everything()
        pattern = vocabulary.specification.pattern
        encoding = Encoding(self.encoding, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
        self._whole = None if picked else encoding
        return encoding


def _chunks(text: str) -> list[str]:
    """Cut JSON where no token can span, between a letter and a quote, so that repeated parts are counted once."""
    chunks = text.replace('description"', 'description\0"').replace('"type"', '"type\0"').split("\0")
    return [text] if "\0" in text else chunks


def _well_formed(text: str) -> str:
    """The text as tiktoken sees it, with lone surrogates replaced."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
