"""Compares the tools that toolcat reads from servers' source with what those servers list when they run.

Usage: python benchmarks/source_accuracy.py SOURCE_FOLDER LISTING.json [SOURCE_FOLDER LISTING.json ...]
"""

import sys
from statistics import mean

from toolcat import Tool, ToolcatError, read_catalog


def tools_at(path: str) -> dict[str, Tool]:
    return {tool.name: tool for tool in read_catalog(path).tools}


def signature(tool: Tool) -> tuple[set[str], set[str]]:
    return set(tool.parameters), set(tool.input_schema.get("required") or ())


def shares(source: str, listing: str) -> dict[str, float]:
    served = tools_at(listing)
    try:
        read = tools_at(source)
    except ToolcatError as error:
        print(error, file=sys.stderr)
        read = {}
    pairs = [(tool, read[name]) for name, tool in served.items() if name in read]
    same_words = [live for live, static in pairs if live.description.split() == static.description.split()]
    same_signature = [live for live, static in pairs if signature(live) == signature(static)]
    return {
        "found": len(pairs) / len(served),
        "served": len(pairs) / len(read) if read else 0,
        "descriptions": len(same_words) / len(served),
        "parameters": len(same_signature) / len(served),
    }


def main() -> None:
    paths = sys.argv[1:]
    if not paths or len(paths) % 2:
        sys.exit(__doc__)
    rows = {source: shares(source, listing) for source, listing in zip(paths[::2], paths[1::2], strict=True)}
    measures = next(iter(rows.values()))
    rows["mean"] = {measure: mean(row[measure] for row in rows.values()) for measure in measures}
    for source, row in rows.items():
        print(f"{source}:", ", ".join(f"{measure} {share:.2f}" for measure, share in row.items()))


if __name__ == "__main__":
    main()
