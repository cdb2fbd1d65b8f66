"""Shows how many of the labelled pairs of the `fit` servers are among the candidates that get scored.

Usage: python benchmarks/candidates.py DATA
"""

import json
import sys
from pathlib import Path

from fit_confusion import count_sure, fit_servers, rows_of

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    servers = fit_servers(Path(sys.argv[1]))
    rows = list(rows_of(servers))
    tools = sum(len(server["tools"]) for server in servers)
    held = sum(row.grade == "sure" for row in rows) / count_sure(servers)
    print(json.dumps({"candidates_per_tool": round(len(rows) / tools, 1), "sure_pairs_held": round(held, 2)}))
