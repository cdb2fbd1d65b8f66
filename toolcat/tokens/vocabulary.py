"""The bundled vocabularies, consulted in place.

Loading 200,000 entries takes longer than the rest of a check, so each vocabulary ships with a hash table of its lines.
`python -m toolcat.tokens.vocabulary` writes the tables.
"""

import sys
from array import array
from binascii import a2b_base64, crc32
from itertools import count
from pathlib import Path
from typing import NamedTuple

from toolcat.errors import ToolcatError
from toolcat.lazy import lazy

FOLDER = Path(__file__).with_name("vocab")
LONGEST_TOKEN = 128
_LONGEST_LINE = 180

# A slot holds a line's offset plus one, and above it some bits of the token's hash, which settle most misses.
_OFFSET_BITS = 22
_OFFSET_MASK = (1 << _OFFSET_BITS) - 1
_HASH_MASK = 0xFFFFFFFF ^ _OFFSET_MASK


class Specification(NamedTuple):
    pattern: str
    """tiktoken's own pattern for cutting text into pieces."""
    ascii_pattern: str
    """The same in the syntax of `re`, for text whose letters, digits and spaces are all ASCII."""
    file_size: int
    slots: int


_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
SPECIFICATIONS = {
    "o200k_base": Specification(
        r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+" + _CONTRACTION + "|"
        r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*" + _CONTRACTION + "|"
        r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
        r"[^\r\nA-Za-z0-9]?+(?:[a-z]++|[A-Z]++[a-z]*+)(?:'(?i:[stmd]|re|ve|ll))?+|"
        r" ?+[^\sA-Za-z0-9]++[\r\n/]*+|[0-9]{1,3}+|\s*[\r\n]++|\s+(?!\S)|\s++",
        3_613_922,
        1 << 19,
    ),
    "cl100k_base": Specification(
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+|"
        r"\s++$|\s*[\r\n]|\s+(?!\S)|\s",
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\nA-Za-z0-9]?+[A-Za-z]++|[0-9]{1,3}+| ?[^\sA-Za-z0-9]++[\r\n]*+|"
        r"\s++\Z|\s*[\r\n]|\s+(?!\S)|\s",
        1_681_126,
        1 << 18,
    ),
}


class Vocabulary:
    """Looks up the ranks of tokens. Each line of its file is a token in base64 and its rank, the line's number."""

    def __init__(self, name: str) -> None:
        specification = self.specification = SPECIFICATIONS[name]
        self._lines = _read(FOLDER / f"{name}.tiktoken", specification.file_size)
        self._slots = array("I", _read(FOLDER / f"{name}.slots", 4 * specification.slots))
        self._found: dict[bytes, int] = {}
        if sys.byteorder == "big":
            self._slots.byteswap()

    @lazy
    def everything(self) -> dict[bytes, int]:
        """The rank of every token, which is slow to load."""
        return dict(zip(map(a2b_base64, self._lines.split()[::2]), count()))

    def ranks(self, candidates: set[bytes]) -> dict[bytes, int]:
        """Return the rank of each candidate that is a token."""
        lines, slots, found = self._lines, self._slots, self._found
        slot_mask = len(slots) - 1
        for candidate in candidates.difference(found):
            number = digest = crc32(candidate)
            while slot := slots[number & slot_mask]:
                if slot & _HASH_MASK == digest & _HASH_MASK:
                    start = (slot & _OFFSET_MASK) - 1
                    token, rank, *_ = lines[start : start + _LONGEST_LINE].split(None, 2)
                    if a2b_base64(token) == candidate:
                        found[candidate] = int(rank)
                        break
                number += 1
        return {token: found[token] for token in candidates.intersection(found)}


def hash_table(name: str) -> bytes:
    """Build the contents of a vocabulary's `.slots` file. A token whose slot is taken gets the next free one."""
    slots, start = array("I", bytes(4 * SPECIFICATIONS[name].slots)), 0
    for line in (FOLDER / f"{name}.tiktoken").read_bytes().splitlines(keepends=True):
        number = digest = crc32(a2b_base64(line.split()[0]))
        while slots[number % len(slots)]:
            number += 1
        slots[number % len(slots)] = (digest & _HASH_MASK) | (start + 1)
        start += len(line)
    if sys.byteorder == "big":
        slots.byteswap()
    return slots.tobytes()


def _read(path: Path, size: int) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ToolcatError(f"{path}: cannot read the vocabulary: {error.strerror}; reinstall toolcat") from None
    if len(data) != size:
        raise ToolcatError(f"{path}: the vocabulary is damaged; reinstall toolcat")
    return data


if __name__ == "__main__":
    for encoding in SPECIFICATIONS:
        (FOLDER / f"{encoding}.slots").write_bytes(hash_table(encoding))
