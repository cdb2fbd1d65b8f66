"""Says of each tool why it costs what it does, what to change, and where. The audit's JSON does not hold this."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from toolcat.audit.actions import Invocation
from toolcat.audit.html.breakdown import Part, break_down
from toolcat.audit.html.savings import Saving, is_curable, measure_savings, narrowed
from toolcat.audit.measuring import Audit
from toolcat.documents.positions import Regions, find_regions
from toolcat.linting.remedies import remedy
from toolcat.model import Finding, Keys, Location, Member, Paste, Safety, Severity, Tool
from toolcat.tokens.tokenizer import Tokenizer

MOST_IN_FULL = 2000
"""The cheaper tools get their parts, findings and place without remedies, which keeps a huge page within bounds."""
_MOST_FAULTS = 12
_MOST_STATEMENTS = 3


class Place(NamedTuple):
    path: str
    line: int


class PlacedPart(NamedTuple):
    part: Part
    place: Place | None


class Fault(NamedTuple):
    """One tool's share of a finding."""

    rule: str
    severity: str
    statements: list[tuple[str, Place]]
    unlisted: int
    """How many more statements there are."""
    help: str
    command: str = ""
    paste: Paste | None = None


class Explanation(NamedTuple):
    place: Place
    parts: list[PlacedPart]
    faults: list[Fault]
    """Gravest first."""
    unlisted_faults: int
    savings: list[Saving]
    drop: Paste | None
    is_exact: bool
    is_brief: bool


def explain_tools(audit: Audit, invocation: Invocation) -> list[Explanation]:
    """Return an explanation for each tool, in the order of the audit's counts."""
    tokenizer, costs = audit.tokenizer, audit.counts.costs
    # A `keep` would list all the other tools.
    paster = invocation.paster and replace(invocation.paster, may_keep=False)
    invocation = invocation._replace(paster=paster)
    parts = dict(zip((cost.tool for cost in costs), break_down(costs, tokenizer), strict=True))
    savings = measure_savings(audit, costs[:MOST_IN_FULL], invocation)
    shares = _shares_of_findings(audit)
    regions = find_regions(audit.catalog.sources, _locations(parts, audit.findings))

    def place(tool: Tool, keys: Keys) -> Place:
        return _place(tool.locate_for_owner(*keys), regions)

    def explain(tool: Tool, is_brief: bool) -> Explanation:
        findings = shares[tool][:_MOST_FAULTS]
        faults = [_fault(finding, tool, regions) for finding in findings]
        if not is_brief:
            own = narrowed(invocation, audit.catalog, tool)
            faults = [_with_remedy(*pair, tool, own, tokenizer) for pair in zip(faults, findings, strict=True)]
        may_drop = not is_brief and is_curable(tool) and len(costs) > 1
        return Explanation(
            place(tool, ("name",)),
            [PlacedPart(part, place(tool, part.keys) if part.keys else None) for part in parts[tool]],
            faults,
            len(shares[tool]) - len(faults),
            savings.get(tool, []),
            paster.dropping([tool], "If your agent can do without the tool") if paster and may_drop else None,
            tool.is_exact,
            is_brief,
        )

    return [explain(cost.tool, rank >= MOST_IN_FULL) for rank, cost in enumerate(costs)]


def _locations(parts: dict[Tool, list[Part]], findings: Sequence[Finding]) -> Iterator[Location]:
    for tool, each in parts.items():
        yield tool.locate_for_owner("name")
        yield from (tool.locate_for_owner(*part.keys) for part in each if part.keys)
    yield from (member.location for finding in findings for member in finding.members)


def _place(location: Location, regions: Regions) -> Place:
    return Place(location.path, regions[location].line)


def _shares_of_findings(audit: Audit) -> dict[Tool, list[Finding]]:
    """Return each tool's findings, gravest first. A fault that tools merely share keeps only that tool's members."""
    shares: dict[Tool, list[Finding]] = defaultdict(list)
    for finding in sorted(audit.findings, key=lambda each: (-each.severity.rank, each.rule)):
        members: dict[Tool, list[Member]] = defaultdict(list)
        for member in finding.members:
            if member.part:
                members[member.part.tool].append(member)
        for tool, own in members.items():
            shares[tool].append(finding if finding.is_cluster else replace(finding, members=tuple(own)))
    return shares


def _fault(finding: Finding, tool: Tool, regions: Regions) -> Fault:
    own = [member for member in finding.members if member.part and member.part.tool is tool]
    statements = [
        (
            finding.message if finding.is_cluster else member.detail or finding.statement,
            _place(member.location, regions),
        )
        for member in own
    ]
    shown = statements[:_MOST_STATEMENTS]
    return Fault(finding.rule, finding.severity.value, shown, len(statements) - len(shown), finding.help)


def _with_remedy(fault: Fault, finding: Finding, tool: Tool, invocation: Invocation, tokenizer: Tokenizer) -> Fault:
    """Add the lines of `[curate]` that clear someone else's fault, or the command that mends one's own."""
    if finding.severity is Severity.NOTE:
        return fault
    if tool.is_snapshot_only and invocation.paster:
        return fault._replace(paste=remedy(finding, lambda each: each is tool, invocation.paster, tokenizer))
    if finding.fix:
        flags = ["--fix", "--unsafe-fixes"] if finding.fix is Safety.UNSAFE else ["--fix"]
        return fault._replace(
            command=invocation.command("check", "--select", finding.rule, *flags, *invocation.targets)
        )
    return fault
