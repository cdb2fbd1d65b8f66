"""Groups as text and as JSON."""

from toolcat.model import Group, Json
from toolcat.report.terminal import bold, dim, wrap
from toolcat.text.safety import printable
from toolcat.text.words import plural


def groups_text(groups: list[Group]) -> str:
    blocks = [
        f"{bold(printable(group.name))} {dim(f'({len(group.tools)})')}  {printable(group.description)}\n"
        + wrap(", ".join(tool.id for tool in group.tools), "  ")
        for group in groups
    ]
    tools = sum(len(group.tools) for group in groups)
    return "\n\n".join([*blocks, f"{plural(tools, 'tool')} in {plural(len(groups), 'group')}."]) + "\n"


def groups_json(groups: list[Group]) -> Json:
    listed = [{"name": g.name, "description": g.description, "tools": [tool.id for tool in g.tools]} for g in groups]
    return {"format_version": 1, "groups": listed}
