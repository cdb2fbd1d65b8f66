"""Whether a tool's schemas are valid JSON Schema, of the shape that MCP requires."""

from collections.abc import Iterator

from toolcat.display.wording import shorten
from toolcat.linting.checks.base import Hit, Options, ToolPart, check
from toolcat.linting.checks.context import SCHEMA_FIELDS, Context
from toolcat.linting.checks.violations import SubschemaNames
from toolcat.model import Tool, compact_json, type_name
from toolcat.schema.validity import SchemaFault, schema_faults


@check(
    kinds=(
        "missing",
        "not-an-object",
        "root-type",
        "boolean-bound",
        "needless-bound",
        "tuple-items",
        "boolean-required",
        "type",
        "invalid",
    ),
    placeholders=("field", "found", "where", "keyword", "value", "bound", "limit", "advice", "reason"),
)
def invalid_schema(context: Context, options: Options) -> Iterator[Hit]:
    names = SubschemaNames()
    faults: dict[int, list[SchemaFault]] = {}
    for tool in context.without_skills.tools:
        yield from _root_faults(tool)
        for field, schema in context.schemas_of(tool).items():
            if id(schema) not in faults:
                faults[id(schema)] = schema_faults(schema)
            for fault in faults[id(schema)]:
                excerpt = shorten(compact_json({fault.keys[-1]: fault.value})[1:-1], 120) if fault.keys else ""
                values = fault.values | {"where": names.of(tool, field, fault.holder)}
                yield Hit([ToolPart(tool, (field, *fault.keys), excerpt)], fault.kind, values)


def _root_faults(tool: Tool) -> Iterator[Hit]:
    schema = tool.definition.get("inputSchema")
    # A bundle's manifest need only name its tools.
    if schema is None and tool.format != "mcpb":
        yield Hit([ToolPart(tool, ("inputSchema",))], "missing")
    elif isinstance(schema, dict) and schema.get("type") != "object":
        found = f'`"type": {shorten(compact_json(schema["type"]), 40)}`' if "type" in schema else "no `type`"
        yield Hit([ToolPart(tool, ("inputSchema", "type"), identity="root")], "root-type", {"found": found})
    for field in SCHEMA_FIELDS:
        if not isinstance(value := tool.definition.get(field), dict | None):
            yield Hit([ToolPart(tool, (field,))], "not-an-object", {"field": field, "found": type_name(value)})
