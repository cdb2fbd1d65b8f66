"""Finding a catalog's groups file and index file."""

import re
from dataclasses import replace
from pathlib import Path

from toolcat.errors import unknown
from toolcat.groups.saved import Arrangement, OtherCatalogError, arrange, tools_by_name
from toolcat.model import Catalog
from toolcat.project.workspace import Workspace


def groups_path(workspace: Workspace, catalog: Catalog) -> Path:
    return _own_file(workspace, catalog, "groups", "toolcat-groups.toml")


def index_path(workspace: Workspace, catalog: Catalog, suffix: str) -> Path:
    return _own_file(workspace, catalog, "output", f"toolcat-index{suffix}")


def _own_file(workspace: Workspace, catalog: Catalog, setting: str, default: str) -> Path:
    """Where several catalogs would share a file, each has its name in the file's."""
    path: Path = getattr(workspace.settings(catalog).index, setting) or workspace.project.root / default
    if not catalog.name or setting in workspace.project.catalogs.get(catalog.name, {}).get("index", {}):
        return path
    own = path.with_stem(f"{path.stem}.{re.sub(r'[^A-Za-z0-9_-]+', '-', catalog.name).strip('-')}")
    return own if catalog.has_siblings or len(workspace.project.catalogs) > 1 or own.exists() else path


def arrangement_of(workspace: Workspace, catalog: Catalog, groups_file: Path | None = None) -> Arrangement:
    """The saved or proposed groups, with the configuration's pins and lines."""
    arrangement = arrange(catalog, groups_file) if groups_file else _usual_arrangement(workspace, catalog)
    settings, named = workspace.settings(catalog).index, tools_by_name(catalog)
    for name in (*settings.pinned, *settings.lines):
        if name not in named and not catalog.has_siblings and not workspace.paths:
            workspace.warn(f"{workspace.project.file}: {unknown('tool', name, (tool.id for tool in catalog.tools))}")
    return replace(
        arrangement,
        pinned=arrangement.pinned | {named[name] for name in settings.pinned if name in named},
        lines={**arrangement.lines, **{named[name]: line for name, line in settings.lines.items() if name in named}},
    )


def _usual_arrangement(workspace: Workspace, catalog: Catalog) -> Arrangement:
    path = groups_path(workspace, catalog)
    if not workspace.project.isolated and path.exists():
        try:
            return arrange(catalog, path)
        except OtherCatalogError:
            workspace.warn(f"{path} lists none of these tools, so it is not used")
    return arrange(catalog)
