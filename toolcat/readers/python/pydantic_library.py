"""The functions of Pydantic with which a project makes models and their schemas."""

from __future__ import annotations

from dataclasses import dataclass

from toolcat.readers.python import builtin_functions, classes
from toolcat.readers.python.json_values import from_json
from toolcat.readers.python.machine import Call, Scope
from toolcat.readers.python.schemas import Schema, SchemaBuilder
from toolcat.readers.python.values import (
    ANYTHING,
    MISSING,
    Applied,
    Class,
    Foreign,
    Instance,
    Modelled,
    Native,
    Seq,
    Text,
    Value,
)

_USUAL_OPTIONS = {"by_alias": True, "mode": "validation"}


def _schema(annotation: Value, call: Call) -> Value:
    """Return the JSON Schema of a type, unless the call asks for another than the usual one."""
    if any(_USUAL_OPTIONS.get(name, MISSING) != value for name, value in call.keywords.items()):
        return ANYTHING
    builder = SchemaBuilder(call.machine, call.site.file.path)
    if isinstance(annotation, Class):
        schema: Schema = builder.of_model(annotation)
    else:
        schema = builder.finish(builder.of_type(annotation, call.scope))
    if builder.is_approximate and isinstance(schema.get("type"), str):
        schema["type"] = Text(schema["type"])
        schema["type"].varies = True
    return from_json(schema, call.machine)


def _model_schema(call: Call) -> Value:
    model = call.first.cls if isinstance(call.first, Instance) else call.first
    return _schema(model, call) if isinstance(model, Class) else ANYTHING


@dataclass(eq=False, repr=False)
class _TypeAdapter(Modelled):
    annotation: Value

    def attribute(self, name: str, scope: Scope) -> Value:
        return (lambda call: _schema(self.annotation, call)) if name == "json_schema" else ANYTHING


def _create_model(call: Call) -> Value:
    stated = {name: given for name, given in call.keywords.items() if not name.startswith("__")}
    # A field that is unknown may be absent, or may have a default.
    if call.is_open or not all(isinstance(given, Seq | Class | Applied | Foreign) for given in stated.values()):
        return ANYTHING
    base = call.get(None, "__base__") or Foreign("pydantic.BaseModel")
    fields = {name: _type_and_default(given) for name, given in stated.items()}
    model = classes.class_with_fields(call.first, base.items if isinstance(base, Seq) else [base], fields, call)
    if isinstance(model, Class):
        model.attributes.update(__doc__=call.get(None, "__doc__"), model_config=call.get(None, "__config__"))
    return model


def _type_and_default(given: Value) -> tuple[Value, Value]:
    if isinstance(given, Seq) and len(given.items) == 2:
        return given.items[0], given.items[1]
    return given, MISSING


NATIVES: dict[str, Native] = {
    "pydantic.ConfigDict": builtin_functions.NATIVES["builtins.dict"],
    "pydantic.BaseModel.model_json_schema": _model_schema,
    "pydantic.BaseModel.schema": _model_schema,
    "pydantic.TypeAdapter": lambda call: _TypeAdapter(call.get(0, "type")),
    "pydantic.create_model": _create_model,
}
