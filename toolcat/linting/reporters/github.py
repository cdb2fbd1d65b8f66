"""Findings as GitHub workflow annotations."""

from collections import Counter

from click import unstyle

from toolcat.display.escaping import printable, without_log_commands
from toolcat.display.wording import shorten
from toolcat.linting.reporters.findings import CheckResult, shown_findings, tally
from toolcat.linting.reporters.services import gravest_first, member_lines, repository_paths
from toolcat.model import Region, Severity

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_SHOWN_OF_A_LEVEL = 10
_MOST_MEMBERS = 12


def github_annotations(result: CheckResult, *, show_notes: bool) -> str:
    findings, regions = gravest_first(result, shown_findings(result.findings, show_notes))
    paths = repository_paths(regions)
    lines = [_command("error", {"title": "toolcat"}, [error]) for error in result.errors]
    for finding in findings:
        location = finding.members[0].location
        extent = _extent(regions[location])
        properties = {"file": paths[location.path], **extent, "title": f"toolcat {finding.rule}"}
        message = [finding.message, *member_lines(finding, regions, paths, _MOST_MEMBERS), finding.full_help]
        lines.append(_command(_LEVELS[finding.severity], properties, message))
    if max(Counter(finding.severity for finding in findings).values(), default=0) > _SHOWN_OF_A_LEVEL:
        lines.append(f"GitHub shows {_SHOWN_OF_A_LEVEL} annotations of each level; this log has them all.")
    return "\n".join([*lines, unstyle(tally(result, show_notes))]) + "\n"


def _extent(region: Region) -> dict[str, int]:
    """Return a region's properties. GitHub takes columns only within one line, so a longer one gives its start."""
    start = {"line": region.line, "col": region.column}
    if region.end_line == region.line and region.end_column > region.column:
        return start | {"endLine": region.end_line, "endColumn": region.end_column}
    return start


def _command(level: str, properties: dict[str, object], message: list[str]) -> str:
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items())
    return f"::{level} {listed}::" + "%0A".join(_data(shorten(line, 1_000)) for line in message if line)


def _data(text: str) -> str:
    # The runner decodes a message and logs it, so each of its lines must be harmless too.
    return without_log_commands(printable(text)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
