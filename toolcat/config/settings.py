"""What a run was asked to do: defaults, then the project's settings, then flags."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from toolcat.model import Json
from toolcat.text.tokens import DEFAULT_ENCODING


@dataclass(frozen=True)
class Settings:
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    rule_folders: tuple[Path, ...] = ()
    options: Mapping[str, Mapping[str, Json]] = field(default_factory=dict)
    """By rule id: the options that differ from the rule's own."""
    encoding: str = DEFAULT_ENCODING
