"""Puts the page together. All content is rendered here; the script only sorts, filters, moves the focus and copies.

Each section has a template named for its anchor, which gets the audit's JSON as `audit` and whatever was prepared for
it as `view`. To add a section, write its template and give it a line in `audit_html`.
"""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from typing import NamedTuple

from markupsafe import Markup

from toolcat.audit.html.catalog import group_costs, tool_table
from toolcat.audit.html.explaining import Explanation
from toolcat.audit.html.findings import findings_views
from toolcat.audit.html.loading import strategies_view, usage_tiers
from toolcat.audit.html.templating import environment
from toolcat.audit.html.treemap import draw_treemap, smallest_tiles
from toolcat.model import Json

_STYLES = ("page.css", "treemap.css", "tools.css", "print.css")
_SCRIPTS = ("table.js", "treemap.js", "page.js")
# The page's policy forbids style attributes, so each length of a bar is a class.
_SHARES = "".join(f".s{percent}{{--share:{percent}%}}" for percent in range(101))


class Section(NamedTuple):
    anchor: str
    label: str
    """Its link in the bar at the top."""
    view: object
    is_optional: bool = False
    """Whether it is left out when its view is empty."""


def audit_html(audit: Json, explanations: Sequence[Explanation] = ()) -> str:
    """Return the page for an audit's JSON document. With an explanation for each of its tools, their rows open."""
    treemap = draw_treemap(audit)
    findings = findings_views(audit)
    sections = [
        Section("actions", "Do first", list(enumerate(audit["actions"], 1))),
        Section("tokens", "Tokens", treemap),
        Section("strategies", "Strategies", strategies_view(audit)),
        Section("usage", "Usage", usage_tiers(audit), is_optional=True),
        Section("confusable", "Confusable", findings.confusable, is_optional=True),
        Section("clauses", "Summaries", findings.clauses, is_optional=True),
        Section("findings", "Findings", findings.by_rule, is_optional=True),
        Section("groups", "Groups", group_costs(audit)),
        Section("tools", "Tools", tool_table(audit, smallest_tiles(treemap.tiles), explanations)),
    ]
    # Neither holds any text of the catalog, so they go into the page unescaped.
    style = "".join([*map(_asset, _STYLES), _SHARES, treemap.css])
    script = "".join(map(_asset, _SCRIPTS))
    template = environment().get_template("page.html.jinja")
    return template.render(
        audit=audit,
        tools_by_id={tool["id"]: tool for tool in audit["tools"]},
        numbers_by_id={tool["id"]: number for number, tool in reversed(list(enumerate(audit["tools"])))},
        sections=[section for section in sections if section.view or not section.is_optional],
        style=Markup(style),
        style_hash=_policy_hash(style),
        script=Markup(script),
        script_hash=_policy_hash(script),
    )


def _asset(name: str) -> str:
    return files("toolcat.audit.html").joinpath(name).read_text("utf-8")


def _policy_hash(source: str) -> str:
    """Return the hash by which a content security policy allows an inline style or script."""
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"
