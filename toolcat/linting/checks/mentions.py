"""Descriptions that speak of tools or parameters that do not exist."""

from collections.abc import Iterator

from toolcat.linting.checks.base import Hit, Options, check
from toolcat.linting.checks.context import Context


@check()
def unknown_tool(context: Context, options: Options) -> Iterator[Hit]:
    raise NotImplementedError


@check()
def unknown_parameter(context: Context, options: Options) -> Iterator[Hit]:
    raise NotImplementedError
