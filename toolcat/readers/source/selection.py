"""Which source files are a project's own program, as opposed to its tests, examples, vendored code and builds."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path, PurePath

from toolcat.documents.files import is_skipped_folder, relative_path

_ASIDE_FOLDERS = re.compile(
    r"(?:__)?(?:tests?|testing|testdata|specs?|e2e|mocks?|fixtures?|evals?|benchmarks?)(?:__)?|\w+[-_]tests?"
    r"|examples?|samples?|demos?|docs?|cookbooks?|tutorials?|snippets|docs_src"
    r"|_?vendor(?:ed)?|third[-_]?party|bower_components|__pypackages__",
    re.I,
)
_ASIDE_FILES = re.compile(
    r"(?:test_.*|tests?|conftest)\.py|.*_test\.\w+|.*\.(?:test|spec|e2e|mock|stories|example|d|min)\.[cm]?[jt]sx?", re.I
)
_BUILT_FOLDERS = frozenset({"dist", "build", "out", "bundle", "coverage"})
_SCRIPT_TO_TYPED = {".js": (".ts", ".tsx"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}


def own_and_built(files: Iterable[Path], root: Path) -> tuple[list[Path], list[Path]]:
    """Return those source files under a folder that are the project's own, and those that were built from them."""
    files = list(files)
    folders = {folder: relative_path(folder, root) for folder in {file.parent for file in files}}
    kept = {folder: path for folder, path in folders.items() if not _is_aside(path)}
    from_root = {file: kept[file.parent] / file.name for file in files if file.parent in kept}
    listed = set(from_root.values())
    own: list[Path] = []
    built: list[Path] = []
    for file, path in from_root.items():
        if not _ASIDE_FILES.fullmatch(file.name):
            (built if _is_built(path, listed) else own).append(file)
    return own, built


def _is_aside(folder: PurePath) -> bool:
    """Whether a folder, seen from the one that is searched, holds tests, examples, others' code or hidden files."""
    names = [name for name in folder.parts if name != ".."]
    if any(name.startswith(".") or is_skipped_folder(name) for name in names):
        return True
    return any(map(_ASIDE_FOLDERS.fullmatch, _outside_tools(names)))


def _is_built(path: PurePath, others: Collection[PurePath]) -> bool:
    """Whether a file is a build's output: in a folder for that, or compiled from a file beside it or under `src`."""
    if not _BUILT_FOLDERS.isdisjoint(_outside_tools(path.parts[:-1])):
        return True
    if path.suffix not in _SCRIPT_TO_TYPED:
        return False
    under_src = PurePath(*("src" if part == "lib" else part for part in path.parts))
    suffixes = _SCRIPT_TO_TYPED[path.suffix]
    return any(each.with_suffix(suffix) in others for each in (path, under_src) for suffix in suffixes)


def _outside_tools(folders: Sequence[str]) -> Sequence[str]:
    """Return the folders above any `tools`, below which `docs` or `build` names what the tools are for."""
    return folders[: folders.index("tools")] if "tools" in folders else folders
