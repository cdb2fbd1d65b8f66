bad:
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: integer, enum: ['1', '2']}}}}
    kind: enum-type
    says: '`"1"` and `"2"`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, enum: [a, 2]}}}}
    kind: enum-type
    says: 'has `2`,'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: integer, const: true}}}}
    kind: enum-type
    says: '`const`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: [array, 'null'], enum: [a, null]}}}}
    kind: enum-beside-array
    says: 'into `items`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, enum: []}}}}
    kind: empty-enum
    says: 'empty'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {minimum: 5, maximum: 1}}}}
    kind: bounds
    says: '`minimum: 5` and `maximum: 1`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: integer, exclusiveMinimum: 0, exclusiveMaximum: 1}}}}
    kind: bounds
    says: 'exclusiveMinimum'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: number, minimum: 1, maximum: 1, exclusiveMaximum: true}}}}
    kind: bounds
    says: 'maximum'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: array, items: {type: string, minLength: 3, maxLength: 2}}}}}
    kind: bounds
    says: '`p/items`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: boolean, default: 'false'}}}}
    kind: default
    says: 'it is a string, and the type is `boolean`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {enum: [a, b], default: c}}}}
    kind: default
    says: 'is not `"a"` or `"b"`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, pattern: '^[a-z]+$', default: A1}}}}
    kind: default
    says: 'pattern'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, pattern: '^(a+)+$', default: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab}}}}
    kind: default
    says: 'pattern'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: array, items: {enum: [a]}, default: [a, b]}}}}
    kind: default
    says: 'its `1` is not'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {properties: {a: {}}, required: [a], default: {}}}}}
    kind: default
    says: 'lacks the required `a`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {additionalProperties: false, default: {b: 1}}}}}
    kind: default
    says: 'its `b` is not allowed'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {anyOf: [{type: integer, minimum: 1}, {type: 'null'}], default: 0}}}}
    kind: default
    says: '`minimum: 1`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {oneOf: [{type: integer}, {type: 'null'}], default: a}}}}
    kind: default
    says: 'no branch'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {allOf: [{$ref: '#'}], default: 1}}}}
    kind: default
    says: '`object`'
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, default: null}}}}
    kind: null-default
    says: 'null'
    severity: note
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: integer, examples: [1, two]}}}}
    kind: example
    says: '"two"'
    severity: note
  - tools: {name: a, outputSchema: {type: object, $defs: {A: {type: string, const: 1}}}}
    says: in `outputSchema`
  - tools: {name: a, inputSchema: {type: object, required: [p]}, input_examples: [{p: 1}, {q: 1}]}
    kind: example
good:
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: integer, enum: [1, 2.0], default: 2}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, enum: [a, null]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: array, enum: [[a], [b]]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, nullable: true, default: null}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: [string, 'null'], default: null}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: text, default: 1, enum: [1]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: integer, minimum: 1, maximum: 1}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {minimum: '5', maximum: 1}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, format: date, default: today}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, pattern: '^(?=a)b', default: c}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, pattern: '^\w+$', default: é}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: string, pattern: '((a{999}){999}){999}', default: b}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: 'https://example.com/a.json', default: 1}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: '#/$defs/Gone', default: 1}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: '#/properties/p', default: 1}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {not: {type: string, enum: [1]}}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {default: {type: string, default: 1}}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {properties: {default: {}, enum: {}}, type: object}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {prefixItems: [{type: string}], items: {type: integer}, default: [a, 1]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {patternProperties: {a: {}}, additionalProperties: false, default: {a: 1}}}}}
  - document:
      functionDeclarations: [{name: a, parameters: {type: OBJECT, properties: {p: {type: INTEGER, enum: ['1']}}}}]
