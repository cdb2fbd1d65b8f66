"""Finds the tools and groups that a model names, spelled as the prompt showed them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from toolcat.display.escaping import printable, without_log_commands
from toolcat.index.model import IndexEntry, Section

_Named = TypeVar("_Named")
_QUOTED = re.compile(r"""(`+|["'])(.*)\1""", re.DOTALL)
_HEADING_OR_BULLET = re.compile(r"^(?:#+|-) ")
_PUNCTUATION = "`'\"*:. "
_SEPARATORS = str.maketrans("_-/>:#", "      ")


class Meaning(NamedTuple):
    """What a name stands for. A tool and a group may share one."""

    entries: list[IndexEntry]
    sections: list[Section]


class PromptNames:
    def __init__(self, tools_by_name: Mapping[str, Sequence[IndexEntry]], sections: Iterable[Section]) -> None:
        self._tools: defaultdict[str, list[IndexEntry]] = defaultdict(list)
        for name, entries in tools_by_name.items():
            for spelling in _spellings(name):
                self._tools[_plain(spelling)] += entries
        self._groups: defaultdict[str, list[Section]] = defaultdict(list)
        self._loose_groups: defaultdict[str, list[Section]] = defaultdict(list)
        for section in sections:
            for spelling in (spelling for name in _names_of(section) for spelling in _spellings(name)):
                self._groups[_folded(spelling)].append(section)
                self._loose_groups[_loose(spelling)].append(section)
        self._loose_groups.pop("", None)

    def meaning(self, query: str) -> Meaning:
        """Return what a query names, if it is one name or a list of names. Otherwise both parts are empty."""
        whole = self._meaning_of_name(query)
        if any(whole):
            return whole
        parts = [self._meaning_of_name(part) for part in query.split(",") if part.strip()]
        if not all(map(any, parts)):
            # Words with only spaces between them may be a request, so there they must all be tools.
            parts = [self._meaning_of_name(word)._replace(sections=[]) for word in re.findall(r"[^\s,]+", query)]
        if not all(map(any, parts)):
            return whole
        entries = _each_once(entry for part in parts for entry in part.entries)
        return Meaning(entries, _each_once(section for part in parts for section in part.sections))

    def _meaning_of_name(self, name: str) -> Meaning:
        """Return what a name stands for as typed or without its quotes, or else without any markup around it."""
        name = name.strip()
        quoted = _QUOTED.fullmatch(name)
        readings = [name, quoted[2]] if quoted else [name]
        entries = [entry for reading in readings for entry in self._tools.get(_plain(reading), ())]
        sections = [section for reading in readings for section in self._groups.get(_folded(reading), ())]
        bare = _HEADING_OR_BULLET.sub("", name).strip(_PUNCTUATION)
        if bare and not entries and not sections:
            entries = self._tools.get(_plain(bare), [])
        if bare and not sections:
            sections = self._groups.get(_folded(bare)) or self._loose_groups.get(_loose(bare), [])
        return Meaning(_each_once(entries), _each_once(sections))


def path_of(section: Section) -> str:
    """Return a name that tells a group from its parent, and from a namesake under another parent."""
    return f"{section.parent}/{section.name}" if section.parent else section.name


def _names_of(section: Section) -> list[str]:
    if not section.parent:
        return [section.name]
    # A parent's description lists "Stripe issuing" as "Issuing".
    short = section.name.removeprefix(f"{section.parent} ")
    return [section.name, short, section.parent, path_of(section), f"{section.parent}/{short}"]


def _spellings(name: str) -> set[str]:
    """Return a name, and the name with the escapes that it has at the start of a prompt's line and further on."""
    escaped = printable(name)
    return {name, without_log_commands(escaped), without_log_commands(f"-{escaped}")[1:]}


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _folded(name: str) -> str:
    # Upper case first, so that a capitalized dotless i is still itself.
    return _plain(name.upper().casefold())


def _loose(name: str) -> str:
    """Return a group's name without its case and separators, which models vary."""
    return _folded(name.translate(_SEPARATORS))


def _each_once(items: Iterable[_Named]) -> list[_Named]:
    return list({id(item): item for item in items}.values())
