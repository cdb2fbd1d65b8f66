"""Puts a rule's words to its hits, and merges a fault that many tools share into one finding."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from hashlib import sha256

from toolcat.display.wording import plural, shorten
from toolcat.linting.checks.base import Hit, Place
from toolcat.linting.rules import Rule
from toolcat.model import Finding, Location, Member, Severity, json_pointer

HABIT = 3
"""From this many tools on, faults of one kind are a habit and print once."""

_BLANK = re.compile(r"\{([a-z_]+)\}")


def findings_of(rule: Rule, hits: Iterable[Hit]) -> list[Finding]:
    findings = []
    alike: dict[tuple[str, Severity], list[Hit]] = defaultdict(list)
    for hit in hits:
        severity = hit.severity or rule.wording(hit.kind).severity
        if len(hit.places) > 1:
            findings.append(_cluster(rule, hit, severity))
        else:
            alike[hit.kind, severity].append(hit)
    for (kind, severity), same_kind in alike.items():
        findings += _merge(rule, kind, severity, same_kind)
    return with_unique_fingerprints([replace(finding, topic=rule.check.topic) for finding in findings])


def _fill(template: str, values: Mapping[str, object]) -> str:
    def value(blank: re.Match[str]) -> str:
        found = values.get(blank[1], blank[0])
        return f"{found:,}" if type(found) is int else str(found)

    return _BLANK.sub(value, template).strip()


def _cluster(rule: Rule, hit: Hit, severity: Severity) -> Finding:
    wording = rule.wording(hit.kind)
    members = tuple(_member(rule, place) for place in hit.places)
    pairs = tuple((first.id, second.id) for first, second in hit.pairs)
    message, advice = _fill(wording.message, hit.values), _fill(wording.help, hit.values)
    return Finding(rule.id, severity, message, advice, _joint(members), members, hit.kind, pairs, True, hit.habit)


def _merge(rule: Rule, kind: str, severity: Severity, hits: list[Hit]) -> Iterable[Finding]:
    wording = rule.wording(kind)
    by_words: dict[tuple[str, str], list[Hit]] = defaultdict(list)
    for hit in hits:
        by_words[_fill(wording.message, hit.values), _fill(wording.help, hit.values)].append(hit)
    if wording.shared and len(by_words) > 1 and len({hit.places[0].tool for hit in hits}) >= HABIT:
        members = tuple(
            _member(rule, hit.places[0], message) for (message, _), same in by_words.items() for hit in same
        )
        helps = {advice for _, advice in by_words}
        advice = helps.pop() if len(helps) == 1 else rule.fix
        yield _finding(rule, kind, severity, _fill(wording.shared, _common_values(hits)), advice, members)
        return
    for (message, advice), same in by_words.items():
        members = tuple(_member(rule, hit.places[0]) for hit in same)
        yield replace(_finding(rule, kind, severity, message, advice, members), habit=same[0].habit)


def _common_values(hits: list[Hit]) -> dict[str, object]:
    """The first hit's values, and `total_x` for each number `x`."""
    values = dict(hits[0].values)
    for name in [name for name, value in values.items() if type(value) is int]:
        values[f"total_{name}"] = sum(value for hit in hits if isinstance(value := hit.values.get(name), int))
    return values


def _finding(rule: Rule, kind: str, severity: Severity, text: str, advice: str, members: tuple[Member, ...]) -> Finding:
    return Finding(rule.id, severity, _subject(members) + text, advice, _joint(members), members, kind)


def _subject(members: tuple[Member, ...]) -> str:
    tools = list(dict.fromkeys(member.tool for member in members if member.tool))
    if len(tools) == 1:
        return f"`{shorten(tools[0], 140)}`: "
    return f"{plural(len(tools), 'tool')}: " if tools else ""


def with_only(finding: Finding, members: list[Member]) -> list[Finding]:
    """A shared fault, narrowed to some of its members."""
    if len(members) == len(finding.members):
        return [finding]
    by_text: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        by_text[member.detail or finding.message.removeprefix(_subject(finding.members))].append(
            member._replace(detail="")
        )
    narrowed = ((text, tuple(same)) for text, same in by_text.items())
    return [
        replace(finding, message=_subject(same) + text, members=same, fingerprint=_joint(same))
        for text, same in narrowed
    ]


def _member(rule: Rule, place: Place, detail: str = "") -> Member:
    tool = place.tool
    location = place.location or (tool.locate(*place.keys) if tool else Location(""))
    # List indices are left out, since reordering must not make an old finding new.
    within = place.identity or json_pointer(key for key in place.keys if isinstance(key, str))
    fingerprint = _digest(rule.id, tool.stable_id if tool else "", within)
    return Member(tool.id if tool else "", location, fingerprint, place.excerpt, detail, tool.stable_id if tool else "")


def _joint(members: tuple[Member, ...]) -> str:
    return members[0].fingerprint if len(members) == 1 else _digest(*sorted(member.fingerprint for member in members))


def _digest(*parts: str) -> str:
    return sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def with_unique_fingerprints(findings: list[Finding]) -> list[Finding]:
    """Code scanning services merge findings whose fingerprints are equal."""
    seen: Counter[str] = Counter()
    unique = []
    for finding in sorted(findings, key=lambda finding: finding.message):
        seen[finding.fingerprint] += 1
        repeat = seen[finding.fingerprint]
        unique.append(
            finding if repeat == 1 else replace(finding, fingerprint=_digest(finding.fingerprint, str(repeat)))
        )
    return unique
