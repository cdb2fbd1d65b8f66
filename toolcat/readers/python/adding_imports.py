"""Finds the name under which a file has something, and imports it if the file lacks it."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from toolcat.model import Edit
from toolcat.readers.python.importing import foreign
from toolcat.readers.python.layout import Layout

Import = ast.Import | ast.ImportFrom


class Reference(NamedTuple):
    name: str
    edits: list[Edit]


class Importer:
    def __init__(self, layout: Layout, is_local: Callable[[str], bool]) -> None:
        self._layout, self._is_local = layout, is_local
        self._reference = cache(self._find_reference)
        self._used: set[str] = set()
        self._bindings: dict[str, int] = {}
        for node in layout.parents:
            if isinstance(node, ast.Name):
                self._used.add(node.id)
            if name := _bound_name(node):
                self._bindings[name] = self._bindings.get(name, 0) + 1

    def reference(self, module: str, name: str, line: int) -> Reference | None:
        """Return how code at a line can name a module's member, or None if every way clashes with another name."""
        imports = (node for node in self._layout.tree.body if isinstance(node, Import) and node.lineno < line)
        return self._reference(module, name, tuple(imports))

    def _find_reference(self, module: str, name: str, imports: Sequence[Import]) -> Reference | None:
        for node in imports:
            for alias in node.names:
                bound = alias.asname or alias.name
                is_from = isinstance(node, ast.ImportFrom)
                dotted = f"{_module_of(node)}.{alias.name}" if is_from else f"{alias.name}.{name}"
                if foreign(dotted).name == f"{module}.{name}" and self._bindings.get(bound) == 1:
                    return Reference(bound if is_from else f"{bound}.{name}", [])
        if self._is_free(name):
            same = (node for node in imports if isinstance(node, ast.ImportFrom) and _module_of(node) == module)
            existing = next((node for node in same if node.names[0].name != "*"), None)
            edit = (
                self._widened(existing, name)
                if existing
                else self._added(imports, module, f"from {module} import {name}")
            )
            return Reference(name, [edit])
        if self._is_free(module):
            return Reference(f"{module}.{name}", [self._added(imports, module, f"import {module}")])
        return None

    def _is_free(self, name: str) -> bool:
        return name not in self._used and name not in self._bindings

    def _widened(self, node: ast.ImportFrom, name: str) -> Edit:
        layout = self._layout
        later = next((alias for alias in node.names if alias.name > name and not alias.name.isupper()), None)
        # Without brackets, a line break would end the statement.
        has_brackets = layout.source(node).endswith(")")
        if later is None:
            end = layout.span(node)[1]
            return layout.append_item(node.names[-1], name) if has_brackets else layout.edit(end, end, f", {name}")
        start = layout.span(later)[0]
        separator = f"\n{layout.indentation(start)}" if has_brackets and layout.starts_line(start) else " "
        return layout.edit(start, start, f"{name},{separator}")

    def _group(self, module: str) -> int:
        """Return the number of the block in which a module is usually imported."""
        package = module.partition(".")[0]
        if package in sys.stdlib_module_names:
            return 0 if package == "__future__" else 1
        return 3 if not package or self._is_local(module) else 2

    def _added(self, imports: Sequence[Import], module: str, statement: str) -> Edit:
        layout, group = self._layout, self._group(module)
        rank = (statement.startswith("from"), module)
        peers = [node for node in imports if self._group(_module_of(node)) == group]
        if later := [node for node in peers if (isinstance(node, ast.ImportFrom), _module_of(node)) > rank]:
            return self._before(later[0], f"{statement}\n")
        if peers:
            return self._after(peers[-1], f"\n{statement}")
        if earlier := [node for node in imports if self._group(_module_of(node)) < group]:
            return self._after(earlier[-1], f"\n\n{statement}")
        first = layout.tree.body[0]
        if not imports and ast.get_docstring(layout.tree) is not None:
            return self._after(first, f"\n\n{statement}")
        return self._before(
            imports[0] if imports else [*getattr(first, "decorator_list", []), first][0], f"{statement}\n\n"
        )

    def _before(self, node: ast.AST, text: str) -> Edit:
        """Insert text above a statement, and above those that semicolons join to it."""
        layout = self._layout
        start = layout.line_start(layout.span(node)[0])
        for other in reversed(layout.tree.body):
            other_start, other_end = layout.span(other)
            if other_start < start < other_end:
                start = layout.line_start(other_start)
        return layout.edit(start, start, text)

    def _after(self, node: ast.AST, text: str) -> Edit:
        """Insert text below a statement, and below those that semicolons join to it."""
        layout = self._layout
        end = layout.line_end(layout.span(node)[1])
        for other in layout.tree.body:
            other_start, other_end = layout.span(other)
            if other_start < end < other_end:
                end = layout.line_end(other_end)
        return layout.edit(end, end, text)


def _module_of(node: Import) -> str:
    return node.names[0].name if isinstance(node, ast.Import) else "." * node.level + (node.module or "")


def _bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name) | ast.ClassDef(name):
            return name
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
    return None
