"""Which tool a logged name means, after a client has prefixed, sanitised or shortened it."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import Final

from toolcat.model import Catalog, Tool
from toolcat.targets.limits import limits_of, target_names
from toolcat.targets.renaming import Renaming

_SEPARATOR: Final = re.compile(r"__|[/.:_-]")
_PLAIN_WORDS: Final = frozenset({"mcp", "server", "plugin", "tools", "api", "functions", "toolcat"})
_LONGEST_NAME: Final = 512
_MOST_ASSUMED: Final = 20


class LoggedNames:
    def __init__(self, catalog: Catalog) -> None:
        current = catalog.distinct_tools
        self._today = _former_tools(catalog)
        self._tools = [*current, *self._today]
        # A name that only a rename made shared still means the tool that always had it.
        had = Counter(tool.as_read.name for tool in (*current, *catalog.dropped))
        self._by_id = {tool.name: tool for tool in current if had[tool.name] == 1 and tool.name == tool.as_read.name}
        self._by_id |= {tool.qualified_name: tool for tool in self._today} | {tool.id: tool for tool in current}
        self._former_names = {tool.name for tool in self._today}
        self._by_name: dict[str, list[Tool]] = defaultdict(list)
        for tool in self._tools:
            self._by_name[_sanitized(tool.name)].append(tool)
        self._server_words = {tool.server.name: _words(tool.server.name) for tool in self._tools}
        self.assumed: set[str] = set()
        """Prefixes that were taken to mean a server whose own name is only a guess."""

    def find(self, name: str, server: str = "") -> Tool | None:
        """Return the tool that a logged name means, or None if it could be several or none."""
        tool = self._find(name, server)
        return self._today.get(tool, tool) if tool else None

    def _find(self, name: str, server: str) -> Tool | None:
        # A name that curation made unique may have been logged for another server.
        if name in self._by_id and not (server and name in self._former_names):
            return self._by_id[name]
        if len(name) > _LONGEST_NAME:
            return None
        if namesakes := self._by_name.get(_sanitized(name)):
            return namesakes[0] if len(namesakes) == 1 else self._of_server(namesakes, server)
        return self._client_forms.get(name) or self._behind_prefix(name)

    @cached_property
    def _client_forms(self) -> dict[str, Tool | None]:
        """Each name that a known client gives a tool. A name that two tools would share leads to None."""
        limits = (limit for target in target_names() for limit in limits_of(target))
        renamings = {Renaming(**limit.value) for limit in limits if limit.name == "renaming"}
        forms: dict[str, Tool | None] = {}
        for tool in self._tools:
            for renaming in renamings:
                final = renaming.final(tool.server.name, tool.name)
                for form in (final, final[: renaming.longest]):
                    is_shared = form in forms and forms[form] is not tool
                    forms[form] = None if is_shared else tool
        return forms

    def _behind_prefix(self, name: str) -> Tool | None:
        """Return the tool whose name follows a server's prefix, as in `mcp__github__list_issues`."""
        for separator in _SEPARATOR.finditer(name):
            prefix, rest = name[: separator.start()], name[separator.end() :]
            if not (namesakes := self._by_name.get(_sanitized(rest))):
                continue
            words = _words(prefix)
            if separator[0] in "_-":
                # A lone `_` also joins words: in `github_list_issues`, `issues` is not the tool.
                owners = [tool for tool in namesakes if words and words <= self._server_words[tool.server.name]]
                if len(owners) == 1:
                    return owners[0]
                continue
            if tool := self._of_server(namesakes, prefix):
                return tool
            return self._assume_server(namesakes, prefix)
        return None

    def _assume_server(self, namesakes: list[Tool], prefix: str) -> Tool | None:
        """Return the only tool of a name, unless its prefix shows that the call went to another server."""
        words = _words(prefix)
        names_another_server = any(words & known for known in self._server_words.values())
        if len(namesakes) > 1 or names_another_server:
            return None
        [tool] = namesakes
        if words and tool.server.declared:
            return None
        if words and len(self.assumed) < _MOST_ASSUMED:
            self.assumed.add(prefix)
        return tool

    def _of_server(self, namesakes: list[Tool], label: str) -> Tool | None:
        """Return the one tool whose server's name is most like the label."""
        words = _words(label)
        likeness = [_share_in_common(words, self._server_words[tool.server.name]) for tool in namesakes]
        best = max(likeness)
        return namesakes[likeness.index(best)] if best and likeness.count(best) == 1 else None


def _former_tools(catalog: Catalog) -> dict[Tool, Tool | None]:
    """Return each tool that curation renamed or dropped, as it was read, with what it is now."""
    taken = {tool.qualified_name for tool in catalog.tools}
    former: dict[Tool, Tool | None] = {tool.as_read: tool for tool in catalog.distinct_tools}
    former |= dict.fromkeys(catalog.dropped)
    return {before: now for before, now in former.items() if before.qualified_name not in taken}


def _share_in_common(first: frozenset[str], second: frozenset[str]) -> float:
    every = first | second
    return len(first & second) / len(every) if every else 0.0


def _sanitized(name: str) -> str:
    return re.sub(r"\W", "_", name)


def _words(label: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", label.lower())) - _PLAIN_WORDS
