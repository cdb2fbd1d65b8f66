"""An audit on one screen."""

from itertools import zip_longest

from toolcat.audit.wording import (
    LIKELIEST_NOTES,
    NO_ACTIONS,
    STRATEGY_HEADINGS,
    action_result,
    assumptions_note,
    findings_tally,
    likeliest_notes,
    paste_instruction,
    strategy_figures,
    strategy_note,
    tools_counted,
    usage_note,
)
from toolcat.display.escaping import printable
from toolcat.display.terminal import bold, dim, share, table, wrap
from toolcat.display.wording import quoted, shorten
from toolcat.model import Json

_MOST_ROWS = 5
_MOST_ACTIONS = 5
_MOST_NOTES = 3
_MOST_PASTED = 16
_BAR_WIDTH = 24
_MOST_TOOLS_ALONE = 3


def audit_text(audit: Json) -> str:
    blocks = [_totals(audit), _costliest(audit), _strategies(audit)]
    if audit["usage"]:
        blocks.append(wrap(usage_note(audit["usage"]), first="Usage: ").replace("Usage:", bold("Usage:"), 1))
    blocks.append(_actions(audit["actions"]))
    if notes := likeliest_notes(audit, _MOST_NOTES):
        sets = "; ".join(quoted(note["tools"], 2) for note in notes)
        blocks.append(wrap(f"{LIKELIEST_NOTES}: {sets}."))
    blocks.append(f"{findings_tally(audit)}. {dim('For all of it: --format html -o audit.html')}")
    return "\n\n".join(blocks) + "\n"


def _totals(audit: Json) -> str:
    totals, window = audit["totals"], audit["estimates"]["assumptions"]["context_window"]
    lines = [f"{bold(printable(audit['title']))}: {tools_counted(audit)}, measured in {audit['encoding']} tokens"]
    rows = [
        ("In full", totals["full"], f"{share(totals['full'], window)} of a {window:,}-token context window"),
        ("Summaries", totals["summary"], f"{share(totals['summary'], totals['full'])} of full"),
        ("Index", totals["index"], f"{share(totals['index'], totals['full'])} of full"),
    ]
    largest = max(tokens for _, tokens, _ in rows)
    width = len(f"{largest:,}")
    for label, tokens, note in rows:
        bar = ("█" * round(_BAR_WIDTH * tokens / largest) or "▏").ljust(_BAR_WIDTH)
        lines.append(f"  {label:10}{bold(f'{tokens:,}'.rjust(width))}  {bar}  {note}")
    if totals["instructions"]:
        lines.append(f"  Server instructions add {totals['instructions']:,}.")
    return "\n".join(lines)


def _costliest(audit: Json) -> str:
    """Return a table of the costliest tools, beside the costliest servers if there are several."""

    def cells(name: str, tokens: int) -> list[object]:
        return [name, tokens, share(tokens, audit["totals"]["full"])]

    if len(audit["servers"]) <= 1:
        rows = [cells(shorten(tool["id"], 64), tool["full"]) for tool in audit["tools"][:_MOST_TOOLS_ALONE]]
        return table(["Costliest tools", "Tokens", "Share"], rows, "lrr")
    tools = [cells(shorten(tool["id"], 36), tool["full"]) for tool in audit["tools"][:_MOST_ROWS]]
    servers = [cells(shorten(server["name"], 24), server["full"]) for server in audit["servers"][:_MOST_ROWS]]
    rows = [[*server, *tool] for server, tool in zip_longest(servers, tools, fillvalue=("", "", ""))]
    return table(["Costliest servers", "Tokens", "Share", "Costliest tools", "Tokens", "Share"], rows, "lrrlrr")


def _strategy_title(strategy: Json, chosen: Json) -> str:
    if strategy["strategy"] == chosen["strategy"]:
        return f"{strategy['title']} ◀"
    return strategy["title"] if strategy["fits"] else f"{strategy['title']} (too large)"


def _strategies(audit: Json) -> str:
    chosen = audit["recommendation"]
    rows = [(_strategy_title(each, chosen), *strategy_figures(each)) for each in audit["estimates"]["strategies"]]
    label = f"Recommended: {chosen['title'].lower()}."
    return "\n".join(
        [
            wrap(f"{label} {chosen['reason']}").replace(label, bold(label), 1),
            table(STRATEGY_HEADINGS, rows, "lrrrr"),
            dim(wrap(f"{assumptions_note(audit)} {strategy_note(audit)}")),
        ]
    )


def _actions(actions: list[Json]) -> str:
    if not actions:
        return NO_ACTIONS
    lines = [bold("Do first")]
    for number, action in enumerate(actions[:_MOST_ACTIONS], 1):
        lines.append(wrap(f"{action['title']}: {action_result(action)}.", "   ", first=f"{number}. "))
        lines.append(dim(f"   $ {printable(action['command'])}"))
        if action["paste"]:
            lines += _paste(action)
    return "\n".join(lines)


def _paste(action: Json) -> list[str]:
    """Return an action's lines for the configuration, whole or not at all, since a part would not be valid."""
    pasted = action["paste"]["lines"].split("\n")
    if len(pasted) > _MOST_PASTED:
        return [f"   --format markdown has the {len(pasted):,} lines of configuration that do this."]
    return [wrap(paste_instruction(action), "   "), *(f"     {printable(line)}" for line in pasted)]
