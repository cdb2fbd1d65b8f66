"""Text for people: escaping, tables, plurals and Markdown."""
