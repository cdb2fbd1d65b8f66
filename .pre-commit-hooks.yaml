# No file names are passed: pre-commit would hand over only the staged ones, split across processes, and a catalog
# must be analysed whole. `always_run` covers commits that only delete.
- id: toolcat
  name: toolcat
  description: Lint the repository's MCP and OpenAPI tool catalogs.
  entry: toolcat check
  language: python
  pass_filenames: false
  always_run: true
- id: toolcat-index
  name: toolcat index
  description: Rewrite the tool index when the catalog has changed.
  entry: toolcat index --write
  language: python
  pass_filenames: false
  always_run: true
- id: toolcat-snapshot
  name: toolcat snapshot
  description: Fail when a saved snapshot no longer matches what the configured server lists.
  entry: toolcat snapshot --check
  language: python
  pass_filenames: false
  always_run: true
