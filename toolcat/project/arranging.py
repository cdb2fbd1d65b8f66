"""A catalog's groups, pinned tools and own lines, from its groups file and the configuration."""

import os
from dataclasses import replace
from pathlib import Path

from toolcat.errors import unknown
from toolcat.groups.repeated_names import repeated_name_warnings
from toolcat.groups.saved import Arrangement, OtherCatalogError, arrange, tools_by_name
from toolcat.model import Catalog
from toolcat.project.catalog_files import CatalogFile, groups_file_of
from toolcat.project.workspace import Workspace


def warn_of_repeated_names(workspace: Workspace, catalog: Catalog) -> None:
    """Name the tools that `Catalog.distinct_tools` leaves out. A command that uses those calls this once."""
    for warning in repeated_name_warnings(catalog):
        workspace.warn(warning)


def arrangement_of(workspace: Workspace, catalog: Catalog, groups_file: Path | None = None) -> Arrangement:
    """Return the saved or proposed groups, with the configuration's pins and lines. `groups_file` is one typed."""
    arrangement = arrange(catalog, groups_file) if groups_file else _usual_arrangement(workspace, catalog)
    settings, named = workspace.settings(catalog).index, tools_by_name(catalog)
    dropped = {name for tool in catalog.dropped for name in tool.known_names} - named.keys()
    for name in arrangement.stray_lines:
        cause = unknown("tool", name, (tool.id for tool in catalog.tools))
        workspace.warn(f"a line in the groups file is not used: {cause}")
    for name in (*settings.pinned, *settings.lines):
        if name in dropped:
            workspace.warn(f"{workspace.project.file}: `[index]` names `{name}`, which curation drops")
        elif name not in named and not catalog.has_siblings and not workspace.paths:
            workspace.warn(f"{workspace.project.file}: {unknown('tool', name, (tool.id for tool in catalog.tools))}")
    return replace(
        arrangement,
        pinned=arrangement.pinned | {named[name] for name in settings.pinned if name in named},
        lines={**arrangement.lines, **{named[name]: line for name, line in settings.lines.items() if name in named}},
    )


def inherited_arrangement(workspace: Workspace, catalog: Catalog, file: CatalogFile) -> Arrangement | None:
    """Return the groups that a catalog saved under its usual file name, before another catalog's name clashed."""
    if file.contested is None or not os.path.lexists(file.contested):
        return None
    try:
        return arrange(catalog, workspace.configured_input(file.contested))
    except OtherCatalogError:
        return None


def _usual_arrangement(workspace: Workspace, catalog: Catalog) -> Arrangement:
    if workspace.project.isolated:
        return arrange(catalog)
    file = groups_file_of(workspace, catalog)
    if not os.path.exists(file.path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        return inherited_arrangement(workspace, catalog, file) or arrange(catalog)
    try:
        return arrange(catalog, workspace.configured_input(file.path))
    except OtherCatalogError:
        workspace.warn(f"{file.path} lists none of these tools, so it is not used")
        return arrange(catalog)
