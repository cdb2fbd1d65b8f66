"""Test queries for a search: one `{"query", "tools"}` object on each line."""

from typing import NamedTuple

from toolcat.errors import InputError
from toolcat.source.decoding import read_text
from toolcat.source.json_text import parse_json

_EXAMPLE = '{"query": "refund an order", "tools": ["refund_payment"]}'


class Query(NamedTuple):
    text: str
    expected: tuple[str, ...] = ()
    """The names or ids of the tools that answer it."""
    line: int = 0


def read_queries(path: str) -> list[Query]:
    lines = enumerate(read_text(path).split("\n"), 1)
    queries = [_read_line(text, path, number) for number, text in lines if text.strip()]
    if not queries:
        raise InputError(path, f"no queries; write one on each line, as in {_EXAMPLE}")
    return queries


def _read_line(text: str, path: str, line: int) -> Query:
    def refuse(cause: str, column: int = 1) -> InputError:
        return InputError(path, f"{cause}; each line looks like {_EXAMPLE}", (line, column))

    try:
        values, _ = parse_json(text, path)
    except InputError as error:
        raise refuse(error.cause, error.position[1] if error.position else 1) from None
    if len(values) != 1 or not isinstance(values[0], dict):
        raise refuse("expected one object")
    query, tools = values[0].get("query"), values[0].get("tools")
    if not isinstance(query, str) or not query.strip():
        raise refuse("`query` must be some text")
    if not isinstance(tools, list) or not tools or not all(isinstance(name, str) and name for name in tools):
        raise refuse("`tools` must list one or more tool names")
    return Query(query, tuple(dict.fromkeys(tools)), line)
