"""JSON values, and the keys that lead into them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

Json: TypeAlias = Any
Schema: TypeAlias = Mapping[str, Json]
Key: TypeAlias = str | int
Keys: TypeAlias = tuple[Key, ...]

VISIBLE_FIELDS = ("name", "description", "inputSchema")

_compact = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


def compact_json(value: Json) -> str:
    """JSON as it is sent to a model: no spaces, keys in the order written, non-ASCII unescaped."""
    return _compact(value)


def as_object(value: Json) -> dict[str, Json]:
    """The value, or an empty object in place of anything else."""
    return value if isinstance(value, dict) else {}


def is_text_list(value: Json) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


_TYPE_NAMES = {
    dict: "an object",
    list: "a list",
    str: "a string",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    type(None): "null",
}


def type_name(value: Json) -> str:
    return _TYPE_NAMES[type(value)]


def json_pointer(keys: Iterable[Key]) -> str:
    return "".join(
        [f"/{key}" if type(key) is int else f"/{str(key).replace('~', '~0').replace('/', '~1')}" for key in keys]
    )
