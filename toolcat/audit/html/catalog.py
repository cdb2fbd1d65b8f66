"""The catalog itself: its groups, its index and the table of tools."""

from collections import defaultdict

from toolcat.audit.html.markup import badge, bar, code, first_few, fold, marked, section, text
from toolcat.display.terminal import share
from toolcat.display.wording import plural
from toolcat.model import Json

_MOST_GROUPS = 12


def groups_section(audit: Json) -> str:
    full = {tool["id"]: tool["full"] for tool in audit["tools"]}
    costs = [(sum(full.get(each, 0) for each in group["tools"]), group) for group in audit["groups"] if group["tools"]]
    costs.sort(key=lambda pair: -pair[0])
    cards = [_group(group, tokens, costs[0][0]) for tokens, group in costs]
    lines = "\n".join(map(text, audit["index"]["text"].split("\n")))
    title = f"The index, as a model reads it <span>{plural(audit['totals']['index'], 'token')}</span>"
    index = fold(title, f"<pre>{lines}</pre>", "card index")
    lead = (
        f"{plural(len(cards), 'group')}, costliest first. {code('toolcat groups --write')} saves them for you to edit."
    )
    return section("groups", "Groups and index", lead, first_few(cards, _MOST_GROUPS, "groups") + index)


def _group(group: Json, tokens: int, most: int) -> str:
    parent = f"<span>{text(group['parent'])} / </span>" if group["parent"] else ""
    members = f'<p class="names">{" ".join(map(code, group["tools"]))}</p>'
    return (
        f'<article class="card"><h3>{parent}{text(group["name"])}</h3><p>{text(group["description"])}</p>'
        f"{bar(tokens, most)}{fold(_size(len(group['tools']), tokens), members)}</article>"
    )


def _size(tools: int, tokens: int) -> str:
    return f"{plural(tools, 'tool')} · {plural(tokens, 'token')}"


def tools_section(audit: Json) -> str:
    rules: dict[str, dict[str, str]] = defaultdict(dict)
    for finding in audit["findings"]:
        if finding["severity"] != "note":
            for tool in finding["tools"]:
                rules[tool][finding["rule"]] = finding["severity"]
    tools = sorted(audit["tools"], key=lambda tool: -tool["full"])
    several = len(audit["servers"]) > 1
    columns = [("Tool", "text"), *[("Server", "text minor")] * several, ("Group", "text minor")]
    columns += [("Used in", "count minor")] * bool(audit["usage"]) + [("Summary", "count"), ("Full", "count")]
    headings = "".join(
        f'<th scope="col" class="{kind}"' + ' aria-sort="descending"' * (label == "Full") + f">{label}</th>"
        for label, kind in columns
    )
    rows = "\n".join(_row(tool, rules[tool["id"]], audit["usage"], several=several) for tool in tools)
    controls = (
        '<div class="controls scripted">'
        '<input id="filter" type="search" placeholder="Filter by name, summary or rule" aria-label="Filter tools">'
        + _choice("server", tools) * several
        + _choice("group", tools)
        + '<label><input id="flagged" type="checkbox"> With errors or warnings</label></div>'
        '<p id="matches" class="aside scripted" role="status"></p>'
    )
    table = f'<div class="card"><table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table></div>'
    more = '<button id="show-more" class="scripted" type="button" hidden>Show more</button>'
    lead = "Tokens of each tool’s summary and of its full definition."
    return section("tools", "All tools", lead, controls + table + more, badge("Measured", "measured"))


def _choice(key: str, tools: list[Json]) -> str:
    names = map(text, sorted({tool[key] for tool in tools}))
    options = "".join(f'<option value="{name}">{name}</option>' for name in names)
    return f'<select id="{key}" aria-label="{key.title()}"><option value="">All {key}s</option>{options}</select>'


def _row(tool: Json, rules: dict[str, str], usage: Json, *, several: bool) -> str:
    labels = [badge("always loaded", "measured")] * tool["always_loaded"]
    labels += [badge(rule, severity) for rule, severity in rules.items()]
    summary = marked(tool["summary_text"], tool["parameter_text"])
    cells = [f"<td>{code(tool['id'])} {' '.join(labels)} <p>{summary}</p></td>"]
    cells += [f'<td class="minor {key}">{text(tool[key])}</td>' for key in ["server"] * several + ["group"]]
    if usage:
        used = usage["shares"].get(tool["id"], 0)
        cells.append(f'<td class="count minor" data-value="{used}">{text(share(used, 1))}</td>')
    cells += [f'<td class="count">{tool[key]:,}</td>' for key in ("summary", "full")]
    return ('<tr class="flagged">' if rules else "<tr>") + "".join(cells) + "</tr>"
