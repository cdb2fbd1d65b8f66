"""How a saved list of tools differs from the source that it came from. Only what is sure is reported."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence

from toolcat.display.wording import quoted
from toolcat.model import Defect, DefectKind, Json, Keys, Tool, as_object
from toolcat.schema.parts import required_names

_PARAMETERS = ("inputSchema", "properties")
_SIMPLE_TYPES = ("string", "integer", "number", "boolean", "array")


def stale_parts(saved: Sequence[Tool], written: Mapping[str, Tool]) -> Iterator[Defect]:
    """Yield a defect, placed in the source, for each tool that the saved list lacks or has in an older form."""
    by_name = {tool.name: tool for tool in saved}
    path = saved[0].origin.location.path
    for name, tool in written.items():
        if name not in by_name:
            if not tool.is_conditional:
                yield Defect(DefectKind.STALE, f"`{name}` is new: {path} lacks it", tool.locate("name"), name)
        elif by_name[name].format == "mcp" and (difference := next(_differences(by_name[name], tool), None)):
            keys, change = difference
            cause = f"{change} since {by_name[name].origin.location.path} was saved"
            yield Defect(DefectKind.STALE, cause, tool.locate(*keys), name)


def removed_tools(
    saved: Sequence[Tool], written: Mapping[str, Tool], mentioned: Callable[[Sequence[Tool]], Collection[Tool]]
) -> Iterator[Defect]:
    """Yield a defect for each saved tool that source which was read in full no longer registers.

    `mentioned` returns those of some tools whose name or description the source still has somewhere.
    """
    missing = [tool for tool in saved if tool.name not in written]
    in_doubt = mentioned(missing) if missing else ()
    # One was likely switched off. Several were more likely registered in a way that was not understood.
    if len(in_doubt) > 1:
        return
    for tool in missing:
        yield Defect(DefectKind.STALE, "the source no longer has this tool", tool.locate("name"), tool.name)


def _differences(saved: Tool, written: Tool) -> Iterator[tuple[Keys, str]]:
    """Yield the keys of each part that has surely changed, with what happened to it."""
    if written.is_conditional and written.is_approximate:
        # A setting may decide which form of the tool a server lists.
        return
    if written.knows("description") and _says_otherwise(saved.description, written.description, written):
        yield ("description",), "the description has changed"
    if added := [name for name in written.parameters if name not in saved.parameters]:
        yield (*_PARAMETERS, added[0]), f"{_parameters(added)} been added"
    lists_all = written.unknown.isdisjoint({(), ("inputSchema",), _PARAMETERS})
    if lists_all and (removed := [name for name in saved.parameters if name not in written.parameters]):
        yield ("name",), f"{_parameters(removed)} been removed"
    for name in written.parameters:
        if name in saved.parameters and (change := _parameter_change(name, saved, written)):
            yield (*_PARAMETERS, name), f"the parameter `{name}` {change}"


def _parameter_change(name: str, saved: Tool, written: Tool) -> str:
    old, new = as_object(saved.parameters[name]), as_object(written.parameters[name])
    was_required, is_required = (name in required_names(tool.input_schema) for tool in (saved, written))
    if written.knows("inputSchema", "required") and was_required != is_required:
        return "has become required" if is_required else "has become optional"
    if old.get("type") in _SIMPLE_TYPES and new.get("type") in _SIMPLE_TYPES and old["type"] != new["type"]:
        return "has got another type"
    if _choices(old) and _choices(new) and _choices(old) != _choices(new):
        return "has got other values"
    texts = [schema.get("description") for schema in (old, new)]
    is_comparable = all(isinstance(text, str) for text in texts) or (written.is_exact and "$ref" not in {*old, *new})
    if is_comparable and _says_otherwise(str(texts[0] or ""), str(texts[1] or ""), written):
        return "has got another description"
    return ""


def _says_otherwise(saved: str, written: str, tool: Tool) -> bool:
    old, new = saved.split(), written.split()
    if tool.is_approximate:
        # Some versions of a framework cut a docstring at its first section, and others do not.
        shorter, longer = sorted((old, new), key=len)
        rest = " ".join(longer[len(shorter) : len(shorter) + 3])
        if longer[: len(shorter)] == shorter and (":" in rest or "---" in rest):
            return False
    return old != new


def _choices(schema: Mapping[str, Json]) -> set[str]:
    values = schema.get("enum")
    return set(map(repr, values)) if isinstance(values, list) else set()


def _parameters(names: Sequence[str]) -> str:
    return f"the parameter {quoted(names)} has" if len(names) == 1 else f"the parameters {quoted(names)} have"
