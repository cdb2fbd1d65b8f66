bad:
  - tools: {name: a, inputSchema: null}
    kind: missing
  - tools: {name: a, inputSchema: "{}"}
    says: "`inputSchema` is a string"
  - tools: {name: a, inputSchema: {type: object, properties: {n: {type: int}}}}
    says: 'Write `"integer"`'
  - tools: {name: a, inputSchema: {type: object, properties: {n: {type: string, required: true}}}}
    kind: boolean-required
  - tools: {name: a, inputSchema: {type: object, properties: {n: {anyOf: [{minLength: -1}]}}}}
    says: "`minLength` of `n/anyOf/0` is invalid"
  - tools: {name: a, inputSchema: {type: object, properties: {n: string}}}
    kind: invalid
  - tools: {name: a, outputSchema: {type: object, properties: {pair: {items: [{}, {}]}}}}
    kind: tuple-items
good:
  - name: tuple_items_are_legal_in_draft_7
    inputSchema: {$schema: "http://json-schema.org/draft-07/schema#", type: object, properties: {p: {items: [{}]}}}
  - name: an_unknown_dialect_is_never_fetched
    inputSchema: {$schema: "https://example.com/dialect", type: object}
  - name: parameters_may_be_named_like_keywords
    inputSchema: {type: object, properties: {type: {type: string}, required: {type: boolean}, $ref: {type: string}}}
  - name: a_pattern_need_not_be_pythons
    inputSchema: {type: object, properties: {p: {pattern: '^\p{L}(?<x>a)$'}}}
