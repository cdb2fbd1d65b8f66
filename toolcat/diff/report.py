"""A comparison as text, as JSON, and as Markdown for a pull request."""

from collections import Counter
from collections.abc import Mapping, Sequence

from toolcat.diff.comparison import Comparison, Overrun, ToolChange
from toolcat.display import markdown
from toolcat.display.escaping import printable
from toolcat.display.terminal import bold, dim, in_colour, table, wrap
from toolcat.display.wording import listing, plural, shorten
from toolcat.documents.positions import Positions
from toolcat.linting.reporters.findings import CheckResult, finding_json, finding_text, shown_findings
from toolcat.linting.reporters.services import gravest_first
from toolcat.model import Finding, Json, Severity, SourceText

_STATUSES = ("added", "removed", "changed")
_MOST_ROWS = 30
_MOST_OVERRUNS = 5
_MOST_TABLE_BYTES = 18_000
"""Three tables of this size fit in a GitHub comment, which holds 65,536 characters."""


def diff_json(comparison: Comparison, overruns: Sequence[Overrun]) -> Json:
    def tokens(change: ToolChange | Comparison) -> Json:
        old, new = change.old._asdict(), change.new._asdict()
        keys = ("summary", "full") if isinstance(change, ToolChange) else tuple(old)
        sides = {"old": old, "new": new, "change": {key: new[key] - old[key] for key in keys}}
        return {side: {key: counts[key] for key in keys} for side, counts in sides.items()}

    def tool(change: ToolChange) -> Json:
        catalog = {"catalog": change.catalog} if comparison.several_catalogs else {}
        return {"id": change.id, **catalog, **({"changes": change.changes} if change.changes else {}), **tokens(change)}

    def findings(listed: Sequence[Finding], sources: Mapping[str, SourceText]) -> Json:
        placed, positions = _placed(listed, sources, show_notes=True)
        return [finding_json(finding, positions) for finding in placed]

    return {
        "format_version": 1,
        "encoding": comparison.encoding,
        "totals": tokens(comparison),
        "tools": {status: [tool(each) for each in comparison.tools if each.status == status] for status in _STATUSES},
        "findings": {
            "new": findings(comparison.new_findings, comparison.new_sources),
            "fixed": findings(comparison.fixed_findings, comparison.old_sources),
        },
        "overruns": [overrun._asdict() for overrun in overruns],
    }


def diff_text(comparison: Comparison, overruns: Sequence[Overrun], *, show_notes: bool) -> str:
    if _is_unchanged(comparison):
        return _unchanged(comparison) + "\n"
    blocks = []
    if comparison.tools:
        rows = [(each.status, *_growth(each), _name(each, comparison)) for each in comparison.tools]
        blocks.append(table(["Change", "Full", "Summary", "Tool"], rows, "lrrl"))
    changed = [each for each in comparison.tools if each.changes]
    if changed:
        lines = [wrap(f"{_name(each, comparison)}: {_changes(each, 12)}", "    ", first="  ") for each in changed]
        blocks.append("\n".join([bold("What changed"), *lines]))
    new, positions = _placed(comparison.new_findings, comparison.new_sources, show_notes)
    if new:
        blocks += [bold("New findings"), *(finding_text(finding, positions) for finding in new)]
    fixed, _ = _placed(comparison.fixed_findings, comparison.old_sources, show_notes)
    if fixed:
        lines = [f"  {dim(f'{each.severity}[{each.rule}]')} {printable(each.message)}" for each in fixed]
        blocks.append("\n".join([bold("Fixed findings"), *lines]))
    blocks.append(table(["", "Old", "New", "Change"], _totals(comparison), "lrrr"))
    verdict = _tally(comparison, show_notes)
    for overrun in overruns:
        verdict += "\n" + in_colour(printable(over_limit(overrun)), Severity.ERROR)
    return "\n\n".join([*blocks, verdict]) + "\n"


