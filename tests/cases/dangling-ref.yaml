bad:
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: '#/$defs/A'}}}}
    severity: error
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: '#nowhere'}}}}
    kind: missing
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: other.json}}}}
    kind: missing
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: 'https://example.com/a'}}}}
    severity: warning
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: 'https://example.com/a'}}}}
    target: anthropic-strict
    severity: error
good:
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: '#'}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: '#/properties/a~1b%20c'}, a/b c: {}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: '#q'}, q: {$anchor: q}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$ref: 'urn:q'}, q: {$id: 'urn:q'}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {$id: 'urn:p', $ref: '#/$defs/A', $defs: {A: {}}}}}}
  - tools: {name: a, inputSchema: {type: object, properties: {p: {default: {$ref: '#/nowhere'}}}}}
