"""Works out which of a baseline's catalogs each of today's is: by its name, its files or, after a move, its tools."""

import os
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

from toolcat.documents.files import relative_path
from toolcat.linting.baseline_file import CatalogRecord
from toolcat.model import Catalog

_TOOLS_SAMPLED = 24
# The share of tools that two catalogs must have in common.
_MOVED_LIKENESS = 1 / 3
_COPIED_LIKENESS = 0.8


def record_of(catalog: Catalog, root: Path) -> CatalogRecord:
    files = sorted(relative_path(home, root).as_posix() for home in catalog.homes)
    # Choosing by hash gives similar catalogs similar samples, whatever their order.
    names = sorted({tool.name for tool in catalog.tools}, key=lambda name: (crc32(name.encode(errors="replace")), name))
    return CatalogRecord(catalog.name, tuple(files), tuple(sorted(names[:_TOOLS_SAMPLED])))


class Recognition:
    """Today's catalogs, matched with the records of a baseline."""

    def __init__(self, catalogs: Sequence[Catalog], recorded: Sequence[CatalogRecord], root: Path) -> None:
        self._root = root
        self._catalogs = catalogs
        self._recorded = recorded
        self.current = [record_of(catalog, root) for catalog in catalogs]
        self.matches = [self._by_name_or_files(each, now) for each, now in zip(catalogs, self.current, strict=True)]
        """For each catalog, the records whose entries apply to it."""
        self._moved: set[CatalogRecord] = set()
        self._match_by_tools()

    def superseded(self, *, is_whole_project: bool, is_one_of_several: bool) -> set[str]:
        """Return the labels of the records whose tools were all checked, so that unused entries are not needed."""
        names = {now.name for now in self.current if now.name}
        files = {file for now in self.current for file in now.files}
        matched = {record for records in self.matches for record in records}

        def is_superseded(record: CatalogRecord) -> bool:
            if record.name in names or record in self._moved or (record.name and is_whole_project):
                return True
            if record.name and is_one_of_several:
                # It may be a sibling that is read from the same files.
                return False
            remaining = self._remaining_files(record)
            if (
                record.name
                and any((self._root / file).is_dir() for file in remaining)
                and not self._has_tools_of(record)
            ):
                # Only some of a folder's one-tool files were given.
                return False
            # A record whose files are gone may have moved to some that this run did not read.
            is_in_run = is_whole_project or (record in matched and not files.isdisjoint(record.files))
            return is_in_run and files.issuperset(remaining)

        return {record.label for record in self._recorded if is_superseded(record)}

    def _by_name_or_files(self, catalog: Catalog, now: CatalogRecord) -> list[CatalogRecord]:
        named = [record for record in self._recorded if now.name and record.name == now.name]
        files = set(now.files)
        sharing = [record for record in self._recorded if record not in named and not files.isdisjoint(record.files)]
        if named and catalog.has_siblings:
            # A sibling may be read from the same files.
            return named + [record for record in sharing if not record.name]
        return named + sharing

    def _match_by_tools(self) -> None:
        """Give each catalog that has no record the most similar one that no other catalog has."""
        taken = {record for records in self.matches for record in records}
        candidates = [
            (_likeness(now, record), number, record)
            for number, now in enumerate(self.current)
            for record in self._recorded
            if not self.matches[number] and record not in taken
        ]
        for likeness, number, record in sorted(candidates, key=lambda candidate: -candidate[0]):
            if self.matches[number] or record in taken or likeness < _MOVED_LIKENESS:
                continue
            is_moved = not self._remaining_files(record)
            # A fresh listing is often checked from a temporary file, or from standard input.
            is_copy = not self.current[number].name and likeness >= _COPIED_LIKENESS
            if is_moved or is_copy:
                self.matches[number].append(record)
                taken.add(record)
            if is_moved:
                self._moved.add(record)

    def _has_tools_of(self, record: CatalogRecord) -> bool:
        return {tool.name for catalog in self._catalogs for tool in catalog.tools}.issuperset(record.some_tools)

    def _remaining_files(self, record: CatalogRecord) -> list[str]:
        return [file for file in record.files if os.path.lexists(self._root / file)]


def _likeness(one: CatalogRecord, other: CatalogRecord) -> float:
    first, second = set(one.some_tools), set(other.some_tools)
    return len(first & second) / max(len(first | second), 1)
