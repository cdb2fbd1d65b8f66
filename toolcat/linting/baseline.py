"""Accepted findings. A finding is new where a baseline lacks one of its members, or has it at a lower severity."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from toolcat.display.escaping import json_document
from toolcat.documents.parsing import read_file
from toolcat.errors import InputError, too_new
from toolcat.linting.findings import with_only
from toolcat.model import Finding, Member, Severity, is_text_list

FORMAT_VERSION = 1


class Entry(NamedTuple):
    """One tool's fault, or one cluster. Only `fingerprints` and `severity` are matched; the rest is for people."""

    rule: str
    tools: tuple[str, ...]
    severity: Severity
    fingerprints: tuple[str, ...]


class Sifted(NamedTuple):
    new: list[Finding]
    accepted: int
    unneeded: list[Entry]


def entries_of(findings: Iterable[Finding]) -> list[Entry]:
    def entry(finding: Finding, members: Iterable[Member]) -> Entry:
        tools, fingerprints = zip(*sorted((member.stable_tool, member.fingerprint) for member in members), strict=True)
        return Entry(finding.rule, tuple(filter(None, tools)), finding.severity, fingerprints)

    return sorted(
        entry(finding, members)
        for finding in findings
        for members in ([finding.members] if finding.is_cluster else [[member] for member in finding.members])
    )


def beyond(findings: Iterable[Finding], known: Iterable[Finding]) -> list[Finding]:
    return sift(findings, entries_of(known)).new


def sift(findings: Iterable[Finding], entries: list[Entry]) -> Sifted:
    holders: dict[str, set[int]] = defaultdict(set)
    for number, entry in enumerate(entries):
        for fingerprint in entry.fingerprints:
            holders[fingerprint].add(number)
    used: set[int] = set()

    def holding(members: list[Member], severity: Severity) -> Iterator[int]:
        wanted = Counter(member.fingerprint for member in members)
        # Fingerprints repeat only where a name does, and then their number matters.
        repeats = len(wanted) < len(members)
        for number in sorted(set.intersection(*(holders[fingerprint] for fingerprint in wanted))):
            entry = entries[number]
            if entry.severity.rank >= severity.rank and (not repeats or wanted <= Counter(entry.fingerprints)):
                yield number

    def is_known_fault(member: Member, severity: Severity) -> bool:
        free = (n for n in holding([member], severity) if n not in used and len(entries[n].fingerprints) == 1)
        if (number := next(free, None)) is not None:
            used.add(number)
        return number is not None

    def is_known_cluster(finding: Finding) -> bool:
        by_tool = {member.tool: member for member in finding.members}
        parts = [[by_tool[one], by_tool[other]] for one, other in finding.pairs] or [list(finding.members)]
        holders_of_parts = [set(holding(part, finding.severity)) for part in parts]
        used.update(*holders_of_parts)
        return all(holders_of_parts)

    new, accepted = [], 0
    # The gravest first, so that a note never uses up the entry that a warning needs.
    for finding in sorted(findings, key=lambda finding: -finding.severity.rank):
        if finding.is_cluster:
            left = [] if is_known_cluster(finding) else [finding]
        else:
            left = with_only(finding, [each for each in finding.members if not is_known_fault(each, finding.severity)])
        new += left
        accepted += not left
    return Sifted(new, accepted, [entry for number, entry in enumerate(entries) if number not in used])


def baseline_text(entries: Iterable[Entry]) -> str:
    return json_document({"format_version": FORMAT_VERSION, "findings": [each._asdict() for each in sorted(entries)]})


def read_baseline(path: Path) -> list[Entry]:
    if not path.exists():
        raise InputError(str(path), f"no such baseline; `toolcat check --write-baseline {path}` creates it")
    file = read_file(str(path))
    root = file.documents[0]
    version = root.get("format_version").value
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(str(path), too_new(version))
    if version != FORMAT_VERSION or not isinstance(root.get("findings").value, list):
        raise InputError(str(path), "this is not a toolcat baseline", (1, 1))
    entries = []
    for node in root.get("findings").items():
        tools, fingerprints = node.get("tools").value, node.get("fingerprints").value
        if not (is_text_list(tools) and is_text_list(fingerprints) and node.text("severity") in tuple(Severity)):
            raise file.error(node.location, "a baseline's entry needs `rule`, `tools`, `severity` and `fingerprints`")
        entries.append(Entry(node.text("rule"), tuple(tools), Severity(node.text("severity")), tuple(fingerprints)))
    return entries
