"""Finds the patterns, entries and hidden parameters of a curation that match nothing."""

from collections.abc import Iterable, Iterator, Sequence

from toolcat.curate.applying import is_ambiguous, kept_tools
from toolcat.curate.editing import hideable_names
from toolcat.curate.patterns import ToolFinder, nearest
from toolcat.curate.settings import Curation, Setting, ToolEdits
from toolcat.display.wording import quoted
from toolcat.model import Catalog, Defect, DefectKind, Tool


def stale_parts(curation: Curation, catalogs: Sequence[Catalog]) -> Iterator[Defect]:
    """Yield what matches nothing in any of the catalogs, which must be all that the curation applies to."""
    if any(catalog.partial for catalog in catalogs):
        return
    tools = [tool for catalog in catalogs for tool in catalog.tools]
    finder = ToolFinder(tools)
    for key, patterns in (("keep", curation.keep), ("drop", curation.drop)):
        for pattern in patterns:
            if not finder.matching(pattern.text):
                yield _stale(pattern, f"`{pattern.text}` in `{key}` matches no tool", finder.candidates(pattern.text))
    for entry in curation.edits:
        if named := finder.named(entry.tool.text):
            yield from _stale_parameters(entry, named)
        else:
            yield _unknown_entry(entry.tool, tools)


def ambiguous_entries(curation: Curation, catalog: Catalog) -> Iterator[Defect]:
    """Yield the entries that are not applied because several servers' tools have their name."""
    finder = ToolFinder(catalog.tools)
    kept = set(kept_tools(catalog.tools, curation, finder))
    for entry in curation.edits:
        named = [tool for tool in finder.named(entry.tool.text) if tool in kept]
        if is_ambiguous(named):
            ids = quoted(dict.fromkeys(tool.qualified_name for tool in named), 4)
            yield _stale(entry.tool, f"the entry `{entry.tool.text}` is not applied; name just one of {ids}")


def _unknown_entry(entry: Setting, tools: Sequence[Tool]) -> Defect:
    ids = (tool.qualified_name if "/" in entry.text else tool.id for tool in tools)
    return _stale(entry, f"the entry `{entry.text}` matches no tool", ids)


def _stale_parameters(entry: ToolEdits, tools: Sequence[Tool]) -> Iterator[Defect]:
    if not entry.hide or not all(tool.knows("inputSchema", "properties", "") for tool in tools):
        return
    names = [name for tool in tools for name in hideable_names(tool)]
    for setting in entry.hide:
        if setting.text not in names:
            yield _stale(setting, f"`{entry.tool.text}` has no parameter `{setting.text}` to hide", names)


def _stale(setting: Setting, cause: str, candidates: Iterable[str] = ()) -> Defect:
    if suggestion := nearest(setting.text, candidates):
        cause += f"; the nearest is `{suggestion}`"
    return Defect(DefectKind.CURATION, cause, setting.location)
