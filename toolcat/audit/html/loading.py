"""How to load the tools: the estimated strategies, and what a log of calls shows."""

import re

from toolcat.audit.html.markup import badge, bar, code, first_few, fold, prose, section, text
from toolcat.audit.wording import assumptions_note, dollars, strategy_note, usage_note
from toolcat.display.terminal import share
from toolcat.display.wording import plural
from toolcat.model import Json

_MOST_ROWS = 8
_CAVEAT = "Trust tokens more than dollars."
_TIERS = {"always": "Keep loaded", "on_demand": "Load on demand", "rare": "Rare"}


def strategies_section(audit: Json) -> str:
    chosen, estimates = audit["recommendation"], audit["estimates"]
    lead = f"<strong>Recommended: {text(chosen['title'].lower())}.</strong> {prose(chosen['reason'])}"
    rows = "".join(_strategy(each, audit) for each in estimates["strategies"])
    constants = "".join(
        f"<li>{code(name.replace('_', '-'))} {value:,}</li>" for name, value in estimates["assumptions"].items()
    )
    lacking = prose(re.sub(r"(?<!`)--[a-z-]+", r"`\g<0>`", strategy_note(audit)))
    changing = f"<p>Change one with {code('--assume NAME=NUMBER')}.</p>"
    body = (
        '<div class="card estimates"><table><thead><tr><th scope="col">Strategy</th><th scope="col">Tokens a turn</th>'
        '<th scope="col">Turns</th><th scope="col">1,000 requests</th><th scope="col">With caching</th></tr></thead>'
        f'<tbody>{rows}</tbody></table><p class="aside">{text(assumptions_note(audit))} '
        f"{_CAVEAT} {lacking}</p>"
        + fold("All assumptions", f'<ul class="constants">{constants}</ul>{changing}')
        + "</div>"
    )
    return section("strategies", "How to load them", lead, body, badge("Estimates", "estimated"))


def _strategy(strategy: Json, audit: Json) -> str:
    everyone = audit["estimates"]["strategies"]
    is_chosen = strategy["strategy"] == audit["recommendation"]["strategy"]
    labels = badge("Recommended", "measured") * is_chosen + badge("Too large to fit", "error") * (not strategy["fits"])

    def cell(label: str, key: str, shown: str, scale: str) -> str:
        drawn = bar(strategy[key], max(each[scale] for each in everyone))
        return f'<td data-label="{label}">{shown}{drawn}</td>'

    cost, cached = "cost_per_thousand", "cached_cost_per_thousand"
    cells = [
        cell("Tokens a turn", "tokens_per_turn", f"{strategy['tokens_per_turn']:,}", "tokens_per_turn"),
        cell("Turns", "turns", f"{strategy['turns']:.1f}", "turns"),
        cell("1,000 requests", cost, dollars(strategy[cost]), cost),
        cell("With caching", cached, dollars(strategy[cached]), cost),
    ]
    row = '<tr class="chosen">' if is_chosen else "<tr>"
    return f'{row}<th scope="row">{text(strategy["title"])} {labels}</th>{"".join(cells)}</tr>'


def usage_section(audit: Json) -> str:
    if not (usage := audit["usage"]):
        return ""
    full, shares = {tool["id"]: tool["full"] for tool in audit["tools"]}, usage["shares"]
    most = max(shares.values(), default=0)

    def tier(title: str, ids: list[str]) -> str:
        rows = [
            f"<div>{code(each)}<span>{text(share(shares[each], 1))}</span>{bar(shares[each], most)}</div>"
            if shares.get(each)
            else f"<div>{code(each)}</div>"
            for each in ids
        ]
        cost = plural(sum(full.get(each, 0) for each in ids), "token")
        return _card(title, f"{plural(len(ids), 'tool')} · {cost}", rows)

    tiers = [tier(title, usage["tiers"][key]) for key, title in _TIERS.items()]
    tiers.append(tier("Never used", usage["never_used"]))
    loops = [
        f"<div>{code(loop['tool'])}<span>{plural(loop['runs'], 'run')}, up to {loop['longest']:,} calls</span></div>"
        for loop in usage["loops"]
    ]
    unknown = [
        f"<div>{code(each['name'])}<span>{plural(each['calls'], 'call')}</span></div>" for each in usage["unknown"]
    ]
    others = _card("Called in loops", "A batch tool or programmatic calling saves these turns.", loops) if loops else ""
    others += _card("Not in the catalog", "The log calls these names.", unknown) if unknown else ""
    body = f'<div class="tiers">{"".join(tiers)}</div><div class="tiers">{others}</div>'
    lead = f"{text(usage_note(usage))} Percentages are shares of conversations."
    return section("usage", "Usage", lead, body, badge("Measured", "measured"))


def _card(title: str, note: str, rows: list[str]) -> str:
    listed = first_few(rows, _MOST_ROWS, "ranked")
    return f'<article class="card"><h3>{title}</h3><p class="aside">{note}</p>{listed}</article>'
