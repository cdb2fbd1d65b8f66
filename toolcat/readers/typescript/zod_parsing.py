"""What zod's `parse` returns, as far as programs use it to give their settings defaults."""

from __future__ import annotations

from functools import partial

from toolcat.readers.typescript.calls import Call
from toolcat.readers.typescript.conditions import Leave
from toolcat.readers.typescript.containers import own_members
from toolcat.readers.typescript.values import UNDEFINED, Arr, Obj, Unknown, Value, is_number, is_primitive

_CHANGING_CHECKS = ("trim", "toLowerCase", "toUpperCase", "normalize")


def parse(schema: Value, call: Call) -> Value:
    call.run.risks += 1
    return _parsed(call, schema, call[0])


def safe_parse(schema: Value, call: Call) -> Value:
    return Obj({"success": Unknown(), "data": parse(schema, call), "error": Unknown()})


def _parsed(call: Call, schema: Value, given: Value) -> Value:
    """Return what a schema makes of a value, if it accepts it."""
    call.run.spend()
    return call.path.each(given, partial(_parsed_one, call, schema))


def _parsed_one(call: Call, schema: Value, given: Value) -> Value:
    kind = getattr(schema, "kind", None)
    if isinstance(given, Unknown):
        return Unknown()
    if given is UNDEFINED and kind == "default":
        # zod 3 parses a default too, and zod 4 returns it as it is.
        return _parsed(call, schema.inner, schema.value) if schema.edition.major == 3 else schema.value
    if given is UNDEFINED and kind == "optional":
        return Unknown() if schema.edition.major == 4 and _may_fill_in(schema.inner) else UNDEFINED
    if kind in ("default", "optional", "readonly", "branded", "refine"):
        return _parsed(call, schema.inner, given)
    if kind == "transform":
        return call.path.each(_parsed(call, schema.inner, given), partial(_transformed, call, schema.value))
    if kind == "object" and isinstance(given, Obj):
        return _parsed_object(call, schema, given)
    if kind == "array" and isinstance(given, Arr) and not given.items:
        return Arr()
    return given if _is_kept(schema, kind, given) else Unknown()


def _may_fill_in(schema: Value) -> bool:
    """Whether a schema may make something of `undefined`, which zod 4 lets it do inside `optional`."""
    kind = getattr(schema, "kind", None)
    return kind not in ("string", "number", "boolean", "enum", "array", "object")


def _parsed_object(call: Call, schema: Value, given: Obj) -> Obj:
    fields = own_members(call.run, schema.shape)
    made = Obj({key: _parsed(call, field, call.run.member(given, key)) for key, field in fields.items()})
    made.is_open = schema.shape.is_open or schema.other_keys in ("passthrough", "catchall")
    return made


def _transformed(call: Call, function: Value, given: Value) -> Value:
    try:
        return Unknown() if isinstance(given, Unknown) else call.invoke(function, given, Unknown())
    except Leave:
        return Unknown()


def _is_kept(schema: Value, kind: str | None, given: Value) -> bool:
    if kind in ("enum", "nativeEnum"):
        return is_primitive(given) and given in schema.parts
    if kind == "string":
        return isinstance(given, str) and not any(name in _CHANGING_CHECKS for name, _ in schema.checks)
    return (kind == "number" and is_number(given)) or (kind == "boolean" and isinstance(given, bool))
