"""Time and peak memory of `toolcat check` as a catalog grows tenfold, in shapes that invite all-pairs work.

Usage: python benchmarks/scaling.py DATA [--sizes 10000 100000] [--shapes real one-name]
"""

import argparse
import itertools
import json
import os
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


def measure(tools: Iterator[dict]) -> tuple[float, int]:
    """Seconds and megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tools.json")
        with path.open("w", encoding="utf-8") as file:
            file.write('{"tools": [')
            file.writelines(f"{',' * bool(number)}{json.dumps(tool)}\n" for number, tool in enumerate(tools))
            file.write("]}")
        start = time.perf_counter()
        process = subprocess.Popen(
            ["toolcat", "check", "--isolated", "--format", "json", path], stdout=subprocess.DEVNULL
        )
        _, status, resources = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1):
            sys.exit(f"toolcat exited {process.returncode}")
        return time.perf_counter() - start, resources.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    arguments = parser.parse_args()
    seeds = [visible(tool) for tool in real_tools(arguments.data)]
    for shape in arguments.shapes:
        runs = ((size, *measure(SHAPES[shape](seeds, size))) for size in arguments.sizes)
        print(f"{shape}: " + "; ".join(f"{size:,} tools {took:.1f} s, {memory:,} MB" for size, took, memory in runs))
