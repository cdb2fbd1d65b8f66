id: catalog-token-budget
severity: note
title: The catalog costs more tokens than its budget.
why: >-
  A client that loads every tool pays for them all on every turn. Exceeding your budget, `catalog-tokens` under
  `[budgets]` or `max_tokens` here, is a warning. Without one, a catalog over `advised_tokens` is a note: Anthropic
  advises loading tools on demand from 10,000 tokens.
fix: Trim or remove the costliest tools, which `toolcat tokens` ranks, or load tools on demand with `toolcat index`.
options:
  max_tokens: 0
  advised_tokens: 10000
kinds:
  over-budget:
    severity: warning
    message: "the catalog costs {tokens} tokens, over the budget of {limit}; costliest: {costliest}"
  advised:
    message: "the catalog costs {tokens} tokens a turn, over the advised {limit}; costliest: {costliest}"
examples:
  bad:
    - options: {max_tokens: 40}
      tools:
        - {name: book_table, description: Reserve a table.}
        - {name: cancel_booking, description: Give up a reserved table.}
  good:
    - options: {max_tokens: 40}
      tools: {name: book_table, description: Reserve a table.}
