"""The Jinja environment of the page. Every value that a template prints is escaped, and spelled out if invisible."""

from functools import cache
from math import ceil

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from toolcat.audit import wording
from toolcat.audit.html.pieces import code_pieces, marked_pieces
from toolcat.display.escaping import printable
from toolcat.display.terminal import share
from toolcat.display.wording import plural, shorten

_NARROWEST_BAR = 0.5
"""In percent, so that a small part can still be seen."""


@cache
def environment() -> Environment:
    jinja = Environment(
        loader=PackageLoader("toolcat.audit.html", ""),
        autoescape=True,
        finalize=_spelled_out,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters.update(
        bar_width=_bar_width,
        capital_first=wording.capital_first,
        code_pieces=code_pieces,
        dollars=wording.dollars,
        marked_pieces=marked_pieces,
        plural=plural,
        share_class=_share_class,
        share_of=share,
        shorten=shorten,
        thousands="{:,}".format,
    )
    jinja.globals["wording"] = wording
    return jinja


def _spelled_out(value: object) -> object:
    """Return a value with its invisible characters spelled out. Markup comes from a macro, which has done so."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return value


def _share_class(part: int, whole: int) -> str:
    """Return the class that draws a bar of this share, to the next whole percent."""
    return f"s{min(100, ceil(100 * part / whole)) if whole else 0}"


def _bar_width(part: float, whole: float) -> str:
    percent = min(100, max(_NARROWEST_BAR, 100 * part / whole)) if part > 0 and whole > 0 else 0
    return f"{percent:.1f}%"
