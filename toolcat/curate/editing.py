"""Makes one entry's edits to its tool."""

from dataclasses import replace

from toolcat.curate import hiding
from toolcat.curate.opening import after_opening, with_opening
from toolcat.curate.settings import Setting, ToolEdits
from toolcat.model import Json, Tool


def edited(tool: Tool, edits: ToolEdits) -> Tool:
    """Return a tool with the edits made. Raises `InputError` if they hide a parameter that a call needs."""
    tool = _with_hidden(tool, edits)
    if edits.description:
        tool = replace(_with_field(tool, "description", edits.description.text, edits.description), stated_summary="")
    if edits.summary:
        tool = _with_summary(tool, edits.summary, tool.description if edits.description else after_opening(tool))
    if edits.name and edits.name.text != tool.name:
        tool = replace(_with_field(tool, "name", edits.name.text, edits.name), name=edits.name.text)
    return replace(tool, keywords=edits.keywords) if edits.keywords else tool


def hideable_names(tool: Tool) -> list[str]:
    return hiding.parameter_names(hiding.with_root_inlined(tool.input_schema))


def _with_field(tool: Tool, field: str, value: Json, setting: Setting) -> Tool:
    return replace(
        tool,
        definition=_in_usual_order({**tool.definition, field: value}, tool),
        curated_at={**tool.curated_at, field: setting.location},
        unknown=tool.unknown - {(field,)},
    )


def _in_usual_order(definition: dict[str, Json], tool: Tool) -> dict[str, Json]:
    """Put a description that the tool lacked right after the name."""
    if "description" in tool.definition or "description" not in definition:
        return definition
    return {"name": tool.name, "description": definition["description"], **definition}


def _with_summary(tool: Tool, summary: Setting, rest: str) -> Tool:
    text = summary.text.strip()
    if not rest and tool.knows("description"):
        tool = _with_field(tool, "description", text, summary)
    else:
        tool = replace(
            tool, definition=_in_usual_order({**tool.definition, "description": with_opening(text, rest)}, tool)
        )
    return replace(tool, stated_summary=text, curated_at={**tool.curated_at, "summary": summary.location})


def _with_hidden(tool: Tool, edits: ToolEdits) -> Tool:
    if not edits.hide:
        return tool
    schema, known = hiding.with_root_inlined(tool.input_schema), hideable_names(tool)
    settings = {each.text: each for each in edits.hide if each.text in known}
    if not settings:
        return tool
    names: list[str] = []
    for name, setting in settings.items():
        names.append(name)
        if hiding.needs_any(schema, [name]):
            raise setting.error(f"`{name}` cannot be hidden, since `{tool.id}` requires it")
        if hiding.needs_any(schema, names):
            raise setting.error(f"`{name}` cannot be hidden too, since `{tool.id}` requires it or another hidden one")
        if shown := [other for other in hiding.dependents_of(schema, name) if other not in settings]:
            raise setting.error(f"`{name}` cannot be hidden alone, since `{tool.id}` requires it with `{shown[0]}`")
    return hiding.tool_without(tool, names)
