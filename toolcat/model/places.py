"""Places in files, and edits to them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from toolcat.model.values import (
    Key,
    Keys,
    json_pointer,
)


class Region(NamedTuple):
    """A stretch of a file. Lines and columns count from 1, in characters, and the end is just past the last one."""

    line: int
    column: int
    end_line: int
    end_column: int

    @property
    def start(self) -> tuple[int, int]:
        return self.line, self.column


class Location(NamedTuple):
    """A value in a file. In a file of several documents, the first key is the document's number."""

    path: str
    keys: Keys = ()

    @property
    def pointer(self) -> str:
        return json_pointer(self.keys)

    @property
    def region(self) -> Region | None:
        """Where the value starts and ends, if that is known already. Otherwise it is found by following `keys`."""
        return None

    def child(self, *keys: Key) -> Location:
        # Readers make one for every value they touch, and this skips the slower generated constructor.
        return tuple.__new__(Location, (self.path, self.keys + keys))


class TextLocation(Location):
    """A place in a file that has no keys to follow, such as prose or code. `keys` only names it.

    It is a subclass because programs may unpack a `Location` as a pair.
    """

    _region: Region

    def __new__(cls, path: str, keys: Keys, region: Region) -> TextLocation:
        location = tuple.__new__(cls, (path, keys))
        location._region = region
        return location

    @property
    def region(self) -> Region:
        return self._region

    def child(self, *keys: Key) -> Location:
        return TextLocation(self.path, self.keys + keys, self._region)

    def __getnewargs__(self) -> tuple[str, Keys, Region]:
        return self.path, self.keys, self._region

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Location) and other.region != self._region:
            return False
        return tuple.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.path, self.keys, self._region))


class Edit(NamedTuple):
    """New text for the characters of a file from `start` up to `end`. Where those are equal, it is an insertion."""

    path: str
    start: int
    end: int
    text: str


class Origin(NamedTuple):
    """Where a value was written. `moved` lists only the members that were written somewhere else."""

    location: Location
    moved: Mapping[Key, Origin] | None = None

    def at(self, *keys: Key) -> Origin:
        origin = self
        for depth, key in enumerate(keys):
            if not origin.moved or key not in origin.moved:
                return Origin(origin.location.child(*keys[depth:]))
            origin = origin.moved[key]
        return origin


class SourceText(NamedTuple):
    """A file's text, kept so that lines and columns can be worked out later."""

    text: str
    syntax: Literal["json", "yaml", "markdown", "code"]
    several_documents: bool = False
