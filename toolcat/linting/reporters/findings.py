"""The result of `check`, as text and as JSON."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from toolcat.display.escaping import printable
from toolcat.display.terminal import bold, dim, in_colour, wrap
from toolcat.display.wording import listing, plural, shorten
from toolcat.documents.positions import Positions, find_positions
from toolcat.linting.baseline import Entry
from toolcat.model import Finding, Json, Location, Member, Severity, SourceText

_MEMBERS_OF_A_HABIT = 3
_MEMBERS_OF_A_CLUSTER = 12
_FINDINGS_OF_A_HABIT = 4


@dataclass(frozen=True, eq=False, repr=False)
class CheckResult:
    tools: int
    findings: Sequence[Finding]
    sources: Mapping[str, SourceText]
    errors: Sequence[str] = ()
    """Files that could not be read, and so were not checked."""
    accepted: int | None = None
    """How many findings the baseline holds back; None without one."""
    unneeded: Sequence[Entry] = ()

    def placed(self, findings: Sequence[Finding]) -> tuple[list[Finding], Positions]:
        """Findings in reading order, with the positions of their members."""
        positions = find_positions(self.sources, (member.location for each in findings for member in each.members))

        def order(finding: Finding) -> tuple[object, ...]:
            first = finding.members[0].location
            return first.path, positions[first], finding.rule, finding.message

        return sorted(findings, key=order), positions


def findings_json(result: CheckResult) -> Json:
    findings, positions = result.placed(result.findings)
    document = {
        "format_version": 1,
        "tools": result.tools,
        "findings": [finding_json(finding, positions) for finding in findings],
    }
    if result.accepted is not None:
        document["baseline"] = {"accepted": result.accepted, "unneeded": [each._asdict() for each in result.unneeded]}
    return document | {"errors": list(result.errors)} if result.errors else document


def finding_json(finding: Finding, positions: Positions) -> Json:
    def place(location: Location) -> Json:
        line, column = positions[location]
        return {"path": location.path, "line": line, "column": column, "pointer": location.pointer}

    numbers = {location: number for number, location in enumerate(finding.locations)}

    def member_json(member: Member) -> Json:
        texts = {"tool": member.tool, "excerpt": member.excerpt, "detail": member.detail}
        return {key: text for key, text in texts.items() if text} | {"location": numbers[member.location]}

    return {
        "rule": finding.rule,
        "kind": finding.kind,
        "topic": finding.topic.value,
        "severity": finding.severity.value,
        "message": finding.message,
        "help": finding.help,
        "fingerprint": finding.fingerprint,
        "tools": finding.tools,
        **({"pairs": finding.pairs} if finding.pairs else {}),
        "locations": [place(location) for location in numbers],
        "members": [member_json(member) for member in finding.members],
    }


def shown_findings(findings: Sequence[Finding], show_notes: bool) -> list[Finding]:
    return [finding for finding in findings if show_notes or finding.severity is not Severity.NOTE]


def findings_text(result: CheckResult, *, show_notes: bool, unabridged: bool = False) -> str:
    findings, positions = result.placed(shown_findings(result.findings, show_notes))
    habits = Counter(_habit(finding) for finding in findings if finding.habit)
    seen: Counter[object] = Counter()
    blocks = []
    for finding in findings:
        habit = _habit(finding)
        seen[habit] += 1
        if unabridged or habits[habit] <= _FINDINGS_OF_A_HABIT:
            blocks.append(finding_text(finding, positions, unabridged=unabridged))
        elif seen[habit] == 1:
            more = f"  and {habits[habit] - 1:,} more like this, which --all lists"
            blocks.append(f"{finding_text(finding, positions)}\n{dim(more)}")
    return "\n\n".join([*blocks, tally(result, show_notes)]) + "\n"


def _habit(finding: Finding) -> object:
    return finding.rule, finding.severity, finding.habit


def finding_text(finding: Finding, positions: Positions, *, unabridged: bool = False) -> str:
    def place(member: Member) -> str:
        line, column = positions[member.location]
        return f"{printable(member.location.path)}:{line}:{column}"

    first, members = finding.members[0], finding.members
    label = in_colour(f"{finding.severity.value}[{finding.rule}]", finding.severity)
    lines = [f"{bold(place(first))}: {label} {printable(finding.message)}"]
    if len(members) == 1:
        lines += [_quote(first.excerpt, "  ")] if first.excerpt not in finding.message else []
    else:
        most = _MEMBERS_OF_A_CLUSTER if finding.is_cluster else _MEMBERS_OF_A_HABIT
        most = len(members) if unabridged or len(members) == most + 1 else most
        quoted_once = len({member.excerpt for member in members}) == 1
        lines += [_quote(first.excerpt, "  ")] if quoted_once and first.excerpt not in finding.message else []
        for member in members[:most]:
            about = ": ".join(filter(None, (shorten(member.tool, 140), member.detail)))
            lines.append(f"  {dim(place(member))} {printable(about)}".rstrip())
            if member.excerpt not in member.detail and not quoted_once:
                lines.append(_quote(shorten(member.excerpt, 180), "    "))
        if len(members) > most:
            lines.append(dim(f"  and {len(members) - most:,} more, which --all lists"))
    if finding.help:
        lines.append(wrap(finding.help, "        ", first="  help: ").replace("help:", bold("help:"), 1))
    return "\n".join(lines)


def _quote(text: str, indent: str) -> str:
    return wrap(shorten(text, 400), f"{indent}│ ")


def tally(result: CheckResult, show_notes: bool) -> str:
    counts = Counter(finding.severity for finding in result.findings)
    listed = [Severity.ERROR, Severity.WARNING, *([Severity.NOTE] if show_notes else [])]
    found = listing(in_colour(plural(counts[each], each.value), each) for each in listed if counts[each])
    hidden = 0 if show_notes else counts[Severity.NOTE]
    text = f"Checked {plural(result.tools, 'tool')}: {found or ('no errors or warnings' if hidden else 'no findings')}."
    if hidden:
        text += dim(f" {plural(hidden, 'note')} (show with --notes).")
    if result.accepted:
        text += dim(f" The baseline accepts {plural(result.accepted, 'finding')}.")
    if result.errors:
        text += in_colour(f" {plural(len(result.errors), 'input')} could not be read.", Severity.ERROR)
    return text
