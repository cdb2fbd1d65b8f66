"""Titles that a generator made from a name."""

import re

from toolcat.model import Json, Schema
from toolcat.schema.parts import properties_of
from toolcat.schema.rewriting import without

_SEPARATORS = str.maketrans("", "", " _-")
_ROOT_SUFFIXES = ("", "arguments", "args", "input", "parameters", "params", "schema")
# Made from the function's name, which need not be the tool's.
_FUNCTION_TITLE = re.compile(r"[a-z_][a-z0-9_]*+Arguments")


def without_property_titles(schema: Schema) -> Schema:
    properties = properties_of(schema)
    bare = {name: without(child, "title") for name, child in properties.items() if _title_repeats(child, name)}
    return {**schema, "properties": {**properties, **bare}} if bare else schema


def without_root_title(schema: Schema, tool_name: str) -> Schema:
    title = schema.get("title")
    if not isinstance(title, str):
        return schema
    generated = _FUNCTION_TITLE.fullmatch(title) or any(
        _title_repeats(schema, tool_name + end) for end in _ROOT_SUFFIXES
    )
    return without(schema, "title") if generated else schema


def _title_repeats(schema: Json, name: str) -> bool:
    title = schema.get("title") if isinstance(schema, dict) else None
    return isinstance(title, str) and title.translate(_SEPARATORS).lower() == name.translate(_SEPARATORS).lower()
