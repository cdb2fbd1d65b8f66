"""What the owner has configured about the index."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from toolcat.index.model import Detail


class IndexSettings(NamedTuple):
    output: Path | None = None
    format: str = "markdown"
    detail: Detail | None = None
    budget: int | None = None
    groups: Path | None = None
    pinned: tuple[str, ...] = ()
    lines: Mapping[str, str] = {}
