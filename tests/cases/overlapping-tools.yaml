bad:
  - kind: umbrella-action
    severity: warning
    tools:
      - name: manage_labels
        description: Manage labels.
        inputSchema: {type: object, properties: {op: {$ref: "#/$defs/Op"}}, $defs: {Op: {enum: [add, remove]}}}
      - {name: delete_label, description: Delete a label.}
  - kind: umbrella-parameter
    severity: note
    tools:
      - name: update_order
        description: Update an order. To change only where it goes, use update_order_address.
        inputSchema: {type: object, properties: {address: {type: string}}}
      - {name: update_order_address, description: Update the address of an order.}
  - kind: list-search
    severity: note
    tools: [{name: list_orders, description: List orders.}, {name: search_orders, description: Search orders.}]
  - kind: batch
    severity: note
    tools: [{name: create_order, description: Create an order.}, {name: batch_create_orders, description: Create orders.}]
  - kind: same-summary
    severity: warning
    tools: [{name: sync_stock, description: Refresh the counts.}, {name: sync_shelves, description: Refresh the counts.}]
  - kind: variant
    severity: note
    tools:
      - {name: list_files, description: List the files in a folder.}
      - {name: list_files_with_sizes, description: List the files in a folder and their sizes.}
good:
  - [{name: lock_door, description: Change the lock.}, {name: unlock_door, description: Change the lock.}]
  - [{name: get_order, description: Get an order.}, {name: list_orders, description: List orders.}]
  - [{name: get_order, description: Get an order.}, {name: get_order_refunds, description: Get the refunds of an order.}]
  - [{name: create_order, description: Create an order.}, {name: create_coupon, description: Create a coupon.}]
  - - name: read_order
      description: Read an order.
      inputSchema: {type: object, properties: {method: {enum: [get, get_payments]}}}
    - {name: list_payments, description: List every payment of the shop.}
