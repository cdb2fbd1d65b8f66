id: stale-snapshot
severity: error
check: reading-defect
title: The source has changed since its tools were saved.
why: >-
  Where a snapshot and its source are both in a repository, the snapshot is what gets checked and counted, so a change
  that it lacks would pass unseen. Only sure differences are reported: a tool behind a flag, or a part that cannot be
  read without running the code, raises no alarm.
fix: Save the tools again with `toolcat snapshot`, and commit the file.
message: "{cause}"
shared: the source has changed since they were saved
options:
  defect: stale-snapshot
examples:
  bad:
    - files:
        server.py: |
          from mcp.server.fastmcp import FastMCP

          mcp = FastMCP("hives")

          @mcp.tool()
          def count_hives() -> int:
              """Count the hives that hold a colony."""
        tools.json: |
          {"tools": [{"name": "count_hives", "description": "Count the hives.", "inputSchema": {"type": "object"}}]}
  good:
    - files:
        server.py: |
          import os
          from mcp.server.fastmcp import FastMCP

          mcp = FastMCP("hives")

          @mcp.tool()
          def count_hives() -> int:
              """Count the hives."""

          if os.environ.get("ALLOW_WRITES"):
              @mcp.tool()
              def split_hive() -> None:
                  """Divide a colony in two."""
        tools.json: |
          {"tools": [{"name": "count_hives", "description": "Count the hives.", "inputSchema": {"type": "object"}}]}
