"""Whether a zod 3 schema may be left out of an object."""

from toolcat.readers.typescript.conditions import Leave
from toolcat.readers.typescript.conversion import Conversion, json_type
from toolcat.readers.typescript.values import UNDEFINED, Unknown, Value, is_callable, is_number, is_primitive
from toolcat.readers.typescript.zod import Zod
from toolcat.readers.typescript.zod_internals import EFFECTS


def is_optional(conversion: Conversion, schema: Value) -> Value:
    """Whether a schema accepts `undefined`, which is how zod 3 tells."""
    if not isinstance(schema, Zod) or schema.kind in ("opaque", "lazy"):
        return _is_lazy_optional(conversion, schema)
    if schema.kind in ("optional", "default", "catch", "any", "unknown", "undefined", "void"):
        return True
    if schema.coerces and schema.kind in ("string", "boolean"):
        return _accepts_the_word_undefined(schema)
    if schema.kind in ("union", "intersection"):
        answers = [is_optional(conversion, part) for part in schema.parts]
        decisive = schema.kind == "union"
        if decisive in answers:
            return decisive
        return not decisive if all(isinstance(answer, bool) for answer in answers) else Unknown()
    if schema.kind == "preprocess":
        return _accepts(conversion, schema.inner, _try(conversion, schema.value))
    if schema.kind not in (*EFFECTS, "nullable", "readonly", "branded", "pipe"):
        return False
    inner = is_optional(conversion, schema.inner)
    if inner is not True or schema.kind not in ("refine", "pipe"):
        return inner
    tested = schema.inner
    while tested.kind in ("refine", "nullable"):
        tested = tested.inner
    if schema.kind == "refine" and tested.kind in ("optional", "default"):
        given = tested.value if tested.kind == "default" else UNDEFINED
        passes = conversion.call.path.truth(_try(conversion, schema.value, given))
        return passes if isinstance(passes, bool) else Unknown()
    return Unknown()


def _is_lazy_optional(conversion: Conversion, schema: Value) -> Value:
    inner = conversion.call.invoke(schema.value) if isinstance(schema, Zod) and schema.kind == "lazy" else None
    if not isinstance(inner, Zod) or conversion.is_too_large(0) or inner.kind not in ("object", "array", "optional"):
        return Unknown()
    return inner.kind == "optional"


def _accepts(conversion: Conversion, schema: Zod, value: Value) -> Value:
    if value is UNDEFINED:
        return is_optional(conversion, schema)
    is_of_its_type = is_primitive(value) and json_type(value) == schema.kind and not schema.checks
    return True if is_of_its_type else Unknown()


def _try(conversion: Conversion, function: Value, given: Value = UNDEFINED) -> Value:
    """Return what a schema's own function makes of a value."""
    try:
        return conversion.call.invoke(function, given) if is_callable(function) else Unknown()
    except Leave:
        return Unknown()


def _accepts_the_word_undefined(schema: Zod) -> Value:
    """Whether a coerced string or boolean passes its checks when it is made from `undefined`."""
    length = len("undefined")
    for name, value in schema.checks:
        if name in ("email", "url", "uuid", "datetime", "date", "time") or (
            is_number(value) and name == "min" and value > length
        ):
            return False
        if name not in ("trim", "nonempty") and not (is_number(value) and name in ("min", "max")):
            return Unknown()
        if name == "max" and value < length:
            return False
    return True
