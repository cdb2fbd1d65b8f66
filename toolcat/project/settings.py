"""What a run was asked to do: defaults, then the project's settings, then flags."""

from dataclasses import dataclass, field
from pathlib import Path

from toolcat.audit.strategies import Assumptions
from toolcat.index.settings import IndexSettings
from toolcat.linting.settings import LintSettings


@dataclass(frozen=True, eq=False, repr=False)
class Settings(LintSettings):
    fail_on: str = "warning"
    baseline: Path | None = None
    max_growth: str = ""
    assumptions: Assumptions = field(default_factory=Assumptions)
    index: IndexSettings = field(default_factory=IndexSettings)
