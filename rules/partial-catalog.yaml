id: partial-catalog
severity: warning
check: reading-defect
title: A saved list is one page of several.
why: >-
  Tools on the other pages go unchecked and uncounted. An empty cursor also means that there is more, and so does
  `tools_generated` in a bundle's manifest.
fix: Save the whole list with `toolcat snapshot`, which follows every page.
message: "{cause}"
options:
  defect: partial-catalog
examples:
  bad:
    - document: {tools: [{name: count_hives, inputSchema: {type: object}}], nextCursor: page-2}
  good:
    - document: {tools: [{name: count_hives, inputSchema: {type: object}}], nextCursor: null}
