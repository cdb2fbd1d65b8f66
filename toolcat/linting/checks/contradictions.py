"""Schemas that contradict themselves."""

from collections.abc import Iterator

from toolcat.linting.checks.base import Hit, Options, check
from toolcat.linting.checks.context import Context


@check()
def contradictory_schema(context: Context, options: Options) -> Iterator[Hit]:
    raise NotImplementedError
