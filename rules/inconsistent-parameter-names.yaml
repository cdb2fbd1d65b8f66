id: inconsistent-parameter-names
severity: note
title: One parameter is spelled several ways within a server.
why: A model carries a spelling from one call to the next, and the server refuses or ignores the argument.
fix: Use the commonest spelling everywhere, and keep accepting the old one for existing callers.
message: "`{name}` is spelled `{usual}` in {users}"
shared: a parameter is spelled differently elsewhere in the server
examples:
  bad:
    - - {name: get_recipe, inputSchema: {type: object, properties: {recipe_id: {type: string}}}}
      - {name: rate_recipe, inputSchema: {type: object, properties: {recipeId: {type: string}}}}
  good:
    - - {name: get_recipe, inputSchema: {type: object, properties: {recipe_id: {type: string}}}}
      - {name: compare_recipes, inputSchema: {type: object, properties: {recipe_ids: {type: array}}}}
