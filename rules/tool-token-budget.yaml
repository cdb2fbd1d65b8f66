id: tool-token-budget
severity: note
title: A tool's definition costs more tokens than its budget.
why: >-
  A loaded definition is paid for on every turn. Exceeding your budget, `tool-tokens` under `[budgets]` or `max_tokens`
  here, is a warning. Without one, a tool over `advised_tokens`, which few real tools reach, is a note.
fix: Trim the costliest parts, drop parameters that a model never needs, or split the tool.
options:
  max_tokens: 0
  advised_tokens: 1300
kinds:
  over-budget:
    severity: warning
    message: "{tokens} tokens, over the budget of {limit}; most go to {costliest}"
    shared: "each is over the budget of {limit} tokens, and together they cost {total_tokens}"
  advised:
    message: "{tokens} tokens; most go to {costliest}"
    shared: "each costs more than the advised {limit} tokens, and together they cost {total_tokens}"
examples:
  bad:
    - options: {max_tokens: 30}
      tools:
        name: book_table
        inputSchema:
          type: object
          properties:
            seating: {enum: [terrace, garden, window, counter, cellar, balcony, courtyard, private room]}
  good:
    - options: {max_tokens: 30}
      tools: {name: book_table, description: Reserve a table.}
