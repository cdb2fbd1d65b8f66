"""Finding a catalog's groups file and index file."""

import os
import re
from pathlib import Path

import click

from toolcat.cli.output import report_warning
from toolcat.index.saved_groups import Arrangement, OtherCatalogError, arrange
from toolcat.model import Catalog
from toolcat.source.files import repository_root

groups_option = click.option(
    "--groups", "groups_file", type=Path, metavar="FILE", help="The saved groups. [default: toolcat-groups.toml]"
)


def default_file(name: str, catalog: Catalog) -> Path:
    """At the repository's root. Where there are several catalogs, each has its name in the file's."""
    path = Path(os.path.relpath(repository_root(Path()) or Path()), name)
    own = path.with_stem(f"{path.stem}.{re.sub(r'[^A-Za-z0-9_-]+', '-', catalog.name).strip('-')}")
    return own if catalog.name and (catalog.has_siblings or own.exists()) else path


def arrangement_of(catalog: Catalog, groups_file: Path | None, *, isolated: bool) -> Arrangement:
    if groups_file:
        return arrange(catalog, groups_file)
    usual = default_file("toolcat-groups.toml", catalog)
    if not isolated and usual.exists():
        try:
            return arrange(catalog, usual)
        except OtherCatalogError:
            report_warning(f"{usual} lists none of these tools, so it is not used")
    return arrange(catalog)
