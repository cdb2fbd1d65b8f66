"""Finds tools' names and descriptions as plain text, in code of any language."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from toolcat.documents.decoding import position_at, read_bytes
from toolcat.errors import InputError
from toolcat.lazy import lazy_pattern
from toolcat.model import Origin, Region, TextLocation, Tool

_CODE_SUFFIXES = frozenset(
    """.go .rs .java .kt .kts .scala .groovy .clj .cs .fs .swift .m .c .cc .cpp .h .hpp .rb .php .ex .exs .erl .hs .ml
    .dart .lua .pl .r .jl .zig .sh .ps1""".split()  # noqa: SIM905
)
_SHORTEST_OPENING = 12
_LONGEST_OPENING = 60
# What a string literal may spell otherwise than its value, or where it may be cut in two.
_END_OF_PLAIN_TEXT = lazy_pattern(r"""[\n\r\t"'`\\$%{<&]|[^ -~]""")
_QUOTES = "\"'`"


def is_other_language(path: PurePath) -> bool:
    """Whether a file is code in a language that no evaluator reads."""
    return path.suffix.lower() in _CODE_SUFFIXES


def mentioned_tools(tools: Sequence[Tool], paths: Iterable[str]) -> set[Tool]:
    """Return the tools whose name, or the opening of whose description, any of the files has."""
    mentioned = set()
    for _, text in _texts(paths):
        for tool in tools:
            opening = _opening(tool)
            if (opening and opening in text) or (tool.name in text and re.search(rf"\b{re.escape(tool.name)}\b", text)):
                mentioned.add(tool)
    return mentioned


def tools_at_their_descriptions(tools: Collection[Tool], paths: Iterable[str]) -> dict[Tool, Tool]:
    """Return, for each tool whose description is one string of the files, a copy whose origin is that string."""
    by_opening: dict[str, list[Tool]] = defaultdict(list)
    for tool in tools:
        if opening := _opening(tool):
            by_opening[opening[:_SHORTEST_OPENING]].append(tool)
    if not by_opening:
        return {}
    after_quote = re.compile(rf"[{_QUOTES}]\s{{0,80}}+({'|'.join(map(re.escape, by_opening))})")
    sightings: dict[Tool, list[tuple[int, TextLocation]]] = defaultdict(list)
    for path, text in _texts(paths):
        for match in after_quote.finditer(text):
            for tool in by_opening[match[1]]:
                if length := _matched_length(tool, text, match.start(1)):
                    end = match.start(1) + length
                    region = Region(*position_at(text, match.start()), *position_at(text, end))
                    sightings[tool].append((length, TextLocation(path, (), region)))
    placed = {}
    for tool, found in sightings.items():
        longest = max(length for length, _ in found)
        best = [location for length, location in found if length == longest]
        if len(best) == 1:
            placed[tool] = replace(tool, origin=Origin(best[0]), editor=None)
    return placed


def _matched_length(tool: Tool, text: str, start: int) -> int:
    """Return how much of a description a string spells out; 0 if it goes on to say something else."""
    description = tool.description.strip()
    written = text[start : start + len(description)]
    length = next((at for at, pair in enumerate(zip(description, written, strict=False)) if pair[0] != pair[1]), None)
    if length is None:
        is_whole = re.compile(rf"\s*+[{_QUOTES}\\]").match(text, start + len(written))
        return len(written) if is_whole else 0
    # The two may part at an escape, at a line's indentation, or where one literal ends and the next goes on.
    rest = text[start + length : start + length + 200]
    is_continued = re.match(rf"[{_QUOTES}]\s*+(?:[+.]\s*+)?[{_QUOTES}]|\\|%|\r?\n", rest)
    return length if is_continued or description[length - 1] == "\n" else 0


def _opening(tool: Tool) -> str:
    """Return the start of a description, as far as every language spells it alike; empty if that is too short."""
    opening = _END_OF_PLAIN_TEXT.split(tool.description.strip()[:_LONGEST_OPENING], maxsplit=1)[0]
    if len(opening) < _SHORTEST_OPENING and not tool.description.isascii():
        opening = tool.description.strip().partition("\n")[0][:_LONGEST_OPENING]
    return opening if len(opening) >= _SHORTEST_OPENING else ""


def _texts(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    for path in paths:
        try:
            yield path, read_bytes(path).decode("utf-8-sig", errors="replace")
        except InputError:
            # Nothing depends on finding a mention, so a file that cannot be read has none.
            continue
