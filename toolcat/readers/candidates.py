"""Tells from a file's bytes, before they are parsed, whether it may hold tools."""

import re
from functools import cache
from pathlib import PurePath

from toolcat.errors import InputError, SyntaxFaultError
from toolcat.lazy import lazy_pattern
from toolcat.readers.registry import formats

_OBJECT_SCHEMA = lazy_pattern(rb"""type["']?\s*:\s*["']?(?:object|OBJECT)\b""")
_TEMPLATE = lazy_pattern(rb"\{\{-|\{\{ ?(?:[.$]|(?:include|template|if|range|toYaml|cookiecutter)\b)|\{%[- ]")
_SCHEMA_KEY_WITH_TEXT = lazy_pattern(rb"""\binput_?[sS]chema["']?\s*:[ \t]*+(?:["']|[^\W\d]|[\x80-\xff])""")
_SCHEMA_KEY = lazy_pattern(rb"""\binput_?[sS]chema["']?\s*:""")
_LIST_OF_OBJECTS = lazy_pattern(rb"""\[\s*+\{|(?m:^)[ \t]*+- +["']?\w+["']?:""")
_TELLING_NAME = lazy_pattern(r"tool|mcp|openapi|swagger|catalog|snapshot|skill|(?<![a-z])api(?![a-z])", re.I)


@cache
def _markers() -> list[re.Pattern[bytes]]:
    return [re.compile(each.marker) for each in formats() if each.marker]


@cache
def _hints() -> list[re.Pattern[bytes]]:
    return [re.compile(each.hint) for each in formats() if each.hint]


def is_marked(data: bytes) -> bool:
    """Whether a file has a key that, in the main, only catalogs have."""
    return any(marker.search(data) for marker in _markers())


def may_hold_tools(data: bytes) -> bool:
    """Whether a file has the words of a provider's list or a manifest, which many other files use too."""
    return any(hint.search(data) for hint in _hints()) or (b"parameters" in data and bool(_OBJECT_SCHEMA.search(data)))


def only_mentions_schemas(data: bytes) -> bool:
    """Whether `inputSchema` is merely the key of some label, as in a file of translations."""
    if _OBJECT_SCHEMA.search(data) or is_marked(_SCHEMA_KEY.sub(b"", data)):
        return False
    always_text = len(_SCHEMA_KEY_WITH_TEXT.findall(data)) == len(_SCHEMA_KEY.findall(data))
    has_schema_parts = re.search(rb"""(?:properties|\$schema|\$ref)["']?\s*:""", data)
    return always_text or not (has_schema_parts or _LIST_OF_OBJECTS.search(data))


def opens_as_data(data: bytes) -> bool:
    return bool(re.match(rb"[\s\xef\xbb\xbf\xfe\xff]*+(?:[\[{]|---|(?:tools|openapi|swagger):)", data))


def is_lfs_pointer(data: bytes) -> bool:
    return data.startswith(b"version https://git-lfs")


def is_named_like_catalog(path: PurePath) -> bool:
    """Whether a file's name or its folder's suggests tools, for a file whose contents cannot be seen."""
    return bool(_TELLING_NAME.search(f"{path.parent.name}/{path.name}"))


def is_template(data: bytes, error: InputError) -> bool:
    """Whether a file failed to parse because it is a Helm or Jinja template, which is not valid until filled in."""
    if not isinstance(error, SyntaxFaultError) or re.search(rb"(?m)^<{7} ", data):
        return False
    if error.syntax == "JSON" and error.position:
        # JSON fails at the placeholder itself. One elsewhere is only part of a description.
        line, column = error.position
        text = b"".join(data.splitlines()[line - 1 : line]).decode(errors="replace")
        nearby = text[max(column - 3, 0) : column + 20]
        return "{{" in nearby or "{%" in nearby
    return bool(_TEMPLATE.search(data))
