id: undefined-required
severity: warning
title: "`required` names a property that the schema does not define."
why: >-
  The model must send a value that nothing describes, usually after a rename, and Gemini refuses the request. Names
  that a parent, a combinator, a reference or a pattern may supply are left alone.
fix: Define the property, correct its spelling, or take it out of `required`.
kinds:
  nowhere:
    message: "{where} requires {names}, but defines no such property"
    shared: "`required` names a property that the schema does not define"
  not-beside:
    message: "{where} requires {names}, which {targets} must find in the `properties` beside `required`"
    help: Repeat the property there.
    shared: "`required` names a property that {all_targets} must find beside it"
examples:
  bad:
    - {name: book_berth, inputSchema: {type: object, properties: {boat_id: {type: string}}, required: [boatId]}}
  good:
    - {name: book_berth, inputSchema: {type: object, properties: {boat_id: {type: string}}, required: [boat_id]}}
