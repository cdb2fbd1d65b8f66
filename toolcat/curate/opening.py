"""Puts the owner's summary in place of a description's opening."""

import re

from toolcat.english.sections import parameter_sections
from toolcat.english.sentences import sentences
from toolcat.english.summary import opening_paragraph, summarize
from toolcat.model import Tool

_EMPTY_ELEMENT = re.compile(r"<(\w+)(?:\s[^<>]*)?>\s*</\1>")
_ONLY_LIST_MARKER = re.compile(r"(?m)^\s*(?:[-*+•#]+|\d{1,2}[.)])\s*\Z")


def after_opening(tool: Tool) -> str:
    """Return what a tool's description says besides its summary."""
    description, stated = tool.description, tool.stated_summary
    if tool.is_skill or description == stated:
        return ""
    if stated and description.startswith(f"{stated}\n\n"):
        return description.removeprefix(f"{stated}\n\n")
    # Details that open with the stated summary's words stand alone, and their first sentence is that summary.
    opening = "".join(sentences(opening_paragraph(description), most=1)) if stated else summarize(description)
    found = re.search(r"\s+".join(map(re.escape, opening.split())), description)
    if not found or any(each.start <= found.start() < each.end for each in parameter_sections(description)):
        return description.strip()
    before = _ONLY_LIST_MARKER.sub("", description[: found.start()])
    return _EMPTY_ELEMENT.sub("", before + description[found.end() :].lstrip(" ")).strip()


def with_opening(summary: str, rest: str) -> str:
    """Return a description that opens with a summary, as a paragraph of its own."""
    if rest.startswith(f"{summary}\n") or (summary.endswith(".") and rest.startswith(f"{summary} ")):
        rest = rest.removeprefix(summary).strip()
    return f"{summary}\n\n{rest}" if rest and rest != summary else summary
