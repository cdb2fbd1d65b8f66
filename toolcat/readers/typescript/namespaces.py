"""What an ES module exports, with its `export *` statements followed on demand."""

from collections.abc import Callable
from typing import NamedTuple

from toolcat.readers.typescript.containers import LazyObj
from toolcat.readers.typescript.values import Obj, Value


class Star(NamedTuple):
    """An `export *`, which is followed only if it may have the name that is wanted."""

    may_export: Callable[[str], bool]
    load: Callable[[], Value]


class Namespace(LazyObj):
    def __init__(self) -> None:
        super().__init__({"__esModule": True})
        self.stars: list[Star] = []
        self._followed: list[Star] = []

    def complete(self, key: str | None = None) -> None:
        while key not in self.members and key != "default":
            pending = (star for star in self.stars if star not in self._followed)
            star = next((each for each in pending if key is None or each.may_export(key)), None)
            if star is None:
                return
            self._followed.append(star)
            self._adopt(star.load())

    def _adopt(self, exports: Value) -> None:
        if not isinstance(exports, Obj) or exports.is_open:
            self.is_open = True
        if isinstance(exports, Namespace):
            self.stars += [star for star in exports.stars if star not in self.stars]
        if isinstance(exports, Obj):
            for key, value in list(exports.members.items()):
                if key != "default":
                    self.members.setdefault(key, value)
