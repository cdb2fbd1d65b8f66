"""Text that tells a model one thing and a reviewer another."""

from collections.abc import Iterator
from itertools import chain

from toolcat.display.wording import collapse, listing, plural, shorten, shorten_start
from toolcat.documents.frontmatter import at_line, frontmatter
from toolcat.english.directives import WORD_LISTS, directives, lower, signs_in, signs_of
from toolcat.english.invisible import Invisible, character_name, invisible_runs, may_hide
from toolcat.linting.checks.base import Context, Hit, Options, Place, check
from toolcat.model import Json, Keys, Location, Tool, Topic, compact_json
from toolcat.schema.validity import parameter_path

_OTHER_FIELDS = ("title", "summary", "annotations", "outputSchema")
_AROUND = 60
_LONGEST_STRAY = 2


@check()
def invisible_characters(context: Context, options: Options) -> Iterator[Hit]:
    suspects = [tool for tool, text in _json_texts(context).items() if may_hide(text)]
    for place, where, text in chain(_texts(context, suspects), _skill_lines(suspects)):
        by_kind: dict[str, list[Invisible]] = {}
        for run in invisible_runs(text):
            by_kind.setdefault(run.kind, []).append(run)
        for kind, runs in by_kind.items():
            characters = "".join(run.characters for run in runs)
            values = {
                "where": where,
                "count": plural(len(characters), "invisible character"),
                "characters": listing(map(character_name, dict.fromkeys(characters)), 3),
                "hidden": shorten("".join(run.decoded for run in runs), 300),
            }
            is_stray = kind == "zero-width" and len(characters) <= _LONGEST_STRAY and " " in text
            first = runs[0]
            spelled = "".join(f"<U+{ord(character):04X}>" for character in first.characters[:3])
            end = first.start + len(first.characters)
            excerpt = shorten_start(text[: first.start], _AROUND) + spelled + shorten(text[end:], _AROUND)
            yield Hit([place._replace(excerpt=collapse(excerpt))], "stray" if is_stray else kind, values)


@check(needs_full_tokens=False, topic=Topic.OTHER, **{name: [] for name in WORD_LISTS})
def hidden_instructions(context: Context, options: Options) -> Iterator[Hit]:
    texts = _json_texts(context)
    # Nearly every catalog is clean, which one pass over its distinct descriptions shows.
    pieces = {piece for text in texts.values() for piece in text.split('"description":"')}
    pieces.update(server.instructions for server in context.catalog.servers)
    signs = signs_in([_unescaped(piece) for piece in pieces], signs_of(options))
    if not signs:
        return
    unescaped = ((tool, _unescaped(text)) for tool, text in texts.items())
    suspects = [tool for tool, text in unescaped if any(any(sign.matches(text)) for sign in signs)]
    for place, where, text in _texts(context, suspects):
        for kind, start, end in directives(text, signs):
            opening = max(text.rfind(". ", 0, start) + 1, text.rfind("\n", 0, start) + 1)
            excerpt = shorten(collapse(shorten_start(text[opening:start], _AROUND) + text[start : end + 200]), 200)
            yield Hit([place._replace(excerpt=excerpt)], kind, {"where": where})


def _json_texts(context: Context) -> dict[Tool, str]:
    """Everything that a client may pass on to a model or show to a user."""
    texts = dict(context.full_texts)
    for tool in texts:
        if others := [tool.definition[field] for field in _OTHER_FIELDS if field in tool.definition]:
            texts[tool] += compact_json(others)
    return texts


def _unescaped(json_text: str) -> str:
    lowered = lower(json_text)
    if "\\" not in lowered:
        return lowered
    return lowered.replace("\\n", " ").replace("\\r", " ").replace("\\t", " ").replace('\\"', '"')


def _texts(context: Context, tools: list[Tool]) -> Iterator[tuple[Place, str, str]]:
    """Every string of these tools, and every server's instructions: its place, that place in words, and itself."""
    for tool in tools:
        for field in ("name", "description", "inputSchema", *_OTHER_FIELDS):
            for keys, text in _strings(tool.definition.get(field), (field,)):
                yield Place(tool, keys), _where(keys), text
    instructed = {tool.server: tool for tool in reversed(context.tools) if tool.server.instructions}
    for server, tool in instructed.items():
        listed_at = tool.origin.location
        location = Location(listed_at.path, (*listed_at.keys[:-2], "instructions"))
        place = Place(None, identity=f"{server.name if server.declared else ''}/instructions", location=location)
        yield place, "the server's `instructions` text", server.instructions


def _skill_lines(tools: list[Tool]) -> Iterator[tuple[Place, str, str]]:
    """The lines of each skill's body that may hide something."""
    for tool in tools:
        opening = frontmatter(tool.document) or ""
        for number, line in enumerate(tool.document[len(opening) :].split("\n"), opening.count("\n") + 1):
            if not (line.isascii() and line.isprintable()):
                yield Place(tool, identity=line, location=at_line(tool.origin.location.path, number)), "the body", line


def _strings(value: Json, keys: Keys) -> Iterator[tuple[Keys, str]]:
    pending = [(keys, value)]
    while pending:
        keys, value = pending.pop()
        if isinstance(value, str):
            yield keys, value
        elif isinstance(value, list):
            pending += reversed([((*keys, number), item) for number, item in enumerate(value)])
        elif isinstance(value, dict):
            yield from (((*keys, key), key) for key in value if not (key.isascii() and key.isidentifier()))
            pending += reversed([((*keys, key), item) for key, item in value.items()])


def _where(keys: Keys) -> str:
    if len(keys) == 1:
        return f"the {keys[0]}"
    return f"`{shorten(parameter_path(keys[1:] if keys[0] == 'inputSchema' else keys), 100)}`"
