name: Tools
on: pull_request

permissions:
  contents: read
  security-events: write

jobs:
  toolcat:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      # In your own repository: OWNER/toolcat@TOOLCAT_COMMIT
      - uses: ./
        with:
          paths: examples/helpdesk.json
          args: --fail-on error
          sarif-file: toolcat.sarif
          diff: true
          max-growth: 5%
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('toolcat.sarif') != '' }}
        with:
          sarif_file: toolcat.sarif
