id: unused-definitions
severity: warning
title: An input schema carries `$defs` that it never uses.
why: They are sent to the model with every request. Generators often copy all of an API's definitions into each tool.
fix: Keep in each tool only the definitions that its parameters refer to.
message: "nothing uses {names} in the schema's definitions, which wastes {tokens} tokens a tool"
shared: unused definitions waste {total_tokens} tokens in all
examples:
  bad:
    - {name: list_berths, inputSchema: {type: object, properties: {}, $defs: {Boat: {type: string}}}}
  good:
    - name: book_berth
      inputSchema: {type: object, properties: {boat: {$ref: "#/$defs/Boat"}}, $defs: {Boat: {type: string}}}
