id: inconsistent-name-style
severity: note
title: A name is in another style than most of its server's.
why: >-
  A model that recalls a name tends to write it in the style of the others, and the call fails. A style is the
  server's own when at least `min_tools` names, and `min_percent` of those that show a style, are in it.
fix: Use one style for the whole server. Renaming breaks callers, so do it with a release that says so.
message: "the name is {style}, where {count} of the server's are {usual}"
shared: the name is in another style than most of its server's
options:
  min_tools: 3
  min_percent: 60
examples:
  bad:
    - [{name: list_recipes}, {name: get_recipe}, {name: rate_recipe}, {name: deleteRecipe}]
  good:
    - [{name: list_recipes}, {name: get_recipe}, {name: rate_recipe}, {name: ping}]
