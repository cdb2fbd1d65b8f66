"""Findings as a GitLab Code Quality report."""

from toolcat.display.escaping import printable
from toolcat.display.wording import shorten
from toolcat.linting.reporters.findings import CheckResult
from toolcat.linting.reporters.services import gravest_first, member_lines, repository_paths
from toolcat.model import Json, Severity

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.NOTE: "info"}
_MOST_MEMBERS = 5


def gitlab_report(result: CheckResult) -> Json:
    findings, regions = gravest_first(result, result.findings)
    paths = repository_paths(regions)
    entries = []
    for finding in findings:
        location = finding.members[0].location
        members = "; ".join(member_lines(finding, regions, paths, _MOST_MEMBERS))
        parts = [shorten(finding.message, 1_000), members and f"({members})"]
        description = ". ".join(filter(None, [" ".join(parts).rstrip(". "), shorten(finding.help, 1_000)]))
        entries.append(
            {
                "description": printable(description),
                "check_name": finding.rule,
                "fingerprint": finding.fingerprint,
                "severity": _SEVERITIES[finding.severity],
                "location": {"path": paths[location.path], "lines": {"begin": regions[location].line}},
            }
        )
    return entries
