"""An index in each of its formats."""

from toolcat.display.escaping import json_document
from toolcat.errors import ToolcatError, unknown
from toolcat.index.markdown import render_instructions, render_markdown
from toolcat.index.model import FORMAT_VERSION, Index
from toolcat.model import Json
from toolcat.targets.limits import current_value

FORMATS = ("markdown", "json", "instructions", "anthropic", "openai")


def render_index(index: Index, format: str = "markdown") -> str:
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
    from toolcat.index.native import anthropic_tools, openai_tools

    return json_document(anthropic_tools(index) if format == "anthropic" else openai_tools(index))


def index_json(index: Index) -> Json:
    groups = [
        {
            "name": section.name,
            "description": section.description,
            **({"parent": section.parent} if section.parent else {}),
            "tools": [
                {
                    "id": tool.id,
                    "name": tool.name,
                    "server": tool.server.name,
                    "line": line,
                    "always_loaded": always_loaded,
                    "definition": tool.definition,
                    **({"document": tool.document} if tool.document else {}),
                }
                for tool, line, always_loaded in section.entries
            ],
        }
        for section in index.sections
    ]
    return {
        "format_version": FORMAT_VERSION,
        "detail": index.detail,
        "prompt": render_markdown(index),
        "groups": groups,
    }
