"""Lays out full tokens as nested rectangles: servers, their groups, their tools."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from toolcat.model import Json

_HUES = 8
_SMALLEST_SHARE = {"server": 0.001, "group": 0.002, "tool": 0.0006}
"""Anything smaller would be a speck, and is merged with its like. This also bounds the size of the map."""


_WORD_BREAK = re.compile(r"(?<=[_/.])|(?<=[a-z])(?=[A-Z])")


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


_WIDE_PAGE = Box(0, 0, 1100, 440)
_PHONE = Box(0, 0, 340, 520)


class Tile(NamedTuple):
    """A server, a group, a tool, or several of one level that are too small to draw apart."""

    anchor: str
    level: str
    name: str
    tokens: int
    hue: int
    hidden_prefix: str
    """The start of the name that its neighbours share, which the label leaves out."""
    is_merged: bool
    inner: list["Tile"]

    @property
    def words(self) -> list[str]:
        """The label, cut where it may wrap."""
        return _WORD_BREAK.split(self.name.removeprefix(self.hidden_prefix))


class LegendKey(NamedTuple):
    server: Json
    hue: int


class Treemap(NamedTuple):
    levels: list[str]
    tiles: list[Tile]
    legend: list[LegendKey]
    css: str
    """The rules that place the tiles: one layout for a wide page, and one for a phone."""


def draw_treemap(audit: Json) -> Treemap:
    servers = sorted(audit["servers"], key=lambda server: (-server["full"], server["name"]))
    levels = ["server", "group", "tool"] if len(servers) > 1 else ["group", "tool"]
    tiles = _tiles(audit["tools"], levels, audit["totals"]["full"], (f"m{number}" for number in count()))
    wide, narrow = "".join(_placements(tiles, _WIDE_PAGE)), "".join(_placements(tiles, _PHONE))
    legend = [LegendKey(server, rank % _HUES) for rank, server in enumerate(servers)]
    return Treemap(levels, tiles, legend, f"{wide}@media screen and (max-width:640px){{{narrow}}}")


def _tiles(tools: list[Json], levels: list[str], total: int, anchors: Iterator[str]) -> list[Tile]:
    """Return the tiles of the first level, largest first, each holding those of the levels below."""
    level, *lower_levels = levels
    by_name = defaultdict(list)
    for tool in tools:
        by_name[tool["id" if level == "tool" else level]].append(tool)
    sizes = {name: _tokens(members) for name, members in by_name.items()}
    names = sorted(by_name, key=lambda name: (-sizes[name], name))
    specks = [name for name in names if sizes[name] < _SMALLEST_SHARE[level] * total]
    if len(specks) == 1:
        # Merging a lone speck would only take away its name.
        specks = []
    drawn = names[: len(names) - len(specks)]
    prefix = _shared_word(drawn) if level == "group" else ""
    tiles = []
    for rank, name in enumerate(drawn):
        anchor = next(anchors)
        inner = _tiles(by_name[name], lower_levels, total, anchors) if lower_levels else []
        tiles.append(Tile(anchor, level, name, sizes[name], rank % _HUES, prefix, is_merged=False, inner=inner))
    if specks:
        name, tokens = f"{len(specks):,} smaller {level}s", sum(sizes[speck] for speck in specks)
        tiles.append(Tile(next(anchors), level, name, tokens, hue=0, hidden_prefix="", is_merged=True, inner=[]))
    return tiles


def _tokens(tools: list[Json]) -> int:
    """Return the tools' full tokens, and at least one, since a tile needs an area."""
    return sum(tool["full"] for tool in tools) or 1


def _shared_word(names: list[str]) -> str:
    """Return the first word of all the names, if they share it. A server's groups often start with its name."""
    first = f"{names[0].partition(' ')[0]} " if len(names) > 1 else ""
    return first if all(name.startswith(first) for name in names) else ""


def _placements(tiles: list[Tile], parent: Box) -> Iterator[str]:
    """Yield a style rule for each tile and those inside it, in percentages of its parent."""
    boxes = squarify([tile.tokens for tile in tiles], parent.width, parent.height)
    for tile, box in zip(tiles, boxes, strict=True):
        left, width = 100 * box.left / parent.width, 100 * box.width / parent.width
        top, height = 100 * box.top / parent.height, 100 * box.height / parent.height
        yield f"#{tile.anchor}{{left:{left:.2f}%;top:{top:.2f}%;width:{width:.2f}%;height:{height:.2f}%}}"
        yield from _placements(tile.inner, box)


def squarify(sizes: Sequence[float], width: float, height: float) -> Iterator[Box]:
    """Tile a rectangle in proportion to positive sizes, largest first (Bruls, Huizing and van Wijk, 2000)."""
    scale = width * height / (sum(sizes) or 1)
    areas = [size * scale for size in sizes]
    left = top = 0.0
    while areas:
        # A row runs along the shorter side, and takes tiles for as long as that makes them squarer.
        side = min(width, height)
        taken = 1
        while taken < len(areas) and _worst_ratio(areas[: taken + 1], side) <= _worst_ratio(areas[:taken], side):
            taken += 1
        row, areas = areas[:taken], areas[taken:]
        depth = sum(row) / side
        is_upright = width >= height
        along = 0.0
        for area in row:
            length = area / depth
            yield Box(left, top + along, depth, length) if is_upright else Box(left + along, top, length, depth)
            along += length
        if is_upright:
            left, width = left + depth, width - depth
        else:
            top, height = top + depth, height - depth


def _worst_ratio(row: Sequence[float], side: float) -> float:
    """Return the ratio of the long side to the short one, for the least square tile of a row."""
    square = (sum(row) / side) ** 2
    return max(max(row) / square, square / min(row))
