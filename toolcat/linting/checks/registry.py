"""The checks that a rule may name: each `@check` of this package, under its function's name with hyphens."""

from importlib import import_module
from pathlib import Path

from toolcat.linting.checks.base import Check

CHECKS: dict[str, Check] = {
    name.replace("_", "-"): value
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    if path.stem != "registry"
    for name, value in vars(import_module(f"toolcat.linting.checks.{path.stem}")).items()
    if isinstance(value, Check)
}
