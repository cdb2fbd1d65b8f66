id: overlapping-tools
severity: warning
title: One request could be served by either of two tools.
why: >-
  Overlap makes the choice a guess, and both definitions are paid for. Each pair gets a score from a fitted model. It is
  a warning where the score is high, the schema shows the overlap or the summaries are identical, and nothing says
  which to use. Other likely pairs are notes, listed best first.

  `never_together` names tools that are never listed together, such as those behind a feature flag:
  `[["issue_write", "create_issue"]]`. Tools that match different names or globs of one list are not reported.
fix: Expose one of them, or say in each summary when to use the other.
kinds:
  umbrella-action:
    message: "{first} already does what {others} can, through {word}"
    help: Expose either the umbrella or the specific tools, or say in each summary when to use the other.
  umbrella-parameter:
    message: "{first} already takes {words}, so it covers {others}"
    help: Expose either the general tool or the specific ones, or say in each summary when to use the other.
  list-search:
    message: "{names} list and search what seem to be the same things"
    help: Say when to list and when to search, such as "to browse in order" and "to match text".
  batch:
    message: "{others} looks like a batch form of {first}"
    help: Keep only the batch tool, or say in the single tool's summary to use the other for several.
  same-summary:
    message: "{names} have the same summary, or nearly"
    help: Say in each summary what sets the tool apart.
  variant:
    message: "{first} has a variant that the same request could mean: {others}"
    help: Fold the variant into a parameter, or say in each summary when to use the other.
  covered:
    message: "the summary of {first} also speaks of what {others} is named for"
    help: Narrow the summary, or say in it when to use the other.
  similar:
    message: "{first} is described much like {others}"
    help: Say in each summary when to use the other.
  reviewed:
    message: 'a model found that {names} could both answer "{request}"'
    help: 'Say in each summary when to use the other. The model suggests: "{separation}"'
  reviewed-doubtful:
    severity: note
    message: 'a model found that {names} might both answer "{request}"'
    help: 'Say in each summary when to use the other. The model suggests: "{separation}"'
examples:
  bad:
    - - name: manage_labels
        description: Manage labels.
        inputSchema: {type: object, properties: {action: {enum: [create, delete]}}}
      - {name: create_label, description: Create a label.}
    - - name: update_order
        description: Update an order.
        inputSchema: {type: object, properties: {address: {type: string}}}
      - {name: update_order_address, description: Update the address of an order.}
  good:
    - - {name: update_order, description: Update an order.}
      - {name: delete_order, description: Delete an order.}
