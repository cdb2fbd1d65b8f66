"""Prints a random sample of default warnings, for someone to judge whether each is worth acting on.

They come from the `check` servers of wild.jsonl that have schemas. Each tool of a shared finding counts as one.

Usage: python benchmarks/sample_warnings.py DATA [--size 100] [--split fit]
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path

from toolcat import Severity, catalog_from_tools, lint


def warnings_of(server: dict) -> Iterator[dict]:
    catalog = catalog_from_tools(server["tools"])
    definitions = {tool.id: tool.visible for tool in catalog.tools}
    for finding in lint(catalog):
        if finding.severity is Severity.NOTE:
            continue
        for members in [finding.members] if finding.is_cluster else [[member] for member in finding.members]:
            yield {
                "server": server["server"],
                "rule": finding.rule,
                "message": members[0].detail or finding.message,
                "quotes": members[0].excerpt,
                "help": finding.help,
                "tools": [definitions[member.tool] for member in members if member.tool],
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=int, default=100)
    parser.add_argument("--split", choices=["check", "fit"], default="check", help="tune rules on `fit` alone")
    arguments = parser.parse_args()
    with (arguments.data / "wild.jsonl").open(encoding="utf-8") as lines:
        servers = [server for server in map(json.loads, lines) if server["split"] == arguments.split]
    with_schemas = [server for server in servers if any(tool.get("inputSchema") for tool in server["tools"])]
    warnings = [warning for server in with_schemas for warning in warnings_of(server)]
    for warning in random.Random(0).sample(warnings, min(arguments.size, len(warnings))):
        print(json.dumps(warning, ensure_ascii=False))


if __name__ == "__main__":
    main()
