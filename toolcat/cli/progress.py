"""A progress bar on standard error, for work that keeps a person waiting."""

import sys
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")

_SECONDS_BETWEEN_DRAWS = 0.2
_WIDTH = 20


def progress(items: Collection[Item], label: str) -> Iterator[Item]:
    """Yield the items. The bar shows only on a terminal and only for slow work, and is wiped at the end."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield from items
        return
    shown, last_drawn = "", time.monotonic()
    try:
        for done, item in enumerate(items):
            if done and time.monotonic() - last_drawn >= _SECONDS_BETWEEN_DRAWS:
                bar = ("█" * (_WIDTH * done // len(items))).ljust(_WIDTH, "░")
                shown, last_drawn = f"{label} {bar} {done:,}/{len(items):,}", time.monotonic()
                _draw(shown)
            yield item
    finally:
        if shown:
            _draw(" " * len(shown) + "\r")


def _draw(text: str) -> None:
    with suppress(OSError):
        sys.stderr.write("\r" + text)
        sys.stderr.flush()
