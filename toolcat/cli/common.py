"""The arguments that commands share, and reading the catalogs that they name."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from toolcat.cli.output import report_error, report_warning
from toolcat.errors import ToolcatError, unknown
from toolcat.formats.loading import Loaded, discover, load_paths
from toolcat.model import Catalog
from toolcat.source.positions import find_positions
from toolcat.text.tokens import ENCODINGS
from toolcat.text.words import quoted

Command = TypeVar("Command", bound=Callable[..., Any])

_MOST_WARNINGS = 5

isolated_option = click.option("--isolated", is_flag=True, help="Ignore all configuration.")
rules_option = click.option(
    "--rules", "rule_folders", multiple=True, type=Path, metavar="FOLDER", help="A folder of your own rules."
)
encoding_option = click.option("--encoding", type=click.Choice(ENCODINGS), help="The tokenizer. [default: o200k_base]")


def catalog_arguments(command: Command) -> Command:
    command = isolated_option(command)
    command = click.option("--catalog", "catalog_name", metavar="NAME", help="With no PATH: only this catalog.")(
        command
    )
    return click.argument("paths", nargs=-1, metavar="[PATH]...")(command)


def format_option(*formats: str) -> Callable[[Command], Command]:
    return click.option("--format", "output_format", type=click.Choice(formats), default=formats[0], show_default=True)


def split_commas(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(part.strip() for value in values for part in value.split(",") if part.strip())


def load(paths: tuple[str, ...], catalog_name: str | None) -> Loaded:
    loaded = load_paths(paths) if paths else discover(Path())
    if catalog_name and not paths and loaded.catalogs:
        names = [catalog.name for catalog in loaded.catalogs]
        if catalog_name not in names:
            raise ToolcatError(unknown("catalog", catalog_name, names))
        loaded.catalogs = [loaded.catalogs[names.index(catalog_name)]]
    return loaded


def stop_on_errors(errors: list[ToolcatError]) -> None:
    for error in errors:
        report_error(str(error))
    if errors:
        raise click.exceptions.Exit(2)


def load_whole(paths: tuple[str, ...], catalog_name: str | None) -> list[Catalog]:
    """For commands whose result would mislead if a file were missing from it."""
    loaded = load(paths, catalog_name)
    stop_on_errors(loaded.errors)
    for catalog in loaded.catalogs:
        _warn_of_defects(catalog)
    return loaded.catalogs


def only_catalog(catalogs: list[Catalog]) -> Catalog:
    if len(catalogs) > 1:
        names = quoted((catalog.name for catalog in catalogs), most=8)
        raise ToolcatError(f"there are several catalogs here, {names}; choose one with --catalog, or give paths")
    return catalogs[0]


def _warn_of_defects(catalog: Catalog) -> None:
    shown = sorted(catalog.defects, key=lambda defect: defect.rule != "partial-catalog")[:_MOST_WARNINGS]
    positions = find_positions(catalog.sources, (defect.location for defect in shown))
    for defect in shown:
        line, column = positions[defect.location]
        report_warning(f"{defect.location.path}:{line}:{column}: {defect.cause}")
    if len(catalog.defects) > len(shown):
        report_warning(f"and {len(catalog.defects) - len(shown):,} more, which `toolcat check` lists")
