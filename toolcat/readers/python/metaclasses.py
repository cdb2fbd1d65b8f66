"""A project's own metaclasses, with which it registers classes or makes singletons."""

from __future__ import annotations

from dataclasses import replace

from toolcat.readers.python import attributes, calls, classes
from toolcat.readers.python.machine import Call, Scope
from toolcat.readers.python.values import ANYTHING, MISSING, Class, Function, Native, Text, Value

_MAKING = "class being made"


def is_metaclass(cls: Class) -> bool:
    return cls.extends("builtins.type", "abc.ABCMeta")


def metaclass_of(cls: Class) -> Class | None:
    stated = (each.keywords.get("metaclass") for each in cls.lineage)
    return next((each for each in stated if isinstance(each, Class) and is_metaclass(each)), None)


def find(cls: Class, name: str) -> Value:
    """Return an attribute of a class's metaclass, or `MISSING`."""
    metaclass = metaclass_of(cls)
    return metaclass.find(name) if metaclass else MISSING


def announce(cls: Class, scope: Scope) -> None:
    """Let its metaclass see a new class."""
    if not (metaclass := metaclass_of(cls)):
        return
    metaclass.attributes[_MAKING] = cls
    parts = [Text(cls.node.name), scope.machine.seq(list(cls.bases), "tuple"), attributes.namespace(cls, scope)]
    for name, receiver in (("__new__", metaclass), ("__init__", cls)):
        if isinstance(method := metaclass.find(name), Function):
            calls.call_function(method, Call(scope, scope.site(cls.node), [receiver, *parts]))


def method_of_type(receiver: Value, name: str) -> Native:
    """Return what `super()` gives within a metaclass."""
    if not isinstance(receiver, Class):
        return lambda call: ANYTHING
    if name == "__call__":
        return lambda call: classes.construct(receiver, call)
    return lambda call: receiver.attributes.get(_MAKING, ANYTHING) if name == "__new__" else None


def call_class(cls: Class, call: Call) -> Value:
    if isinstance(method := find(cls, "__call__"), Function):
        return calls.call_function(method, replace(call, arguments=[cls, *call.arguments]))
    return classes.construct(cls, call)
