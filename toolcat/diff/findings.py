"""Lints the old version of a catalog so that its findings can be compared with the new version's."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from toolcat.diff.matching import server_successors
from toolcat.model import Catalog, Finding, Server, Tool


def old_findings(
    old: Catalog,
    new: Catalog,
    matches: dict[Tool, Tool],
    unchanged: dict[Tool, Tool],
    check: Callable[[Catalog], list[Finding]],
) -> list[Finding]:
    """Return the old side's findings, with its servers named as the new side names them, so that ids agree."""
    if not old.tools:
        return []
    renamed = _renamed_servers(old, matches)
    # Order breaks ties in some checks and shifts token counts, so the old side takes the new order of tools and keys.
    tools = [
        replace(tool, server=renamed.get(tool.server, tool.server), definition=unchanged.get(tool, tool).definition)
        for tool in _in_new_order(old, new, matches)
    ]
    aligned = Catalog.of(tools, new.name, old.defects, old.sources)
    findings = check(replace(old, tools=aligned.tools, name=new.name, has_siblings=new.has_siblings))
    if any(after.declared and not before.declared for before, after in renamed.items()):
        # A fault that comes from declaring the name, such as an overlong prefix, is new.
        real = {(each.rule, each.kind, place) for each in check(old) for place in each.locations}
        findings = [each for each in findings if any((each.rule, each.kind, at) in real for at in each.locations)]
    return findings


def _renamed_servers(old: Catalog, matches: dict[Tool, Tool]) -> dict[Server, Server]:
    """Return each old server under its new name. Servers that have since merged keep theirs: they were apart then."""
    successors = server_successors(matches)
    users = Counter(successors.get(server, server).name for server in old.servers)
    return {
        before: replace(before, name=after.name, declared=after.declared)
        for before, after in successors.items()
        if users[after.name] <= 1
    }


def _in_new_order(old: Catalog, new: Catalog, matches: dict[Tool, Tool]) -> list[Tool]:
    """Return the old tools in the order of their new selves, with the removed ones last."""
    positions = {tool: number for number, tool in enumerate(new.tools)}
    kept = sorted(matches, key=lambda tool: positions[matches[tool]])
    return kept + [tool for tool in old.tools if tool not in matches]
