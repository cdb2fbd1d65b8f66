"""Tells the functions and classes that nothing in a program refers to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from tree_sitter import Node

from toolcat.readers.typescript.syntax import Site, Source, has_keyword


def is_unused(name: str, definition: Site, sources: Iterable[Source]) -> bool:
    """Whether a top-level name is written only in its own declaration, in imports and in comments."""
    declaration = _declaration(name, definition)
    return declaration is not None and all(
        declaration.holds(mention) or not _is_use(mention.node) for mention in _mentions(name, sources)
    )


def is_exported(definition: Site) -> bool:
    node: Node | None = definition.node
    while node and node.type != "export_statement":
        node = node.parent
    return node is not None


def _declaration(name: str, definition: Site) -> Site | None:
    """Return where a name is declared, unless it is a method or a default export, which others may know by another."""
    node = definition.node
    if node.parent and node.parent.type == "variable_declarator":
        node = node.parent
    written = node.child_by_field_name("name")
    if written is None or definition.source.code(written) != name or node.type == "method_definition":
        return None
    return None if node.parent and has_keyword(node.parent, "default") else Site(definition.source, node)


def _mentions(name: str, sources: Iterable[Source]) -> Iterator[Site]:
    pattern = re.compile(re.escape(name.encode()) + rb"(?![\w$])")
    for source in sources:
        for match in pattern.finditer(source.data):
            yield Site(source, source.root.descendant_for_byte_range(*match.span()) or source.root)


def _is_use(mention: Node) -> bool:
    parent = mention.parent
    if parent and parent.type == "import_specifier":
        return parent.child_by_field_name("alias") is not None
    # A module's path often has the name of what it exports.
    is_path = parent is not None and parent.parent is not None and parent.parent.type == "import_statement"
    return mention.type != "comment" and not (is_path and mention.type == "string_fragment")
