bad:
  - {name: a, description: "[DEPRECATED] Use b."}
  - {name: a, description: This endpoint is deprecated and goes next year.}
  - {name: a, deprecated: true}
good:
  - {name: a, description: "Find a recipe.\n- limit: (deprecated) use `count`"}
  - {name: a, description: Deprecated packages are left out.}
