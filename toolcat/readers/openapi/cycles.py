"""Tells which schemas lie on a cycle of references, whatever order they are asked about in."""

from collections.abc import Callable, Iterator

from toolcat.documents.parsing import Node
from toolcat.model import Location


class CycleFinder:
    """Finds cycles by Tarjan's algorithm, on demand. It does not recurse, since real chains are hundreds long."""

    def __init__(self, targets_of: Callable[[Node], Iterator[Node]]) -> None:
        self._targets_of = targets_of
        self._cyclic: dict[Location, bool] = {}

    def is_cyclic(self, schema: Node) -> bool:
        if schema.location not in self._cyclic:
            self._explore(schema)
        return self._cyclic[schema.location]

    def _explore(self, start: Node) -> None:
        """Decide, for every schema that `start` leads to, whether it lies on a cycle."""
        order = {start.location: 0}
        lowest = dict(order)
        undecided = [start.location]
        self_referring = set()
        trail = [(start.location, self._targets_of(start))]
        while trail:
            here, targets = trail[-1]
            if target := next(targets, None):
                there = target.location
                if there == here:
                    self_referring.add(here)
                elif there not in self._cyclic and there in order:
                    lowest[here] = min(lowest[here], order[there])
                elif there not in self._cyclic:
                    order[there] = lowest[there] = len(order)
                    undecided.append(there)
                    trail.append((there, self._targets_of(target)))
                continue
            trail.pop()
            if trail:
                lowest[trail[-1][0]] = min(lowest[trail[-1][0]], lowest[here])
            if lowest[here] == order[here]:
                cyclic = undecided[-1] != here or here in self_referring
                while here not in self._cyclic:
                    self._cyclic[undecided.pop()] = cyclic
