id: unportable-parameter-name
title: An API refuses a parameter's name.
why: The whole request fails, and the API's error gives only the tool's position. Severity depends on `--target`.
fix: Rename it with letters, digits and `_`, and map it back in the server, which still expects the old key.
message: "the parameter `{parameter}` is refused by {targets}: it must match `{pattern}`"
shared: a parameter's name is refused by {all_targets}
examples:
  bad:
    - {name: list_seedlings, inputSchema: {type: object, properties: {"where[color]": {type: string}}}}
  good:
    - {name: list_seedlings, inputSchema: {type: object, properties: {color: {type: string}}}}
