id: confusable-names
severity: warning
title: Tools have names that mean the same.
why: A model that cannot tell two tools apart picks one at random, and the wrong one often fails silently.
fix: Merge the tools, rename one, or say in each summary when to use the other.
message: "{names} mean the same"
options:
  synonyms:
    - [update, edit, modify]
    - [get, fetch, retrieve]
    - [delete, remove]
    - [issue, ticket, task]
examples:
  bad:
    - - {name: update_ticket, description: Update a ticket.}
      - {name: update_issue, description: Update an issue.}
      - {name: edit_task, description: Edit a task.}
  good:
    - - {name: lock_issue, description: Lock an issue.}
      - {name: unlock_issue, description: Unlock an issue.}
