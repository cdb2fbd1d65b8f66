id: generic-name
severity: note
title: A name does not say what the tool acts on.
why: >-
  A name such as `search` or `get_data` could belong to any server. It clashes when servers are combined, and an index
  of names tells a model nothing about it.
fix: Name the thing that it acts on, as in `search_recipes`.
message: the name could belong to any server
options:
  verbs: [add, call, check, create, delete, do, edit, exec, execute, fetch, find, get, handle, invoke, list, lookup,
    manage, process, query, read, remove, run, search, send, set, submit, update, write]
  nouns: [action, all, api, data, detail, function, helper, info, item, main, object, operation, request, result, thing,
    tool, util, value]
examples:
  bad:
    - {name: get_data, description: Get a recipe with its ingredients.}
  good:
    - {name: get_recipe_data, description: Get a recipe with its ingredients.}
