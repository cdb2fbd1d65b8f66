bad:
  - {says: "`a` and `b`", tools: {name: t, inputSchema: {properties: {a: true, b: {description: " "}}}}}
  - {name: t, inputSchema: {properties: {a: {$ref: "#/$defs/A"}}, $defs: {A: {$ref: "#/$defs/A"}}}}
good:
  - {name: t, inputSchema: {properties: {a: {$ref: "#/$defs/A"}}, $defs: {A: {description: In seconds.}}}}
  - {name: t, inputSchema: {properties: {a: {anyOf: [{description: In seconds.}, {type: "null"}]}}}}
  - {name: t, description: "Args:\n  length: in seconds", inputSchema: {properties: {length: {}}}}
