id: contradictory-schema
severity: warning
title: A schema rejects its own enum, default or example, or has bounds that nothing meets.
why: >-
  A model copies the values that a schema shows, and a client or server that validates then refuses the call or its
  result. Input and output schemas are read at every depth. Only a sure rejection counts: `format`, `not`, conditions,
  remote references and patterns that need backtracking are passed over.
fix: Correct the value, or the keyword that rejects it.
kinds:
  enum-beside-array:
    message: "{where} is an array, so it can never equal a value of its `{keyword}`: {value}"
    help: Move `{keyword}` into `items`.
    shared: an array has an enum of single values, which no array matches
  enum-type:
    message: "the `{keyword}` of {where} has {value}, which its type {type} rejects"
    help: Write the values in that type, or correct the type.
    shared: an `enum` or `const` has values that its type rejects
  empty-enum:
    message: "the enum of {where} is empty, so no value is valid"
    help: List the values, or remove `enum`.
    shared: an enum is empty, so no value is valid
  bounds:
    message: "no value of {where} meets both {bounds}"
    help: Correct one of the bounds.
    shared: no value meets both a lower and an upper bound
  default:
    message: "{where} rejects its own default, {value}: {reason}"
    help: Correct the default or remove it, or let the schema accept it.
    shared: a schema rejects its own default
  null-default:
    severity: note
    message: "{where} has the default `null`, which its schema rejects"
    help: Remove the default, or allow `null`.
    shared: a default is `null`, which its schema rejects
  example:
    severity: note
    message: "{where} rejects its own example, {value}: {reason}"
    help: Correct the example, or let the schema accept it.
    shared: a schema rejects its own example
examples:
  bad:
    - name: find_glazes
      inputSchema: {type: object, properties: {finishes: {type: array, items: {type: string}, enum: [matte, gloss]}}}
    - {name: list_kilns, inputSchema: {type: object, properties: {limit: {type: integer, maximum: 50, default: 100}}}}
  good:
    - name: find_glazes
      inputSchema: {type: object, properties: {finishes: {type: array, items: {type: string, enum: [matte, gloss]}}}}
