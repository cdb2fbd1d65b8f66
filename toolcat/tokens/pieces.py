"""Counts tokens without loading a whole vocabulary.

tiktoken cuts text into pieces, and merges the bytes of each piece that is not itself a token. So each distinct piece is
looked up once, and the rest go to an encoding that holds only the entries it could consult.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from itertools import chain

from toolcat.tokens.vocabulary import LONGEST_TOKEN, Vocabulary

# Past this, loading the whole vocabulary is quicker than picking entries.
_MOST_CANDIDATES = 400_000
_ONE_PIECE = "(?s).+"
# No piece reaches across these places.
_SAFE_CUT = r'(?<=[!-~])(?= )|(?<=[^\W_])(?=[",.;:()，。、；：（）])'
_ASCII = bytes(range(128))


class PieceCounter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._pieces_of = ascii_piece_finder(vocabulary)
        self._piece_counts: dict[str, int] = {}

    def count_each(self, texts: list[str]) -> list[int]:
        """Return each text's tokens. A text that mixes scripts is first cut into segments, and counted by those."""
        mixed = {text: re.split(_SAFE_CUT, text) for text in texts if not fits_ascii_pattern(text)}
        segments = set(chain.from_iterable(mixed.values()))
        # Other scripts need tiktoken's own pattern, which is slow to compile.
        counts = self._encode(
            [each for each in segments if not fits_ascii_pattern(each)], self._vocabulary.specification.pattern
        )
        plain = [text for text in (*texts, *segments) if text not in mixed and text not in counts]
        pieced = list(map(self._pieces_of, plain))
        self._count_pieces(set(chain.from_iterable(pieced)).difference(self._piece_counts))
        count_of = self._piece_counts.__getitem__
        counts.update(zip(plain, [sum(map(count_of, pieces)) for pieces in pieced], strict=True))
        return [sum(map(counts.__getitem__, mixed[text])) if text in mixed else counts[text] for text in texts]

    def _count_pieces(self, pieces: set[str]) -> None:
        """Count and remember new pieces. One that is in the vocabulary is a single token."""
        tokens = set(map(bytes.decode, self._vocabulary.ranks(set(map(str.encode, pieces)))))
        self._piece_counts.update(dict.fromkeys(tokens, 1))
        self._piece_counts.update(self._encode(list(pieces - tokens), _ONE_PIECE))

    def _encode(self, texts: list[str], pattern: str) -> dict[str, int]:
        """Return each text's tokens, counted by tiktoken with only the entries that these texts could use."""
        if not texts:
            return {}
        from tiktoken import Encoding

        encoding = Encoding("picked", pat_str=pattern, mergeable_ranks=self._entries_for(texts), special_tokens={})
        return dict(zip(texts, map(len, map(encoding.encode_ordinary, texts)), strict=True))

    def _entries_for(self, texts: list[str]) -> dict[bytes, int]:
        """Return the vocabulary's entries that occur in the texts, or all of them where that is quicker."""
        encoded = [_well_formed(text).encode() for text in texts]
        if sum(len(data) * min(len(data), LONGEST_TOKEN) for data in encoded) > 2 * _MOST_CANDIDATES:
            return self._vocabulary.everything
        return self._vocabulary.ranks({data[part] for data in encoded for part in _token_sized_slices(len(data))})


@lru_cache(maxsize=64)
def _token_sized_slices(length: int) -> list[slice]:
    starts = range(length)
    return [slice(start, end) for start in starts for end in range(start + 1, min(length, start + LONGEST_TOKEN) + 1)]


def ascii_piece_finder(vocabulary: Vocabulary) -> Callable[[str], list[str]]:
    """Return the function that cuts a text into pieces, for texts that pass `fits_ascii_pattern`."""
    return re.compile(vocabulary.specification.ascii_pattern, re.ASCII).findall


def fits_ascii_pattern(text: str) -> bool:
    """Whether all beyond ASCII is punctuation or symbols, which both patterns treat alike."""
    if text.isascii():
        return True
    beyond = text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")
    return all(unicodedata.category(character)[0] in "PS" for character in set(beyond))


def _well_formed(text: str) -> str:
    """The text as tiktoken sees it, with lone surrogates replaced."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
