"""Annotations that say one thing while the name says another."""

from collections.abc import Iterator

from toolcat.english.lexicon import READING
from toolcat.english.names import ParsedName
from toolcat.english.summary import summary_of
from toolcat.english.words import stem, words
from toolcat.linting.checks.base import Context, Hit, Options, Place, check
from toolcat.model import Tool


@check(destroys=[], writes=[], may_write=[], harmless=[], recoverable=[])
def annotation_contradicts_name(context: Context, options: Options) -> Iterator[Hit]:
    annotated = [tool for tool in context.tools if tool.annotations]
    if not annotated:
        return
    lists = {name: frozenset(map(str, listed)) for name, listed in options.items()}
    # What a server can also fetch is stored there, so creating or removing it is a change.
    stored = {(tool.server.name, name.head) for tool, name in context.names.items() if name.action in READING}
    for tool in annotated:
        name, hints = context.names[tool], tool.annotations
        if not lists["harmless"].isdisjoint(name.words):
            continue
        kind, hint = "", "readOnlyHint"
        if hints.get("readOnlyHint") is True:
            is_stored = bool(name.head) and (tool.server.name, name.head) in stored
            if name.verb in lists["destroys"] or name.verb in lists["writes"]:
                kind = "read-only" if _summary_agrees(context, tool, name) else "maybe-read-only"
            elif name.verb in lists["may_write"] and is_stored:
                kind = "maybe-read-only"
        elif hints.get("destructiveHint") is False and name.verb in lists["destroys"]:
            hint = "destructiveHint"
            undoable = not {stem(word) for word in lists["recoverable"]}.isdisjoint(map(stem, words(tool.description)))
            kind = "not-destructive" if _summary_agrees(context, tool, name) and not undoable else "maybe-destructive"
        elif hints.get("destructiveHint") is True and name.actions and READING.issuperset(name.actions):
            hint = "destructiveHint"
            kind = "destructive-read" if _summary_agrees(context, tool, name) else ""
        if kind:
            yield Hit([Place(tool, ("annotations", hint), summary_of(tool))], kind, {"verb": name.verb})


def _summary_agrees(context: Context, tool: Tool, name: ParsedName) -> bool:
    """`update_history` may list past updates, and `write_query` may only draft one. The summary's verb tells."""
    verbs = (context.lexicon.verb(word) for word in words(summary_of(tool))[:6])
    if action := next(filter(None, verbs), ""):
        return (action in READING) == (name.action in READING) and (
            action in name.actions or action in ("create", "update", "delete", "save", *READING)
        )
    return name.verb not in context.lexicon.also_nouns or name.words[0] == name.verb
