"""An audit for an issue or a CI job summary."""

from textwrap import indent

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
from toolcat.display.markdown import code, escape, prose, table
from toolcat.display.terminal import share
from toolcat.display.wording import listing, shorten
from toolcat.model import Json, Severity

_MOST_ROWS = 10
_MOST_NOTES = 5
_MOST_FINDINGS = 30
_MOST_NAMES = 200


def audit_markdown(audit: Json) -> str:
    totals, window = audit["totals"], audit["estimates"]["assumptions"]["context_window"]
    sizes = [("In full", "full"), ("Summaries", "summary"), ("Index", "index"), ("Server instructions", "instructions")]
    blocks = [
        f"# Tool catalog audit: {escape(audit['title'])}",
        f"{tools_counted(audit)}, measured in `{audit['encoding']}` tokens.",
        table(
            ["Measured", "Tokens", f"Of a {window:,}-token window"],
            [(label, totals[key], escape(share(totals[key], window))) for label, key in sizes if totals[key]],
            "lrr",
        ),
        "## Do first",
        "\n".join(_action(number, action) for number, action in enumerate(audit["actions"], 1)).rstrip() or NO_ACTIONS,
        "## Where the tokens go",
        *([_costs("Server", audit["servers"], "name", totals["full"])] if len(audit["servers"]) > 1 else []),
        _costs("Tool", audit["tools"], "id", totals["full"]),
        *_strategies(audit),
        *(_usage(audit["usage"]) if audit["usage"] else []),
        *_findings(audit),
    ]
    return "\n\n".join(blocks) + "\n"


def _action(number: int, action: Json) -> str:
    text = f"{number}. **{prose(action['title'])}**: {prose(action_result(action))}.\\\n   {code(action['command'])}"
    if not action["paste"]:
        return text
    block = f"{prose(paste_instruction(action))}\n\n```toml\n{action['paste']['lines']}\n```"
    return f"{text}\n\n{indent(block, ' ' * len(f'{number}. '))}\n"


def _costs(heading: str, rows: list[Json], key: str, full: int) -> str:
    """Return a table of the first servers or tools, each named by its field `key`."""
    cells = [(code(shorten(row[key], 140)), row["full"], escape(share(row["full"], full))) for row in rows[:_MOST_ROWS]]
    return table([heading, "Tokens", "Share"], cells, "lrr")


def _strategies(audit: Json) -> list[str]:
    chosen = audit["recommendation"]
    rows = [
        (
            f"**{each['title']}**" if each["strategy"] == chosen["strategy"] else each["title"],
            *map(escape, strategy_figures(each)),
        )
        for each in audit["estimates"]["strategies"]
    ]
    return [
        "## Loading strategy",
        f"**{chosen['title']}.** {chosen['reason']}",
        table(STRATEGY_HEADINGS, rows, "lrrrr"),
        escape(f"{assumptions_note(audit)} {strategy_note(audit)}"),
    ]


def _usage(usage: Json) -> list[str]:
    tiers = usage["tiers"]
    named = {
        "Always loaded": tiers["always"],
        "On demand": tiers["on_demand"],
        "Rare": tiers["rare"],
        "Never used": usage["never_used"],
    }
    lines = [f"- **{label}:** {listing(map(code, ids), _MOST_NAMES)}" for label, ids in named.items() if ids]
    return ["## Usage", escape(usage_note(usage)), "\n".join(lines)]


def _findings(audit: Json) -> list[str]:
    serious = [each for each in audit["findings"] if each["severity"] != Severity.NOTE]
    serious.sort(key=lambda each: -Severity(each["severity"]).rank)
    rows = [
        (
            each["severity"],
            code(each["rule"]),
            prose(shorten(each["message"], 400)),
            code("{path}:{line}".format(**each["locations"][0])),
        )
        for each in serious[:_MOST_FINDINGS]
    ]
    blocks = ["## Findings", f"{findings_tally(audit)}. `toolcat check --notes` lists them all."]
    if rows:
        blocks.append(table(["Severity", "Rule", "Finding", "Place"], rows, "llll"))
    if notes := likeliest_notes(audit, _MOST_NOTES):
        blocks += [f"{LIKELIEST_NOTES}:", "\n".join(f"- {prose(shorten(each['message'], 400))}" for each in notes)]
    return blocks
