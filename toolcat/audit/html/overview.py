"""The top of the page: headline figures, what to do first, and where the tokens go."""

from toolcat.audit.html.markup import badge, bar, command, first_few, prose, section, sentence, text
from toolcat.audit.html.treemap import HUES, Treemap
from toolcat.audit.wording import NO_ACTIONS, findings_tally, tokens_saved
from toolcat.display.terminal import share
from toolcat.display.wording import plural
from toolcat.model import Json

_MOST_ACTIONS = 3
_MOST_SERVERS = 8


def figures(audit: Json) -> str:
    totals, window = audit["totals"], audit["estimates"]["assumptions"]["context_window"]
    full = totals["full"]

    def tokens(label: str, count: int, whole: int, of: str) -> str:
        drawn = bar(count, whole, "error" if count > whole else "")
        return _figure(label, f"{count:,} <small>tokens</small>", f"{drawn}{text(share(count, whole))} of {of}")

    serious = totals["errors"] + totals["warnings"]
    tally = (
        badge(plural(totals[f"{each}s"], each), each) for each in ("error", "warning", "note") if totals[f"{each}s"]
    )
    cards = [
        tokens("Full definitions", full, window, f"a {window:,}-token window"),
        tokens("Summaries", totals["summary"], full, "the full definitions"),
        tokens("Index", totals["index"], full, "the full definitions"),
        _figure("Findings", f"{serious:,} <small>to act on</small>", " ".join(tally) or findings_tally(audit)),
    ]
    extra = totals["instructions"]
    note = f'<p class="aside">Server instructions add {plural(extra, "token")}.</p>' if extra else ""
    return f'<dl class="figures">{"".join(cards)}</dl>{note}'


def _figure(label: str, value: str, note: str) -> str:
    return f'<div><dt>{label}</dt><dd class="value">{value}</dd><dd>{note}</dd></div>'


def actions_section(audit: Json) -> str:
    cards = [_action(number, action) for number, action in enumerate(audit["actions"], 1)]
    savings = sum(action["saves"] is not None for action in audit["actions"])
    lead = "Each saving is measured against today’s catalog, so they overlap and do not add up." if savings > 1 else ""
    body = first_few(cards, _MOST_ACTIONS, "actions") or f'<p class="card">{NO_ACTIONS}</p>'
    return section("actions", "Do first", lead, body)


def _action(number: int, action: Json) -> str:
    saving = "" if action["saves"] is None else f'<strong class="saving">Saves {tokens_saved(action)}</strong>'
    return (
        f'<article class="card"><h3><span class="number">{number}</span><span>{prose(action["title"])}</span></h3>'
        f"<p>{saving}{sentence(action['effect'])}.</p>"
        f'<div class="command">{command(action["command"])}'
        f'<button class="scripted" type="button" aria-label="Copy command {number}">Copy</button></div></article>'
    )


def tokens_section(audit: Json, treemap: Treemap) -> str:
    lead = 'Area is full tokens.<span class="scripted"> Select a part to find it in the table of tools.</span>'
    servers = sorted(audit["servers"], key=lambda server: (-server["full"], server["name"]))
    keys = [
        f'<div class="hue{rank % HUES}"><b>{text(server["name"])}</b> {plural(server["tools"], "tool")} · '
        f"{plural(server['full'], 'token')} · {text(share(server['full'], audit['totals']['full']))}</div>"
        for rank, server in enumerate(servers)
    ]
    legend = first_few(keys, _MOST_SERVERS, "legend") if len(servers) > 1 else ""
    return section("tokens", "Where the tokens go", lead, treemap.html + legend, badge("Measured", "measured"))
