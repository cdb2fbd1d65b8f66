"""The index as text for a system prompt, and as an MCP server's instructions."""

import re
from collections.abc import Iterator
from dataclasses import replace

from toolcat.display.escaping import printable, without_log_commands
from toolcat.groups.parents import describe_parents
from toolcat.index.model import SEARCH_TOOL, Index, Section
from toolcat.model import Group

_HOW_TO_LOAD = {
    "lines": f"Before calling a tool below, load it by passing its name to `{SEARCH_TOOL}`.",
    "names": f"Before calling a tool below, load it by passing its name to `{SEARCH_TOOL}`.",
    "groups": f"To find and load a tool, pass `{SEARCH_TOOL}` what you need or the name of a group below.",
}
_INSTRUCTIONS = "Search this server's tools when a task involves one of these areas:"


def render_markdown(index: Index) -> str:
    loaded = [entry.tool.id for entry in index.entries if entry.always_loaded]
    opening = [_HOW_TO_LOAD[index.detail], *([f"Already loaded: {', '.join(loaded)}."] if loaded else [])]
    return _as_text([*opening, *(["", *_group_lines(index)] if index.detail == "groups" else _tool_lines(index))])


def render_instructions(index: Index, most_characters: int) -> str:
    """The groups in as much detail as fits."""
    for brevity in ({"outline": False}, {"outline": True}, {"outline": True, "described": False}):
        lines = [_INSTRUCTIONS, *_group_lines(replace(index, **brevity))]  # type: ignore[arg-type]
        if len(text := _as_text(lines)) <= most_characters:
            return text
    # Too many to name: the largest groups stand for the rest.
    names = sorted(_top_level(index), key=lambda section: -len(section.entries))
    room, kept = most_characters - len(_INSTRUCTIONS) - len("\n, and more\n"), []
    for section in names:
        if (room := room - len(_as_text([section.name])) - 1) >= 0:
            kept.append(section.name)
    return _as_text([_INSTRUCTIONS, ", ".join([*kept, "and more"])])


def _as_text(lines: list[str]) -> str:
    return without_log_commands("".join(f"{printable(line)}\n" for line in lines))


def _tool_lines(index: Index) -> Iterator[str]:
    parent = ""
    for section in index.sections:
        if section.parent and section.parent != parent:
            yield from ("", f"## {section.parent}")
        parent = section.parent
        yield from ("", f"{'###' if parent else '##'} {section.name}")
        for tool, line, _ in section.entries:
            # No bullet: it would be a token a tool. So a name that could pass for markup is quoted.
            name = tool.id if re.match(r"[\w@]", tool.id) and "<" not in tool.id else f"`{tool.id}`"
            yield f"{name}: {line}" if line else name


def _group_lines(index: Index) -> Iterator[str]:
    if not index.described:
        yield ", ".join(section.name for section in _top_level(index))
        return
    parent = ""
    for section in _top_level(index) if index.outline else index.sections:
        if section.parent and section.parent != parent:
            yield f"- {section.parent}"
        parent = section.parent
        yield f"{'  ' if parent else ''}- {section.name}" + (f": {section.description}" if section.description else "")


def _top_level(index: Index) -> list[Section]:
    """Parents in place of their leaves."""
    groups = [Group(s.name, s.description, tuple(entry.tool for entry in s.entries), s.parent) for s in index.sections]
    descriptions = describe_parents(groups)
    top: dict[str, Section] = {}
    for section in index.sections:
        name = section.parent or section.name
        earlier = top[name].entries if name in top else ()
        top[name] = Section(name, descriptions.get(section.parent, section.description), earlier + section.entries)
    return list(top.values())
