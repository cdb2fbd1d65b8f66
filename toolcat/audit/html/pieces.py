"""Cuts text into the pieces that a template sets differently. Nothing here writes or escapes markup."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Piece(NamedTuple):
    text: str
    stands_out: bool


def code_pieces(message: str) -> list[Piece]:
    """Cut a sentence at its backticks, so that code stands out. An unpaired backtick stays as text."""
    parts = message.split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    return [Piece(part, stands_out=number % 2 == 1) for number, part in enumerate(parts)]


def marked_pieces(text: str, spans: Iterable[Sequence[int]]) -> list[Piece]:
    """Cut a text so that the spans stand out. They may overlap."""
    pieces, done = [], 0
    for start, end in sorted(map(tuple, spans)):
        start = max(start, done)
        if end > start:
            pieces += [Piece(text[done:start], stands_out=False), Piece(text[start:end], stands_out=True)]
            done = end
    return [*pieces, Piece(text[done:], stands_out=False)]
