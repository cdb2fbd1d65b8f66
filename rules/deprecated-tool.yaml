id: deprecated-tool
severity: note
title: A deprecated tool is still exposed.
why: It costs tokens on every turn and competes with its replacement, and a model may still choose it.
fix: Leave it out of the list. The server can keep answering calls to it.
message: deprecated, but still exposed
options:
  markers: [deprecated, obsolete]
examples:
  bad:
    - {name: find_recipe, description: "Find a recipe. Deprecated: use search_recipes."}
  good:
    - {name: list_old_packages, description: List the packages that are deprecated.}
