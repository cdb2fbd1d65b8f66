"""Reads what annotations and Pydantic's `Field` say of a parameter or of a model's field."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from toolcat.readers.python import classes, expressions
from toolcat.readers.python.machine import Scope
from toolcat.readers.python.parsing import parse_text
from toolcat.readers.python.values import (
    ANYTHING,
    MISSING,
    Applied,
    Choice,
    Class,
    Foreign,
    Instance,
    Text,
    Unknown,
    Value,
    is_named,
    literal,
    sure,
)

_MAX_NESTING = 32
_FIELDS = ("pydantic.Field", "dataclasses.field", "pydantic.StringConstraints")
_BOUNDS = {"Gt": "gt", "Ge": "ge", "Lt": "lt", "Le": "le", "MinLen": "min_length", "MaxLen": "max_length"}
_SILENT = ("BeforeValidator", "AfterValidator", "WrapValidator", "PlainSerializer", "Strict", "SkipValidation", "Doc")
_QUALIFIERS = ("typing.Required", "typing.NotRequired", "typing.ReadOnly", "typing.Final", "typing.TypeAliasType")


@dataclass(eq=False)
class Field:
    type: Value
    scope: Scope
    options: dict[str, Value] = field(default_factory=dict)
    """The keywords of every `Field` that applies, with the default."""
    notes: list[Value] = field(default_factory=list)
    """All else that `Annotated` holds."""
    qualifiers: list[str] = field(default_factory=list)
    is_open: bool = False
    """Whether something unknown may set more options."""

    @property
    def is_optional(self) -> bool:
        return "default" in self.options or "default_factory" in self.options

    def add(self, note: Value) -> None:
        if is_named(note, *_FIELDS) and note.call:
            given = note.call.named("default")
            self.is_open |= given.is_open
            self.options.update(
                (key, value) for key, value in given.keywords.items() if key == "default" or value is not None
            )
            if is_named(self.options.get("default"), "builtins.Ellipsis", "pydantic.PydanticUndefined"):
                del self.options["default"]
        elif (
            isinstance(note, Foreign) and note.call and note.package == "annotated_types" and note.last_name in _BOUNDS
        ):
            self.options[_BOUNDS[note.last_name]] = note.call.first
        else:
            self.notes.append(note)
            is_silent = isinstance(note, Foreign) and note.last_name in (*_SILENT, "WithJsonSchema")
            self.is_open |= isinstance(note, Unknown) and not is_silent


def read_field(annotation: Value, default: Value, scope: Scope) -> Field:
    """Return a field without the wrappers around its type. `default` is `MISSING` if there is none."""
    result = Field(annotation, scope)
    notes: list[Value] = []
    for _ in range(_MAX_NESTING):
        inner = result.type
        if isinstance(inner, str):
            result.type = _unquoted(inner, result.scope)
        elif (
            isinstance(inner, Applied) and inner.arguments and is_named(inner.origin, "typing.Annotated", *_QUALIFIERS)
        ):
            result.qualifiers.append(inner.origin.last_name)
            notes = inner.arguments[1:] + notes
            result.type, result.scope = inner.arguments[0], inner.scope
        else:
            break
    for note in notes:
        result.add(note)
    if is_named(default, *_FIELDS):
        result.add(default)
    elif default is not MISSING and not is_named(default, "builtins.Ellipsis"):
        result.options["default"] = default
        result.is_open |= _may_be_field(default)
    return result


def _may_be_field(default: Value) -> bool:
    if isinstance(default, Choice):
        return any(map(_may_be_field, default.options))
    return isinstance(default, Foreign) and default.call is not None and default.package not in sys.stdlib_module_names


def _unquoted(text: str, scope: Scope) -> Value:
    try:
        [statement] = parse_text(text.strip()).body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return ANYTHING
    site = text.site if isinstance(text, Text) else None
    if not isinstance(statement, ast.Expr) or not site or site.node is None or site.file is not scope.file:
        return ANYTHING
    for node in ast.walk(statement):
        ast.copy_location(node, site.node)
    try:
        return expressions.evaluate(statement.value, scope)
    except RecursionError:
        # Newer Pythons parse deeper types than can be followed.
        return ANYTHING


def alternatives(annotation: Value, scope: Scope, depth: int = 0) -> Iterator[Value]:
    """Yield the members of a union, or else the type itself."""
    scope.machine.spend()
    if isinstance(annotation, str):
        annotation = _unquoted(annotation, scope)
    if depth > _MAX_NESTING:
        yield ANYTHING
    elif isinstance(annotation, Applied) and is_named(annotation.origin, "typing.Union", "typing.Optional"):
        for argument in annotation.arguments:
            yield from alternatives(argument, annotation.scope, depth + 1)
        if annotation.origin.last_name == "Optional":
            yield None
    else:
        yield annotation


def mentions(described: Field, *names: str) -> bool:
    """Whether a field's type, a member of its union or one of its notes is, or extends, one of these foreign things."""
    for part in (*alternatives(described.type, described.scope), *described.notes):
        origin = part.origin if isinstance(part, Applied) else part
        origin = origin.cls if isinstance(origin, Instance) else origin
        if is_named(origin, *names) or (isinstance(origin, Class) and origin.extends(*names)):
            return True
    return False


def fields_of(cls: Class) -> dict[Text, Field]:
    """Return the fields of a model, dataclass or TypedDict, under names that say where they are declared."""
    fields = {}
    for name, holder in classes.declared_fields(cls).items():
        if cls.extends("pydantic.BaseModel") and (name.startswith("_") or name == "model_config"):
            continue
        node = holder.annotations[name]
        # A field's default must not hide a type of the same name.
        scope = holder.scope.child()
        scope.parent = holder.scope.parent
        scope.variables = {key: value for key, value in holder.attributes.items() if key not in holder.annotations}
        default = sure(cls.find(name) if cls.is_dataclass else holder.attributes.get(name, MISSING))
        described = read_field(expressions.evaluate(node.annotation, scope), default, scope)
        is_total = holder.keywords.get("total", True) is True
        if "NotRequired" in described.qualifiers or not (is_total or "Required" in described.qualifiers):
            described.options["default_factory"] = ANYTHING
        fields[literal(name, holder.scope.site(node.target))] = described
    return fields
