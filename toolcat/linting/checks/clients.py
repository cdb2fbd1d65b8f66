"""Descriptions, schemas and lists of tools that are larger than a client allows."""

from collections.abc import Iterator

from toolcat.display.wording import collapse, shorten
from toolcat.linting.checks.base import Context, Options, Place, check
from toolcat.linting.checks.breaches import Breach, naming_targets
from toolcat.schema.sizes import Size, size_of
from toolcat.targets.limits import gravest, limits_for

_SHOWN_AT_EACH_END = 170
_PER_SCHEMA = ("properties", "levels", "enum-values", "characters")
_PER_REQUEST = ("optional-parameters", "union-parameters")


@check()
@naming_targets
def description_over_limit(context: Context, options: Options) -> Iterator[Breach]:
    limits = limits_for(context.targets)
    caps = limits["description-cut"] + limits["loaded-description-cut"] + limits["description-length"]
    shortest = min((cap.value for cap in caps), default=None)
    for tool in context.tools:
        text = tool.description
        if shortest is not None and len(text) > shortest:
            broken = [cap for cap in caps if len(text) > cap.value]
            worst = gravest(broken)
            kind = "refused" if worst.name == "description-length" else "cut"
            if kind == "cut" and (loaded := limits.exceeded("loaded-description-cut", len(text))):
                kind = "cut-when-loaded"
            values = _loss(text, worst.value) | ({"loaded": loaded[0].value} if kind == "cut-when-loaded" else {})
            yield Breach([Place(tool, ("description",), _lost_text(text, worst.value))], kind, broken, values)
        elif limits["empty-description"] and tool.definition.get("description") == "":
            yield Breach([Place(tool, ("description",))], "empty", limits["empty-description"])
    for tool in {tool.server.name: tool for tool in reversed(context.tools)}.values():
        text = tool.server.instructions
        if broken := limits.exceeded("instructions-cut", len(text)):
            most = gravest(broken).value
            place = Place(None, (), _lost_text(text, most), tool.server.name, tool.locate())
            yield Breach([place], "instructions", broken, _loss(text, most) | {"server": tool.server.name})


def _loss(text: str, most: int) -> dict[str, object]:
    return {"length": len(text), "most": most, "lost": len(text) - most}


def _lost_text(text: str, most: int) -> str:
    """Both ends of what is lost, since the rule that matters is often last."""
    lost = collapse(text[most:])
    if len(lost) > 2 * _SHOWN_AT_EACH_END:
        lost = f"{shorten(lost, _SHOWN_AT_EACH_END)} {lost[-_SHOWN_AT_EACH_END:].split(' ', 1)[-1]}"
    return f"…{lost}"


@check()
@naming_targets
def tool_count_over_limit(context: Context, options: Options) -> Iterator[Breach]:
    count = len(context.tools)
    if broken := limits_for(context.targets).exceeded("tool-count", count):
        most = gravest(broken).value
        place = Place(None, identity="count", location=context.tools[most].locate())
        yield Breach([place], "default", broken, {"count": count, "most": most})


@check()
@naming_targets
def schema_over_limit(context: Context, options: Options) -> Iterator[Breach]:
    limits = limits_for(context.targets)
    if not any(limits[name] for name in (*_PER_SCHEMA, *_PER_REQUEST, "long-enum")):
        return
    known: dict[int, Size] = {}
    sizes = {tool: size_of(tool.input_schema, known) for tool in context.tools}
    for tool, size in sizes.items():
        place = Place(tool, ("inputSchema",))
        for name in _PER_SCHEMA:
            if broken := limits.exceeded(name, count := _amount(size, name)):
                yield Breach([place], name, broken, {"count": count, "most": gravest(broken).value})
        for limit in limits["long-enum"]:
            many, most = limit.value["values"], limit.value["characters"]
            if (count := max((length for values, length in size.enums if values > many), default=0)) > most:
                yield Breach([place], "long-enum", [limit], {"count": count, "most": most, "many": many})
    for name in _PER_REQUEST:
        amounts = {tool: _amount(size, name) for tool, size in sizes.items()}
        if broken := limits.exceeded(name, count := sum(amounts.values())):
            largest = max(amounts, key=amounts.__getitem__)
            place = Place(None, identity=name, location=largest.locate("inputSchema"))
            values = {"count": count, "most": gravest(broken).value, "largest": largest.id, "own": amounts[largest]}
            yield Breach([place], name, broken, values)


def _amount(size: Size, limit_name: str) -> int:
    return int(getattr(size, limit_name.replace("-", "_")))
