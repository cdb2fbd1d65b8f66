"""What `toolcat init` tells the user to do next."""

from collections.abc import Sequence
from pathlib import Path

from toolcat.display.escaping import printable
from toolcat.display.terminal import bold
from toolcat.display.wording import listing, plural
from toolcat.model import Catalog, DefectKind

_HOOKS = """\
repos:
  - repo: TOOLCAT_GIT_URL
    rev: TOOLCAT_COMMIT
    hooks:
{snapshot}      - id: toolcat
      - id: toolcat-index"""
_GITHUB = """\
name: toolcat
on: [pull_request]
jobs:
  toolcat:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/toolcat@TOOLCAT_COMMIT{snapshot}"""
_GITHUB_SNAPSHOT = """
        with:
          snapshot: true  # an earlier step must install what the server needs"""
_GITLAB = """\
toolcat:
  image: python:3.13
  script:
    - pip install "git+TOOLCAT_GIT_URL@TOOLCAT_COMMIT"
{snapshot}    - toolcat check --format gitlab > toolcat-quality.json
  artifacts:
    when: always
    reports:
      codequality: toolcat-quality.json"""
_GITLAB_SNAPSHOT = "    - toolcat snapshot --check  # the image must have what the server needs\n"


def next_steps(path: Path, catalogs: Sequence[Catalog], *, has_server: bool) -> str:
    found = listing(f"{printable(catalog.name)} ({plural(len(catalog.tools), 'tool')})" for catalog in catalogs)
    commands = [
        *(["toolcat snapshot    # start the server, and save its tools"] if has_server else []),
        "toolcat check       # see today's findings",
        f"toolcat check --write-baseline toolcat-baseline.json    # or accept them, and set `baseline` in {path}",
    ]
    starts_server = has_server and not _is_read_from_source(catalogs)
    sections = {
        "Next:": "\n".join(commands),
        "In .pre-commit-config.yaml:": _HOOKS.format(snapshot="      - id: toolcat-snapshot\n" if has_server else ""),
        "For GitHub, in .github/workflows/toolcat.yml:": _GITHUB.format(
            snapshot=_GITHUB_SNAPSHOT if starts_server else ""
        ),
        "For GitLab, in .gitlab-ci.yml:": _GITLAB.format(snapshot=_GITLAB_SNAPSHOT if starts_server else ""),
    }
    blocks = [f"Wrote {path}{f', with {found}' if found else ''}."]
    blocks += [f"{bold(heading)}\n\n{text}" for heading, text in sections.items()]
    return "\n\n".join([*blocks, "Replace the words in capitals with where your copy of toolcat is."]) + "\n"


def _is_read_from_source(catalogs: Sequence[Catalog]) -> bool:
    """Whether the source shows every change, so that CI need not start the server to find its snapshot stale."""
    has_source = any(tool.module or (tool.written and tool.written.module) for each in catalogs for tool in each.tools)
    return has_source and not any(defect.kind is DefectKind.UNREADABLE for each in catalogs for defect in each.defects)
