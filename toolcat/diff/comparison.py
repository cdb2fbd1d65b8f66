"""What changed between two versions of a project's catalogs: tools, instructions, tokens and findings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from toolcat.diff.breaking import TOOL_REMOVED, Break, breaking_changes
from toolcat.diff.findings import old_findings
from toolcat.diff.growth import Size
from toolcat.diff.instructions import InstructionsChange, instruction_changes, instruction_tokens, status_of
from toolcat.diff.matching import match_tools, server_successors, what_changed
from toolcat.linting.baseline import beyond
from toolcat.linting.findings import with_unique_fingerprints
from toolcat.linting.running import lint
from toolcat.linting.settings import LintSettings
from toolcat.model import Catalog, Finding, SourceText, Tool
from toolcat.tokens.counting import count_tokens
from toolcat.tokens.tokenizer import Tokenizer


class ToolChange(NamedTuple):
    """A tool that was added, removed or changed. The side that lacks it has an empty size."""

    id: str
    catalog: str
    old: Size
    new: Size
    changes: tuple[str, ...] = ()
    breaks: tuple[Break, ...] = ()

    @property
    def status(self) -> str:
        return status_of(bool(self.old.tools), bool(self.new.tools))

    @property
    def growth(self) -> int:
        return self.new.full - self.old.full


class CatalogSizes(NamedTuple):
    name: str
    old: Size
    new: Size


@dataclass
class Comparison:
    encoding: str
    catalogs: list[CatalogSizes] = field(default_factory=list)
    tools: list[ToolChange] = field(default_factory=list)
    """Largest change first."""
    instructions: list[InstructionsChange] = field(default_factory=list)
    new_findings: list[Finding] = field(default_factory=list)
    fixed_findings: list[Finding] = field(default_factory=list)
    old_sources: dict[str, SourceText] = field(default_factory=dict)
    new_sources: dict[str, SourceText] = field(default_factory=dict)

    @property
    def old(self) -> Size:
        return _total(catalog.old for catalog in self.catalogs)

    @property
    def new(self) -> Size:
        return _total(catalog.new for catalog in self.catalogs)

    @property
    def several_catalogs(self) -> bool:
        return len(self.catalogs) > 1

    @property
    def breaking(self) -> list[tuple[ToolChange, Break]]:
        """Every change that breaks callers, in the order of the catalogs' and tools' names."""
        tools = sorted(self.tools, key=lambda change: (change.catalog, change.id))
        return [(change, each) for change in tools for each in change.breaks]


def compare(
    pairs: Sequence[tuple[Catalog, Catalog]], settings_of: Callable[[Catalog], LintSettings], tokenizer: Tokenizer
) -> Comparison:
    """Compare pairs of an old and a new catalog. Both get the new one's settings, so only changes to tools show."""
    comparison = Comparison(tokenizer.encoding)
    counts = count_tokens([tool for pair in pairs for catalog in pair for tool in catalog.tools], tokenizer)
    sizes = {tool: Size(1, summary, full) for tool, summary, full in counts.costs}
    for old, new in pairs:
        matches = match_tools(old.tools, new.tools)
        unchanged = {}
        for before, after in matches.items():
            if changes := what_changed(before, after):
                breaks = tuple(breaking_changes(before, after))
                comparison.tools.append(ToolChange(after.id, new.name, sizes[before], sizes[after], changes, breaks))
            else:
                # Reordered keys can shift a count by a token or two, which is no growth.
                sizes[before] = sizes[after]
                unchanged[before] = after
        comparison.tools += _added_and_removed(old, new, matches, sizes)
        comparison.instructions += instruction_changes(old, new, server_successors(matches), tokenizer)
        comparison.catalogs.append(CatalogSizes(new.name, _size(old, sizes, tokenizer), _size(new, sizes, tokenizer)))

        check = partial(lint, settings=settings_of(new), tokenizer=tokenizer)
        known = old_findings(old, new, matches, unchanged, check)
        found = check(new) if new.tools else []
        comparison.new_findings += beyond(found, known)
        comparison.fixed_findings += beyond(known, found)
        comparison.old_sources.update(old.sources)
        comparison.new_sources.update(new.sources)
    comparison.new_findings = with_unique_fingerprints(comparison.new_findings)
    comparison.tools.sort(key=lambda change: (-abs(change.growth), change.catalog, change.id))
    return comparison


def _added_and_removed(
    old: Catalog, new: Catalog, matches: dict[Tool, Tool], sizes: dict[Tool, Size]
) -> Iterator[ToolChange]:
    kept = set(matches.values())
    added = [tool for tool in new.tools if tool not in kept]
    for tool in added:
        yield ToolChange(tool.id, new.name, Size(), sizes[tool])
    # A tool whose name is unknown may be any of those that seem to be gone.
    knows_new_names = all(tool.knows("name") for tool in added)
    still_callable = {tool.qualified_name for tool in matches}
    for tool in old.tools:
        if tool not in matches:
            is_gone = knows_new_names and tool.knows("name") and tool.qualified_name not in still_callable
            yield ToolChange(tool.id, new.name, sizes[tool], Size(), breaks=(TOOL_REMOVED,) if is_gone else ())


def _size(catalog: Catalog, sizes: dict[Tool, Size], tokenizer: Tokenizer) -> Size:
    return _total(sizes[tool] for tool in catalog.tools)._replace(instructions=instruction_tokens(catalog, tokenizer))


def _total(sizes: Iterable[Size]) -> Size:
    return Size(*map(sum, zip(*sizes, strict=True)))
