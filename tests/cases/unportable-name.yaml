bad:
  - {tools: {name: two words}, target: mcp, severity: warning}
  - {tools: {name: 2fa}, target: gemini, says: "`_2fa`", severity: error}
  - {tools: {name: list_overdue_mooring_invoices_by_quarter_and_by_harbor_office_code}, kind: too-long, severity: warning}
  - {tools: {name: list_overdue_mooring_invoices_by_quarter_and_by_harbor_office}, target: cursor, kind: no-room}
  - {tools: {name: list_berths}, target: claude-code, says: leaves 110 characters, severity: note}
  - {tools: [{name: a.b}, {name: a/b}], says: "`a_b_2`"}
  - {document: {server: north_quay, tools: [{name: a, inputSchema: {}}]}, target: gemini-cli, kind: server-name}
good:
  - name: 2fa
  - {tools: {name: "tide:forecast"}, target: gemini}
