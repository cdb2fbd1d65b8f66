"""The tools that a query asks for by name."""

import re
from collections import defaultdict
from collections.abc import Sequence

from toolcat.english.words import CJK
from toolcat.model import Tool

_TOKEN = re.compile(rf"(?:[^\W{CJK}]|[@./:-])+")
_IDENTIFIER = re.compile(r"[_./:-]|[a-z][A-Z]|[A-Za-z][0-9]")
_QUOTES = ("`", "'", '"')


def names_of(tool: Tool) -> tuple[str, str]:
    """Return a tool's qualified name and its bare name. Its id is one of the two."""
    return tool.qualified_name, tool.name


class Names:
    """Finds tools by name: exactly if possible, and otherwise in any case."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._exact: defaultdict[str, list[int]] = defaultdict(list)
        self._folded: defaultdict[str, list[int]] = defaultdict(list)
        for number, tool in enumerate(tools):
            for name in names_of(tool):
                self._exact[name].append(number)
                self._folded[name.casefold()].append(number)

    def mentioned(self, query: str) -> set[int]:
        """The numbers of the tools that the query is the name of, or else names among other words."""
        if whole := self._tools_named(query) or self._tools_named(query.strip().strip("".join(_QUOTES))):
            return set(whole)
        found: set[int] = set()
        for match in _TOKEN.finditer(query):
            token = match[0].strip("@.:-/")
            if _IDENTIFIER.search(token) or _is_set_apart(query, match):
                found.update(self._tools_named(match[0]) or self._tools_named(token))
        return found

    def _tools_named(self, name: str) -> list[int]:
        return self._exact.get(name) or self._folded.get(name.casefold(), [])


def _is_set_apart(query: str, word: re.Match[str]) -> bool:
    """Whether a plain word is marked as a name: in quotes, after "use" or before "tool".

    A tool may be called `search`, but "search for issues" does not ask for it.
    """
    before, after = query[max(word.start() - 5, 0) : word.start()].lower(), query[word.end() : word.end() + 6].lower()
    in_quotes = before.endswith(_QUOTES) and after.startswith(_QUOTES)
    follows_use = before.split()[-1:] == ["use"]
    precedes_tool = bool(re.match(r" tool\b", after))
    return in_quotes or follows_use or precedes_tool
