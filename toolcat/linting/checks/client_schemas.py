"""Schemas that are valid JSON Schema, but that a client refuses."""

import re
from collections import defaultdict
from collections.abc import Iterator

from toolcat.display.wording import listing, plural, quoted, shorten
from toolcat.linting.checks.base import Options, ToolPart, check
from toolcat.linting.checks.context import Context
from toolcat.linting.checks.unknown_parts import PARAMETERS, is_unknown
from toolcat.linting.checks.violations import TARGET_PLACEHOLDERS, SubschemaNames, Violation, with_targets
from toolcat.model import Tool, compact_json
from toolcat.schema.definitions import recursive_references
from toolcat.schema.parts import optional_names, types_of
from toolcat.schema.validity import DEFAULT_DIALECT, dialect_of, schema_faults
from toolcat.targets.constructs import TESTED_KINDS, Construct, pattern_features
from toolcat.targets.limits import Limits, binding, limits_for

_INPUT = "inputSchema"
_ABOUT_WHAT_IS_MISSING = ("open-object", "optional-property")


@check(
    kinds=(
        "root-keyword",
        "root-without-properties",
        "boolean-property",
        "output-root",
        "array-without-items",
        "old-dialect",
        "header",
        "keywords",
        "recursion",
        *sorted(TESTED_KINDS),
    ),
    placeholders=(
        "where",
        "keyword",
        "parameter",
        "dialect",
        "problem",
        "most",
        "names",
        "features",
        "value",
        "bound",
        "limit",
        "advice",
        "reason",
        *TARGET_PLACEHOLDERS,
    ),
)
@with_targets
def unsupported_schema(context: Context, options: Options) -> Iterator[Violation]:
    limits, names = limits_for(context.targets), SubschemaNames()
    at_root = frozenset(keyword for limit in limits["root-keywords"] for keyword in limit.value)
    for tool in context.tools:
        yield from _root_violations(tool, limits, at_root)
    for tool, field, found in context.constructs:
        if field == _INPUT:
            yield from _arrays(tool, found, limits, names)
            yield from _old_dialect(tool, found, limits)
            yield from _headers(tool, found, limits, names)
            yield from _widespread(tool, found, limits, at_root, names)


def _root_violations(tool: Tool, limits: Limits, at_root: frozenset[str]) -> Iterator[Violation]:
    schema = tool.input_schema
    if not at_root.isdisjoint(schema):
        for keyword in filter(at_root.__contains__, schema):
            held = binding(limits["root-keywords"] + limits["keywords"], tool)
            if broken := [limit for limit in held if keyword in limit.value]:
                yield Violation([ToolPart(tool, (_INPUT, keyword))], "root-keyword", broken, {"keyword": keyword})
    elif "properties" not in schema and schema.get("type") == "object" and limits["root-without-properties"]:
        part = ToolPart(tool, (_INPUT,), rests_on=(PARAMETERS,))
        yield Violation([part], "root-without-properties", limits["root-without-properties"])
    if bool in map(type, tool.parameters.values()) and (broken := limits["boolean-property"]):
        for name in [name for name, value in tool.parameters.items() if isinstance(value, bool)]:
            part = ToolPart(tool, (_INPUT, "properties", name))
            yield Violation([part], "boolean-property", broken, {"parameter": shorten(name, 140)})
    output = tool.definition.get("outputSchema")
    if isinstance(output, dict) and output.get("type") != "object" and limits["output-root"]:
        part = ToolPart(tool, ("outputSchema",), rests_on=(("outputSchema", "type"),))
        yield Violation([part], "output-root", limits["output-root"])


def _arrays(tool: Tool, found: list[Construct], limits: Limits, names: SubschemaNames) -> Iterator[Violation]:
    if broken := binding(limits["array-without-items"], tool):
        for each in {id(each.schema): each for each in found if each.kind == "array-without-items"}.values():
            where = names.of(tool, _INPUT, each.keys)
            part = ToolPart(tool, (_INPUT, *each.keys), rests_on=((_INPUT, *each.keys, "items"),))
            yield Violation([part], each.kind, broken, {"where": where})


def _old_dialect(tool: Tool, found: list[Construct], limits: Limits) -> Iterator[Violation]:
    """Yield the keywords that only the schema's own draft allows. `invalid-schema` has the others."""
    schema = tool.input_schema
    if not limits["old-dialect"] or all(each.kind != "old-dialect" for each in found):
        return
    reported = {fault.keys for fault in schema_faults(schema)}
    for fault in schema_faults(schema, DEFAULT_DIALECT):
        if fault.keys not in reported:
            values = fault.values | {"dialect": dialect_of(schema)}
            yield Violation([ToolPart(tool, (_INPUT, *fault.keys))], "old-dialect", limits["old-dialect"], values)


def _headers(tool: Tool, found: list[Construct], limits: Limits, names: SubschemaNames) -> Iterator[Violation]:
    (token,), (types,) = limits["header-name"], limits["header-types"]
    seen = set()
    for each in found:
        if each.kind != "header":
            continue
        header = each.schema[each.keyword]
        if not isinstance(header, str) or not re.fullmatch(token.value, header):
            problem = "is not a valid HTTP header name"
        elif header.lower() in seen:
            problem = "repeats another of this tool's, ignoring case"
        elif any(name not in types.value for name in types_of(each.schema) if name != "null"):
            problem = f"is on a parameter that is not a {listing(types.value, last='or')}"
        else:
            problem = ""
        seen.add(str(header).lower())
        if problem:
            part = ToolPart(tool, (_INPUT, *each.keys, each.keyword), shorten(compact_json(header), 120))
            yield Violation([part], "header", [token], {"where": names.of(tool, _INPUT, each.keys), "problem": problem})


def _widespread(
    tool: Tool, found: list[Construct], limits: Limits, at_root: frozenset[str], names: SubschemaNames
) -> Iterator[Violation]:
    """Yield one violation for each construct that a schema tends to use throughout, where it first occurs."""
    alike: dict[tuple[str, str], list[Construct]] = defaultdict(list)
    for each in found:
        if each.kind == "type-list" and tool.format == "gemini":
            continue  # It stands for the author's `nullable`.
        if each.kind in _ABOUT_WHAT_IS_MISSING and is_unknown(tool, _INPUT, *each.keys, each.keyword):
            continue
        if each.kind in TESTED_KINDS or (each.kind == "keywords" and (each.keys or each.keyword not in at_root)):
            alike[each.kind, each.keyword].append(each)
    if limits["recursion"]:
        references = [each for each in found if each.kind == "reference"]
        recursive = recursive_references(tool.input_schema, (each.schema["$ref"] for each in references))
        if recursive:
            alike["recursion", "$ref"] = [each for each in references if each.schema["$ref"] in recursive]
    for (kind, keyword), (first, *others) in alike.items():
        broken = [limit for limit in binding(limits[kind], tool) if kind != "keywords" or keyword in limit.value]
        if not broken:
            continue
        where = names.of(tool, _INPUT, first.keys)
        if others:
            where += f" (and {plural(len(others), 'other place')})"
        values = {"where": where, "keyword": keyword, "most": broken[0].value}
        if kind == "optional-property":
            values["names"] = quoted(optional_names(first.schema))
        elif kind == "pattern-features":
            values["features"] = listing(sorted(pattern_features(first.schema["pattern"])))
        keys = (_INPUT, *first.keys, keyword) if keyword in first.schema else (_INPUT, *first.keys)
        yield Violation([ToolPart(tool, keys, identity=keyword)], kind, broken, values)
