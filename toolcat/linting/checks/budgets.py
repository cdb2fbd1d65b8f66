"""What tools cost, against the owner's budget or, failing that, an advised one."""

from collections.abc import Iterator

from toolcat.display.wording import listing, shorten
from toolcat.linting.checks.base import Context, Hit, Options, Place, check
from toolcat.model import Location, Tool, Topic, compact_json
from toolcat.schema.repetition import Hoister, repeated_characters

_PARTS_NAMED = 3
_FEWEST_CHARACTERS_A_TOKEN = 2


@check(needs_full_tokens=True, max_tokens=0, advised_tokens=0)
def tool_token_budget(context: Context, options: Options) -> Iterator[Hit]:
    kind, limit = _limit(options["max_tokens"], options["advised_tokens"])
    if not limit:
        return
    context = _held_to(kind, context)
    tokens = context.full_tokens
    parts = {tool: _longest_parts(tool) for tool in _costliest_first(context, limit)}
    counts = iter(context.tokenizer.count_each(text for each in parts.values() for _, text in each))
    for tool, each in parts.items():
        costs = sorted(((next(counts), label) for label, _ in each), reverse=True)[:_PARTS_NAMED]
        costliest = listing(f"{label} ({cost:,})" for cost, label in costs if cost * 20 >= costs[0][0])
        values = {"tokens": tokens[tool], "limit": limit, "costliest": costliest}
        yield Hit([Place(tool, ("name",))], kind, values)


@check(needs_full_tokens=True, max_tokens=0, advised_tokens=0)
def catalog_token_budget(context: Context, options: Options) -> Iterator[Hit]:
    kind, limit = _limit(options["max_tokens"], options["advised_tokens"])
    context = _held_to(kind, context)
    if limit and (total := sum(context.full_tokens.values())) > limit:
        tools = _costliest_first(context, 0)[:_PARTS_NAMED]
        costliest = listing(f"`{shorten(tool.id, 80)}` ({context.full_tokens[tool]:,})" for tool in tools)
        yield Hit([_at_catalog(context)], kind, {"tokens": total, "limit": limit, "costliest": costliest})


@check(max_tools=0, advised_tools=0)
def too_many_tools(context: Context, options: Options) -> Iterator[Hit]:
    kind, limit = _limit(options["max_tools"], options["advised_tools"])
    context = _held_to(kind, context)
    if limit and len(context.tools) > limit:
        yield Hit([_at_catalog(context)], kind, {"count": len(context.tools), "limit": limit})


@check(needs_full_tokens=True, topic=Topic.REPEATED_SCHEMAS, min_tokens=0, min_saving=0, min_percent=0)
def repeated_subschemas(context: Context, options: Options) -> Iterator[Hit]:
    hoister, hoisted = Hoister(), dict[int, str]()
    texts: dict[Tool, tuple[str, str]] = {}
    for tool in _costliest_first(context, options["min_tokens"]):
        text = context.full_texts[tool]
        least = max(options["min_saving"] * _FEWEST_CHARACTERS_A_TOKEN, len(text) * options["min_percent"] / 200)
        if repeated_characters(text) < least:
            continue
        schema = context.schemas[tool]
        if id(schema) not in hoisted:
            hoisted[id(schema)] = "" if (shorter := hoister.hoist(schema)) is schema else compact_json(shorter)
        if hoisted[id(schema)]:
            texts[tool] = text.partition(',"inputSchema":')[2][:-1], hoisted[id(schema)]
    counts = context.tokenizer.count_each(text for pair in texts.values() for text in pair)
    measured = sorted(zip(texts, counts[::2], counts[1::2], strict=True), key=lambda row: row[2] - row[1])
    for tool, before, after in measured:
        saving = before - after
        if saving >= max(1, options["min_saving"], context.full_tokens[tool] * options["min_percent"] / 100):
            yield Hit([Place(tool, ("inputSchema",))], values={"before": before, "after": after, "saving": saving})


def _limit(own: int, advised: int) -> tuple[str, int]:
    """The kind of hit, and the limit in force: 0 for none."""
    return ("over-budget", own) if own > 0 else ("advised", max(advised, 0))


def _held_to(kind: str, context: Context) -> Context:
    """The advised limits are for definitions that are always loaded, which skills are not."""
    return context.without_skills if kind == "advised" else context


def _at_catalog(context: Context) -> Place:
    first = context.tools[0].origin.location
    return Place(None, identity="catalog", location=Location(first.path, first.keys[:1]))


def _costliest_first(context: Context, above: int) -> list[Tool]:
    tokens = context.full_tokens
    return sorted((tool for tool in tokens if tokens[tool] > above), key=lambda tool: (-tokens[tool], tool.id))


def _longest_parts(tool: Tool) -> list[tuple[str, str]]:
    """The parts that may be the costliest, each as a label and its text."""
    parts = [(f"`{shorten(name, 60)}`", compact_json(schema)) for name, schema in tool.parameters.items()]
    rest = {key: value for key, value in tool.input_schema.items() if key != "properties"}
    parts += [(f"`{shorten(key, 60)}`", compact_json(value)) for key, value in rest.items()]
    parts += [("the description", tool.description), ("the name", tool.name)]
    parts += [("the body", tool.document.partition("\n---")[2])] if tool.is_skill else []
    return sorted(parts, key=lambda part: -len(part[1]))[: 2 * _PARTS_NAMED]
