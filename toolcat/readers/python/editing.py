"""Turns changes to a tool into edits of the Python that defines it."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from toolcat.model import Change, Edit, Json, Keys, Tool
from toolcat.readers.python.adding_imports import Importer
from toolcat.readers.python.describing import CannotEditError, Describer, removal
from toolcat.readers.python.layout import DEFAULT_WIDTH, Layout
from toolcat.readers.python.literals import lengthening_edits, shortening_edits
from toolcat.readers.python.machine import Machine
from toolcat.readers.python.parsing import File, Site
from toolcat.readers.python.values import Text

_WIDTH_SETTING = re.compile(r"^(?:max-)?line[-_]length\s*=\s*(\d{2,3})\b", re.M)


class Files:
    """What the editors of one program know about its files. It is worked out when a fix first needs it."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._known: dict[File, tuple[Layout, Importer]] = {}

    def of(self, file: File) -> tuple[Layout, Importer]:
        if file.tree is None:
            raise CannotEditError
        if file not in self._known:
            layout = Layout(file, file.tree, self._width(file.path))
            importer = Importer(layout, lambda module: bool(self._machine.finder.top_level(module, file.path)))
            self._known[file] = layout, importer
        return self._known[file]

    def _width(self, path: str) -> int:
        for folder in self._machine.tree.folders_above(path):
            for text in self._machine.versions.manifests(folder):
                if setting := _WIDTH_SETTING.search(text):
                    return int(setting[1])
        return DEFAULT_WIDTH


@dataclass(eq=False, repr=False)
class PythonEditor:
    files: Files
    written: Json
    """The tool's definition, whose strings and keys know where they were written."""
    takes_bare_notes: bool

    def edits(self, tool: Tool, changes: Sequence[Change]) -> list[Edit] | None:
        edits = []
        descriptions: dict[File, dict[ast.AST, str]] = {}
        try:
            for change in changes:
                current = self._at(change.keys)
                if change.removes:
                    site = self._key_site(change.keys)
                    edits.append(removal(self.files.of(site.file)[0], site.node))
                elif current:
                    edits += _rewritten(current, change.value)
                elif change.keys[-1] == "description" and change.keys[-3:-2] == ("properties",) and current is None:
                    site = self._key_site(change.keys[:-1])
                    descriptions.setdefault(site.file, {})[site.node] = change.value
                else:
                    raise CannotEditError
            for file, of_file in descriptions.items():
                edits += Describer(*self.files.of(file), self.takes_bare_notes).edits(of_file)
        except CannotEditError:
            return None
        return edits

    def _at(self, keys: Keys) -> Json:
        value = self.written
        for key in keys:
            is_item = isinstance(value, list) and isinstance(key, int) and key < len(value)
            if not is_item and not (isinstance(value, dict) and key in value):
                return None
            value = value[key]
        return value

    def _key_site(self, keys: Keys) -> Site:
        holder = self._at(keys[:-1])
        key = next((each for each in holder if each == keys[-1]), None) if isinstance(holder, dict) else None
        if not isinstance(key, Text) or len(key.literals) != 1:
            raise CannotEditError
        return key.literals[0]


def _rewritten(current: Json, new: Json) -> list[Edit]:
    edits = None
    if isinstance(current, Text) and isinstance(new, str):
        kept = current.rstrip()
        is_longer = new.startswith(kept) and new[len(kept) :].strip()
        edits = lengthening_edits(current, new[len(kept) :]) if is_longer else shortening_edits(current, new)
    if not edits:
        raise CannotEditError
    return edits
