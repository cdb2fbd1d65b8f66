"""Applies edits to a file's text."""

from collections.abc import Iterable

from toolcat.model import Edit


class OverlappingEditsError(ValueError):
    """Two edits change the same characters."""


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Return the text with each edit made. Offsets refer to the text as given, and equal edits are made once."""
    parts, copied_to = [], 0
    for edit in sorted(dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end)):
        if edit.start < copied_to:
            raise OverlappingEditsError(f"two edits of {edit.path} overlap at offset {edit.start}")
        parts += [text[copied_to : edit.start], edit.text]
        copied_to = edit.end
    return "".join([*parts, text[copied_to:]])
