"""How a file is laid out, so that what is added to it looks like the rest."""

from __future__ import annotations

import ast
import re
import tokenize
from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from toolcat.model import Edit
from toolcat.readers.python.parsing import File, Site

DEFAULT_WIDTH = 88
_OPENING_OR_COMMENT = re.compile(r"\(|#[^\r\n]*")
_CLOSING = re.compile(r"(?:[\s\\]|#[^\r\n]*+)*+\)")


class Brackets(NamedTuple):
    """The offsets of a pair of brackets and of the commas directly inside."""

    opening: int
    commas: list[int]
    closing: int
    has_comments: bool


class Layout:
    def __init__(self, file: File, tree: ast.Module, width: int) -> None:
        self.file, self.tree, self.width = file, tree, width
        self.newline = "\r\n" if "\r\n" in file.text else "\n"

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def quote(self) -> str:
        """The quote that most of its one-line strings have."""
        counts = Counter(re.findall(r"""[=(\[, ](["'])(?!\1\1)\w""", self.file.text))
        return "'" if counts["'"] > counts['"'] else '"'

    @cached_property
    def step(self) -> str:
        """One level of indentation."""
        first = re.search(r"^(?:def|async|class|if)\b.*:\r?\n([ \t]+)\S", self.file.text, re.M)
        return first[1] if first else "    "

    def span(self, node: ast.AST) -> tuple[int, int]:
        return Site(self.file, node).place[1:]

    def outer_span(self, node: ast.AST) -> tuple[int, int]:
        """Return the span of an item of a call, tuple, dict or import, with the parentheses around it alone."""
        text, holder = self.file.text, self.parents[node]
        (start, end), (holder_start, holder_end) = self.span(node), self.span(holder)
        ends = (self.span(each)[1] for each in ast.iter_child_nodes(holder) if hasattr(each, "lineno"))
        previous_end = max((each for each in ends if each <= start), default=holder_start)
        openings = [each.start() for each in _OPENING_OR_COMMENT.finditer(text, previous_end, start) if each[0] == "("]
        # The last parenthesis of a call or an import is its own.
        limit = holder_end if isinstance(holder, ast.Tuple) else holder_end - 1
        while openings and (closing := _CLOSING.match(text, end, limit)):
            start, end = openings.pop(), closing.end()
        return start, end

    def source(self, node: ast.AST) -> str:
        return Site(self.file, node).source

    def edit(self, start: int, end: int, text: str) -> Edit:
        return Edit(self.file.path, start, end, text.replace("\r\n", "\n").replace("\n", self.newline))

    def line_start(self, offset: int) -> int:
        return self.file.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        """Return the offset of the line break after a position."""
        rest = re.compile(r"[^\r\n]*").match(self.file.text, offset)
        return rest.end() if rest else offset

    def indentation(self, offset: int) -> str:
        line = self.file.text[self.line_start(offset) : self.line_end(offset)]
        return line[: len(line) - len(line.lstrip())]

    def starts_line(self, offset: int) -> bool:
        return not self.file.text[self.line_start(offset) : offset].strip()

    def parameter_list(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> Brackets | None:
        starts = [*self.file.line_starts[function.lineno - 1 : function.body[0].lineno + 1], len(self.file.text)]
        lines = (self.file.text[start:end] for start, end in pairwise(starts))
        depth, opening, commas, has_comments = 0, -1, [], False
        with suppress(tokenize.TokenError, SyntaxError):
            for token in tokenize.generate_tokens(lambda: next(lines, "")):
                offset = starts[token.start[0] - 1] + token.start[1]
                has_comments |= token.type == tokenize.COMMENT
                if token.type != tokenize.OP:
                    continue
                depth += {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}.get(token.string, 0)
                if depth == 1 and token.string == "(":
                    opening = offset
                elif depth == 1 and token.string == "," and opening >= 0:
                    commas.append(offset)
                elif depth == 0 and token.string == ")":
                    return Brackets(opening, commas, offset, has_comments)
        return None

    def one_per_line(self, brackets: Brackets, outer: str) -> list[Edit]:
        """Return the edits that give each item between brackets a line of its own."""
        text = self.file.text
        last = len(text[: brackets.closing].rstrip())
        edits = []
        for mark in (brackets.opening, *brackets.commas):
            if mark + 1 < last:
                item = last - len(text[mark + 1 : last].lstrip())
                edits.append(self.edit(mark + 1, item, f"\n{outer}{self.step}"))
        comma = "" if text[last - 1] == "," else ","
        edits.append(self.edit(last, brackets.closing + 1, f"{comma}\n{outer})"))
        return [edit for edit in edits if edit.text != text[edit.start : edit.end]]

    def append_item(self, last: ast.AST, item: str, first_offset: int | None = None) -> Edit:
        """Return the edit that adds an item after the last one in brackets, on its own line if that one has one."""
        start, end = self.outer_span(last)
        start = start if first_offset is None else first_offset
        if not self.starts_line(start):
            return self.edit(end, end, f", {item}")
        indentation = self.indentation(start)
        if self.file.text.startswith(",", end) and self.file.text[end + 1 : self.line_end(end)].strip()[:1] in "#":
            return self.edit(self.line_end(end), self.line_end(end), f"\n{indentation}{item},")
        return self.edit(end, end, f",\n{indentation}{item}")
