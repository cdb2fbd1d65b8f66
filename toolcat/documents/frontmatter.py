"""The YAML that opens a Markdown file."""

import re

from toolcat.model import Location

_OPENING = re.compile(r"---[ \t]*\r?\n")
_CLOSING = re.compile(r"^---[ \t]*\r?$", re.M)


def frontmatter(text: str) -> str | None:
    """The text up to the closing `---`: one YAML document, with the offsets that it has in the file."""
    opening = _OPENING.match(text)
    closing = _CLOSING.search(text, opening.end()) if opening else None
    return text[: closing.start()] if closing else None


def at_line(path: str, line: int, column: int = 1) -> Location:
    """A place in a Markdown file that no key leads to."""
    return Location(path, ("line", line, column))


def position_of(location: Location) -> tuple[int, int] | None:
    """The line and column of a location that `at_line` made."""
    match location.keys:
        case ("line", int(line), int(column)):
            return line, column
    return None
