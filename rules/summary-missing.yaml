id: summary-missing
severity: warning
title: A tool has no description.
why: A model that loads tools on demand has only the name to choose by, and a search has only the name to match.
fix: Add a sentence that says what the tool does and when to use it.
message: no description, so a model has only the name to go on
examples:
  bad:
    - {name: sync_ledger}
    - {name: sync_ledger, description: "  "}
  good:
    - {name: sync_ledger, description: Pull new bank transactions into the ledger.}
