"""The provider's own tools that were listed beside a catalog's, which no index holds."""

from collections.abc import Iterator

from toolcat.display.wording import quoted
from toolcat.documents.parsing import Node, parse_text
from toolcat.index.native import PROVIDERS
from toolcat.index.shapes import PROVIDER_FORMATS
from toolcat.model import Catalog, Json
from toolcat.readers.providers import is_built_in, is_tool_search, nested_tools

_MOST_NAMED = 10


def built_in_warnings(catalog: Catalog, index_format: str) -> list[str]:
    """Return a warning if a native index, which replaces a request's `tools`, lacks built-in tools that those had."""
    if index_format not in PROVIDERS:
        return []
    paths = {tool.origin.location.path for tool in catalog.tools if tool.format in PROVIDER_FORMATS}
    names = {
        _name_of(item.value)
        for path, source in catalog.sources.items()
        if path in paths and source.syntax in ("json", "yaml")
        for document in parse_text(source.text, path).documents
        for item in _listed(document)
        # A native index has a search of its own.
        if is_built_in(item.value) and not is_tool_search(item.value)
    }
    if not names:
        return []
    return [f"built-in tools are left out of the index, so add {quoted(sorted(names), _MOST_NAMED)} to the request"]


def _listed(holder: Node) -> Iterator[Node]:
    """Yield the items of a list of tools, or of the list in a request or a namespace."""
    listed = (nested_tools(holder) or holder.get("tools")) if isinstance(holder.value, dict) else holder
    for item in listed.items():
        yield item
        if item.text("type") == "namespace":
            yield from _listed(item)


def _name_of(built_in: dict[str, Json]) -> str:
    return str(built_in.get("name") or built_in.get("type") or next(iter(built_in)))
