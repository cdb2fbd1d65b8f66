"""Sentences that every format of the audit shares. Each takes part of the JSON document."""

from toolcat.display.wording import listing, plural
from toolcat.model import Json, Severity

STRATEGY_HEADINGS = ("Estimates", "Tokens a turn", "Turns", "1,000 requests", "With caching")
LIKELIEST_NOTES = "May also be confused, likeliest first"
NO_ACTIONS = "Nothing here is worth changing."


def tools_counted(audit: Json) -> str:
    doubts = ["a partial list"] if audit["partial"] else []
    if not audit.get("exact", True):
        doubts.append("not all known in full, so counts are not exact")
    return plural(audit["totals"]["tools"], "tool") + (f" ({'; '.join(doubts)})" if doubts else "")


def strategy_figures(strategy: Json) -> tuple[str, ...]:
    """Return the cells under `STRATEGY_HEADINGS`, after the first."""
    costs = (dollars(strategy[key]) for key in ("cost_per_thousand", "cached_cost_per_thousand"))
    return f"{strategy['tokens_per_turn']:,}", f"{strategy['turns']:.1f}", *costs


def dollars(amount: float) -> str:
    return f"${amount:,.0f}" if amount >= 10 else f"${amount:.2f}"


def action_result(action: Json) -> str:
    if action["saves"] is None:
        return str(action["effect"])
    return f"saves {tokens_saved(action)} ({action['effect']})"


def paste_instruction(action: Json) -> str:
    """Return the sentence before an action's lines, with their saving unless that is the action's own."""
    paste = action["paste"]
    if paste["saves"] == action["saves"]:
        return str(paste["instruction"])
    return f"{paste['instruction'].removesuffix(':')} (saves {paste['saves']:,} tokens a turn):"


def tokens_saved(action: Json) -> str:
    unit = "summary tokens" if action["saves_from"] == "summary" else "tokens a turn"
    return f"{action['saves']:,} {unit}"


def severity_counts(audit: Json) -> dict[str, int]:
    """Return the number of findings of each severity that has any, gravest first."""
    counts = {severity: audit["totals"][f"{severity}s"] for severity in ("error", "warning", "note")}
    return {severity: count for severity, count in counts.items() if count}


def likeliest_notes(audit: Json, most: int) -> list[Json]:
    """Return the notes on confusable tools that have the highest scores."""
    notes = [each for each in audit["findings"] if each["severity"] == Severity.NOTE and "score" in each]
    return sorted(notes, key=lambda each: -each["score"])[:most]


def findings_tally(audit: Json) -> str:
    return listing(plural(count, severity) for severity, count in severity_counts(audit).items()) or "No findings"


def capital_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def assumptions_note(audit: Json) -> str:
    assumed = audit["estimates"]["assumptions"]
    return (
        f"A rough model: ${assumed['price']:g} a million tokens, a {assumed['base_prompt']:,}-token prompt, "
        f"{assumed['calls']:g} calls a request. The advice follows size and use, not these costs."
    )


def strategy_note(audit: Json) -> str:
    """Return what the estimates lack, and the flag that would supply it."""
    strategies = {each["strategy"]: each for each in audit["estimates"]["strategies"]}
    lacking = []
    if "hot-and-search" not in strategies:
        lacking.append("no tool is hot in this log" if audit["usage"] else "hot tools need --usage")
    if not strategies["semantic-search"]["discovery_error_measured"]:
        lacking.append("the searches differ only with --queries and --semantic")
    return capital_first("; ".join(lacking)) + "." if lacking else ""


def usage_note(usage: Json) -> str:
    tiers = usage["tiers"]
    if usage["conversations"]:
        text = (
            f"{plural(usage['calls'], 'call')} in {plural(usage['conversations'], 'conversation')}. "
            f"{plural(len(tiers['always']), 'tool')} to keep loaded, {len(tiers['on_demand']):,} on demand, "
            f"{len(tiers['rare']):,} rare and {len(usage['never_used']):,} never used. "
            f"{usage['no_discovery_share']:.0%} of conversations need no discovery."
        )
    else:
        text = f"{plural(usage['calls'], 'call')}; {plural(len(usage['never_used']), 'tool')} never used."
    if usage["loops"]:
        text += f" Called in loops: {listing((loop['tool'] for loop in usage['loops']), 3)}."
    if usage["unknown"]:
        text += f" Not in the catalog: {listing((each['name'] for each in usage['unknown']), 3)}."
    return " ".join([text, *usage["caveats"]])
