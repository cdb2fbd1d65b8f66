"""Writes a parameter's first description into a signature, a model's field or a literal schema."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from toolcat.model import Edit
from toolcat.readers.python.adding_imports import Importer
from toolcat.readers.python.calls import parameters_of
from toolcat.readers.python.layout import Layout
from toolcat.readers.python.literals import spelled
from toolcat.readers.python.parsing import last_name


class CannotEditError(Exception):
    """A change cannot be made safely."""


@dataclass
class Describer:
    """Describes the parameters of one tool that one file declares."""

    layout: Layout
    importer: Importer
    takes_bare_notes: bool
    """Whether the framework's own way is a bare string in `Annotated`, rather than Pydantic's `Field`."""
    imports: dict[Edit, None] = field(default_factory=dict)

    def edits(self, descriptions: Mapping[ast.AST, str]) -> list[Edit]:
        """Return the edits for each parameter, which is given by the node of its name."""
        edits = []
        by_function: dict[ast.AST, dict[ast.AST, str]] = {}
        for node, text in descriptions.items():
            parent = self.layout.parents.get(node)
            if isinstance(parent, ast.arguments):
                by_function.setdefault(self.layout.parents[parent], {})[node] = text
            elif isinstance(parent, ast.AnnAssign):
                indentation = self.layout.indentation(self.layout.span(parent)[0])
                edits.append(self._in_declaration(parent, parent.annotation, parent.value, text, indentation))
            elif isinstance(parent, ast.Dict) and node in parent.keys:
                edits.append(self._in_literal(parent.values[parent.keys.index(node)], spelled(text, self.layout.quote)))
            else:
                raise CannotEditError
        for function, texts in by_function.items():
            edits += self._in_signature(function, texts)
        return [*_joined(list(self.imports)), *edits]

    def _in_signature(self, function: ast.AST, texts: Mapping[ast.AST, str]) -> list[Edit]:
        layout = self.layout
        if not isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            raise CannotEditError
        brackets = layout.parameter_list(function)
        described = [(node, default) for node, default in parameters_of(function.args) if node in texts]
        if brackets is None or len(described) < len(texts):
            raise CannotEditError

        def declare(indentation: str | None) -> list[Edit]:
            return [
                self._in_declaration(node, node.annotation, default, texts[node], indentation)
                for node, default in described
            ]

        in_line = declare(None)
        if self._fit(in_line):
            return in_line
        outer = layout.indentation(layout.span(function)[0])
        if not brackets.has_comments:
            return [*declare(outer + layout.step), *layout.one_per_line(brackets, outer)]
        # Comments stay on their lines, so only parameters that have lines of their own are wrapped.
        starts = [layout.span(node)[0] for node, _ in described]
        return declare(layout.indentation(starts[0])) if all(map(layout.starts_line, starts)) else in_line

    def _fit(self, edits: list[Edit]) -> bool:
        layout = self.layout
        lengths: dict[int, int] = {}
        for edit in edits:
            start = layout.line_start(edit.start)
            length = lengths.get(start, layout.line_end(edit.start) - start)
            lengths[start] = length + len(edit.text) - (edit.end - edit.start)
        return max(lengths.values()) <= layout.width

    def _in_declaration(
        self,
        node: ast.AST,
        annotation: ast.expr | None,
        default: ast.expr | None,
        text: str,
        indentation: str | None,
    ) -> Edit:
        """Describe a parameter or field. With `indentation`, it has its own line and may be wrapped."""
        layout = self.layout
        literal = spelled(text, layout.quote)
        notes = _annotated_parts(annotation)
        for call in (default, *notes[1:]):
            if isinstance(call, ast.Call) and last_name(call.func) == "Field":
                return self._in_call(call, f"description={literal}")
        if annotation is None:
            # Frameworks differ on what a parameter without a type is, and any type would change what it accepts.
            raise CannotEditError
        note = self._note(literal, annotation.lineno)
        if notes:
            return layout.append_item(notes[-1], note)
        wrapper, written = self._name("typing", "Annotated", annotation.lineno), layout.source(annotation)
        start, end = layout.span(annotation)
        in_line = f"{wrapper}[{written}, {note}]"
        line = f"{indentation}{layout.file.text[layout.span(node)[0] : start]}{in_line}"
        line += f" = {layout.source(default)}," if default else ","
        if indentation is None or len(line) <= layout.width:
            return layout.edit(start, end, in_line)
        inner = indentation + layout.step
        inside = f"{inner}{written}, {note}"
        if len(inside) > layout.width:
            inside = f"{inner}{written},\n{inner}{self._wrapped(note, text, inner)},"
        return layout.edit(start, end, f"{wrapper}[\n{inside}\n{indentation}]")

    def _wrapped(self, note: str, text: str, indentation: str) -> str:
        """Return a note on as many lines as it needs."""
        layout = self.layout
        if len(f"{indentation}{note},") <= layout.width:
            return note
        if self.takes_bare_notes:
            return self._in_lines(text, indentation)
        inner = indentation + layout.step
        argument = f"description={spelled(text, layout.quote)}"
        if len(inner + argument) > layout.width:
            deepest = inner + layout.step
            argument = f"description=(\n{deepest}{self._in_lines(text, deepest)}\n{inner})"
        return f"{note.partition('(')[0]}(\n{inner}{argument}\n{indentation})"

    def _in_lines(self, text: str, indentation: str) -> str:
        """Return literals, one below the other, that spell a text together."""
        quote, room = self.layout.quote, self.layout.width - len(indentation) - len(",")
        pieces = [""]
        for word in re.findall(r"\S*\s|\S+", text):
            if pieces[-1] and (pieces[-1].endswith("\n") or len(spelled(pieces[-1] + word, quote)) > room):
                pieces.append("")
            pieces[-1] += word
        return f"\n{indentation}".join(spelled(piece, quote) for piece in pieces)

    def _note(self, literal: str, line: int) -> str:
        return literal if self.takes_bare_notes else f"{self._name('pydantic', 'Field', line)}(description={literal})"

    def _name(self, module: str, name: str, line: int) -> str:
        reference = self.importer.reference(module, name, line)
        if reference is None:
            raise CannotEditError
        self.imports.update(dict.fromkeys(reference.edits))
        return reference.name

    def _in_call(self, call: ast.Call, argument: str) -> Edit:
        if any(keyword.arg in (None, "description") for keyword in call.keywords):
            raise CannotEditError
        if any(isinstance(each, ast.GeneratorExp) for each in call.args):
            # It may share the call's parentheses.
            raise CannotEditError
        if given := [*call.args, *call.keywords]:
            return self.layout.append_item(max(given, key=self.layout.span), argument)
        end = self.layout.span(call)[1] - len(")")
        return self.layout.edit(end, end, argument)

    def _in_literal(self, schema: ast.expr, literal: str) -> Edit:
        layout = self.layout
        start, end = layout.span(schema)
        if not isinstance(schema, ast.Dict):
            if not self.takes_bare_notes:
                raise CannotEditError
            return layout.edit(
                start, end, f"{self._name('typing', 'Annotated', schema.lineno)}[{layout.source(schema)}, {literal}]"
            )
        entry = f"{spelled('description', layout.quote)}: {literal}"
        if not schema.keys:
            return layout.edit(start + 1, start + 1, entry)
        return layout.append_item(schema.values[-1], entry, layout.outer_span(schema.keys[-1] or schema.values[-1])[0])


def _annotated_parts(node: ast.expr | None) -> list[ast.expr]:
    match node:
        case ast.Subscript(ast.Name("Annotated") | ast.Attribute(attr="Annotated"), ast.Tuple(parts)):
            return parts
    return []


def _joined(insertions: list[Edit]) -> list[Edit]:
    """Make one edit of those that insert at one place, with the standard library's import first."""
    by_offset: dict[int, Edit] = {}
    for edit in sorted(insertions, key=lambda each: "pydantic" in each.text):
        earlier = by_offset.get(edit.start)
        by_offset[edit.start] = edit._replace(text=earlier.text + edit.text) if earlier else edit
    return list(by_offset.values())


def removal(layout: Layout, key: ast.AST) -> Edit:
    """Return the edit that removes an entry, which is given by its key, from a dict's literal."""
    table = layout.parents.get(key)
    if not isinstance(table, ast.Dict) or key not in table.keys:
        raise CannotEditError
    text = layout.file.text
    start, end = layout.outer_span(key)[0], layout.outer_span(table.values[table.keys.index(key)])[1]
    if comma := re.compile(r"\s*,[ \t]*").match(text, end):
        end = comma.end()
    if layout.starts_line(start) and end == layout.line_end(end):
        return layout.edit(layout.line_start(start), end + len(layout.newline), "")
    return layout.edit(start, end, "")
