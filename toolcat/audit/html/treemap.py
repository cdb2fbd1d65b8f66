"""Full tokens as nested rectangles: servers, their groups, their tools."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolcat.audit.html.markup import text
from toolcat.display.terminal import share
from toolcat.display.wording import plural
from toolcat.model import Json

HUES = 8
_SMALLEST_SHARE = {"server": 0.001, "group": 0.002, "tool": 0.0006}
"""Anything smaller would be a speck, and is merged with its like. This also bounds the size of the map."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


def squarify(sizes: Sequence[float], width: float, height: float) -> Iterator[Box]:
    """Tiles a rectangle in proportion to positive sizes, largest first (Bruls, Huizing and van Wijk, 2000)."""
    scale = width * height / (sum(sizes) or 1)
    areas = [size * scale for size in sizes]
    left = top = 0.0
    while areas:
        side, count = min(width, height), 1
        while count < len(areas) and _worst_ratio(areas[: count + 1], side) <= _worst_ratio(areas[:count], side):
            count += 1
        row, areas = areas[:count], areas[count:]
        depth, along, upright = sum(row) / side, 0.0, width >= height
        for area in row:
            length = area / depth
            yield Box(left, top + along, depth, length) if upright else Box(left + along, top, length, depth)
            along += length
        if upright:
            left, width = left + depth, width - depth
        else:
            top, height = top + depth, height - depth


def _worst_ratio(row: Sequence[float], side: float) -> float:
    square = (sum(row) / side) ** 2
    return max(max(row) / square, square / min(row))


class Treemap:
    """The markup, and the style rules that place it: one layout for a wide page and one for a phone."""

    def __init__(self, audit: Json) -> None:
        self._total = audit["totals"]["full"]
        self._wide: list[str] = []
        self._narrow: list[str] = []
        levels = ["server", "group", "tool"] if len(audit["servers"]) > 1 else ["group", "tool"]
        tiles = self._tiles(audit["tools"], levels, Box(0, 0, 1100, 440), Box(0, 0, 340, 520), outermost=True)
        label = f"Full tokens by {', '.join(levels)}. The table of tools has the same figures."
        self.html = f'<div class="treemap by-{levels[0]}" role="img" aria-label="{label}">{tiles}</div>'
        self.css = f"{''.join(self._wide)}@media screen and (max-width:640px){{{''.join(self._narrow)}}}"

    def _tiles(self, tools: list[Json], levels: list[str], wide: Box, narrow: Box, *, outermost: bool = False) -> str:
        level = levels[0]
        parts, specks = self._parts(tools, level)
        if specks:
            parts.append((f"{len(specks):,} smaller {level}s", [tool for speck in specks for tool in speck]))
        sizes = [_tokens(members) for _, members in parts]
        boxes = zip(squarify(sizes, wide.width, wide.height), squarify(sizes, narrow.width, narrow.height), strict=True)
        prefix = _shared_word([name for name, _ in parts[: len(parts) - bool(specks)]]) if level == "group" else ""
        tiles = []
        for rank, ((name, members), size, (in_wide, in_narrow)) in enumerate(zip(parts, sizes, boxes, strict=True)):
            anchor, is_merged = f"m{len(self._wide)}", bool(specks) and rank == len(parts) - 1
            self._wide.append(_placed(anchor, in_wide, wide))
            self._narrow.append(_placed(anchor, in_narrow, narrow))
            hue = f" hue{rank % HUES}" if outermost and not is_merged else ""
            about = f"{text(name)}: {plural(size, 'token')}, {text(share(size, self._total))}"
            label = f"<span><b>{_label(name, prefix)}</b> <i>{size:,}</i></span>"
            if is_merged:
                tiles.append(f'<div id="{anchor}" class="tile merged" title="{about}">{label}</div>')
            elif level == "tool":
                tiles.append(f'<div id="{anchor}" class="tile" title="{about}" data-by="tool">{label}</div>')
            else:
                inner = self._tiles(members, levels[1:], in_wide, in_narrow)
                tiles.append(
                    f'<div id="{anchor}" class="frame {level}{hue}" title="{about}" data-by="{level}">'
                    f"{label}<div>{inner}</div></div>"
                )
        return "".join(tiles)

    def _parts(self, tools: list[Json], level: str) -> tuple[list[tuple[str, list[Json]]], list[list[Json]]]:
        """Those large enough to draw, largest first, and the rest."""
        by_name = defaultdict(list)
        for tool in tools:
            by_name[tool["id" if level == "tool" else level]].append(tool)
        parts = sorted(by_name.items(), key=lambda part: (-_tokens(part[1]), part[0]))
        drawn = sum(_tokens(members) >= _SMALLEST_SHARE[level] * self._total for _, members in parts)
        drawn += drawn == len(parts) - 1
        return parts[:drawn], [members for _, members in parts[drawn:]]


def _shared_word(names: list[str]) -> str:
    """A server's groups often all start with its name, which would fill a short label."""
    first = f"{names[0].partition(' ')[0]} " if len(names) > 1 else ""
    return first if all(name.startswith(first) for name in names) else ""


def _label(name: str, prefix: str) -> str:
    """Reads back as the whole name, and can wrap between the words of an identifier."""
    hidden = f"<span hidden>{text(prefix)}</span>" if prefix and name.startswith(prefix) else ""
    return hidden + "<wbr>".join(map(text, re.split(r"(?<=[_/.])|(?<=[a-z])(?=[A-Z])", name.removeprefix(prefix))))


def _tokens(tools: list[Json]) -> int:
    return sum(tool["full"] for tool in tools) or 1


def _placed(anchor: str, box: Box, parent: Box) -> str:
    wholes = (parent.width, parent.height) * 2
    sides = (f"{side}:{100 * part / whole:.2f}%" for side, part, whole in zip(Box._fields, box, wholes, strict=True))
    return f"#{anchor}{{{';'.join(sides)}}}"
