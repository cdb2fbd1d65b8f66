"""Puts groups and lines together as an index, within a budget if there is one."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from toolcat.display.escaping import printable
from toolcat.display.wording import collapse
from toolcat.english.topics import topics
from toolcat.errors import ToolcatError
from toolcat.groups.saved import Arrangement, arrange
from toolcat.index.lines import Piece, Worth, joined, line_pieces
from toolcat.index.markdown import render_markdown
from toolcat.index.model import DETAILS, Detail, Entry, Index, Section
from toolcat.index.phrases import clipped
from toolcat.model import Catalog, Tool
from toolcat.tokens.tokenizer import Tokenizer

# A directory of summaries suits up to 200 tools; past 500, even the names cost thousands of tokens.
_MOST_TOOLS: dict[Detail, int] = {"lines": 200, "names": 500}
_MOST_GROUPS_TO_DESCRIBE = 80

Pieces = Mapping[Tool, list[Piece]]


def default_detail(tools: int) -> Detail:
    return next((detail for detail, most in _MOST_TOOLS.items() if tools <= most), "groups")


def build_index(
    catalog: Catalog,
    arrangement: Arrangement | None = None,
    *,
    detail: Detail | None = None,
    budget: int | None = None,
    tokenizer: Tokenizer | None = None,
) -> Index:
    """Without `detail`, the catalog's size chooses it; or the budget does, starting from lines."""
    arrangement = arrangement or arrange(catalog)
    if budget is None:
        detail = detail or default_detail(len(catalog.distinct_tools))
        return _assemble(arrangement, _pieces(catalog, arrangement) if detail == "lines" else {}, detail)
    counter = tokenizer or Tokenizer()

    def size(index: Index) -> int:
        return counter.count(render_markdown(index))

    for each in [detail] if detail else DETAILS:
        smallest = _assemble(arrangement, {}, each)
        if size(smallest) <= budget and each == "lines":
            return _fit_lines(_pieces(catalog, arrangement), arrangement, lambda index: size(index) <= budget)
        for index in (smallest, replace(smallest, outline=True), replace(smallest, outline=True, described=False)):
            if size(index) <= budget:
                return index
    hint = "; leave out --detail to let it say less" if detail not in (None, "groups") else ""
    raise ToolcatError(f"the index cannot fit {budget:,} tokens: the least that it can be is {size(index):,}{hint}")


def _pieces(catalog: Catalog, arrangement: Arrangement) -> Pieces:
    pieces = line_pieces(catalog, arrangement.boilerplate)
    for tool, line in arrangement.lines.items():
        pieces[tool] = [Piece(printable(collapse(line)), Worth.OWNERS)] if line.strip() else []
    return pieces


def _assemble(arrangement: Arrangement, pieces: Pieces, detail: Detail) -> Index:
    def entry(tool: Tool) -> Entry:
        return Entry(tool, joined(pieces.get(tool, [])), tool in arrangement.pinned)

    groups = arrangement.groups
    sections = tuple(Section(g.name, g.description, tuple(map(entry, g.tools)), g.parent) for g in groups)
    return Index(sections, detail, outline=detail == "groups" and len(sections) > _MOST_GROUPS_TO_DESCRIBE)


def _fit_lines(pieces: Pieces, arrangement: Arrangement, fits: Callable[[Index], bool]) -> Index:
    cuts = [cut for _, cut in sorted(_cuts(pieces), key=lambda ranked: ranked[0])]

    def after(count: int) -> Index:
        left = {tool: list(each) for tool, each in pieces.items()}
        for tool, number, text in cuts[:count]:
            left[tool][number] = left[tool][number]._replace(text=text)
        return _assemble(arrangement, {tool: [p for p in each if p.text] for tool, each in left.items()}, "lines")

    return after(bisect_left(range(len(cuts)), True, key=lambda count: fits(after(count))))


def _cuts(pieces: Pieces) -> Iterator[tuple[tuple[int, float, str], tuple[Tool, int, str]]]:
    """Each way to say less, ranked: closing clauses go first, then sentences by what they add to the name per word."""
    for tool, each in pieces.items():
        in_name = set(topics(tool.name))
        for number, (text, worth) in enumerate(each):
            short = clipped(text, 1) if worth <= Worth.PURPOSE else text
            if short != text:
                yield (0, -len(text), tool.id), (tool, number, short)
            news = len(set(topics(short)) - in_name) / (short.count(" ") + 1)
            yield (worth, news, tool.id), (tool, number, "")
