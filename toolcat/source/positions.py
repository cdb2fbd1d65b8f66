"""Lines and columns for locations, worked out on demand in one pass over each file."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from json import JSONDecoder

from toolcat.model import Location, SourceText
from toolcat.source.decoding import positions_at
from toolcat.source.frontmatter import frontmatter, position_of
from toolcat.source.json_text import skip_space
from toolcat.source.routes import Route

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
            from toolcat.source.yaml_positions import trace_yaml

            trace_yaml(source, root)
        offsets = {location: root.nearest_offset(location.keys) for location in wanted}
        found = positions_at(source.text, list(offsets.values()))
        positions.update((location, found[offset]) for location, offset in offsets.items())
    return positions


def _trace_json(source: SourceText, root: Route) -> None:
    text, decode = source.text, JSONDecoder(parse_int=str).raw_decode

    def visit(offset: int, route: Route | None) -> int:
        """Mark the routes within the value at an offset, and return where the next token starts."""
        if route is not None:
            route.offset = offset
        if route is None or not route.branches or text[offset] not in "[{":
            return skip_space(text, decode(text, offset)[1])
        in_object, number = text[offset] == "{", 0
        offset = skip_space(text, offset + 1)
        while text[offset] not in "]}":
            key = str(number)
            if in_object:
                key, offset = decode(text, offset)
                offset = skip_space(text, skip_space(text, offset) + 1)
            offset = visit(offset, route.branches.get(key))
            if text[offset] == ",":
                offset = skip_space(text, offset + 1)
            number += 1
        return skip_space(text, offset + 1)

    offset, number = skip_space(text, 0), 0
    while offset < len(text):
        offset = visit(offset, root.branches.get(str(number)) if source.several_documents else root)
        number += 1
