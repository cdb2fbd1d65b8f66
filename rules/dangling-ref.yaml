id: dangling-ref
severity: error
title: A `$ref` in a tool's schema points at nothing.
why: Clients compile input and output schemas as they list tools, and some discard every tool when one fails.
fix: Add the definition to this schema's own `$defs`, or inline it. Tools cannot share definitions.
kinds:
  missing:
    message: "{where} refers to `{reference}`, which is not in the schema"
    shared: a `$ref` points at nothing in its schema
  remote:
    severity: warning
    message: "{where} refers to `{reference}`, and clients do not fetch references"
    shared: a `$ref` is remote, and clients do not fetch references
examples:
  bad:
    - {name: plan_route, outputSchema: {type: object, properties: {leg: {$ref: "#/$defs/Leg"}}}}
  good:
    - name: plan_route
      outputSchema: {type: object, properties: {leg: {$ref: "#/$defs/Leg"}}, $defs: {Leg: {type: string}}}
