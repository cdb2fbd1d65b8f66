"""The bundled vocabularies, and the part of one that a text can use.

Building a tiktoken encoding from all 200,000 entries takes longer than the rest of a check. Byte-pair encoding
only ever looks up a piece of the text or a part of a piece, so an encoding built from those gives the same tokens.
"""

import re
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable
from itertools import compress, count
from pathlib import Path
from typing import NamedTuple

from toolcat.errors import ToolcatError

FOLDER = Path(__file__).with_name("vocab")
_LONGEST_TOKEN = 128
_MOST_CANDIDATES = 400_000


class Specification(NamedTuple):
    pattern: str
    """tiktoken's own pattern for cutting text into pieces."""
    ascii_pattern: str
    """The same for ASCII text, in the syntax of `re`."""
    entries: int


_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
SPECIFICATIONS = {
    "o200k_base": Specification(
        r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+" + _CONTRACTION + "|"
        r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*" + _CONTRACTION + "|"
        r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
        r"[^\r\nA-Za-z0-9]?(?:[A-Z]++[a-z]*+|[a-z]++)" + _CONTRACTION + "|"
        r"[0-9]{1,3}| ?[^\sA-Za-z0-9]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
        199_998,
    ),
    "cl100k_base": Specification(
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|"
        r"\s++$|\s*[\r\n]|\s+(?!\S)|\s",
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\nA-Za-z0-9]?+[A-Za-z]++|[0-9]{1,3}+| ?[^\sA-Za-z0-9]++[\r\n]*+|"
        r"\s++\Z|\s*[\r\n]|\s+(?!\S)|\s",
        100_256,
    ),
}

# No piece of either pattern reaches across these places.
_SAFE_CUT = re.compile(r'(?<=[!-~])(?= )|(?<=[A-Za-z0-9])(?=")')


class Vocabulary:
    def __init__(self, name: str) -> None:
        self.specification = SPECIFICATIONS[name]
        path = FOLDER / f"{name}.tiktoken"
        try:
            # Each line is a token in base64 and its rank, which is the line's number.
            self._tokens = path.read_bytes().split()[::2]
        except OSError as error:
            raise ToolcatError(f"{path}: cannot read the vocabulary: {error.strerror}; reinstall toolcat") from None
        if len(self._tokens) != self.specification.entries:
            raise ToolcatError(f"{path}: the vocabulary is damaged; reinstall toolcat")
        self._pieces_of = re.compile(self.specification.ascii_pattern, re.ASCII).findall

    def everything(self) -> dict[bytes, int]:
        return dict(zip(map(a2b_base64, self._tokens), count()))

    def needed_for(self, texts: Iterable[str]) -> dict[bytes, int] | None:
        """The entries that encoding these texts can consult, or None where taking all is quicker."""
        pieces: set[str] = set()
        uncut: set[str] = set()
        for text in texts:
            for segment in [text] if text.isascii() else _SAFE_CUT.split(text):
                if segment.isascii():
                    pieces.update(self._pieces_of(segment))
                else:
                    uncut.add(segment)
        whole = {piece.encode() for piece in pieces}
        ranks = self._look_up(whole | {bytes([byte]) for byte in range(256)})
        # A piece that is itself a token is never split.
        to_split = [*(whole - ranks.keys()), *(segment.encode() for segment in uncut)]
        if sum(len(piece) * min(len(piece), _LONGEST_TOKEN) for piece in to_split) > 2 * _MOST_CANDIDATES:
            return None
        parts = {
            piece[start:end]
            for piece in to_split
            for start in range(len(piece) - 1)
            for end in range(start + 2, min(len(piece), start + _LONGEST_TOKEN) + 1)
        }
        return ranks | self._look_up(parts) if parts else ranks

    def _look_up(self, candidates: set[bytes]) -> dict[bytes, int]:
        wanted = {b2a_base64(candidate, newline=False) for candidate in candidates}
        ranks = compress(count(), map(wanted.__contains__, self._tokens))
        return {a2b_base64(self._tokens[rank]): rank for rank in ranks}
