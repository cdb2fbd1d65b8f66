"""An MCP server that lists a reviewed catalog, and passes calls on to the servers behind it."""
