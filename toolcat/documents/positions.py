"""Lines and columns for locations, worked out on demand in one pass over each file."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from json import JSONDecoder
from json.decoder import scanstring  # type: ignore[attr-defined]

from toolcat.documents.decoding import positions_at
from toolcat.documents.frontmatter import frontmatter, position_of
from toolcat.documents.json_text import skip_space
from toolcat.documents.routes import Route
from toolcat.model import Location, SourceText

Positions = dict[Location, tuple[int, int]]


def find_positions(sources: Mapping[str, SourceText], locations: Iterable[Location]) -> Positions:
    """Where each value starts. A missing key points at its nearest parent."""
    by_path = defaultdict(set)
    for location in locations:
        by_path[location.path].add(location)
    positions: Positions = {}
    for path, wanted in by_path.items():
        if path not in sources:
            positions.update(dict.fromkeys(wanted, (1, 1)))
            continue
        source, root = sources[path], Route()
        if source.syntax == "markdown":
            positions.update((location, given) for location in wanted if (given := position_of(location)))
            if not (wanted := {location for location in wanted if location not in positions}):
                continue
            source = SourceText(frontmatter(source.text) or "---", "yaml")
        for location in wanted:
            root.add(location.keys)
        if source.syntax == "json":
            _trace_json(source, root)
        else:
            from toolcat.documents.yaml_positions import trace_yaml

            trace_yaml(source, root)
        offsets = {location: root.nearest_offset(location.keys) for location in wanted}
        found = positions_at(source.text, list(offsets.values()))
        positions.update((location, found[offset]) for location, offset in offsets.items())
    return positions


class _AllFoundError(Exception):
    """The rest of the file need not be read."""


def _trace_json(source: SourceText, root: Route) -> None:
    text, left = source.text, root.size() - source.several_documents
    # Skipped values are not needed, so `len` stands in for building each object.
    skip: Callable[[str, int], tuple[object, int]] = JSONDecoder(parse_int=str, object_pairs_hook=len).raw_decode
    past_comma, past_colon = _pattern_end(r"[ \t\r\n]*+,?[ \t\r\n]*+"), _pattern_end(r"[ \t\r\n]*+:[ \t\r\n]*+")

    def visit(offset: int, route: Route) -> int:
        """Mark the routes within the value at an offset, and return where it ends."""
        nonlocal left
        route.offset = offset
        if not (left := left - 1):
            raise _AllFoundError
        branches, opening = route.branches, text[offset]
        if not branches or opening not in "[{":
            return skip(text, offset)[1]
        offset, number = past_comma(text, offset + 1).end(), 0
        while text[offset] not in "]}":
            if opening == "{":
                key, offset = scanstring(text, offset + 1)
                offset = past_colon(text, offset).end()
            else:
                key, number = str(number), number + 1
            offset = visit(offset, branches[key]) if key in branches else skip(text, offset)[1]
            offset = past_comma(text, offset).end()
        return offset + 1

    offset, number = skip_space(text, 0), 0
    with suppress(_AllFoundError):
        while offset < len(text):
            route = root.branches.get(str(number)) if source.several_documents else root
            offset = skip_space(text, visit(offset, route) if route else skip(text, offset)[1])
            number += 1


def _pattern_end(pattern: str) -> Callable[[str, int], re.Match[str]]:
    """The matcher of a pattern that valid JSON always matches."""
    return re.compile(pattern).match  # type: ignore[return-value]
