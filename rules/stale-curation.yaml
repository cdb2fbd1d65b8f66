id: stale-curation
severity: warning
check: reading-defect
title: A pattern, entry or hidden parameter under `[curate]` matches nothing.
why: >-
  When a server renames a tool or a parameter, the edit that named it stops working without a sign: a dropped tool
  comes back, or a kept one goes missing. A pattern at the top of the configuration is stale only if it matches nothing
  in any catalog, so it is judged only in a run that reads them all.
fix: Correct the name, or delete the line if what it named is gone.
message: "{cause}"
options:
  defect: stale-curation
examples:
  bad:
    - files:
        toolcat.toml: |
          [curate]
          drop = ["split_hives"]
        tools.json: |
          {"tools": [
            {"name": "count_hives", "description": "Count the hives.", "inputSchema": {"type": "object"}},
            {"name": "split_hive", "description": "Divide a colony in two.", "inputSchema": {"type": "object"}}
          ]}
  good:
    - files:
        toolcat.toml: |
          [curate]
          drop = ["split_*"]
        tools.json: |
          {"tools": [
            {"name": "count_hives", "description": "Count the hives.", "inputSchema": {"type": "object"}},
            {"name": "split_hive", "description": "Divide a colony in two.", "inputSchema": {"type": "object"}}
          ]}
