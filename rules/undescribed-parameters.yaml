id: undescribed-parameters
severity: note
title: Parameters have no description.
why: >-
  A model must guess their units and formats, and tool search reads parameter descriptions too. Only top-level
  parameters count, and not those that list their values or members, or that the tool's description explains.
fix: Describe each one whose name leaves its meaning, unit or format open.
message: "no description for {names}"
shared: "{total_count} parameters have no description"
examples:
  bad:
    - {name: set_timer, inputSchema: {type: object, properties: {length: {type: integer}}}}
  good:
    - {name: set_timer, inputSchema: {type: object, properties: {length: {type: integer, description: In seconds.}}}}
