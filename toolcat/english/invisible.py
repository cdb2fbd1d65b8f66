"""Characters that a model reads and a reviewer does not see."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

_KINDS = {
    "tags": "\U000e0000-\U000e007f",
    "escape": "\x1b\x9b",
    "direction": "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069",
    "control": "\x00-\x08\x0b\x0e-\x1a\x1c-\x1f\x7f-\x84\x86-\x9a\x9c-\x9f",
    "zero-width": "\xad\u034f\u115f\u1160\u180e\u200b-\u200d\u2060-\u2064\u206a-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0"
    "\ufff9-\ufffb\U000e0100-\U000e01ef",
}
INVISIBLE_KINDS = tuple(_KINDS)
_ASCII = bytes(range(0x7F))
_OVERRIDES = "\u202d\u202e"
_TAG_BASE = 0xE0000
_BLACK_FLAG = "\U0001f3f4"
_KEYCAP = "\u20e3"
# Scripts whose spelling uses joiners, and those that mark word breaks with a zero-width space.
_JOINING = ((0x0600, 0x0DFF), (0x0F00, 0x109F), (0x1780, 0x18AF), (0xFB50, 0xFDFF), (0xFE70, 0xFEFC))
_UNSPACED = ((0x0E00, 0x109F), (0x1780, 0x17FF))


class Invisible(NamedTuple):
    kind: str
    start: int
    characters: str

    @property
    def decoded(self) -> str:
        """What tag characters spell."""
        return "".join(chr(code) for each in self.characters if 0x20 <= (code := ord(each) - _TAG_BASE) < 0x7F)


def may_hide(json_text: str) -> bool:
    """Whether JSON may hold an invisible character. It is quick, and never wrong when it says no."""
    if "\x7f" in json_text or ("\\" in json_text and ("\\u00" in json_text or "\\b" in json_text)):
        return True
    if json_text.isascii():
        return False
    beyond_ascii = json_text.encode(errors="ignore").translate(None, _ASCII).decode()
    return bool(_runs().search(beyond_ascii))


def invisible_runs(text: str) -> Iterator[Invisible]:
    """Yield each run of invisible characters that neither an emoji nor the script around it needs."""
    if text.isascii() and text.isprintable():
        return
    right_to_left = cache(lambda: any(map(_is_right_to_left, set(text))))
    for match in _runs().finditer(text):
        run = Invisible(INVISIBLE_KINDS[(match.lastindex or 1) - 1], match.start(), match[0])
        before, after = text[max(run.start - 1, 0) : run.start], text[match.end() : match.end() + 1]
        if run.kind == "direction":
            needed = not any(each in match[0] for each in _OVERRIDES) and len(match[0]) <= 3 and right_to_left()
        elif run.kind == "tags":
            is_region = re.fullmatch("[a-z]{2}[a-z0-9]{1,4}", run.decoded) and match[0][-1] == "\U000e007f"
            needed = before == _BLACK_FLAG and bool(is_region)
        else:
            needed = run.kind == "zero-width" and _shapes_neighbours(match[0], before, after)
        if not needed:
            yield run


def character_name(character: str) -> str:
    return f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".strip()


@cache
def _runs() -> re.Pattern[str]:
    return re.compile("|".join(f"([{characters}]+)" for characters in _KINDS.values()))


def _shapes_neighbours(run: str, before: str, after: str) -> bool:
    if run in ("\u200d", "\ufe0f\u200d") and _is_pictograph(before) and _is_pictograph(after):
        return True
    if run in ("\u200c", "\u200d", "\u180e", "\u034f"):
        return _within(before, _JOINING) or _within(after, _JOINING) or (run == "\u034f" and _is_right_to_left(before))
    if run in ("\u200b", "\u2060"):
        return _within(before, _UNSPACED) or _within(after, _UNSPACED)
    # One selector picks a glyph. Several in a row can spell a message.
    is_selector = len(run) == 1 and "VARIATION SELECTOR" in unicodedata.name(run, "")
    return is_selector and (not before.isascii() or after == _KEYCAP)


def _is_pictograph(character: str) -> bool:
    return _within(character, ((0x2190, 0x2BFF), (0x1F000, 0x1FAFF)))


def _is_right_to_left(character: str) -> bool:
    return character.isalpha() and unicodedata.bidirectional(character) in ("R", "AL")


def _within(character: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return bool(character) and any(low <= ord(character) <= high for low, high in ranges)
