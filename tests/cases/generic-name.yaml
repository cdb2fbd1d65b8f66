bad:
  - {name: search}
  - {name: listItems}
good:
  - {name: list_runs}
  - {name: checks_create}
  - {name: "???"}
