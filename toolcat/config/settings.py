"""What a run was asked to do: defaults, then the project's settings, then flags."""

from dataclasses import dataclass

from toolcat.text.tokens import DEFAULT_ENCODING


@dataclass(frozen=True)
class Settings:
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    encoding: str = DEFAULT_ENCODING
