"""The size of the audit's page, and the processor time that Chromium's main thread takes to load and to filter it.

Usage: python benchmarks/audit_page.py DATA [--sizes 1500 9000]
"""

import argparse
import json
import tempfile
from pathlib import Path

from audit_picture import blank_page, write_audit
from playwright.sync_api import CDPSession
from scaling import real
from score import real_tools, visible


def busy_seconds(session: CDPSession) -> float:
    metrics = session.send("Performance.getMetrics")["metrics"]
    return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")


def measure(tools: list[dict], folder: Path) -> str:
    catalog, output = folder / "tools.json", folder / "audit.html"
    catalog.write_text(json.dumps({"tools": tools}, indent=1), "utf-8")
    write_audit(output, str(catalog))
    with blank_page() as page:
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(output.as_uri(), timeout=0)
        loading = busy_seconds(session)
        page.fill("#filter", "list")
        filtering = busy_seconds(session) - loading
    return f"{output.stat().st_size / 1e6:.1f} MB, {loading:.1f} s to load, {filtering:.2f} s to filter"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1500, 9000])
    arguments = parser.parse_args()
    tools = [visible(tool) for tool in real_tools(arguments.data)]
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            print(f"{size:,} tools: {measure(list(real(tools, size)), Path(folder))}", flush=True)


if __name__ == "__main__":
    main()
