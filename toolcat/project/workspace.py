"""One run's paths and configuration. Every command gets its catalogs, settings and files from here."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from toolcat.display.wording import quoted
from toolcat.documents.access import admit_configured
from toolcat.documents.positions import find_positions
from toolcat.documents.writing import FileKind, Limits, Output
from toolcat.errors import ToolcatError, raise_if_any
from toolcat.lazy import lazy
from toolcat.linting.checks.reviewed import Verdicts
from toolcat.model import Catalog, DefectKind
from toolcat.project.catalogs import has_curation, load_catalogs
from toolcat.project.configuration import Project
from toolcat.project.loading import Loaded
from toolcat.project.settings import Settings
from toolcat.review.matching import Reviews
from toolcat.review.saved import FILE_NAME, read_reviews
from toolcat.tokens.tokenizer import Tokenizer

_MOST_DEFECTS_SHOWN = 5


@dataclass(frozen=True, eq=False, repr=False)
class Workspace:
    """The catalogs that a command line names, and the configuration that applies to them."""

    project: Project
    warn: Callable[[str], None]
    """Takes each thing that the user should know but that does not stop the run."""
    paths: tuple[str, ...] = ()
    catalog_name: str | None = None
    config_file: Path | None = None
    _tokenizers: dict[str, Tokenizer] = field(default_factory=dict)

    @property
    def arguments(self) -> list[str]:
        """The arguments that give another command the same catalogs."""
        flags = {"--catalog": self.catalog_name, "--config": self.config_file}
        given = [part for flag, value in flags.items() if value for part in (flag, str(value))]
        paths = [f"./{path}" if path.startswith("-") and path != "-" else path for path in self.paths]
        return [*given, *(["--isolated"] if self.project.isolated else []), *paths]

    def settings(self, catalog: Catalog | None = None) -> Settings:
        settings = self.project.settings(catalog.name if catalog else "")
        return replace(settings, verdicts_of=self._verdicts_of) if self._has_review else settings

    @property
    def review_path(self) -> Path:
        return self.project.root / FILE_NAME

    def read_reviews(self) -> Reviews:
        """Return the saved reviews as the file has them now; none if there is no file, or with `--isolated`."""
        saved = read_reviews(self.configured_input(self.review_path)) if self._has_review else []
        return Reviews(saved, self.project.root)

    @lazy
    def reviews(self) -> Reviews:
        """The saved reviews, read once, for a command that does not change them."""
        return self.read_reviews()

    @property
    def _has_review(self) -> bool:
        return not self.project.isolated and os.path.lexists(self.review_path)

    def _verdicts_of(self, catalog: Catalog) -> Verdicts:
        return self.reviews.knowledge_of(catalog).verdicts

    def tokenizer(self, encoding: str | None = None) -> Tokenizer:
        """Return the run's one tokenizer for an encoding, so that no text is counted twice."""
        encoding = encoding or self.settings().encoding
        return self._tokenizers.setdefault(encoding, Tokenizer(encoding))

    def load(self, *, finds_source: bool = True) -> Loaded:
        """Return the catalogs that could be read, as curated, and the errors of the files that could not.

        Finding the source behind a configured snapshot takes time, and only findings need it.
        """
        if self.project.file and not self.config_file:
            self.configured_input(self.project.file)
        for folder in self.settings().rule_folders:
            self.configured_input(folder)
        loaded = load_catalogs(self.project, self.paths, self.catalog_name, finds_source=finds_source)
        if has_curation(self.project):
            from toolcat.project.curation import curate_loaded

            loaded = curate_loaded(self.project, loaded, self.paths, self.catalog_name)
        for notice in dict.fromkeys(loaded.notices):
            self.warn(notice)
        return loaded

    def load_whole(self, *, finds_source: bool = False) -> list[Catalog]:
        """Return every catalog, or raise if a file is missing from them, which would make most results mislead."""
        loaded = self.load(finds_source=finds_source)
        raise_if_any(loaded.errors)
        for catalog in loaded.catalogs:
            self._warn_of_defects(catalog)
        return loaded.catalogs

    def load_one(self) -> Catalog:
        return only_catalog(self.load_whole())

    def configured_input(self, path: Path) -> Path:
        """Return a path that a setting or a default name chose, once it is safe to read."""
        return admit_configured(path, self.project.boundary, self.warn)

    def configured_output(self, path: Path, kind: FileKind) -> Output:
        """Return a path that a setting or a default name chose, with the limits on writing it."""
        return Output(path, Limits(self.project.boundary, kind))

    def _warn_of_defects(self, catalog: Catalog) -> None:
        if any(defect.kind is DefectKind.UNREADABLE for defect in catalog.defects):
            self.warn("some tools could not be read in full from their source; `toolcat check --notes` says where")
        if any(defect.kind is DefectKind.STALE for defect in catalog.defects):
            self.warn("a saved list of tools is older than its source; `toolcat check` says where")
        defects = [each for each in catalog.defects if each.kind not in (DefectKind.UNREADABLE, DefectKind.STALE)]
        partial_first = sorted(defects, key=lambda defect: defect.kind is not DefectKind.PARTIAL)
        shown = partial_first[:_MOST_DEFECTS_SHOWN]
        positions = find_positions(catalog.sources, (defect.location for defect in shown))
        for defect in shown:
            line, column = positions[defect.location]
            self.warn(f"{defect.location.path}:{line}:{column}: {defect.cause}")
        if len(defects) > len(shown):
            self.warn(f"and {len(defects) - len(shown):,} more, which `toolcat check` lists")


def only_catalog(catalogs: list[Catalog]) -> Catalog:
    if len(catalogs) > 1:
        names = quoted((catalog.name for catalog in catalogs), most=8)
        raise ToolcatError(f"there are several catalogs here, {names}; choose one with --catalog, or give paths")
    return catalogs[0]


def together(catalogs: list[Catalog]) -> Catalog:
    """Return several catalogs as one, as an agent that used them all would see them."""
    if len(catalogs) == 1:
        return catalogs[0]
    joined = Catalog.of(
        (tool for catalog in catalogs for tool in catalog.tools),
        defects=(defect for catalog in catalogs for defect in catalog.defects),
        sources={path: source for catalog in catalogs for path, source in catalog.sources.items()},
    )
    homes = tuple(dict.fromkeys(home for catalog in catalogs for home in catalog.homes))
    return replace(joined, homes=homes, dropped=tuple(tool for catalog in catalogs for tool in catalog.dropped))
