"""Gives each operation of a document a tool name."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_LETTERS_IN_A_WIDE_CHARACTER = 3
"""A Chinese, Japanese or Korean character says about as much as this many Latin letters."""


class Operation(NamedTuple):
    method: str
    path: str
    id: str
    """The `operationId`; empty where there is none."""


def tool_names(operations: Sequence[Operation]) -> list[str]:
    """Return a name for each operation: from its id if that gives a usable one, else from its method and path.

    Only operations with the very same id share a name. That is the document's own fault, and a rule reports it.
    """
    name_of_id = _names_of_ids([operation.id for operation in operations if operation.id])
    names = [name_of_id.get(operation.id, "") for operation in operations]
    taken = dict.fromkeys(name_of_id.values(), 1)
    unnamed = [position for position, name in enumerate(names) if not name]
    # Operations without an id choose first, so that another's unusable id never renames them.
    for position in sorted(unnamed, key=lambda position: bool(operations[position].id)):
        names[position] = _name_from_route(operations[position], taken)
    return names


def _names_of_ids(ids: list[str]) -> dict[str, str]:
    """Return the name of each id that gets one. Of ids that give one name, the one spelled so wins, else the first."""
    id_of_name: dict[str, str] = {}
    for written in ids:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", written)
        if name == written:
            id_of_name[name] = written
        elif _keeps_its_meaning(written):
            id_of_name.setdefault(name, written)
    return {written: name for name, written in id_of_name.items()}


def _keeps_its_meaning(written: str) -> bool:
    """Whether an id still says something once it is reduced to ASCII: `créerCommande` does, `获取订单V2` does not."""
    if not re.search(r"[A-Za-z0-9]", written):
        return False
    kept = len(re.findall(r"[A-Za-z]", written))
    lost = sum(_worth_in_letters(letter) for letter in written if letter.isalpha() and not letter.isascii())
    return kept >= lost


def _worth_in_letters(letter: str) -> int:
    return _LETTERS_IN_A_WIDE_CHARACTER if unicodedata.east_asian_width(letter) == "W" else 1


def _name_from_route(operation: Operation, taken: dict[str, int]) -> str:
    """Return a free name such as `get_pets_petId`, and add it to `taken`, which has each name's last number."""
    name = base = "_".join(re.findall(r"[A-Za-z0-9-]+", f"{operation.method.lower()} {operation.path}"))
    while name in taken:
        taken[base] += 1
        name = f"{base}_{taken[base]}"
    taken[name] = 1
    return name
