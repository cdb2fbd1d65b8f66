"""Variables, and the call that code is in."""

from __future__ import annotations

from dataclasses import dataclass, field

from tree_sitter import Node

from toolcat.readers.typescript.conditions import Region
from toolcat.readers.typescript.syntax import Site, Source
from toolcat.readers.typescript.values import UNDEFINED, Arr, Obj, Value, tick


@dataclass(eq=False)
class Frame:
    """One call of a function, or a module's top level."""

    this: Value = UNDEFINED
    home: Obj | None = None
    region: Region = field(default_factory=Region)
    breaks: list[tuple[str, Region]] = field(default_factory=list)
    """What `break` may leave, innermost last, each with its label."""
    continues: list[tuple[str, Region]] = field(default_factory=list)
    yielded: Arr | None = None


class Scope:
    __slots__ = ("born", "frame", "parent", "source", "variables")

    def __init__(self, source: Source, frame: Frame, parent: Scope | None = None) -> None:
        self.source = source
        self.frame = frame
        self.parent = parent
        self.variables: dict[str, Value] = {}
        self.born = tick()

    def inner(self, frame: Frame | None = None) -> Scope:
        return Scope(self.source, frame or self.frame, self)

    def holder_of(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = scope.parent
        return scope

    @property
    def of_function(self) -> Scope:
        """The scope that holds `var` declarations."""
        scope = self
        while scope.parent and scope.parent.frame is self.frame:
            scope = scope.parent
        return scope

    def site(self, node: Node) -> Site:
        return Site(self.source, node)

    def code(self, node: Node) -> str:
        return self.source.code(node)
