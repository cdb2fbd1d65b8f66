"""What a program sees when it looks inside a zod schema, as one with its own converter to JSON Schema does."""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolcat.readers.typescript.values import UNDEFINED, Arr, Native, Obj, Stretch, Unknown, Value

if TYPE_CHECKING:
    from toolcat.readers.typescript.zod import Zod

EFFECTS = ("refine", "transform", "preprocess")
_WRAPPERS = ("optional", "nullable", "default", "prefault", "catch", "readonly", "nonoptional")
_NEED_A_VALUE = ("string", "number", "boolean", "enum", "nativeEnum", "array", "object", "record", "tuple")
_PLAIN_CHECKS = ("int", "email", "url", "uuid", "datetime", "trim")
_VALUED_CHECKS = ("min", "max", "length")


def definition(schema: Zod) -> Obj:
    """Return a schema's `_def`."""
    made = Obj()
    made.is_open = True
    if schema.edition.major == 3:
        made.members |= {"typeName": schema.class_name, "description": schema.member("description")}
        if schema.kind in EFFECTS:
            made.members["schema"] = schema.inner
        if schema.kind in ("string", "number"):
            made.members["checks"] = Arr(_check(schema, *check) for check in schema.checks)
        made.members |= {
            "object": {"shape": Native(lambda _: schema.shape)},
            "array": {"type": schema.inner},
            "record": {"valueType": schema.inner},
            "enum": {"values": Arr(schema.parts)},
            "literal": {"value": schema.value},
            "union": {"options": Arr(schema.parts)},
            "default": {"defaultValue": Native(lambda _: schema.value)},
        }.get(schema.kind, {})
    if schema.kind in _WRAPPERS:
        made.members["innerType"] = schema.inner
    return made


def _check(schema: Zod, name: str, value: Value) -> Value:
    if name not in (*_PLAIN_CHECKS, *_VALUED_CHECKS):
        return Stretch()
    check = Obj({"kind": name, "value": value if name in _VALUED_CHECKS else UNDEFINED})
    if schema.kind == "number" and name in _VALUED_CHECKS:
        check.members["inclusive"] = True
    check.is_open = True
    return check


def accepts_undefined(schema: Zod) -> Value:
    """Return the answer of `isOptional()`, where no function of the program's has a say in it."""
    if schema.kind in ("optional", "default", "any", "unknown"):
        return True
    if schema.kind in _NEED_A_VALUE and not schema.coerces:
        return False
    if schema.kind in ("nullable", "readonly", "branded", "transform"):
        return accepts_undefined(schema.inner)
    if schema.kind == "refine" and accepts_undefined(schema.inner) is False:
        return False
    if schema.kind == "union" and all(hasattr(part, "kind") for part in schema.parts):
        answers = [accepts_undefined(part) for part in schema.parts]
        if True in answers or all(answer is False for answer in answers):
            return True in answers
    return Unknown()
