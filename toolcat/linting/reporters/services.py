"""What the reports for CI services share: repository paths, gravest-first order and members in a line."""

import os
from collections.abc import Sequence
from pathlib import Path

from toolcat.display.wording import shorten
from toolcat.documents.decoding import STDIN
from toolcat.documents.files import repository_root
from toolcat.documents.positions import Regions
from toolcat.linting.reporters.findings import CheckResult
from toolcat.model import Finding, Member


def gravest_first(result: CheckResult, findings: Sequence[Finding]) -> tuple[list[Finding], Regions]:
    in_reading_order, regions = result.placed(findings)
    return sorted(in_reading_order, key=lambda finding: -finding.severity.rank), regions


def repository_paths(regions: Regions) -> dict[str, str]:
    """Return each path as a service knows it: from the repository's root, or absolute if it lies outside."""
    root = repository_root(Path()) or Path.cwd().resolve()

    def from_root(path: str) -> str:
        if path in ("", STDIN):
            return "stdin"
        real = Path(os.path.realpath(path))
        return (real.relative_to(root) if real.is_relative_to(root) else real).as_posix()

    return {path: from_root(path) for path in {location.path for location in regions}}


def member_label(member: Member) -> str:
    return shorten(": ".join(filter(None, (member.tool, member.detail))), 200)


def member_lines(finding: Finding, regions: Regions, paths: dict[str, str], most: int) -> list[str]:
    """Return where each member of a finding is, for a service that shows only one place."""
    if len(finding.members) == 1:
        return []
    lines = [
        f"{paths[member.location.path]}:{regions[member.location].line} {member_label(member)}".rstrip()
        for member in finding.members[:most]
    ]
    hidden = len(finding.members) - most
    return [*lines, f"and {hidden:,} more"] if hidden > 0 else lines
