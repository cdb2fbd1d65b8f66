"""One line of progress on standard error, for work that keeps a person waiting at a terminal."""

import sys
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

Item = TypeVar("Item")

_SECONDS_BETWEEN_DRAWS = 0.2
_SECONDS_OF_PATIENCE = 1.5
_WIDTH = 20


class _Line:
    """Whatever else is written wipes the line first."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.has_bar = False
        self._shown = ""

    def draw(self, text: str) -> None:
        with self.lock, suppress(OSError, ValueError):
            if text or self._shown:
                sys.stderr.write("\r" + text.ljust(len(self._shown)) + ("" if text else "\r"))
                sys.stderr.flush()
            self._shown = text


_line = _Line()


def _is_watched() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


@contextmanager
def line_wiped() -> Iterator[None]:
    with _line.lock:
        _line.draw("")
        yield


@contextmanager
def elapsed_time_shown() -> Iterator[None]:
    """Counts the seconds of any slow work that has no bar of its own."""
    if not _is_watched():
        yield
        return
    done, start = threading.Event(), time.monotonic()

    def count() -> None:
        while not done.wait(_SECONDS_BETWEEN_DRAWS):
            if (seconds := time.monotonic() - start) >= _SECONDS_OF_PATIENCE and not _line.has_bar:
                _line.draw(f"Working… {seconds:.0f} s")

    counter = threading.Thread(target=count, daemon=True)
    counter.start()
    try:
        yield
    finally:
        done.set()
        counter.join()
        _line.draw("")


def progress(items: Collection[Item], label: str) -> Iterator[Item]:
    """Yield the items. The bar shows only for slow work, and is wiped at the end."""
    if not _is_watched():
        yield from items
        return
    last_drawn = time.monotonic()
    try:
        for done, item in enumerate(items):
            if done and time.monotonic() - last_drawn >= _SECONDS_BETWEEN_DRAWS:
                bar = ("█" * (_WIDTH * done // len(items))).ljust(_WIDTH, "░")
                _line.has_bar, last_drawn = True, time.monotonic()
                _line.draw(f"{label} {bar} {done:,}/{len(items):,}")
            yield item
    finally:
        _line.has_bar = False
        _line.draw("")
