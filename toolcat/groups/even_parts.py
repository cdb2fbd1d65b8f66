"""Cuts a sequence into parts of nearly one size."""

import math
from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def even_parts(items: Sequence[Item], largest: int) -> list[list[Item]]:
    """Return as few parts as `largest` allows, in order."""
    count = math.ceil(len(items) / largest)
    return [list(items[len(items) * n // count : len(items) * (n + 1) // count]) for n in range(count)]
