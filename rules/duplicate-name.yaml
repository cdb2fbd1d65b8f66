id: duplicate-name
severity: error
title: Two tools have the same name.
why: >-
  APIs refuse a request whose tool names repeat, and some clients silently keep only one of the tools. Within a server
  that is an error. Across servers it is a warning, since many clients prefix each name with its server's. With
  `--target`, it is an error if the target adds no prefix, and a note if it does.
fix: Rename or remove all but one.
kinds:
  one-server:
    message: "`{name}` is defined {count} times in one server"
  across-servers:
    severity: warning
    message: "`{name}` is a tool of {servers}"
    help: A client that merges servers without a prefix will refuse the list or drop one. Rename all but one.
  merged:
    message: "`{name}` is a tool of {servers}, and names reach {targets} without a prefix"
    help: Rename all but one, or prefix each name with its server's before sending the list.
  prefixed:
    severity: note
    message: "`{name}` is a tool of {servers}; in {targets} only the server's name tells them apart"
    help: Say in each summary what it acts on, or rename all but one.
examples:
  bad:
    - - {name: search, description: Find plants in stock.}
      - {name: search, description: Find recipes for a menu.}
  good:
    - - {name: search_plants, description: Find plants in stock.}
      - {name: search_recipes, description: Find recipes for a menu.}
