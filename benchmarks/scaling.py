"""Time and peak memory of `toolcat check` as a catalog grows tenfold, in shapes that invite all-pairs work.

Usage: python benchmarks/scaling.py DATA [--sizes 10000 100000] [--shapes real one-name] [--runs 3]
"""

import argparse
import itertools
import json
import os
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from score import real_tools, visible


def tags() -> Iterator[str]:
    return map("".join, itertools.product(string.ascii_lowercase, repeat=4))


def real(tools: list[dict], size: int) -> Iterator[dict]:
    """Real tools, repeated under new prefixes, with descriptions and schemas that differ from copy to copy."""
    copies = ((tag, tool) for tag in tags() for tool in tools)
    for tag, tool in itertools.islice(copies, size):
        description = f"{tool.get('description') or ''} Region {tag}."
        schema = {**tool["inputSchema"], "description": tag}
        yield {"name": f"{tag}_{tool['name']}", "description": description, "inputSchema": schema}


SHAPES = {
    "real": real,
    "one-name": lambda tools, size: (tool | {"name": "search"} for tool in real(tools, size)),
    "one-description": lambda tools, size: (tool | {"description": "Get the data."} for tool in real(tools, size)),
    "one-family": lambda tools, size: (
        tool | {"name": f"get_{tag}_order", "description": f"Get the {tag} order of a customer."}
        for tag, tool in zip(tags(), real(tools, size), strict=False)
    ),
    "one-name-many-servers": lambda tools, size: (
        tool | {"name": "search", "_meta": {"server": tag}}
        for tag, tool in zip(tags(), real(tools, size), strict=False)
    ),
}


def write(tools: Iterator[dict], path: Path) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.write('{"tools": [')
        separator = ""
        for tool in tools:
            file.write(f"{separator}{json.dumps(tool)}\n")
            separator = ","
        file.write("]}")
    return path


def measure(path: Path) -> tuple[float, int]:
    """Run `toolcat check` once, and return its seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(["toolcat", "check", "--isolated", "--format", "json", path], stdout=subprocess.DEVNULL)
    _, status, resources = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"toolcat exited {process.returncode}")
    kilobytes = resources.ru_maxrss // 1024 if sys.platform == "darwin" else resources.ru_maxrss
    return time.perf_counter() - start, kilobytes // 1024


def medians(paths: list[Path], runs: int) -> Iterator[tuple[float, float]]:
    """Yield each file's median seconds and megabytes. The files take turns, so that a busy spell slows them alike."""
    for measured in zip(*([measure(path) for path in paths] for _ in range(runs)), strict=True):
        seconds, megabytes = zip(*measured, strict=True)
        yield statistics.median(seconds), statistics.median(megabytes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    seeds = [visible(tool) for tool in real_tools(arguments.data)]
    for shape in arguments.shapes:
        with tempfile.TemporaryDirectory() as folder:
            paths = [write(SHAPES[shape](seeds, size), Path(folder, f"{size}.json")) for size in arguments.sizes]
            rows = zip(arguments.sizes, medians(paths, arguments.runs), strict=True)
            cells = [f"{size:,} tools {took:.1f} s, {memory:,.0f} MB" for size, (took, memory) in rows]
        print(f"{shape}: {'; '.join(cells)}", flush=True)
