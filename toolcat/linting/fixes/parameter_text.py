"""Moves text about parameters out of a description and into the parameters' own."""

import re

from toolcat.curate.slimming.arguments import also_saying, with_arguments_in_schema, without_span
from toolcat.english.schema_fields import field_names, spoken_of
from toolcat.english.sections import parameter_sections
from toolcat.english.summary import summarize
from toolcat.english.summary_spans import spans_to_move
from toolcat.linting.checks.base import Fixer
from toolcat.linting.checks.unknown_parts import PARAMETERS
from toolcat.model import Change, Keys, Safety, Schema, Tool
from toolcat.schema.definitions import references_within


def _move_arguments(tool: Tool, keys: Keys, kind: str) -> list[Change]:
    moved = with_arguments_in_schema(tool.definition)
    if moved is tool.definition:
        return []
    # Half a list would read as if the tool had only those parameters.
    if _entry_names(tool, moved["description"]) & _entry_names(tool, tool.description):
        return []
    if tool.unknown:
        names = _entry_names(tool, tool.description)
        parts = [("description",), ("inputSchema", "required"), *((*PARAMETERS, name, "description") for name in names)]
        if not all(tool.knows(*part) for part in parts):
            return []
    return [Change(("description",), moved["description"]), *_described(tool, moved["inputSchema"]["properties"])]


def _entry_names(tool: Tool, description: str) -> set[str]:
    return {entry.name for section in parameter_sections(description, tool.parameters) for entry in section.entries}


def _move_sentences(tool: Tool, keys: Keys, kind: str) -> list[Change]:
    summary, spans = spans_to_move(tool)
    if not tool.parameters or not spans or not all(span.whole_sentence for span in spans):
        return []
    if not (tool.knows("description") and tool.knows(*PARAMETERS)):
        return []
    description, stated, parameters = tool.description, tool.stated_summary, dict(tool.parameters)
    for span in spans:
        sentence = summary[span.start : span.end]
        name = _sole_subject(tool, sentence)
        parameter = parameters.get(name)
        if not isinstance(parameter, dict):
            return []
        separator = " " if str(parameter.get("description")).rstrip().endswith((".", "!", "?")) else "\n"
        parameters[name] = also_saying(parameter, sentence, separator)
        description, stated = _without(description, sentence), _without(stated, sentence)
        if parameters[name] is None or not summarize(description) or (tool.stated_summary and not stated):
            return []
    changes = [Change(("summary",), stated)] if stated else []
    return [*changes, Change(("description",), description), *_described(tool, parameters)]


def _sole_subject(tool: Tool, sentence: str) -> str:
    """Return the one parameter that a sentence is about; empty if it speaks of several, or of none."""
    names = field_names(tool)
    spelled = names.intersection(re.findall(r"[\w$]+(?:-\w+)*", sentence))
    # `page_size` holds the word "page", but does not speak of the parameter `page`.
    rest = re.sub(r"[\w$]+(?:-\w+)*", lambda word: "" if word[0] in spelled else word[0], sentence)
    subjects = spelled.union(spoken_of(names, rest))
    if len(subjects) != 1:
        return ""
    name = subjects.pop()
    return "" if f"#/properties/{name}" in references_within(tool.input_schema) else name


def _without(text: str, sentence: str) -> str:
    """Return a text without a sentence, however that is wrapped; empty if the text lacks it."""
    found = re.search(r"\s+".join(map(re.escape, sentence.split())), text)
    return without_span(text, *found.span()) if found else ""


def _described(tool: Tool, parameters: Schema) -> list[Change]:
    """Return a change for each parameter whose description is new."""
    old = tool.parameters
    return [
        Change((*PARAMETERS, name, "description"), parameter["description"])
        for name, parameter in parameters.items()
        if parameter is not old[name]
    ]


MOVE_ARGUMENTS = Fixer(
    Safety.SAFE, "moves the entries into the schema, and drops those that it already has", _move_arguments
)
MOVE_SENTENCES = Fixer(Safety.UNSAFE, "moves a whole sentence to the one parameter that it is about", _move_sentences)
