"""Which source files are a project's own program, as opposed to its tests, examples, vendored code and builds."""

import re
from collections.abc import Collection
from pathlib import PurePath

_ASIDE_FOLDERS = re.compile(
    r"(?:__)?(?:tests?|testing|testdata|specs?|e2e|mocks?|fixtures?|evals?|benchmarks?)(?:__)?|\w+[-_]tests?"
    r"|examples?|samples?|demos?|docs?|cookbooks?|tutorials?|snippets|docs_src"
    r"|_?vendor(?:ed)?|third[-_]?party|bower_components|__pypackages__",
    re.I,
)
_ASIDE_FILES = re.compile(
    r"(?:test_.*|.*_test|tests?|conftest)\.py|.*\.(?:test|spec|e2e|mock|stories|example|d|min)\.[cm]?[jt]sx?", re.I
)
_BUILT_FOLDERS = frozenset({"dist", "build", "out", "bundle", "coverage"})
_SCRIPT_TO_TYPED = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}


def is_aside(path: PurePath) -> bool:
    """Whether a path, from the folder that is searched, is a test, an example, vendored or hidden."""
    folders = _folders_outside_tools(path)
    return bool(_ASIDE_FILES.fullmatch(path.name)) or any(
        name.startswith(".") or _ASIDE_FOLDERS.fullmatch(name) for name in folders
    )


def is_built(path: PurePath, others: Collection[PurePath]) -> bool:
    """Whether a file is a build's output: in a folder for that, or compiled from a file beside it or under `src`."""
    if not _BUILT_FOLDERS.isdisjoint(_folders_outside_tools(path)):
        return True
    under_src = PurePath(*("src" if part == "lib" else part for part in path.parts))
    suffixes = _SCRIPT_TO_TYPED.get(path.suffix, ())
    return any(each.with_suffix(suffix) in others for each in (path, under_src) for suffix in suffixes)


def _folders_outside_tools(path: PurePath) -> tuple[str, ...]:
    """Return a path's folders above any `tools`, below which `docs` or `build` names what the tools are for."""
    folders = path.parts[:-1]
    return folders[: folders.index("tools")] if "tools" in folders else folders
