"""The checks that a rule may name."""

from toolcat.checks import confusion, definitions, schemas, summaries
from toolcat.checks.base import Check

CHECKS: dict[str, Check] = {
    name.replace("_", "-"): value
    for module in (confusion, definitions, schemas, summaries)
    for name, value in vars(module).items()
    if isinstance(value, Check)
}
