bad:
  - tools:
      name: prune
      description: "Prune a tree.\n\n:param tree_id: The tag on the trunk of the tree."
      inputSchema: {type: object, properties: {tree_id: {type: string, description: Tag on the trunk.}}}
    says: already describes
  - tools:
      name: prune
      description: "Prune a tree.\n\nArgs:\n  tree_id: Tag on the trunk.\n  depth: Centimeters to cut."
      inputSchema: {type: object, properties: {tree_id: {description: Tag on the trunk.}, depth: {type: integer}}}
    says: only documentation of `depth`
  - name: prune
    description: "Prune a tree.\n\nParameters explained:\n- tree: The tag on the trunk of the tree to cut"
    inputSchema: &two {properties: {tree: {description: Tag.}, depth: {description: How far.}}}
  - name: prune
    description: "Prune a tree.\n\n## What to give\n- tree: The tag on the trunk\n- depth: Centimeters to cut"
    inputSchema: *two
good:
  - name: prune
    description: "Prune a tree.\n\nThe result holds:\n- tree: The tag on the trunk\n- depth: Centimeters that were cut"
    inputSchema: *two
  - name: prune
    description: "Prune a tree.\n\nArgs:\n  ctx: The request context, which the server supplies."
    inputSchema: {type: object, properties: {tree_id: {type: string}}}
  - {name: prune, description: "Prune a tree.\n\nArgs:\n  None"}
  - {name: prune, description: "修剪一棵树。\n\nArgs:\n  tree_id: 树干上的标签，用来找到这棵树。"}
