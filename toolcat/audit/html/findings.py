"""Findings: confusable tools side by side, flagged clauses in their summaries, and the rest by rule."""

from collections import defaultdict
from collections.abc import Mapping

from toolcat.audit.html.differences import name_differences, summary_differences
from toolcat.audit.html.markup import badge, code, first_few, fold, marked, prose, section, sentence, text
from toolcat.display.wording import plural, shorten
from toolcat.model import Json

_SEVERITIES = ("error", "warning", "note")
_MOST_SHOWN = 5
_MOST_SIDE_BY_SIDE = 6
_MOST_LISTED = 200
"""Of any one list. Nobody reads further on a page, and `check` has them all."""


def findings_sections(audit: Json) -> tuple[str, str, str]:
    tools = {tool["id"]: tool for tool in audit["tools"]}
    confusable, clauses, others = [], [], []
    for finding in sorted(audit["findings"], key=lambda each: _SEVERITIES.index(each["severity"])):
        named = [tools.get(each) for each in finding["tools"]]
        if finding.get("pairs") and all(named):
            confusable.append(finding)
        elif finding["rule"] == "summary-describes-parameters" and all(
            each and each["parameter_text"] for each in named
        ):
            clauses.append(finding)
        else:
            others.append(finding)
    return _confusable_section(confusable, tools), _clauses_section(clauses, tools), _others_section(others)


def _unlisted(count: int) -> str:
    if count <= _MOST_LISTED:
        return ""
    return f'<p class="aside">And {count - _MOST_LISTED:,} more, which {code("toolcat check --notes --all")} lists.</p>'


def _confusable_section(findings: list[Json], tools: Mapping[str, Json]) -> str:
    if not findings:
        return ""
    lead = f"{plural(len(findings), 'set')} of tools that a model could mix up. <mark>Marked words</mark> differ."
    cards = [_cluster(finding, tools) for finding in findings[:_MOST_LISTED]]
    return section(
        "confusable", "Confusable tools", lead, first_few(cards, _MOST_SHOWN, "stack") + _unlisted(len(findings))
    )


def _cluster(finding: Json, tools: Mapping[str, Json]) -> str:
    partners = defaultdict(list)
    for first, second in finding["pairs"]:
        partners[first].append(second)
        partners[second].append(first)
    sides = []
    for each in finding["tools"][:_MOST_LISTED]:
        others = [tools[other] for other in partners[each][:_MOST_SIDE_BY_SIDE] if other in tools]
        summary = shorten(tools[each]["summary_text"], 600)
        name = marked(each, name_differences(each, [other["id"] for other in others]))
        said = marked(summary, summary_differences(summary, [other["summary_text"] for other in others]))
        sides.append(f"<div><code>{name}</code><p>{said or '<i>No summary</i>'}</p></div>")
    compared = first_few(sides, _MOST_SIDE_BY_SIDE, "sides") + _unlisted(len(finding["tools"]))
    title = f"<h3>{badge(finding['severity'])} {sentence(finding['message'])}</h3>"
    return f'<article class="card cluster">{title}{compared}{_advice(finding)}</article>'


def _clauses_section(findings: list[Json], tools: Mapping[str, Json]) -> str:
    if not findings:
        return ""
    cards = []
    for finding in findings[:_MOST_LISTED]:
        quotes = [
            f"<div><h3>{badge(finding['severity'])} {code(each)}</h3>"
            f"<blockquote>{marked(tools[each]['summary_text'], tools[each]['parameter_text'])}</blockquote></div>"
            for each in finding["tools"]
        ]
        cards.append(f'<article class="card">{first_few(quotes, _MOST_SHOWN, "stack")}{_advice(finding)}</article>')
    lead = (
        "A summary says when to use a tool. <mark>Marked clauses</mark> say how to call it, which is the schema’s job."
    )
    body = first_few(cards, _MOST_SHOWN, "stack") + _unlisted(len(findings))
    return section("clauses", "Parameter text in summaries", lead, body)


def _others_section(findings: list[Json]) -> str:
    if not findings:
        return ""
    by_rule = defaultdict(list)
    for finding in findings:
        by_rule[finding["severity"], finding["rule"]].append(finding)
    folds = []
    for (severity, rule), alike in by_rule.items():
        affected = len({tool for finding in alike for tool in finding["tools"]})
        reach = plural(affected, "tool") if affected else "the catalog"
        listed = first_few([_finding(finding) for finding in alike[:_MOST_LISTED]], _MOST_SHOWN, "entries")
        title = f"{badge(severity)} <b>{text(rule)}</b> <span>{reach}</span>"
        folds.append(fold(title, listed + _unlisted(len(alike)), "rule", is_open=severity == "error"))
    lead = "A client will refuse or drop a tool with an error. A warning is worth acting on; a note is advice."
    return section("findings", "Other findings", lead, f'<div class="card rules">{"".join(folds)}</div>')


def _finding(finding: Json) -> str:
    members = finding["members"]
    if len(members) == 1:
        body = _excerpt(members[0], finding["message"])
    else:
        rows = [
            f"<div>{code(member.get('tool') or _place(finding['locations'][member['location']]))} "
            f"{prose(member.get('detail', ''))}{_excerpt(member, member.get('detail', ''))}</div>"
            for member in members[:_MOST_LISTED]
        ]
        body = first_few(rows, _MOST_SHOWN, "members") + _unlisted(len(members))
    return f"<article><p>{sentence(finding['message'])}</p>{body}{_advice(finding)}</article>"


def _excerpt(member: Json, already_said: str) -> str:
    excerpt = member.get("excerpt", "")
    return "" if excerpt in already_said else f"<blockquote>{text(shorten(excerpt, 400))}</blockquote>"


def _advice(finding: Json) -> str:
    fix = f"<b>Fix:</b> {prose(finding['help'])} " if finding["help"] else ""
    return f'<p class="advice">{fix}<span class="place">{text(_place(finding["locations"][0]))}</span></p>'


def _place(location: Json) -> str:
    return f"{location['path']}:{location['line']}"
