"""The tree of key paths whose offsets are wanted from one file."""

from __future__ import annotations

from toolcat.model import Keys


class Route:
    """One key path, with those that continue it. The offsets are None until its value is found."""

    __slots__ = ("branches", "end", "start")

    def __init__(self) -> None:
        self.branches: dict[str, Route] = {}
        self.start: int | None = None
        self.end: int | None = None

    def add(self, keys: Keys) -> None:
        route = self
        for key in map(str, keys):
            if key not in route.branches:
                route.branches[key] = Route()
            route = route.branches[key]

    def size(self) -> int:
        return 1 + sum(map(Route.size, self.branches.values()))

    def nearest_found(self, keys: Keys) -> Route:
        """Return the route of a key path, or of the longest part of it that the file has."""
        route = self
        for key in keys:
            branch = route.branches[str(key)]
            if branch.start is None:
                break
            route = branch
        return route
