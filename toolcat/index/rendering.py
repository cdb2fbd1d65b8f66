"""An index in each of its formats."""

import warnings
from collections.abc import Callable

from toolcat.display.escaping import json_document
from toolcat.errors import ToolcatError, unknown
from toolcat.index.markdown import render_instructions, render_markdown
from toolcat.index.model import FORMAT_VERSION, Index, IndexEntry, Section
from toolcat.index.native import Provider, anthropic_tools, openai_tools
from toolcat.index.shapes import PROVIDER_FORMATS, loss_warnings
from toolcat.model import Json
from toolcat.targets.limits import current_value

FORMATS = ("markdown", "json", "instructions", "anthropic", "openai")


def render_index(index: Index, format: str = "markdown", warn: Callable[[str], None] = warnings.warn) -> str:
    """Return an index as text. `warn` is told of whatever the format cannot hold."""
    if format == "markdown":
        return render_markdown(index)
    if format == "instructions":
        return render_instructions(index, current_value("claude-code", "instructions-cut"))
    if format == "json":
        return json_document(index_json(index))
    if format not in FORMATS:
        raise ToolcatError(unknown("index format", format, FORMATS))
    if any(entry.tool.is_skill for entry in index.entries):
        raise ToolcatError(f"skills are not callable tools, so they cannot be written in the {format} format")
    provider: Provider = "anthropic" if format == "anthropic" else "openai"
    tools = anthropic_tools(index) if provider == "anthropic" else openai_tools(index)
    for warning in loss_warnings(provider, index.always_loaded_tools, index.deferred_tools):
        warn(warning)
    return json_document(tools)


def index_json(index: Index) -> Json:
    return {
        "format_version": FORMAT_VERSION,
        "detail": index.detail,
        "prompt": render_markdown(index),
        "groups": [_section_json(section) for section in index.sections],
    }


def _section_json(section: Section) -> Json:
    group: dict[str, Json] = {"name": section.name, "description": section.description}
    if section.parent:
        group["parent"] = section.parent
    group["tools"] = [_entry_json(entry) for entry in section.entries]
    return group


def _entry_json(entry: IndexEntry) -> Json:
    tool = entry.tool
    fields = {
        "id": tool.id,
        "name": tool.name,
        "server": tool.server.name,
        "line": entry.line,
        "always_loaded": entry.always_loaded,
        "definition": tool.definition,
    }
    if tool.format in PROVIDER_FORMATS:
        fields["provider"] = tool.format
    if tool.keywords:
        fields["keywords"] = list(tool.keywords)
    if tool.document:
        fields["document"] = tool.document
    return fields
