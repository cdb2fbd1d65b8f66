"""Applies a baseline to a run, and rewrites it. Only what was checked can show that an entry is no longer needed."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from toolcat.linting.baseline import CatalogFindings, sift
from toolcat.linting.baseline_catalogs import Recognition
from toolcat.linting.baseline_file import AcceptedFault, Baseline, entries_of
from toolcat.model import Catalog, Finding


class LintRun(NamedTuple):
    """What one run checked and found."""

    catalogs: Sequence[Catalog]
    findings: Sequence[Sequence[Finding]]
    """For each catalog."""
    rule_ids: Collection[str]
    root: Path
    is_whole_project: bool


class AppliedBaseline:
    def __init__(self, baseline: Baseline, run: LintRun) -> None:
        self._baseline = baseline
        self._run = run
        self._recognition = Recognition(run.catalogs, baseline.catalogs, run.root)
        labels = [{record.label for record in records} for records in self._recognition.matches]
        self.sifted = sift(list(map(CatalogFindings, run.findings, labels)), baseline.entries)
        self._superseded = self._recognition.superseded(
            is_whole_project=run.is_whole_project,
            is_one_of_several=any(catalog.has_siblings for catalog in run.catalogs),
        )

    @property
    def unneeded(self) -> list[AcceptedFault]:
        """The unused entries of the rules and catalogs that were checked."""
        return [entry for entry in self.sifted.unused if self._was_checked(entry)]

    @property
    def maybe_unneeded(self) -> list[AcceptedFault]:
        """The unused entries that name no catalog. One that this run left out may need them."""
        return [entry for entry in self.sifted.unused if not entry.catalog and entry.rule in self._run.rule_ids]

    def rewritten(self, *, has_other_catalogs: bool) -> Baseline:
        """Return a baseline that accepts the run's findings, and still accepts those of all that it left out."""
        current = self._recognition.current
        entries = [
            entry
            for now, found in zip(current, self._run.findings, strict=True)
            for entry in entries_of(found, now.label)
        ]
        for entry in self.sifted.unused:
            if not entry.catalog and (has_other_catalogs or entry.rule not in self._run.rule_ids):
                entries.append(entry)
        successors = self._successors()
        for entry in self._baseline.entries:
            if entry.catalog and not self._was_checked(entry):
                entries.append(entry._replace(catalog=successors.get(entry.catalog, entry.catalog)))
        # A catalog without findings keeps its record, so that it is never taken for a copy of another.
        still_named = {entry.catalog for entry in entries}
        kept = [each for each in self._baseline.catalogs if each.label not in self._superseded - still_named]
        return Baseline(entries, list({record.label: record for record in (*kept, *current)}.values()))

    def _was_checked(self, entry: AcceptedFault) -> bool:
        return entry.catalog in self._superseded and entry.rule in self._run.rule_ids

    def _successors(self) -> dict[str, str]:
        """Return today's label for each superseded record that has become exactly one catalog."""
        heirs: dict[str, list[str]] = {label: [] for label in self._superseded}
        for now, records in zip(self._recognition.current, self._recognition.matches, strict=True):
            for record in records:
                if record.label in heirs:
                    heirs[record.label].append(now.label)
        return {label: labels[0] for label, labels in heirs.items() if len(labels) == 1}
