"""The tree of key paths whose offsets are wanted from one file."""

from __future__ import annotations

from toolcat.model import Keys


class Route:
    __slots__ = ("branches", "offset")

    def __init__(self) -> None:
        self.branches: dict[str, Route] = {}
        self.offset: int | None = None

    def add(self, keys: Keys) -> None:
        route = self
        for key in map(str, keys):
            if key not in route.branches:
                route.branches[key] = Route()
            route = route.branches[key]

    def size(self) -> int:
        return 1 + sum(map(Route.size, self.branches.values()))

    def nearest_offset(self, keys: Keys) -> int:
        route, offset = self, self.offset or 0
        for key in keys:
            route = route.branches[str(key)]
            if route.offset is None:
                break
            offset = route.offset
        return offset
