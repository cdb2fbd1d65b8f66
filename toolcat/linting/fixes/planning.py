"""Decides which findings can be fixed, and with which changes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from toolcat.lazy import lazy
from toolcat.linting.fixes.verifying import is_alike, written_tools
from toolcat.linting.rules import Rule
from toolcat.model import Catalog, Change, Edit, Finding, Location, Member, Origin, Tool
from toolcat.readers.data_editor import DataEditor
from toolcat.readers.tool_parts import parts_of, value_at

_MOST_MEMBERS_TRIED = 100
"""Past this many members of a shared fault, one that can be fixed is enough to mark it. That keeps `check` quick."""


class Fix(NamedTuple):
    """The changes that clear one tool's part in a finding."""

    tool: Tool
    """The tool in its source, or else the tool of the finding. `changes` are to its `as_read`."""
    changes: list[Change]
    listed: Tool
    """The tool of the finding, which may be a snapshot's copy."""
    listed_changes: list[Change]


class Planner:
    """Plans the fixes for one reading of a run's catalogs."""

    def __init__(self, catalogs: Sequence[Catalog], rules: Mapping[str, Rule], may_edit: Callable[[str], bool]) -> None:
        self._catalogs = catalogs
        self._rules = rules
        self._may_edit = may_edit
        self._fixes: dict[tuple[object, ...], Fix | None] = {}

    def marked(self, finding: Finding, is_given_up: Callable[[Finding, Member], bool] | None = None) -> Finding:
        """Return a finding that says whether it can be fixed."""
        fixer = self._rules[finding.rule].check.fixer
        if fixer is None:
            return finding
        answers = (
            self.fix(finding, member) is not None and not (is_given_up and is_given_up(finding, member))
            for member in finding.members
        )
        first = list(islice(answers, _MOST_MEMBERS_TRIED))
        is_fixable = any(first) or any(answers)
        return replace(finding, fix=fixer.safety if is_fixable else None, is_fix_partial=is_fixable and not all(first))

    def fix(self, finding: Finding, member: Member) -> Fix | None:
        """Return a member's fix, if it has one that its tool's editor can make."""
        if member.part is None:
            return None
        key = finding.rule, finding.kind, member.part.tool, member.part.keys
        if key not in self._fixes:
            fix = self._proposed(finding, member)
            self._fixes[key] = fix if fix and self._can_be_made(fix) else None
        return self._fixes[key]

    def edits(self, fix: Fix) -> list[Edit]:
        """Return the edits that make a fix; none if they cannot or may not be made."""
        tool = fix.tool.as_read
        edits = tool.editor.edits(tool, fix.changes) if tool.editor else None
        return edits if edits and all(self._may_edit(edit.path) for edit in edits) else []

    def _proposed(self, finding: Finding, member: Member) -> Fix | None:
        fixer, part = self._rules[finding.rule].check.fixer, member.part
        if fixer is None or part is None:
            return None
        listed, written = part.tool, part.tool.written or part.tool.as_read
        changes = fixer.changes(listed, part.keys, finding.kind) if written.editor else []
        if not changes or any(change.keys[0] in listed.curated_at for change in changes):
            return None
        if written is listed:
            return Fix(listed, changes, listed, changes)
        listed_parts, written_parts = parts_of(listed), parts_of(written)
        for keys, _, _ in changes:
            if not written.knows(*keys) or not is_alike(
                value_at(listed_parts, keys), value_at(written_parts, keys), keys
            ):
                return None
        # The source may be indented otherwise, so its changes are worked out from its own text.
        own = fixer.changes(written, part.keys, finding.kind)
        wanted = {change.keys: change.value for change in changes}
        is_same = len(own) == len(changes) and all(
            keys in wanted and is_alike(value, wanted[keys], keys) for keys, value, _ in own
        )
        return Fix(listed.written or listed, own, listed, changes) if is_same else None

    def _can_be_made(self, fix: Fix) -> bool:
        tool = fix.tool.as_read
        if isinstance(tool.editor, DataEditor):
            # This editor can tell without spelling out the edits, which matters with thousands of tools.
            is_shared = len(self._users[tool.origin.location]) > 1
            return not is_shared and self._may_edit(tool.editor.path) and tool.editor.can_make(tool, fix.changes)
        if any(len(self._users[_spot(tool.locate(*change.keys))]) > 1 for change in fix.changes):
            return False
        return bool(self.edits(fix))

    @lazy
    def _users(self) -> Mapping[object, set[object]]:
        """The tools that were read from each place. A tool that two catalogs hold counts once."""
        users: dict[object, set[object]] = defaultdict(set)
        for catalog in self._catalogs:
            for tool in written_tools([catalog]):
                location = tool.origin.location
                for spot in _spots(tool.origin) if location.region else [location]:
                    users[spot].add((tool.name, _spot(location)))
        return users


def _spot(location: Location) -> object:
    """Return what identifies a place, whichever part of a tool was written there."""
    return (location.path, location.region) if location.region else location


def _spots(origin: Origin) -> Iterator[object]:
    yield _spot(origin.location)
    for inner in (origin.moved or {}).values():
        yield from _spots(inner)
