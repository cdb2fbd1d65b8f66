"""The values of a JSON log, one at a time, whether each has a line of its own or is indented over many."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Final, NamedTuple

from toolcat.documents.limits import MAX_FILE_BYTES
from toolcat.errors import InputError
from toolcat.model import Json
from toolcat.usage.log_fields import CutShortError, is_remark

_BETWEEN_VALUES: Final = re.compile(r"[\s,]*")
_LEAST_READ: Final = 1 << 16


class Value(NamedTuple):
    content: Json
    line: int
    list_line: int = 0
    """The line that opens the outermost list, if the value is an item of one."""


def json_values(lines: Iterator[str], path: str, first_line: int) -> Iterator[Value]:
    """Yield each outermost value, or the items of one that is a list. Raise `CutShortError` if the last is cut."""
    first = next(lines)
    lines = chain([first], lines)
    if _continues_on_next_line(first):
        return _IndentedValues(lines, path, first_line).read()
    return _line_values(lines, path, first_line)


def _continues_on_next_line(line: str) -> bool:
    text = line.strip()
    return text.endswith(("{", "[", ",")) or (text.startswith("[") and not text.endswith("]"))


def _line_values(lines: Iterator[str], path: str, first_line: int) -> Iterator[Value]:
    for number, line in enumerate(lines, first_line):
        if not (text := line.rstrip()) or is_remark(text):
            continue
        try:
            content = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise _syntax_error(error, path, number, is_cut=not line.endswith("\n")) from None
        if isinstance(content, list):
            yield from (Value(item, number, number) for item in content)
        else:
            yield Value(content, number)


class _IndentedValues:
    """Reads values that span lines, and holds little more than one of them at a time."""

    def __init__(self, lines: Iterator[str], path: str, first_line: int) -> None:
        self._lines = lines
        self._path = path
        self._text = ""
        self._position = 0
        self._line = first_line
        self._decoder = json.JSONDecoder()

    def read(self) -> Iterator[Value]:
        list_line = 0
        while mark := self._next_mark():
            if mark == "[" and not list_line:
                list_line = self._line
                self._position += 1
            elif mark == "]":
                list_line = 0
                self._position += 1
            else:
                line = self._line
                yield Value(self._decode(), line, list_line)

    def _next_mark(self) -> str:
        """Move to the next value or bracket and return its first character, or nothing at the end."""
        while True:
            if gap := _BETWEEN_VALUES.match(self._text, self._position):
                self._move_to(gap.end())
            if self._position < len(self._text):
                return self._text[self._position]
            if not self._read_more():
                return ""

    def _decode(self) -> Json:
        while True:
            try:
                content, end = self._decoder.raw_decode(self._text, self._position)
            except (ValueError, RecursionError) as error:
                ran_out = isinstance(error, json.JSONDecodeError) and self._ran_out_at(error.pos)
                if ran_out and self._read_more():
                    continue
                top_line = self._line - self._text.count("\n", 0, self._position)
                raise _syntax_error(error, self._path, top_line, is_cut=ran_out) from None
            self._move_to(end)
            return content

    def _ran_out_at(self, position: int) -> bool:
        """Whether a fault lies at the end of the text, or in a last line that is unfinished."""
        return self._text.find("\n", position) < 0

    def _move_to(self, position: int) -> None:
        self._line += self._text.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        """Drop the lines that were decoded and add as much again as is left. Return whether there was more."""
        line_start = self._text.rfind("\n", 0, self._position) + 1
        kept = self._text[line_start:]
        added, size = [], 0
        for line in self._lines:
            added.append("\n" if is_remark(line) else line)
            size += len(line)
            if size >= max(len(kept), _LEAST_READ):
                break
        if not added:
            return False
        if len(kept) > MAX_FILE_BYTES:
            cause = f"a value is longer than {MAX_FILE_BYTES >> 20} MB; write one call a line"
            raise InputError(self._path, cause, (self._line, 1))
        self._text, self._position = kept + "".join(added), self._position - line_start
        return True


def _syntax_error(error: Exception, path: str, first_line: int, *, is_cut: bool) -> InputError:
    if not isinstance(error, json.JSONDecodeError):
        return InputError(path, "a value is too deep or too long to read", (first_line, 1))
    # Python's message may end in words that lead to a position, which is shown apart here.
    complaint = error.msg.removesuffix(" at").removesuffix(" starting")
    cause = f"not valid JSON: {complaint[0].lower()}{complaint[1:]}; mend or delete the line"
    kind = CutShortError if is_cut else InputError
    return kind(path, cause, (first_line + error.lineno - 1, error.colno))
