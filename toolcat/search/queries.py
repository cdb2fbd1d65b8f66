"""Test queries for a search: one `{"query", "tools"}` object on each line."""

from typing import NamedTuple

from toolcat.documents.decoding import read_text
from toolcat.documents.json_text import parse_json
from toolcat.documents.parsing import Node
from toolcat.documents.positions import find_positions
from toolcat.errors import InputError
from toolcat.model import Location, SourceText

_EXAMPLE = '{"query": "refund an order", "tools": ["refund_payment"]}'


class Query(NamedTuple):
    text: str
    expected: tuple[str, ...] = ()
    """The names or ids of the tools that answer it."""
    line: int = 0


def read_queries(path: str) -> list[Query]:
    try:
        values, strict = parse_json(read_text(path), path)
    except InputError as error:
        raise InputError(path, f"{error.cause}; each line looks like {_EXAMPLE}", error.position) from None
    is_array = len(values) == 1 and isinstance(values[0], list)
    nodes = Node(values[0] if is_array else values, Location(path)).items()
    if not nodes:
        raise InputError(path, f"no queries; write one on each line, as in {_EXAMPLE}")
    source = SourceText(strict, "json", several_documents=not is_array)
    positions = find_positions({path: source}, [node.location for node in nodes])
    return [_query(node, positions[node.location]) for node in nodes]


def _query(node: Node, position: tuple[int, int]) -> Query:
    def refuse(cause: str) -> InputError:
        return InputError(node.location.path, f"{cause}; each line looks like {_EXAMPLE}", position)

    if not isinstance(node.value, dict):
        raise refuse("expected one object")
    query, tools = node.text("query"), node.get("tools").value
    if not query.strip():
        raise refuse("`query` must be some text")
    if not isinstance(tools, list) or not tools or not all(isinstance(name, str) and name for name in tools):
        raise refuse("`tools` must list one or more tool names")
    return Query(query, tuple(dict.fromkeys(tools)), position[0])
