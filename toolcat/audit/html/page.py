"""Puts the page together. All content is rendered here; the script only sorts, filters and copies."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from toolcat.audit.html.catalog import groups_section, tools_section
from toolcat.audit.html.findings import findings_sections
from toolcat.audit.html.loading import strategies_section, usage_section
from toolcat.audit.html.markup import badge, code, text
from toolcat.audit.html.overview import actions_section, figures, tokens_section
from toolcat.audit.html.treemap import Treemap
from toolcat.display.wording import plural
from toolcat.model import Json


def audit_html(audit: Json) -> str:
    treemap = Treemap(audit)
    confusable, clauses, other_findings = findings_sections(audit)
    sections = [
        ("actions", "Do first", actions_section(audit)),
        ("tokens", "Tokens", tokens_section(audit, treemap)),
        ("strategies", "Strategies", strategies_section(audit)),
        ("usage", "Usage", usage_section(audit)),
        ("confusable", "Confusable", confusable),
        ("clauses", "Summaries", clauses),
        ("findings", "Findings", other_findings),
        ("groups", "Groups", groups_section(audit)),
        ("tools", "Tools", tools_section(audit)),
    ]
    links = "".join(f'<a href="#{anchor}">{label}</a>' for anchor, label, body in sections if body)
    style, script = _asset("page.css") + _asset("treemap.css") + treemap.css, _asset("page.js")
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="toolcat">
<title>{text(audit["title"])} · toolcat audit</title>
<style>{style}</style>
<script>{script}</script>
</head>
<body>
<nav aria-label="Sections"><div><b>toolcat <span>audit</span></b>{links}</div></nav>
<main>
{_header(audit)}
{figures(audit)}
{"".join(body for _, _, body in sections)}</main>
<footer>Written by {code("toolcat audit")}. {code("toolcat rules ID")} explains any rule.</footer>
</body>
</html>
"""


def _header(audit: Json) -> str:
    servers = len(audit["servers"])
    scope = plural(audit["totals"]["tools"], "tool") + (f" from {servers:,} servers" if servers > 1 else "")
    partial = f" {badge('A partial list', 'warning')}" if audit["partial"] else ""
    return (
        f"<header><h1>{text(audit['title'])}</h1><p>{scope}, measured in {text(audit['encoding'])} tokens. "
        f'Recommended loading: <a href="#strategies">{text(audit["recommendation"]["title"].lower())}</a>.'
        f"{partial}</p></header>"
    )


def _asset(name: str) -> str:
    return files("toolcat.audit.html").joinpath(name).read_text("utf-8")


def _digest(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"
