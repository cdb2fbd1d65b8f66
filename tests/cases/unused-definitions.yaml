bad:
  - tools: {name: a, inputSchema: {$defs: {A: {$ref: "#/$defs/B"}, B: {$ref: "#/$defs/A"}}}}
    says: "`A` and `B`"
  - tools:
      - {name: a, inputSchema: {definitions: {A: {}}}}
      - {name: b, inputSchema: {definitions: {B: {}}}}
      - {name: c, inputSchema: {definitions: {C: {}}}}
    says: "3 tools: unused definitions waste"
good:
  - {name: through_another, inputSchema: {$ref: "#/$defs/A", $defs: {A: {items: {$ref: "#/$defs/B"}}, B: {}}}}
  - {name: in_part, inputSchema: {$ref: "#/$defs/A/items", $defs: {A: {items: {}}}}}
  - {name: by_anchor, inputSchema: {$ref: "#a", $defs: {A: {$anchor: a}}}}