def diff_markdown(comparison: Comparison, overruns: Sequence[Overrun], *, show_notes: bool) -> str:
    blocks = ["### Tool catalog changes"]
    if _is_unchanged(comparison):
        return f"{blocks[0]}\n\n{_unchanged(comparison)}\n"
    blocks += [f"**{markdown.prose(over_limit(overrun))}**" for overrun in overruns[:_MOST_OVERRUNS]]
    blocks += [
        _tally(comparison, show_notes),
        markdown.table(["", "Old", "New", "Change"], _totals(comparison), "lrrr"),
    ]
    tools = [
        [markdown.code(_name(each, comparison)), each.status, *_growth(each), markdown.prose(_changes(each))]
        for each in comparison.tools[:_MOST_ROWS]
    ]
    headers = ["Tool", "Change", "Full", "Summary", "What changed"]
    blocks += _section("Tools", headers, tools, "llrrl", len(comparison.tools))
    new, positions = _placed(comparison.new_findings, comparison.new_sources, show_notes)
    rows = [[*_finding_cells(each), _where(each, positions)] for each in new[:_MOST_ROWS]]
    blocks += _section("New findings", ["Severity", "Rule", "Finding", "Where"], rows, "llll", len(new))
    fixed, _ = _placed(comparison.fixed_findings, comparison.old_sources, show_notes)
    rows = [_finding_cells(each) for each in fixed[:_MOST_ROWS]]
    blocks += _section("Fixed findings", ["Severity", "Rule", "Finding"], rows, "lll", len(fixed))
    return "\n\n".join(blocks) + "\n"


def _section(title: str, headers: list[str], rows: list[list[str]], align: str, total: int) -> list[str]:
    if not rows:
        return []
    while len((shown := markdown.table(headers, rows, align)).encode()) > _MOST_TABLE_BYTES:
        rows = rows[:-1]
    more = [f"And {total - len(rows):,} more, which `toolcat diff` lists."] if total > len(rows) else []
    return [f"#### {title}", shown, *more]


def _finding_cells(finding: Finding) -> list[str]:
    return [finding.severity.value, markdown.code(finding.rule), markdown.prose(shorten(finding.message, 300))]


def _where(finding: Finding, positions: Positions) -> str:
    places = dict.fromkeys(f"{shorten(at.path, 200)}:{positions[at][0]}" for at in finding.locations)
    return listing(map(markdown.code, places), most=3)


def _placed(
    findings: Sequence[Finding], sources: Mapping[str, SourceText], show_notes: bool
) -> tuple[list[Finding], Positions]:
    shown = shown_findings(findings, show_notes)
    return gravest_first(CheckResult(0, shown, sources), shown)


def _name(change: ToolChange, comparison: Comparison) -> str:
    catalog = f" ({shorten(change.catalog, 40)})" if comparison.several_catalogs else ""
    return shorten(change.id, 100) + catalog


def _changes(change: ToolChange, most: int = 4) -> str:
    return listing((shorten(each, 100) for each in change.changes), most)


def _signed(number: int) -> str:
    return f"{number:+,}" if number else "0"


def _growth(change: ToolChange) -> tuple[str, str]:
    return _signed(change.growth), _signed(change.new.summary - change.old.summary)


def _difference(old: int, new: int) -> str:
    return _signed(new - old) + (f" ({(new - old) / old:+.1%})" if old and new != old else "")


def _totals(comparison: Comparison) -> list[tuple[str, int, int, str]]:
    sides = zip(("Tools", "Summary tokens", "Full tokens"), comparison.old, comparison.new, strict=True)
    return [(label, old, new, _difference(old, new)) for label, old, new in sides]


def _is_unchanged(comparison: Comparison) -> bool:
    return not (comparison.tools or comparison.new_findings or comparison.fixed_findings)


def _unchanged(comparison: Comparison) -> str:
    return f"No change: {plural(comparison.new.tools, 'tool')}, {comparison.new.full:,} tokens in full."


def _tally(comparison: Comparison, show_notes: bool) -> str:
    statuses = Counter(change.status for change in comparison.tools)
    tools = ", ".join(f"{statuses[status]:,} {status}" for status in _STATUSES if statuses[status])
    sides = comparison.new_findings, comparison.fixed_findings
    new, fixed = (sum(each.severity is Severity.NOTE and not show_notes for each in side) for side in sides)
    text = f"Tools: {tools or 'no change'}. Findings: {len(sides[0]) - new:,} new, {len(sides[1]) - fixed:,} fixed."
    return text + (f" Notes: {new:,} new, {fixed:,} fixed (show with --notes)." if new or fixed else "")


def over_limit(overrun: Overrun) -> str:
    growth = _difference(overrun.old, overrun.new).removeprefix("+")
    of = f" of `{shorten(overrun.catalog, 60)}`" if overrun.catalog else ""
    return f"Full tokens{of} grew by {growth}, past the limit of {overrun.limit}."
