"""What a log of calls shows, and how far to trust it."""

from toolcat.display.wording import plural, quoted
from toolcat.model import Json
from toolcat.usage.tiers import ENOUGH_CONVERSATIONS, ENOUGH_DAYS, Usage


def usage_json(usage: Usage) -> Json:
    tiers = {"always": usage.always, "on_demand": usage.on_demand, "rare": usage.rare}
    return {
        "conversations": usage.conversations,
        "calls": usage.calls,
        "days": usage.days,
        "thin": usage.thin,
        "tiers": {name: [tool.id for tool in tools] for name, tools in tiers.items()},
        "never_used": [tool.id for tool in usage.never],
        "no_discovery_share": round(usage.no_discovery_share, 4),
        "shares": {tool.id: round(share, 4) for tool, share in usage.shares.items()},
        "loops": [{"tool": loop.tool.id, "runs": loop.runs, "longest": loop.longest} for loop in usage.loops],
        "unknown": [each._asdict() for each in usage.unknown],
        "unknown_calls": usage.unknown_calls,
        "built_in_calls": usage.built_in_calls,
        "caveats": usage_caveats(usage),
    }


def usage_caveats(usage: Usage) -> list[str]:
    """Return the reasons to doubt a log, as whole sentences with the gravest first."""
    caveats = []
    if not usage.conversations:
        caveats.append("The log names no conversation, so it gives no tiers; add a `session_id` to each call.")
    if shortfalls := _shortfalls(usage):
        caveats.append(f"The log is thin evidence: it {' and '.join(shortfalls)}.")
    if usage.days is None:
        caveats.append(f"The log has no times; check that it covers at least {ENOUGH_DAYS} days.")
    if usage.conversations and usage.calls_without_conversation:
        caveats.append(f"Tiers leave out {plural(usage.calls_without_conversation, 'call')} with no conversation.")
    if cut := usage.omissions.cut_files:
        caveats.append(f"The last record of {quoted(cut)} is cut short, and is left out.")
    if others := usage.omissions.other_files:
        caveats.append(f"No log was recognised in {quoted(others)}.")
    if usage.assumed_prefixes:
        caveats.append(f"Names that begin with {quoted(usage.assumed_prefixes)} are taken to be this catalog's.")
    return caveats


def _shortfalls(usage: Usage) -> list[str]:
    shortfalls = []
    if 0 < usage.conversations < ENOUGH_CONVERSATIONS:
        shortfalls.append(f"has {plural(usage.conversations, 'conversation')} ({ENOUGH_CONVERSATIONS} would do)")
    if usage.days is not None and usage.days < ENOUGH_DAYS:
        shortfalls.append(f"covers {plural(usage.days, 'day')} ({ENOUGH_DAYS} would do)")
    return shortfalls


def unknown_note(usage: Usage) -> str:
    names = quoted(each.name for each in usage.unknown)
    return f"No single tool of the catalog matches {plural(usage.unknown_calls, 'call')} of the log: {names}."
