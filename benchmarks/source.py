"""Times `toolcat check` on a large repository's source, against the same tools as a snapshot.

Usage: python benchmarks/source.py [--files 5000] [--tools 100]
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

RUNS = 7
MODULES = 10
FUNCTIONS_IN_A_FILE = 25

PYTHON = {
    "suffix": ".py",
    "server": 'from mcp.server.fastmcp import FastMCP\n\nmcp = FastMCP("shop")\n',
    "imports": "from typing import Annotated\n\nfrom pydantic import Field\n\nfrom server import mcp\n",
    "tool": '''
@mcp.tool()
def get_item{n}(key: Annotated[str, Field(description="Its key.")], limit: int = 10) -> str:
    """Get the stock of item {n} when an order needs it."""
    return key
''',
    "other_imports": "import json\nfrom pathlib import Path\n",
    "other": "\n\ndef total_{n}(rows):\n    prices = [row.price for row in rows]\n    return sum(prices) + {n}\n",
}
TYPESCRIPT = {
    "suffix": ".ts",
    "server": """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
export const server = new McpServer({ name: "shop", version: "1.0.0" });
""",
    "imports": 'import { z } from "zod";\nimport { server } from "./server.js";\n',
    "tool": """
server.registerTool("get_item{n}", {
  description: "Get the stock of item {n} when an order needs it.",
  inputSchema: { key: z.string().describe("Its key."), limit: z.number().default(10) },
}, async ({ key }) => ({ content: [{ type: "text", text: key }] }));
""",
    "other_imports": 'import type { Row } from "./rows.js";\n',
    "other": "\nexport function total{n}(rows: Row[]) {\n  return rows.reduce((a, row) => a + row.price, {n});\n}\n",
}


def repeated(template: str, numbers: range) -> str:
    return "".join(template.replace("{n}", str(number)) for number in numbers)


def write_repository(root: Path, language: dict[str, str], files: int, tools: int, modules: int = MODULES) -> None:
    texts = {"server": language["server"]}
    for module in range(modules):
        texts[f"tools_{module}"] = language["imports"] + repeated(language["tool"], range(module, tools, modules))
    other = language["other_imports"] + repeated(language["other"], range(FUNCTIONS_IN_A_FILE))
    texts |= {f"area_{number % 100}/part_{number}": other for number in range(files - len(texts))}
    for name, text in texts.items():
        path = root / "src" / f"{name}{language['suffix']}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    subprocess.run(["git", "add", "."], cwd=root, check=True)


def toolcat(root: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "toolcat", *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def seconds_to_check(root: Path, tools: int, *paths: str) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        output = toolcat(root, "check", "--no-cache", "--fail-on", "never", *paths)
        times.append(time.perf_counter() - start)
        if f"Checked {tools:,} tools" not in output:
            sys.exit(f"expected {tools} tools: {output.splitlines()[-1]}")
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=5000)
    parser.add_argument("--tools", type=int, default=100)
    arguments = parser.parse_args()
    for name, language in {"Python": PYTHON, "TypeScript": TYPESCRIPT}.items():
        with TemporaryDirectory() as scratch:
            root, snapshot = Path(scratch, "repository"), str(Path(scratch, "tools.json"))
            write_repository(root, language, arguments.files, arguments.tools)
            toolcat(root, "slim", "-o", snapshot)
            from_source, saved = (seconds_to_check(root, arguments.tools, *paths) for paths in ((), (snapshot,)))
        print(f"{name}: source {from_source:.2f} s, snapshot {saved:.2f} s, difference {from_source - saved:.2f} s")


if __name__ == "__main__":
    main()
