bad:
  - says: "`c`: `perPage` is spelled `per_page` in 2 other tools"
    tools:
      - {name: a, inputSchema: {properties: {per_page: {}}}}
      - {name: b, inputSchema: {properties: {per_page: {}}}}
      - {name: c, inputSchema: {properties: {perPage: {}}}}
good:
  - - {name: a, _meta: {server: one}, inputSchema: {properties: {per_page: {}}}}
    - {name: b, _meta: {server: two}, inputSchema: {properties: {perPage: {}}}}
  - - {name: a, inputSchema: {properties: {_key: {}}}}
    - {name: b, inputSchema: {properties: {key: {}}}}
