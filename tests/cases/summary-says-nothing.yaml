bad:
  - {tools: {name: get_user, description: Retrieves a specific user.}, kind: default}
  - {tools: {name: get_user, description: No description provided.}, kind: placeholder}
  - {name: w3_login, description: Tool for w3_login operation.}
good:
  - {name: get_user, description: Get a user's email address and time zone.}
  - {name: add_item, description: Todo lists gain a task with this.}
  - {name: obtener_el_usuario, description: Obtener el usuario.}
