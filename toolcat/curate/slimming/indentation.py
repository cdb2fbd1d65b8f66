"""Removes the margin that a docstring has from its place in the source code."""

import re
from collections.abc import Mapping
from itertools import takewhile

from toolcat.english.summary import LIST_MARKER
from toolcat.model import Json

_LABEL = re.compile(r"[A-Z][A-Za-z ]{1,30}:")


def with_dedented_description(holder: Mapping[str, Json]) -> Mapping[str, Json]:
    text = holder.get("description")
    if not isinstance(text, str) or "\n" not in text:
        return holder
    dedented = dedent(text)
    return {**holder, "description": dedented} if dedented and dedented != text else holder


def dedent(text: str) -> str:
    """Return a text without its common margin. Lists and code keep their indentation relative to the rest."""
    first, *rest = text.split("\n")
    margin = _margin_after_first_line(first, rest) if first[:1].strip() else _margin([first, *rest])
    lines = (line.removeprefix(margin) if line.strip() else "" for line in (first, *rest))
    return "\n".join(lines).lstrip("\n").rstrip()


def _margin(lines: list[str]) -> str:
    return _common_start([line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line.strip()])


def _margin_after_first_line(first: str, rest: list[str]) -> str:
    """Return the margin of a docstring whose first line follows the opening quotes, and so has none.

    It is empty where the later lines may be indented on purpose.
    """
    margin = _margin(rest)
    if rest and rest[-1] and not rest[-1].strip():
        # The closing quotes stood at the margin.
        return _common_start([margin, rest[-1]])
    if first.rstrip().endswith(":") or first.startswith(("```", "~~~")) or LIST_MARKER.match(first):
        return ""
    return margin if any(_is_prose(line.removeprefix(margin).rstrip()) for line in rest) else ""


def _is_prose(line: str) -> bool:
    return bool(_LABEL.fullmatch(line)) or (line[:1].isalpha() and line.endswith(".") and " " in line)


def _common_start(texts: list[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return "".join(column[0] for column in columns)
