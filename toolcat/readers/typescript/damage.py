"""Decides whether the part of a file that does not parse could hide a tool."""

from collections.abc import Sequence

from tree_sitter import Node

from toolcat.readers.typescript.markers import may_register
from toolcat.readers.typescript.syntax import FUNCTIONS, Site, Source, faults

_TYPES = frozenset(
    [
        "type_alias_declaration",
        "interface_declaration",
        "type_annotation",
        "type_arguments",
        "type_parameters",
        "ambient_declaration",
        "import_statement",
    ]
)
_TYPE_STATEMENTS = (b"export type ", b"import type ", b"type ", b"declare ")


def harmful_fault(source: Source, reached: Sequence[Site]) -> Site | None:
    """Return the first fault of a file that was met in following it, or that lies in code which registers tools."""
    for node in faults(source.root):
        fault = Site(source, node)
        if may_register(fault.data):
            return fault
        around = _ancestors(node)
        if any(each.type in _TYPES or Site(source, each).data.startswith(_TYPE_STATEMENTS) for each in around[:-1]):
            continue
        if fault.data.startswith(_TYPE_STATEMENTS):
            continue
        function = next((each for each in around if each.type in FUNCTIONS), None)
        was_met = any(site.source is source and site.node in (node, node.parent) for site in reached)
        if was_met or function is None or may_register(Site(source, function).data):
            return fault
    return None


def _ancestors(node: Node) -> list[Node]:
    found: list[Node] = []
    parent = node.parent
    while parent and len(found) < 200:
        found.append(parent)
        parent = parent.parent
    return found
