"""Counts much text with tiktoken's whole vocabulary."""

from tiktoken import Encoding

from toolcat.tokens.pieces import ascii_piece_finder, fits_ascii_pattern
from toolcat.tokens.vocabulary import Vocabulary


class _PieceCounts(dict[str, int]):
    """The tokens of each piece, counted when it is first looked up."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding

    def __missing__(self, piece: str) -> int:
        count = self[piece] = len(self._encoding.encode_ordinary(piece))
        return count


class BulkCounter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        pattern = vocabulary.specification.pattern
        self._encoding = Encoding("whole", pat_str=pattern, mergeable_ranks=vocabulary.everything, special_tokens={})
        self._pieces_of = ascii_piece_finder(vocabulary)
        self._piece_counts = _PieceCounts(self._encoding)

    def count_each(self, texts: list[str]) -> list[int]:
        return list(map(self._count, texts))

    def _count(self, text: str) -> int:
        # Cutting text into pieces is most of tiktoken's work, and the simpler pattern does it three times as fast.
        if fits_ascii_pattern(text):
            return sum(map(self._piece_counts.__getitem__, self._pieces_of(text)))
        return len(self._encoding.encode_ordinary(text))
