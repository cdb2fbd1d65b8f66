"""A program's own decorators, which are followed for what they record, and the metadata that they record it in."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from toolcat.readers.typescript.calls import Call
from toolcat.readers.typescript.containers import items_of, or_else, put
from toolcat.readers.typescript.scopes import Scope
from toolcat.readers.typescript.syntax import Site, field, first_part, has_keyword, parts
from toolcat.readers.typescript.values import ABSENT, UNDEFINED, Class, Function, Obj, Unknown, Value

if TYPE_CHECKING:
    from toolcat.readers.typescript.interpreter import Interpreter


def decorate_class(run: Interpreter, kind: Class, scope: Scope) -> None:
    """Call the decorators that are written on a class's methods, and then those on the class."""
    node = kind.definition.node
    pending: list[Node] = []
    for member in parts(field(node, "body")):
        if member.type == "decorator":
            pending.append(member)
            continue
        if pending and member.type == "method_definition" and _has_older_decorators(run, scope.source.path):
            holder = kind if has_keyword(member, "static") else kind.methods
            _apply(run, _evaluated(run, pending, scope), holder, scope.code(field(member, "name")), scope.site(member))
        pending = []
    is_exported = node.parent is not None and node.parent.type == "export_statement"
    before = [*(node.parent.children if node.parent and is_exported else ()), *node.children]
    _apply(run, _evaluated(run, before, scope), kind, UNDEFINED, kind.definition)


def decorate_compiled(call: Call) -> Value:
    """Follow a compiler's `__decorate(decorators, target, key)`."""
    _apply(call.run, items_of(call.run, call[0]), call[1], call[2], call.site)
    return call[1]


def _has_older_decorators(run: Interpreter, path: str) -> bool:
    """Whether a method's decorator is given its class and its name. A standard one is given other things."""
    packages, tree = run.modules.resolver.packages, run.modules.tree
    paths = [tree.join(folder, "tsconfig.json") for folder in packages.folders_above(path)]
    return any("experimentalDecorators" in packages.text(each) for each in paths if tree.has_file(each))


def _evaluated(run: Interpreter, nodes: Sequence[Node], scope: Scope) -> list[Value]:
    return [run.evaluate(first_part(node), scope) for node in nodes if node.type == "decorator"]


def _apply(run: Interpreter, decorators: Sequence[Value], target: Value, key: Value, site: Site) -> None:
    arguments = [target, Unknown()] if key is UNDEFINED else [target, key, Obj({"value": Unknown(truth=True)})]
    for decorator in reversed(decorators):
        if isinstance(decorator, Function):
            run.call(decorator, arguments, site)


class Metadata:
    """What `reflect-metadata` adds to `Reflect`."""

    def __init__(self) -> None:
        self._entries = Obj()

    def functions(self) -> dict[str, Callable[[Call], Value]]:
        return {
            "defineMetadata": self._define,
            "getMetadata": partial(self._get, True),
            "getOwnMetadata": partial(self._get, False),
        }

    def _define(self, call: Call) -> Value:
        put(call.run, self._entries, (call[0], call[2], call[3]), call[1])
        return UNDEFINED

    def _get(self, inherits: bool, call: Call) -> Value:
        key, target, member = call[0], call[1], call[2]
        # The compiler and packages record metadata too, so only a key that the program has set is known.
        if not isinstance(target, Obj) or not any(entry[0] == key for entry in self._entries.members):
            return UNDEFINED if isinstance(target, Obj) and _is_being_recorded(call) else Unknown()
        for holder in _prototypes(target) if inherits else [target]:
            if (value := self._entries.members.get((key, holder, member), ABSENT)) is not ABSENT:
                return or_else(call.run, value, Unknown)
        return UNDEFINED


def _is_being_recorded(call: Call) -> bool:
    """Whether metadata is read by a function that goes on to write it, as one does to add to a list."""
    is_compilers = isinstance(call[0], str) and call[0].startswith("design:")
    return not is_compilers and any(b"defineMetadata" in each.definition.data for each in call.run.stack[-1:])


def _prototypes(target: Obj) -> Iterator[Obj]:
    holder: Obj | None = target
    while holder:
        yield holder
        holder = holder.prototype
