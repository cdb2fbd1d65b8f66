"""Where each value of a TOML document is written, found in one pass over text that is known to be valid."""

import re
import tomllib
from collections import Counter
from typing import NamedTuple

from toolcat.documents.decoding import positions_at
from toolcat.model import Keys, Region

HEADER = -1
"""After a table's keys, this stands for its own `[header]`, which a table that only holds others may lack."""

_TOKEN = re.compile(
    r'''\#[^\n]*|"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[][{}=,.\n]|[^][{}=,.\s\#"']+''',
    re.DOTALL,
)


class _Token(NamedTuple):
    text: str
    start: int
    end: int


def toml_regions(text: str) -> dict[Keys, Region]:
    """Return the region of each value and list item. A table's region is the key that first names it."""
    spans = _Scanner(text).scan()
    positions = positions_at(text, [offset for span in spans.values() for offset in span])
    return {keys: Region(*positions[start], *positions[end]) for keys, (start, end) in spans.items()}


class _Scanner:
    def __init__(self, text: str) -> None:
        tokens = [_Token(found[0], *found.span()) for found in _TOKEN.finditer(text) if found[0][0] != "#"]
        self._pending = [_Token("\n", len(text), len(text)), *reversed(tokens)]
        self._spans: dict[Keys, tuple[int, int]] = {}

    def scan(self) -> dict[Keys, tuple[int, int]]:
        table: Keys = ()
        repeats: Counter[Keys] = Counter()
        while self._pending:
            if self._take("["):
                is_repeated = self._take("[")
                first = self._pending[-1]
                table = self._key(())
                self._spans[(*table, HEADER)] = first.start, first.end
                if is_repeated:
                    repeats[table] += 1
                    table = (*table, repeats[table] - 1)
            elif not self._take("\n", "]"):
                self._pair(table)
        return self._spans

    def _take(self, *texts: str) -> bool:
        """Pass the next token if it is one of these, and return whether it was."""
        if self._pending[-1].text not in texts:
            return False
        self._pending.pop()
        return True

    def _key(self, keys: Keys) -> Keys:
        while True:
            name, start, end = self._pending.pop()
            keys = (*keys, tomllib.loads(f"key = {name}")["key"] if name[0] in "\"'" else name)
            self._spans.setdefault(keys, (start, end))
            if not self._take("."):
                return keys

    def _pair(self, table: Keys) -> None:
        keys = self._key(table)
        self._take("=")
        self._value(keys)

    def _value(self, keys: Keys) -> None:
        first = last = self._pending.pop()
        if first.text in ("[", "{"):
            self._members(keys, is_list=first.text == "[")
            last = self._pending.pop()
        else:
            # A number or a date may be several tokens.
            while self._pending[-1].text not in ("\n", ",", "]", "}"):
                last = self._pending.pop()
        if first.text != "{" or keys not in self._spans:
            self._spans[keys] = first.start, last.end

    def _members(self, keys: Keys, *, is_list: bool) -> None:
        number = 0
        while self._pending[-1].text not in ("]", "}"):
            if self._take("\n", ","):
                continue
            if is_list:
                self._value((*keys, number))
                number += 1
            else:
                self._pair(keys)
