"""The name that a model sees, after a client's prefixing, sanitising and shortening."""

import re
from collections.abc import Container
from typing import NamedTuple


class Renaming(NamedTuple):
    """How one client turns a server's and a tool's name into the name that the model sees."""

    form: str
    longest: int
    characters: str = ""
    """Any other becomes `_`. Empty where the client replaces none."""
    kept_ends: int = 0
    """How much of each end of a long name is kept. Zero where the client drops the tool instead."""
    ellipsis: str = ""

    def prefixed(self, server: str, tool: str) -> str:
        """Return the name before any shortening."""
        name = self.form.format(server=server, tool=tool)
        return sanitized(name, self.characters) if self.characters else name

    def final(self, server: str, tool: str) -> str:
        name = self.prefixed(server, tool)
        if self.kept_ends and len(name) > self.longest:
            return name[: self.kept_ends] + self.ellipsis + name[-self.kept_ends :]
        return name


def sanitized(name: str, characters: str) -> str:
    return re.sub(f"[^{characters}]", "_", name)


def free_name(name: str, longest: int, *taken: Container[str]) -> str:
    """The name, or a numbered form of it, that fits and that no other tool has."""
    candidate, number = name[:longest], 1
    while any(candidate in names for names in taken):
        number += 1
        candidate = f"{name[: longest - len(str(number)) - 1]}_{number}"
    return candidate
