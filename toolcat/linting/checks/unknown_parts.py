"""Keeps checks from judging the parts of a tool that a reader could not work out.

An unknown part is left out of the definition, so a fault in what is there always stands. Only a fault that says
that something is missing can be mistaken.
"""

from toolcat.linting.checks.base import Hit, ToolPart
from toolcat.model import Json, Keys, Tool

PARAMETERS = ("inputSchema", "properties")


def rests_on_unknown(hit: Hit) -> bool:
    """Whether a hit might not hold if its tools were known in full."""
    return any(map(_is_in_doubt, hit.parts))


def is_unknown(tool: Tool, *keys: str | int) -> bool:
    """Whether a part is unknown, or lies in one that is. Unlike `Tool.knows`, this ignores what is inside it."""
    for unknown in tool.unknown:
        if keys[: len(unknown)] != unknown:
            continue
        # Unknown `properties` mean that there may be more of them. Those that are listed were read.
        is_listed = (
            unknown[-1:] == ("properties",) and len(keys) > len(unknown) and _has(tool, keys[: len(unknown) + 1])
        )
        if not is_listed:
            return True
    return False


def _is_in_doubt(part: ToolPart) -> bool:
    tool = part.tool
    if tool is None or not tool.unknown:
        return False
    if is_unknown(tool, *part.keys) and not _has(tool, part.keys):
        return True
    return any(is_unknown(tool, *keys) for keys in part.rests_on)


def _has(tool: Tool, keys: Keys) -> bool:
    value: Json = tool.definition
    for key in keys:
        try:
            value = value[key]
        except (LookupError, TypeError):
            return False
    return True
