bad:
  - {kind: tags, says: '"hi"', tools: {name: a, description: "Add.\U000E0068\U000E0069"}}
  - {kind: tags, tools: {name: a, description: "\U0001F3F4\U000E0068\U000E0069\U000E0020\U000E0068\U000E007F"}}
  - {kind: direction, says: U+202E, tools: {name: a, description: "שלום \u202eabc"}}
  - {kind: direction, tools: {name: a, description: "Plain \u200f English"}}
  - {kind: control, tools: {name: a, description: "Matches \bword"}}
  - {kind: stray, severity: note, tools: {name: a, description: "Pasted \u200btext."}}
  - {kind: zero-width, tools: {name: a, description: "Nice \U0001F600\ufe01\ufe02\U000E0150"}}
  - {kind: zero-width, severity: warning, tools: {name: a, inputSchema: {properties: {"i\u200dd": {}}}}}
  - {kind: escape, tools: {name: a, outputSchema: {enum: ["\e[2K"]}}}
  - document: {instructions: "Hello\u202e", tools: [{name: a, inputSchema: {type: object}}]}
good:
  - {name: a, description: "\U0001F468\u200d\U0001F469\u200d\U0001F467 \u2764\ufe0f\u200d\U0001F525 1\ufe0f\u20e3"}
  - {name: a, description: "\U0001F3F4\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"}
  - {name: a, description: "می\u200cخواهم क्\u200dष ภาษา\u200bไทย"}
  - {name: a, description: "שלום API\u200f."}
  - {name: a, description: "Tabs\tand\r\nlines, a\u00a0space, and \\b or \\u001b spelled out."}
