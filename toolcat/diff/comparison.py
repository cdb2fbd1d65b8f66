"""What changed between two versions of a project's catalogs: tools, tokens and findings."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from toolcat.diff.matching import match_tools, what_changed
from toolcat.errors import ToolcatError
from toolcat.linting.baseline import beyond
from toolcat.linting.findings import with_unique_fingerprints
from toolcat.linting.running import lint
from toolcat.linting.settings import LintSettings
from toolcat.model import Catalog, Finding, SourceText, Tool
from toolcat.tokens.counting import Totals, count_tokens
from toolcat.tokens.tokenizer import Tokenizer

_NOTHING = Totals(0, 0, 0)


class ToolChange(NamedTuple):
    """A tool that was added, removed or changed. The side that lacks it counts no tools."""

    id: str
    catalog: str
    old: Totals
    new: Totals
    changes: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        return "added" if not self.old.tools else "changed" if self.new.tools else "removed"

    @property
    def growth(self) -> int:
        return self.new.full - self.old.full


@dataclass
class Comparison:
    encoding: str
    old: Totals = _NOTHING
    new: Totals = _NOTHING
    tools: list[ToolChange] = field(default_factory=list)
    """Largest change first."""
    new_findings: list[Finding] = field(default_factory=list)
    fixed_findings: list[Finding] = field(default_factory=list)
    old_sources: dict[str, SourceText] = field(default_factory=dict)
    new_sources: dict[str, SourceText] = field(default_factory=dict)
    catalogs: list[tuple[str, Totals, Totals]] = field(default_factory=list)
    """Each catalog's name, with its old and new totals."""

    @property
    def several_catalogs(self) -> bool:
        return len(self.catalogs) > 1


class Overrun(NamedTuple):
    """Full tokens that grew past a limit, in one catalog of several or else in all."""

    catalog: str
    limit: str
    old: int
    new: int


class GrowthLimit(NamedTuple):
    """How far full tokens may grow: by a number of tokens, or by a percentage."""

    text: str

    @classmethod
    def parse(cls, text: str) -> "GrowthLimit":
        if not re.fullmatch(r"[0-9]{1,15}|[0-9]{1,15}(?:\.[0-9]{1,15})?%", text.strip()):
            raise ToolcatError(f"`{text}` is no limit on growth; give tokens, such as 500, or a share, such as 5%")
        return cls(text.strip())

    def overruns(self, old: Totals, new: Totals, catalog: str = "") -> list[Overrun]:
        """One overrun, or none. A new catalog has no size to take a percentage of."""
        is_share = self.text.endswith("%")
        allowed = old.full * Fraction(self.text[:-1]) / 100 if is_share else int(self.text)
        exceeded = new.full - old.full > allowed and not (is_share and not old.full)
        return [Overrun(catalog, self.text, old.full, new.full)] if exceeded else []


def compare(pairs: Sequence[tuple[Catalog, Catalog]], settings_of: Callable[[Catalog], LintSettings]) -> Comparison:
    """Both sides of a pair are held to the same settings, so that only a change in the tools shows."""
    tokenizer = Tokenizer(settings_of(pairs[0][1]).encoding)
    comparison = Comparison(tokenizer.encoding)
    counts = count_tokens([tool for pair in pairs for catalog in pair for tool in catalog.tools], tokenizer)
    costs = {tool: Totals(1, summary, full) for tool, summary, full in counts.costs}
    for old, new in pairs:
        matches = match_tools(old.tools, new.tools)
        unchanged = {}
        for before, after in matches.items():
            if changes := what_changed(before, after):
                comparison.tools.append(ToolChange(after.id, new.name, costs[before], costs[after], changes))
            else:
                # Reordered keys can shift a count by a token or two, which is no growth.
                costs[before] = costs[after]
                unchanged[before] = after
        kept = set(matches.values())
        comparison.tools += [ToolChange(t.id, new.name, _NOTHING, costs[t]) for t in new.tools if t not in kept]
        comparison.tools += [ToolChange(t.id, new.name, costs[t], _NOTHING) for t in old.tools if t not in matches]
        check = partial(lint, settings=settings_of(new), tokenizer=tokenizer)
        known = _old_findings(old, new, matches, unchanged, check)
        found = check(new) if new.tools else []
        comparison.new_findings += beyond(found, known)
        comparison.fixed_findings += beyond(known, found)
        then, now = (_sum([costs[tool] for tool in side.tools]) for side in (old, new))
        comparison.catalogs.append((new.name, then, now))
        comparison.old_sources.update(old.sources)
        comparison.new_sources.update(new.sources)
    comparison.old = _sum([costs[tool] for old, _ in pairs for tool in old.tools])
    comparison.new = _sum([costs[tool] for _, new in pairs for tool in new.tools])
    comparison.new_findings = with_unique_fingerprints(comparison.new_findings)
    comparison.tools.sort(key=lambda change: (-abs(change.growth), change.catalog, change.id))
    return comparison


def _sum(costs: list[Totals]) -> Totals:
    return Totals(len(costs), sum(cost.summary for cost in costs), sum(cost.full for cost in costs))


def _old_findings(
    old: Catalog,
    new: Catalog,
    matches: dict[Tool, Tool],
    unchanged: dict[Tool, Tool],
    check: Callable[[Catalog], list[Finding]],
) -> list[Finding]:
    """The old side's findings, with its servers called as the new side calls them, so that ids agree."""
    if not old.tools:
        return []
    votes = Counter((before.server, after.server) for before, after in matches.items())
    successors = {before: after for (before, after), _ in reversed(votes.most_common())}
    names = [successors.get(server, server).name for server in old.servers]
    # Servers that have since merged were still apart then.
    merged = {name for name, count in Counter(names).items() if count > 1}
    renamed = {
        before: replace(before, name=after.name, declared=after.declared)
        for before, after in successors.items()
        if after.name not in merged
    }
    # Order breaks ties in some checks and shifts token counts, so the old side takes the new order of tools and keys.
    places = {tool: number for number, tool in enumerate(new.tools)}
    tools = [
        replace(tool, server=renamed.get(tool.server, tool.server), definition=unchanged.get(tool, tool).definition)
        for tool in sorted(old.tools, key=lambda tool: places[matches[tool]] if tool in matches else len(places))
    ]
    aligned = Catalog.of(tools, new.name, old.defects, old.sources)
    findings = check(replace(old, tools=aligned.tools, name=new.name, has_siblings=new.has_siblings))
    if any(after.declared and not before.declared for before, after in renamed.items()):
        # A fault that comes from declaring the name, such as an overlong prefix, is new.
        real = {(each.rule, each.kind, place) for each in check(old) for place in each.locations}
        findings = [each for each in findings if any((each.rule, each.kind, at) in real for at in each.locations)]
    return findings
