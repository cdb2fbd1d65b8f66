"""Works out which characters were deleted to make one text from another."""

from collections.abc import Iterator

BLANKS = " \t\r\n"
_MOST_RESUMPTIONS = 200


def align(whole: str, part: str) -> list[int] | None:
    """Return where each character of `part` stands in `whole`, in few stretches; None if it is not a subsequence."""
    latest, limit = [0] * len(part), len(whole)
    for index in reversed(range(len(part))):
        limit = latest[index] = whole.rfind(part[index], 0, limit)
        if limit < 0:
            return None
    offsets: list[int] = []
    while (index := len(offsets)) < len(part):
        after = offsets[-1] + 1 if offsets else 0
        matches = (
            (common_length(whole, start, part, index), start)
            for start in _occurrences(whole, part[index], after, latest[index])
        )
        length, start = max(matches, key=lambda match: match[0])
        back = _tidiest_slide(whole, offsets, start)
        offsets[index - back :] = range(start - back, start + length)
    if part and offsets[-1] + 1 < len(whole):
        back = _tidiest_slide(whole, offsets, len(whole))
        offsets[len(part) - back :] = range(len(whole) - back, len(whole))
    return offsets


def _occurrences(text: str, character: str, first: int, last: int) -> Iterator[int]:
    """Yield places of a character from `first` to `last`, where it is known to stand."""
    for _ in range(_MOST_RESUMPTIONS):
        first = text.find(character, first, last)
        if first < 0:
            break
        yield first
        first += 1
    yield last


def _tidiest_slide(whole: str, offsets: list[int], resumed: int) -> int:
    """Return how far back to slide the gap before `resumed`, so that it breaks the fewest words and lines.

    Deleting "Args: a. " from "Args: a. Also" can also be read as deleting "rgs: a. A".
    """
    start = offsets[-1] + 1 if offsets else 0
    slides = [0]
    while start < resumed and (back := len(slides)) <= len(offsets):
        if offsets[-back] != start - back or whole[start - back] != whole[resumed - back]:
            break
        slides.append(back)
    return max(slides, key=lambda back: _break_at(whole, start - back) + _break_at(whole, resumed - back))


def _break_at(text: str, offset: int) -> int:
    """Score a place to cut: a line's end is better than a space, which is better than the inside of a word."""
    around = text[max(offset - 1, 0) : offset + 1]
    if len(around) < 2 or "\n" in around:
        return 3
    if " " in around:
        return 2
    return 0 if around.isalnum() else 1


def common_length(one: str, start: int, other: str, other_start: int) -> int:
    """Return for how many characters two texts agree, each from its own offset."""
    length, step = 0, 1
    while step:
        piece = other[other_start + length : other_start + length + step]
        if len(piece) == step and one.startswith(piece, start + length):
            length, step = length + step, step * 2
        else:
            step //= 2
    return length
