"""Finding a catalog's groups file and index file."""

import re
from dataclasses import replace
from pathlib import Path

import click

from toolcat.cli.common import Inputs
from toolcat.cli.output import report_warning
from toolcat.errors import unknown
from toolcat.groups.saved import Arrangement, OtherCatalogError, arrange, tools_by_name
from toolcat.model import Catalog

groups_option = click.option(
    "--groups", "groups_file", type=Path, metavar="FILE", help="The saved groups. [default: toolcat-groups.toml]"
)


def groups_path(inputs: Inputs, catalog: Catalog) -> Path:
    return _own_file(inputs, catalog, "groups", "toolcat-groups.toml")


def index_path(inputs: Inputs, catalog: Catalog, suffix: str) -> Path:
    return _own_file(inputs, catalog, "output", f"toolcat-index{suffix}")


def _own_file(inputs: Inputs, catalog: Catalog, setting: str, default: str) -> Path:
    """Where several catalogs would share a file, each has its name in the file's."""
    path: Path = getattr(inputs.settings(catalog).index, setting) or inputs.project.root / default
    if not catalog.name or setting in inputs.project.catalogs.get(catalog.name, {}).get("index", {}):
        return path
    own = path.with_stem(f"{path.stem}.{re.sub(r'[^A-Za-z0-9_-]+', '-', catalog.name).strip('-')}")
    return own if catalog.has_siblings or len(inputs.project.catalogs) > 1 or own.exists() else path


def arrangement_of(inputs: Inputs, catalog: Catalog, groups_file: Path | None = None) -> Arrangement:
    """The saved or proposed groups, with the configuration's pins and lines."""
    arrangement = arrange(catalog, groups_file) if groups_file else _usual_arrangement(inputs, catalog)
    settings, named = inputs.settings(catalog).index, tools_by_name(catalog)
    for name in (*settings.pinned, *settings.lines):
        if name not in named and not catalog.has_siblings and not inputs.paths:
            report_warning(f"{inputs.project.file}: {unknown('tool', name, (tool.id for tool in catalog.tools))}")
    return replace(
        arrangement,
        pinned=arrangement.pinned | {named[name] for name in settings.pinned if name in named},
        lines={**arrangement.lines, **{named[name]: line for name, line in settings.lines.items() if name in named}},
    )


def _usual_arrangement(inputs: Inputs, catalog: Catalog) -> Arrangement:
    path = groups_path(inputs, catalog)
    if not inputs.project.isolated and path.exists():
        try:
            return arrange(catalog, path)
        except OtherCatalogError:
            report_warning(f"{path} lists none of these tools, so it is not used")
    return arrange(catalog)
