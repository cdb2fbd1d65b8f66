"""Which catalogs a run is about: the paths given, else those configured, else those that the repository holds."""

import glob
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from toolcat.errors import InputError, NoToolsError, ToolcatError, unknown
from toolcat.project.configuration import Project
from toolcat.project.loading import Loaded, discover, load_paths
from toolcat.project.server_names import ServerNamer


def load_catalogs(project: Project, paths: Sequence[str] = (), catalog_name: str | None = None) -> Loaded:
    namer = _server_namer(project)
    if catalog_name and (paths or project.catalogs):
        _require_known(catalog_name, project.catalogs)
    if paths:
        return load_paths(paths, catalog_name or _configured_name(project, paths), namer=namer)
    if project.catalogs:
        loaded = Loaded()
        for name in [catalog_name] if catalog_name else project.catalogs:
            one = _load_configured(project, name, namer)
            loaded.catalogs += [replace(each, has_siblings=len(project.catalogs) > 1) for each in one.catalogs]
            loaded.errors += one.errors
        return loaded
    loaded = discover(project.root, lambda path: _is_excluded(project, path), namer, within=bool(project.file))
    if catalog_name and loaded.catalogs:
        _require_known(catalog_name, [catalog.name for catalog in loaded.catalogs])
        loaded.catalogs = [catalog for catalog in loaded.catalogs if catalog.name == catalog_name]
    return loaded


def _require_known(name: str, known: Iterable[str]) -> None:
    if name not in known:
        raise ToolcatError(unknown("catalog", name, known))


def _is_glob(project: Project, written: str) -> bool:
    return glob.has_magic(written) and not os.path.lexists(project.path(written))


def _expand(project: Project, written: str) -> list[Path]:
    if not _is_glob(project, written):
        return [project.path(written)]
    # Unlike Path.glob, this leaves hidden files alone, as a shell does.
    found = map(project.path, sorted(glob.glob(written, root_dir=project.root, recursive=True)))  # noqa: PTH207
    return [path for path in found if not _is_excluded(project, path)]


def _is_excluded(project: Project, path: Path) -> bool:
    patterns = [pattern.removeprefix("./").rstrip("/") for pattern in project.values.get("exclude", ())]
    relative = Path(os.path.relpath(path, project.root)).as_posix() if patterns else ""
    forms = (form for pattern in patterns for form in (pattern, pattern.removeprefix("**/")))
    return any(fnmatchcase(relative, form) or fnmatchcase(relative, f"{form}/*") for form in forms)


def _load_configured(project: Project, name: str, namer: ServerNamer) -> Loaded:
    named, matched, errors = [], [], list[InputError]()
    for written in project.catalogs[name]["paths"]:
        found = _expand(project, written)
        if not found:
            errors.append(NoToolsError(str(project.file), f"`{written}` of the catalog `{name}` matches no file"))
        elif not found[0].exists() and found[0] in (path for _, path in project.snapshots):
            errors.append(InputError(str(found[0]), "there is no snapshot yet; `toolcat snapshot` saves it"))
        elif _is_glob(project, written):
            matched += found
        else:
            named.append(found[0].as_posix())
    loaded = load_paths(named, name, matched=matched, namer=namer)
    loaded.errors += errors
    if not loaded.catalogs and not loaded.errors:
        loaded.errors.append(NoToolsError(str(project.file), f"no file of the catalog `{name}` defines any"))
    return loaded


def _configured_name(project: Project, paths: Sequence[str]) -> str:
    """Naming a catalog's own files on the command line still brings its settings."""
    given = set(map(os.path.realpath, paths))
    for name, catalog in project.catalogs.items():
        if given == {os.path.realpath(path) for written in catalog["paths"] for path in _expand(project, written)}:
            return name
    return ""


def _server_namer(project: Project) -> ServerNamer:
    names: dict[Path, str] = {}
    for written, name in project.server_paths:
        for path in _expand(project, written):
            names.setdefault(Path(os.path.realpath(path)), name)

    def server_of(path: str) -> str:
        real = Path(os.path.realpath(path))
        return next((names[holder] for holder in (real, *real.parents) if holder in names), "")

    return server_of if names else None
