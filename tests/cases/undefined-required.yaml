bad:
  - tools: {name: a, inputSchema: {type: object, properties: {p: {properties: {a: {}}, required: [a, b]}}}}
    says: requires `b`,
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {properties: {a: {}}, anyOf: [{required: [b]}]}}}}
    kind: nowhere
  - tools: {name: a, inputSchema: {type: object, properties: {p: {additionalProperties: false, required: [b]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {properties: {a: {}}, anyOf: [{required: [a]}]}}}}
    target: gemini
    kind: not-beside
    severity: error
good:
  - tools: {name: a, inputSchema: {type: object, properties: {p: {properties: {a: {}}, oneOf: [{required: [a]}]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {allOf: [{properties: {a: {}}}], required: [a]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {properties: {a: {}}, patternProperties: {b: {}}, required: [b]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {type: object, required: [b]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: '#', properties: {a: {}}, required: [p]}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {allOf: [{properties: {a: {properties: {b: {}}, required: [c]}}}]}}}}
