id: repeated-subschemas
severity: note
title: A tool's schema spells out the same subschema several times.
why: >-
  Each copy is paid for. The saving is measured by moving the repeats into `$defs` and counting again. Tools cannot
  share `$defs`, so only repeats within one tool count. A tool is reported when it costs over `min_tokens` and would
  save both `min_saving` tokens and `min_percent` of its cost.
fix: >-
  Define each repeat once under `$defs` and point to it with `$ref`. Some clients mishandle references, so try yours
  first.
message: "moving repeats into `$defs` takes the schema from {before} to {after} tokens"
shared: "moving each one's repeats into its `$defs` saves {total_saving} tokens in all"
options:
  min_tokens: 250
  min_saving: 100
  min_percent: 15
examples:
  bad:
    - options: {min_tokens: 0, min_saving: 10}
      tools:
        name: plan_trip
        inputSchema:
          type: object
          properties:
            start: &stop
              type: object
              properties:
                station: {type: string, description: The station's name as the timetable prints it.}
                platform: {type: integer, description: The platform's number where it matters.}
            change: *stop
            end: *stop
  good:
    - options: {min_tokens: 0, min_saving: 10}
      tools:
        name: plan_trip
        inputSchema: {type: object, properties: {start: {type: string}, end: {type: string}}}
