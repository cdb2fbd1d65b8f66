"""Values that are worked out on first use, and then kept."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, AnyStr, Concatenate, Generic, ParamSpec, TypeVar, cast

Value = TypeVar("Value")
Owner = TypeVar("Owner")
Arguments = ParamSpec("Arguments")


class lazy(Generic[Value]):
    """`functools.cached_property` without its lock, which in Python 3.11 costs more than most of these values."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self._name = compute.__name__
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        value = instance.__dict__[self._name] = self._compute(instance)
        return value


class _LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        # Kept on the instance, so that later calls go straight to the compiled pattern.
        value = self.__dict__[name] = getattr(re.compile(self._source, self._flags), name)
        return value


def lazy_pattern(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return a pattern that is compiled on first use. Compiling them all at start-up would slow every run."""
    return cast("re.Pattern[AnyStr]", _LazyPattern(source, flags))


def once_per_catalog(
    compute: Callable[Concatenate[Owner, Arguments], Value],
) -> Callable[Concatenate[Owner, Arguments], Value]:
    """Keep a function's result on the catalog that is its first argument, so that features share one answer.

    The other arguments must be hashable. Callers must not change the result.
    """

    @wraps(compute)
    def shared(catalog: Owner, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        results: dict[object, Value] = vars(catalog).setdefault("_results", {})
        key = shared, arguments, frozenset(keywords.items())
        if key not in results:
            results[key] = compute(catalog, *arguments, **keywords)
        return results[key]

    return shared
