name: toolcat
description: Lint LLM tool catalogs, annotate the pull request, and summarize the change in tools and tokens.
branding:
  icon: check-square
  color: purple

inputs:
  paths:
    description: Files and folders of one catalog, one a line. With none, toolcat uses its configuration or finds them.
    default: ""
  args:
    description: More options for `toolcat check`, split at whitespace, such as `--target openai --fail-on error`.
    default: ""
  sarif-file:
    description: Also write the findings to this file as SARIF.
    default: ""
  diff:
    description: With `true`, add the change in tools, tokens and findings to the job summary.
    default: "false"
  base:
    description: The git ref that `diff` compares with.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  max-growth:
    description: Fail if full tokens grow by more than this, such as `500` or `5%`. Implies `diff`.
    default: ""
  fail-on-breaking:
    description: With `true`, fail on a change that breaks callers, such as a removed tool. Implies `diff`.
    default: "false"
  snapshot:
    description: With `true`, start the configured servers and fail if a saved snapshot no longer matches.
    default: "false"
  working-directory:
    description: The folder to run in.
    default: .
  python:
    description: The Python, 3.11 or later, that toolcat's own virtualenv is made from.
    default: python3

runs:
  using: composite
  steps:
    - id: install
      name: Install toolcat
      shell: bash
      env:
        ACTION_PATH: ${{ github.action_path }}
        PYTHON: ${{ inputs.python }}
      run: |
        # -I keeps the repository's own modules from standing in for venv or pip.
        if ! "$PYTHON" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
          echo "::error title=toolcat::toolcat needs Python 3.11 or later; run actions/setup-python first"
          exit 2
        fi
        venv=$(mktemp -d "$RUNNER_TEMP/toolcat.XXXXXX")
        "$PYTHON" -I -m venv "$venv"
        programs=$venv/bin
        [ -d "$programs" ] || programs=$venv/Scripts
        "$programs/python" -I -m pip install --quiet --disable-pip-version-check "$ACTION_PATH"
        echo "toolcat=$programs/toolcat" >> "$GITHUB_OUTPUT"

    - id: snapshot
      name: Compare the snapshots with the running servers
      if: ${{ inputs.snapshot == 'true' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TOOLCAT: ${{ steps.install.outputs.toolcat }}
      run: '"$TOOLCAT" snapshot --check'

    - id: check
      name: Check the tools
      if: ${{ !cancelled() && steps.install.outcome == 'success' }}
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TOOLCAT: ${{ steps.install.outputs.toolcat }}
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        read -r -a arguments <<< "${ARGS//$'\n'/ } --"
        while read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$PATHS"
        status=0
        "$TOOLCAT" check --format github "${arguments[@]}" || status=$?
        if [ -n "$SARIF_FILE" ]; then
          mkdir -p -- "$(dirname -- "$SARIF_FILE")"
          "$TOOLCAT" check --format sarif "${arguments[@]}" > "$SARIF_FILE" || status=$?
          [ -s "$SARIF_FILE" ] || rm -f -- "$SARIF_FILE"
        fi
        exit "$status"

    - id: diff
      name: Compare with the base
      if: >-
        !cancelled() && steps.install.outcome == 'success'
        && (inputs.diff == 'true' || inputs.max-growth != '' || inputs.fail-on-breaking == 'true')
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TOOLCAT: ${{ steps.install.outputs.toolcat }}
        PATHS: ${{ inputs.paths }}
        BASE: ${{ inputs.base }}
        MAX_GROWTH: ${{ inputs.max-growth }}
        FAIL_ON_BREAKING: ${{ inputs.fail-on-breaking }}
      run: |
        # The first push of a branch names a base of all zeros.
        if [ -z "${BASE//0/}" ]; then
          echo "::notice title=toolcat::This event has no base to compare with, so the diff was skipped"
          exit 0
        fi
        arguments=("--against=$BASE" --format markdown)
        if [ -n "$MAX_GROWTH" ]; then arguments+=("--max-growth=$MAX_GROWTH"); fi
        if [ "$FAIL_ON_BREAKING" = true ]; then arguments+=(--fail-on-breaking); fi
        arguments+=(--)
        while read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<< "$PATHS"
        "$TOOLCAT" diff "${arguments[@]}" >> "$GITHUB_STEP_SUMMARY"
