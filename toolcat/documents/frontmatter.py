"""The YAML that opens a Markdown file."""

import re

from toolcat.lazy import lazy_pattern
from toolcat.model import Location, Region, TextLocation

_OPENING = lazy_pattern(r"---[ \t]*\r?\n")
_CLOSING = lazy_pattern(r"^---[ \t]*\r?$", re.M)


def frontmatter(text: str) -> str | None:
    """The text up to the closing `---`: one YAML document, with the offsets that it has in the file."""
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    return text[: closing.start()] if closing else None


def at_line(path: str, line: int, column: int = 1, length: int = 0) -> Location:
    """Return a place in a Markdown file that no key leads to. Its pointer reads `/line/LINE/COLUMN`."""
    return TextLocation(path, ("line", line, column), Region(line, column, line, column + length))
