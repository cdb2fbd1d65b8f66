"""Annotations that say one thing while the name says another."""

from collections.abc import Iterator

from toolcat.english.lexicon import READING
from toolcat.english.names import ParsedName
from toolcat.english.summary import summary_of
from toolcat.english.words import stem, words
from toolcat.linting.checks.base import Hit, Options, ToolPart, check
from toolcat.linting.checks.context import Context
from toolcat.model import Tool

_WordLists = dict[str, frozenset[str]]


@check(
    kinds=("read-only", "maybe-read-only", "not-destructive", "maybe-destructive", "destructive-read"),
    placeholders=("verb",),
    options={"destroys": [], "writes": [], "may_write": [], "harmless": [], "recoverable": []},
)
def annotation_contradicts_name(context: Context, options: Options) -> Iterator[Hit]:
    annotated = [tool for tool in context.tools if tool.annotations]
    if not annotated:
        return
    lists = {name: frozenset(map(str, listed)) for name, listed in options.items()}
    # What a server can also fetch is stored there, so creating or removing it is a change.
    stored = {(tool.server.name, name.head) for tool, name in context.names.items() if name.action in READING}
    for tool in annotated:
        name = context.names[tool]
        if not lists["harmless"].isdisjoint(name.words):
            continue
        if tool.annotations.get("readOnlyHint") is True:
            is_stored = bool(name.head) and (tool.server.name, name.head) in stored
            hint, kind = "readOnlyHint", _against_read_only(context, tool, lists, is_stored=is_stored)
        else:
            hint, kind = "destructiveHint", _against_destructive_hint(context, tool, lists)
        if kind:
            yield Hit([ToolPart(tool, ("annotations", hint), summary_of(tool))], kind, {"verb": name.verb})


def _against_read_only(context: Context, tool: Tool, lists: _WordLists, *, is_stored: bool) -> str:
    """Return the kind of hit for a tool that claims only to read; empty if its name agrees."""
    name = context.names[tool]
    if name.verb in lists["destroys"] or name.verb in lists["writes"]:
        return "read-only" if _summary_agrees(context, tool, name) else "maybe-read-only"
    return "maybe-read-only" if name.verb in lists["may_write"] and is_stored else ""


def _against_destructive_hint(context: Context, tool: Tool, lists: _WordLists) -> str:
    """Return the kind of hit for a tool's `destructiveHint`; empty if its name agrees."""
    name, hint = context.names[tool], tool.annotations.get("destructiveHint")
    if hint is False and name.verb in lists["destroys"]:
        recoverable = {stem(word) for word in lists["recoverable"]}
        is_final = recoverable.isdisjoint(map(stem, words(tool.description)))
        return "not-destructive" if is_final and _summary_agrees(context, tool, name) else "maybe-destructive"
    only_reads = name.actions and READING.issuperset(name.actions)
    return "destructive-read" if hint is True and only_reads and _summary_agrees(context, tool, name) else ""


def _summary_agrees(context: Context, tool: Tool, name: ParsedName) -> bool:
    """Whether the summary's verb bears out the name's. `update_history` may only list past updates."""
    verbs = (context.lexicon.verb(word) for word in words(summary_of(tool))[:6])
    if action := next(filter(None, verbs), ""):
        return (action in READING) == (name.action in READING) and (
            action in name.actions or action in ("create", "update", "delete", "save", *READING)
        )
    return name.verb not in context.lexicon.also_nouns or name.words[0] == name.verb
