bad:
  - {name: hooks, description: Manage webhooks in a repository.}
good:
  - {name: dig, description: Perform DNS lookup.}
  - {name: beds, description: Handles irrigation after a dry week.}
  - {name: beds, description: 花园灌溉助手}
