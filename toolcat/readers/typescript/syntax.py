"""Parsed files, and places in them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from toolcat.readers.source.drafts import Place

FUNCTIONS = frozenset(
    {
        "arrow_function",
        "function_expression",
        "function_declaration",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)
ESCAPE = re.compile(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
    r"|\\(?:u\{[0-9a-fA-F]+\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|\r\n|[\s\S])|\r\n?"
)
_SIMPLE_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
_LINE_ENDS = ("\n", "\r", "\r\n", "\u2028", "\u2029")
_GRAMMAR_GAPS = (
    (rb"\b(?:await +)?using(?= +[\w$]+ *[=:])", b"const"),
    (rb"(?<![\w$\\])using\b", b"Using"),
    (rb"\x00", b" "),
    (rb"\bexport +type(?= *\*)", b"export"),
    (rb"\bimport +defer(?= *\*)", b"import"),
    (rb"(?<=[<,] )(?:in out|in|out)(?= +[A-Z]\w* *(?:[,>=]|extends))", b""),
    (rb"(?<=<)(?:in out|in|out)(?= +[A-Z]\w* *(?:[,>=]|extends))", b""),
    (rb"\baccessor(?= +[#\w$]+ *[=:;!?])", b""),
    (rb"""\bimport\((?:"[^"\n]*"|'[^'\n]*')\)(?=\.[A-Z])""", b"T"),
    (rb"""(?<=["'] )(?:with|assert) *\{ *type: *["']json["'] *\}""", b""),
)
_REPLACEMENT = "\ufffd"


@cache
def _parser(has_jsx: bool) -> Parser:
    grammar = tree_sitter_typescript.language_tsx if has_jsx else tree_sitter_typescript.language_typescript
    return Parser(Language(grammar()))


def _respelled(data: bytes) -> bytes:
    """Return code of the same length, in which valid syntax that the grammar lacks is replaced by some that it has.

    Only the tree is made from it. Names and strings are still read from the real text.
    """
    for pattern, stand_in in _GRAMMAR_GAPS:
        data = re.sub(pattern, lambda match: stand_in.ljust(len(match[0])), data)  # noqa: B023 - called at once
    return data


class Source:
    """One file and its syntax tree."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.data = text.encode("utf-8", "replace")
        parser = _parser(not path.endswith((".ts", ".mts", ".cts")))
        self.root = parser.parse(self.data).root_node
        if self.root.has_error:
            self.root = parser.parse(_respelled(self.data)).root_node
        self.is_damaged = self.root.has_error

    def code(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode()

    def offset(self, byte: int) -> int:
        """Return the number of characters before a byte."""
        return byte - bisect_left(self._continuation_bytes, byte)

    @cached_property
    def _continuation_bytes(self) -> list[int]:
        if len(self.data) == len(self.text):
            return []
        return [match.start() for match in re.finditer(rb"[\x80-\xbf]", self.data)]


class Site(NamedTuple):
    """A node, and the file that it is in."""

    source: Source
    node: Node

    @property
    def place(self) -> Place:
        return Place(self.source.path, self.source.offset(self.node.start_byte), self.source.offset(self.node.end_byte))

    @property
    def data(self) -> bytes:
        return self.source.data[self.node.start_byte : self.node.end_byte]

    def holds(self, other: Site) -> bool:
        is_inside = self.node.start_byte <= other.node.start_byte and other.node.end_byte <= self.node.end_byte
        return self.source is other.source and is_inside


def parts(node: Node) -> list[Node]:
    """Return a node's named children, less comments."""
    return [child for child in node.named_children if child.type != "comment"]


def field(node: Node, name: str) -> Node:
    """Return a child that the grammar requires. Damaged code may lack it."""
    child = node.child_by_field_name(name)
    if child is None:
        raise DamagedError
    return child


def first_part(node: Node) -> Node:
    for child in node.named_children:
        if child.type != "comment":
            return child
    raise DamagedError


class DamagedError(Exception):
    """A node lacks a part that valid code would have."""


def has_keyword(node: Node, keyword: str) -> bool:
    return any(child.type == keyword for child in node.children)


def is_broken(node: Node) -> bool:
    """Whether a node, or one of its own children, did not parse."""
    return node.has_error and (node.is_error or any(child.is_error or child.is_missing for child in node.children))


def faults(root: Node) -> Iterator[Node]:
    """Yield the outermost nodes that did not parse, in order."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        else:
            pending += [child for child in reversed(node.children) if child.has_error or child.is_missing]


def unescape(written: str) -> str:
    """Return the value of what stands between a string's quotes."""
    return ESCAPE.sub(lambda match: escaped_value(match.group()), written)


def escaped_value(escape: str) -> str:
    """Return what one match of `ESCAPE` stands for."""
    if not escape.startswith("\\"):
        return "\n"
    body = escape[1:]
    if body in _LINE_ENDS:
        return ""
    if len(body) == 1:
        return _SIMPLE_ESCAPES.get(body, body)
    if "\\" in body:
        return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be")
    code = int(body[1:].strip("{}"), 16)
    return _REPLACEMENT if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF else chr(code)
