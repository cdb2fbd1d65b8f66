"""What is wrong with the optional fields of a tool. A typed client refuses the whole list for any of it."""

from collections.abc import Iterator

from toolcat.display.wording import quoted
from toolcat.model import Json, Keys, Schema, as_object, is_text_list, type_name

_COMMON_FIELDS = {"description": str, "title": str, "annotations": dict, "_meta": dict}
_MCP_FIELDS = {"icons": list, "execution": dict}
_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
_ANNOTATIONS = {"title": str, **dict.fromkeys(_HINTS, bool)}
_ICON_FIELDS = {"src": str, "mimeType": str, "sizes": list, "theme": str}
_TASK_SUPPORT = ("forbidden", "optional", "required")
_THEMES = ("light", "dark")
# A null `description` counts as a missing one.
_NEVER_NULL = ("title", "annotations", "outputSchema", "icons", "execution", "_meta")

Fault = tuple[Keys, str]


def mistyped_fields(tool: Schema) -> Iterator[Fault]:
    """Yield the keys and cause of each fault in the fields that toolcat reads in every format."""
    return _mistyped(tool, _COMMON_FIELDS, ())


def mcp_field_faults(tool: Schema) -> Iterator[Fault]:
    """Yield the further faults of a tool in MCP's format."""
    yield from _mistyped(tool, _MCP_FIELDS, ())
    annotations, execution = as_object(tool.get("annotations")), as_object(tool.get("execution"))
    yield from _mistyped(annotations, _ANNOTATIONS, ("annotations",))
    yield from _not_among(execution, "taskSupport", _TASK_SUPPORT, ("execution",))
    nulls = [
        *_nulls(tool, _NEVER_NULL, ()),
        *_nulls(annotations, tuple(_ANNOTATIONS), ("annotations",)),
        *_nulls(execution, ("taskSupport",), ("execution",)),
    ]
    icons = tool.get("icons")
    for number, icon in enumerate(icons if isinstance(icons, list) else ()):
        yield from _icon_faults(icon, ("icons", number))
        nulls += _nulls(as_object(icon), ("mimeType", "sizes", "theme"), ("icons", number))
    if nulls and not _is_sdk_dump(tool):
        names = quoted(dict.fromkeys(map(_name, nulls)))
        yield nulls[0], f"null is not allowed for {names}; leave out a field that has no value"


def _is_sdk_dump(tool: Schema) -> bool:
    """Whether a tool may have been saved from the Python SDK's model, which sends none of the nulls that it dumps.

    Such a dump spells out every field, and every version with an optional field that may not be null has these.
    """
    if "description" not in tool or "annotations" not in tool:
        return False
    if (annotations := tool["annotations"]) is None:
        return True
    spelled = {key.replace("_", "").lower() for key in as_object(annotations)}
    return all(key.lower() in spelled for key in _ANNOTATIONS)


def _icon_faults(icon: Json, keys: Keys) -> Iterator[Fault]:
    if not isinstance(icon, dict):
        yield keys, f"an icon is {type_name(icon)}, not an object"
        return
    if icon.get("src") is None:
        yield keys, "an icon has no `src`"
    yield from _mistyped(icon, _ICON_FIELDS, keys)
    if isinstance(icon.get("sizes"), list) and not is_text_list(icon["sizes"]):
        yield (*keys, "sizes"), "`icons.sizes` holds a value that is not a string"
    if isinstance(icon.get("theme"), str):
        yield from _not_among(icon, "theme", _THEMES, keys)


def _mistyped(holder: Schema, types: Schema, keys: Keys) -> Iterator[Fault]:
    for key, expected in types.items():
        if (value := holder.get(key)) is not None and not isinstance(value, expected):
            yield (*keys, key), f"`{_name((*keys, key))}` is {type_name(value)}, not {type_name(expected())}"


def _not_among(holder: Schema, key: str, choices: tuple[str, ...], keys: Keys) -> Iterator[Fault]:
    if holder.get(key) not in (None, *choices):
        yield (*keys, key), f"`{_name((*keys, key))}` is not {quoted(choices, last='or')}"


def _nulls(holder: Schema, fields: tuple[str, ...], keys: Keys) -> list[Keys]:
    return [(*keys, key) for key in fields if key in holder and holder[key] is None]


def _name(keys: Keys) -> str:
    return ".".join(key for key in keys if isinstance(key, str))
