"""Parses a file, and turns the positions of its nodes into offsets."""

from __future__ import annotations

import ast
import re
import sys
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from toolcat.errors import InputError
from toolcat.readers.source.drafts import Place

_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(eq=False, repr=False)
class File:
    path: str
    text: str
    tree: ast.Module | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_END.finditer(self.text))]

    def offset(self, line: int, column: int) -> int:
        """Return the offset of a position of `ast`, whose columns count the bytes of UTF-8."""
        start = self.line_starts[min(line, len(self.line_starts)) - 1]
        before = self.text[start : start + column]
        if before.isascii():
            return start + column
        return start + len(before.encode(errors="replace")[:column].decode(errors="ignore"))


class Site(NamedTuple):
    """Where something was written: at a node, or else at the offsets `span`."""

    file: File
    node: Any = None
    span: tuple[int, int] = (0, 0)

    @property
    def place(self) -> Place:
        file, node = self.file, self.node
        if node is None:
            return Place(file.path, *self.span)
        start = file.offset(node.lineno, node.col_offset)
        return Place(file.path, start, file.offset(node.end_lineno, node.end_col_offset))

    @property
    def source(self) -> str:
        place = self.place
        return self.file.text[place.start : place.end]


def last_name(node: ast.AST | None) -> str:
    """Return the last part of a plain or dotted name, and "" for any other expression."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return ""


def parse(file: File) -> ast.Module:
    """Return a file's syntax tree, or raise `InputError` with the position of the fault."""
    try:
        return parse_text(file.text)
    except SyntaxError as error:
        from toolcat.readers.python.newer_syntax import parse_newer

        if sys.version_info < (3, 12) and (tree := parse_newer(file)):
            return tree
        running = f"{sys.version_info.major}.{sys.version_info.minor}"
        cause = (
            f"invalid Python: {error.msg} (if the syntax is newer than Python {running}, run toolcat on that Python)"
        )
        raise InputError(file.path, cause, (error.lineno or 1, error.offset or 1)) from None
    except ValueError as error:
        raise InputError(file.path, f"invalid Python: {error}", (1, 1)) from None
    except (RecursionError, MemoryError):
        raise InputError(file.path, "the code is nested too deeply for Python to parse", (1, 1)) from None


def parse_text(text: str) -> ast.Module:
    # The parser warns of things such as invalid escapes, which are not toolcat's to report.
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)
