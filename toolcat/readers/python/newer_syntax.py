"""Lets Python 3.11 parse the syntax of 3.12, by rewriting it in a way that moves nothing else."""

import ast
import re

from toolcat.readers.python.parsing import File, parse_text

_TYPE_STATEMENT = re.compile(r"^([ \t]*)type ([^\W\d]\w*)(\[[^=\n]*\])?(?= *=)", re.M)
_TYPE_PARAMETERS = re.compile(r"^([ \t]*(?:async def|def|class) \w+)(\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\])", re.M)
_STRING_OR_COMMENT = re.compile(r"""#[^\n]*|(?:\b([a-zA-Z]{1,2}))?("{3}|'{3}|"|')""")


def parse_newer(file: File) -> ast.Module | None:
    """Return the tree of a file with `type` statements, generics or nested quotes, or None if it has other faults."""
    text = _TYPE_STATEMENT.sub(lambda match: f"{match[1]}{match[2]}     {_blank(match[3] or '')}", file.text)
    text = _TYPE_PARAMETERS.sub(lambda match: match[1] + _blank(match[2]), text)
    try:
        return parse_text(_without_nested_quotes(text))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _blank(text: str, filler: str = " ") -> str:
    return filler * len(text.encode(errors="replace"))


def _without_nested_quotes(text: str) -> str:
    """Return the text with an undefined name in place of each f-string field that 3.11 refuses."""
    fields: list[tuple[int, int]] = []
    position = 0
    while match := _STRING_OR_COMMENT.search(text, position):
        position = _end_of_string(text, match, fields) if match[2] else match.end()
    parts = []
    position = 0
    for start, end in fields:
        parts += [text[position:start], _blank(text[start:end], "_")]
        position = end
    return "".join([*parts, text[position:]])


def _end_of_string(text: str, opening: re.Match[str], refused: list[tuple[int, int]]) -> int:
    """Return the offset after a string, and add the spans of its fields that need rewriting to `refused`."""
    quote, position = opening[2], opening.end()
    is_formatted = "f" in (opening[1] or "").lower()
    while position < len(text) and not text.startswith(quote, position):
        if text[position] == "\\" or text.startswith("{{", position):
            position += 2
        elif is_formatted and text[position] == "{":
            end = _end_of_field(text, position + 1)
            field = text[position + 1 : end]
            if (quote in field or "\\" in field) and "\n" not in field:
                refused.append((position + 1, end))
            position = end + 1
        else:
            position += 1
    return position + len(quote)


def _end_of_field(text: str, position: int) -> int:
    depth = 0
    while position < len(text) and (depth or text[position] != "}"):
        if (match := _STRING_OR_COMMENT.match(text, position)) and match[2]:
            position = _end_of_string(text, match, [])
        else:
            depth += {"{": 1, "}": -1}.get(text[position], 0)
            position += 1
    return position
