"""Keeps untrusted text as text: in a terminal, a CI log, a JSON document or a spreadsheet."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from toolcat.model import Json

# Controls, direction overrides, zero-width characters, line separators, surrogates and tag characters.
_UNPRINTABLE = (
    "\x7f-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f"
)


def printable(text: str) -> str:
    """One line, with whatever could hide text or move the cursor spelled out, and no `##[` for a CI runner to obey."""
    text = _without_inline_commands(text)
    if text.isprintable():
        return text
    return re.sub(f"[\x00-\x1f{_UNPRINTABLE}]", lambda match: match[0].encode("unicode_escape").decode(), text)


def without_log_commands(text: str) -> str:
    """Break what a CI runner would obey: `::` at the start of a line, and `##[` or `##vso[` anywhere."""
    if "::" in text:
        # Colour codes may be stripped later, and so do not count as the start of a line.
        text = re.sub(r"(?m)^((?:[^\S\n]|\x1b\[[0-9;]*m)*+)::", r"\1\\::", text)
    return _without_inline_commands(text)


def _without_inline_commands(text: str) -> str:
    return re.sub(r"##(vso)?\[", r"##\1\\[", text) if "##" in text else text


def json_document(value: Json) -> str:
    """Return indented JSON that is safe to print in a terminal or a CI log."""
    text = json.dumps(value, indent=2, ensure_ascii=False)
    # A legal number such as 1e999 is read as infinity, which JSON cannot spell.
    return _inert_json(re.sub(r"(?m)Infinity(?=,?$)", "1e999", text) if "Infinity" in text else text)


def json_rows(document: dict[str, Json]) -> str:
    """A report with each item of its lists on one line, which is several times quicker to write than indenting."""
    encode = json.JSONEncoder(check_circular=False).encode

    def member(value: Json) -> str:
        if isinstance(value, list) and value:
            return "[\n    " + ",\n    ".join(map(encode, value)) + "\n  ]"
        return encode(value)

    return _inert_json(
        "{\n" + ",\n".join(f"  {encode(key)}: {member(value)}" for key, value in document.items()) + "\n}"
    )


def _inert_json(text: str) -> str:
    """Write unprintable characters and CI commands as JSON escapes, which leaves the value as it is."""
    if not text.isascii() or "\x7f" in text:
        text = re.sub(f"[{_UNPRINTABLE}]", lambda match: json.dumps(match[0])[1:-1].replace("\x7f", r"\u007f"), text)
    return (re.sub(r"#(#(?:vso)?\[)", r"\\u0023\1", text) if "##" in text else text) + "\n"


def spreadsheet_cell(text: str) -> str:
    """Return a cell's text, quoted if a spreadsheet would take it for a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
