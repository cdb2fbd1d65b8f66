"""Cuts a sequence into parts of nearly one size."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def even_parts(items: Sequence[Item], largest: int) -> list[list[Item]]:
    """As few parts as `largest` allows, in order."""
    count = -(-len(items) // largest)
    return [list(items[len(items) * n // count : len(items) * (n + 1) // count]) for n in range(count)]
