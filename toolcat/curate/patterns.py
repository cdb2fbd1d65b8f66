"""The patterns of `keep` and `drop`: `tag:`, `path:`, and globs over names or over `server/name`."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import translate

from toolcat.model import Tool

_TAG, _PATH = "tag:", "path:"


class ToolFinder:
    """Finds the tools that a pattern matches. A pattern without wildcards costs one look-up."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._names: dict[str, list[Tool]] = defaultdict(list)
        self._qualified: dict[str, list[Tool]] = defaultdict(list)
        self._labels: dict[str, list[Tool]] = defaultdict(list)
        for tool in tools:
            self._names[tool.name].append(tool)
            self._qualified[tool.qualified_name].append(tool)
            for tag in tool.tags:
                self._labels[_TAG + tag].append(tool)
            if tool.route:
                self._labels[_PATH + tool.route.partition(" ")[2]].append(tool)

    def matching(self, pattern: str) -> list[Tool]:
        tables = self._tables(pattern)
        exact = [tool for table in tables for tool in table.get(pattern, ())]
        if exact or not glob.has_magic(pattern):
            return exact
        matches = re.compile(translate(pattern)).match
        return [tool for table in tables for text, tools in table.items() if matches(text) for tool in tools]

    def named(self, tool_id: str) -> list[Tool]:
        """Return the tools with a name, or with a `server/name`."""
        return self._qualified.get(tool_id) or self._names.get(tool_id, [])

    def candidates(self, pattern: str) -> list[str]:
        """Return the texts that a pattern was compared with."""
        prefix = next((each for each in (_TAG, _PATH) if pattern.startswith(each)), "")
        return [text for table in self._tables(pattern) for text in table if text.startswith(prefix)]

    def _tables(self, pattern: str) -> list[dict[str, list[Tool]]]:
        if pattern.startswith((_TAG, _PATH)):
            return [self._labels]
        # Without this, `git*` would match every tool of a server called `github`.
        return [self._qualified, self._names] if "/" in pattern else [self._names]


def nearest(pattern: str, candidates: Iterable[str]) -> str:
    """Return the candidate that is most like a pattern or a name, or nothing if none is much like it."""
    from rapidfuzz import fuzz, process

    def telling_part(text: str) -> str:
        return text.removeprefix(_TAG).removeprefix(_PATH).replace("*", "").lower()

    choices = sorted(set(candidates))
    # A whole name that is nearly right beats one that merely holds the text.
    for scorer, least in ((fuzz.ratio, 80), (fuzz.WRatio, 70), (fuzz.ratio, 60)):
        if found := process.extractOne(pattern, choices, scorer=scorer, processor=telling_part, score_cutoff=least):
            return found[0]
    return ""
