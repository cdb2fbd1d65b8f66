"""The arguments that commands share, and reading the catalogs that they name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from toolcat.cli.output import report_error, report_warning
from toolcat.display.wording import quoted
from toolcat.documents.positions import find_positions
from toolcat.errors import ToolcatError
from toolcat.model import Catalog, Finding, Severity
from toolcat.project.catalogs import load_catalogs
from toolcat.project.configuration import Project, find_project
from toolcat.project.loading import Loaded
from toolcat.project.settings import Settings
from toolcat.tokens.tokenizer import ENCODINGS, Tokenizer

Command = TypeVar("Command", bound=Callable[..., Any])

_MOST_WARNINGS = 5

isolated_option = click.option("--isolated", is_flag=True, help="Ignore all configuration.")
config_option = click.option("--config", "config_file", type=Path, metavar="FILE", help="Use this configuration.")
rules_option = click.option(
    "--rules", "rule_folders", multiple=True, type=Path, metavar="FOLDER", help="A folder of your own rules."
)
encoding_option = click.option("--encoding", type=click.Choice(ENCODINGS), help="The tokenizer. [default: o200k_base]")
output_option = click.option(
    "-o", "--output", default="-", metavar="FILE", help="Where to write; - is standard output, the default."
)
FAIL_LEVELS = click.Choice(["error", "warning", "note", "never"])


@dataclass(frozen=True, eq=False, repr=False)
class Inputs:
    """The catalogs that a command line names, and the configuration that applies to them."""

    paths: tuple[str, ...]
    catalog_name: str | None
    project: Project
    config_file: Path | None = None

    @property
    def arguments(self) -> list[str]:
        """These inputs, as another command would be given them."""
        flags = {"--catalog": self.catalog_name, "--config": self.config_file}
        given = [part for flag, value in flags.items() if value for part in (flag, str(value))]
        paths = [f"./{path}" if path.startswith("-") and path != "-" else path for path in self.paths]
        return [*given, *(["--isolated"] if self.project.isolated else []), *paths]

    def settings(self, catalog: Catalog | None = None) -> Settings:
        return self.project.settings(catalog.name if catalog else "")

    def tokenizer(self, encoding: str | None = None) -> Tokenizer:
        return Tokenizer(encoding or self.settings().encoding)

    def load(self) -> Loaded:
        return load_catalogs(self.project, self.paths, self.catalog_name)

    def load_whole(self) -> list[Catalog]:
        """For commands whose result would mislead if a file were missing from it."""
        loaded = self.load()
        stop_on_errors(loaded.errors)
        for catalog in loaded.catalogs:
            _warn_of_defects(catalog)
        return loaded.catalogs

    def load_one(self) -> Catalog:
        return only_catalog(self.load_whole())


def catalog_arguments(command: Callable[..., None]) -> Callable[..., None]:
    """Adds PATH, --catalog, --config and --isolated, and passes them as `inputs`."""

    @click.argument("paths", nargs=-1, metavar="[PATH]...")
    @click.option("--catalog", "catalog_name", metavar="NAME", help="Only this catalog.")
    @config_option
    @isolated_option
    @wraps(command)
    def with_inputs(
        paths: tuple[str, ...], catalog_name: str | None, config_file: Path | None, isolated: bool, **options: Any
    ) -> None:
        command(inputs=Inputs(paths, catalog_name, find_project(config_file, isolated), config_file), **options)

    return with_inputs


def format_option(*formats: str) -> Callable[[Command], Command]:
    return click.option("--format", "output_format", type=click.Choice(formats), default=formats[0], show_default=True)


def split_commas(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(part.strip() for value in values for part in value.split(",") if part.strip())


def fails_on(findings: Iterable[Finding], level: str) -> bool:
    return level != "never" and any(finding.severity.rank >= Severity(level).rank for finding in findings)


def stop_on_errors(errors: list[ToolcatError]) -> None:
    for error in errors:
        report_error(str(error))
    if errors:
        raise click.exceptions.Exit(2)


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
