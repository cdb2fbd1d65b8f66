id: invalid-schema
severity: error
title: A schema is missing, is not an object schema, or is not valid JSON Schema.
why: >-
  Clients validate the whole list, so one bad schema can hide every tool of a server or fail every request. A schema
  is read as JSON Schema 2020-12 unless its `$schema` names an earlier draft.
fix: Correct the keyword that the finding names.
kinds:
  missing:
    message: no `inputSchema`, which MCP requires
    help: 'Add one. For a tool without arguments: `{"type": "object", "properties": {}}`.'
  not-an-object:
    message: "`{field}` is {found}, not an object"
    help: Give the schema as a JSON object.
  root-type:
    message: 'the root of `inputSchema` has {found}, and MCP requires `"type": "object"`'
    help: 'Set `"type": "object"` at the root, and list the arguments under `properties`.'
  boolean-bound:
    message: "`{keyword}` of {where} is a boolean, as in draft 4, and must be a number"
    help: "Write `{keyword}: {limit}` and remove `{bound}`."
    shared: "an exclusive bound is a boolean, as in draft 4, and must be a number"
  needless-bound:
    message: "`{keyword}` of {where} is a boolean, as in draft 4, and bounds nothing"
    help: Remove it.
  tuple-items:
    message: "`items` of {where} is a list, which JSON Schema 2020-12 does not allow"
    help: Rename it to `prefixItems`.
    shared: "`items` is a list, which JSON Schema 2020-12 does not allow"
  boolean-required:
    message: "`required` of {where} is a boolean, and must be a list of names"
    help: List the property's name in its parent's `required`.
    shared: "`required` is a boolean, and must be a list of names"
  type:
    message: "the type of {where} is {value}, which JSON Schema does not have"
    help: Write {advice}.
    shared: a `type` is not one that JSON Schema has
  invalid:
    message: "`{keyword}` of {where} is invalid: {reason}"
    shared: a keyword has a value that JSON Schema does not allow
examples:
  bad:
    - name: set_timer
      inputSchema: {type: object, properties: {minutes: {type: integer, minimum: 0, exclusiveMinimum: true}}}
    - name: set_timer
      inputSchema: {properties: {minutes: {type: int}}}
  good:
    - name: set_timer
      inputSchema: {type: object, properties: {minutes: {type: integer, exclusiveMinimum: 0}}}
