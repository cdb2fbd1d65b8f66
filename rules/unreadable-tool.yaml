id: unreadable-tool
severity: note
check: reading-defect
title: Part of a tool's source cannot be worked out without running it.
why: >-
  toolcat never runs your code and never guesses. The other rules pass over what it could not read, and token counts
  that rest on it are too low.
fix: Save the running server's tools with `toolcat snapshot`. Checks then read that file, and still point at the source.
message: "{cause}"
shared: parts of them cannot be worked out without running the code
options:
  defect: unreadable-tool
examples:
  bad:
    - files:
        server.py: |
          from mcp.server.fastmcp import FastMCP
          from translations import translate

          mcp = FastMCP("hives")

          @mcp.tool(description=translate("count_hives"))
          def count_hives() -> int: ...
  good:
    - files:
        server.py: |
          from mcp.server.fastmcp import FastMCP

          mcp = FastMCP("hives")
          SITE = "the apiary"

          @mcp.tool(description=f"Count the hives in {SITE}.")
          def count_hives() -> int: ...
