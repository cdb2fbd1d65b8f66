"""The index as Markdown, one line per tool."""

from toolcat.model import Group, Tool
from toolcat.text.sentences import sentences
from toolcat.text.summary import summary_of


def index_line(tool: Tool) -> str:
    return "".join(sentences(summary_of(tool), most=1))


def render_markdown(groups: list[Group]) -> str:
    lines = ["Load a tool by name before you call it."]
    for group in groups:
        lines += ["", f"## {group.name}"]
        lines += [f"{tool.id}: {line}" if (line := index_line(tool)) else tool.id for tool in group.tools]
    return "\n".join(lines) + "\n"
