"""The step that ships the recommended strategy. Its command gives the very index that was priced."""

from collections.abc import Iterator
from typing import NamedTuple

import tomlkit

from toolcat.audit.actions import Action, Invocation, Serving
from toolcat.audit.measuring import Audit
from toolcat.audit.pricing import Row
from toolcat.audit.recommending import DEFER_COSTLIEST_FROM
from toolcat.audit.setups import Setup
from toolcat.display.wording import plural, quoted
from toolcat.index.settings import IndexSettings
from toolcat.model import Json, Paste

_WORTH_DEFERRING = 0.25
"""The share of the tokens that deferring a few tools must save, since it takes a loader."""


class _Way(NamedTuple):
    """How to ship a setup: a command, what is left to do after it, and the settings of `[index]` that it needs."""

    command: str
    then: str
    settings: dict[str, Json]


def loading_steps(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    row = audit.recommendation.row
    if row.setup:
        yield _shipping("index", "Load tools on demand", row, row.setup, audit, invocation)
    elif len(audit.catalog.tools) >= DEFER_COSTLIEST_FROM and invocation.paster:
        yield from _deferring(audit, invocation)


def _deferring(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    """Yield the step that pins all but the costliest tools, if that saves much."""
    full, pinned = audit.counts.totals.full, audit.pricer.library.arrangement.pinned
    deferred = [cost.tool for cost in audit.costly if cost.tool not in pinned]
    if not deferred:
        return
    row = audit.pricer.directory([tool for tool in audit.catalog.distinct_tools if tool not in deferred])
    if row.setup and row.is_shown and full - row.replay.tokens >= _WORTH_DEFERRING * full:
        title = f"Defer only {quoted((tool.id for tool in deferred), 3)}"
        yield _shipping("defer", title, row, row.setup, audit, invocation)


def _shipping(action_id: str, title: str, row: Row, setup: Setup, audit: Audit, invocation: Invocation) -> Action:
    if invocation.serving:
        command, then, settings = _by_serving(setup, audit, invocation.serving)
    else:
        command, then, settings = _by_library(setup, audit, invocation)
    if row.strategy == "semantic-search":
        then += "; the loader ranks by words, so rank by embeddings yourself and pass it the names"
    full, configured = audit.counts.totals.full, audit.pricer.library.settings
    saves = full - row.replay.tokens if full > row.replay.tokens else None
    paste = _index_table(settings, configured, invocation)._replace(saves=saves) if settings else None
    effect = f"{full:,} → {row.replay.tokens:,} with what gets loaded; {then}"
    return Action(action_id, title, effect, command, saves, "full", paste)


def _by_serving(setup: Setup, audit: Audit, serving: Serving) -> _Way:
    configured, then = audit.pricer.library.settings, serving.then
    settings = _pins(setup, audit)
    if setup.detail != (configured.detail or "groups") or configured.budget:
        settings["detail"] = setup.detail
    if left_out := len(audit.catalog.distinct_tools) - len(setup.ids):
        then = f"that includes {plural(left_out, 'tool')} that `serve` cannot run, in full; {then}"
    return _Way(serving.command, then, settings)


def _by_library(setup: Setup, audit: Audit, invocation: Invocation) -> _Way:
    flags = ["--format", "json", "--detail", setup.detail, "-o", "toolcat-index.json", *invocation.counting]
    then = "give the file to `toolcat.load_index`, and use `brief=True`"
    pins = _pins(setup, audit)
    if pins and audit.usage and setup.hot == audit.pricer.library.arrangement.pinned.union(audit.usage.always):
        return _Way(invocation.command("index", *flags, *invocation.usage), then, {})
    return _Way(invocation.command("index", *flags), then, pins)


def _pins(setup: Setup, audit: Audit) -> dict[str, Json]:
    """Return the setting that keeps a setup's hot tools loaded, unless they are pinned already."""
    library = audit.pricer.library
    new = sorted(tool.id for tool in setup.hot - library.arrangement.pinned)
    return {"pinned": [*library.settings.pinned, *new]} if new else {}


def _index_table(settings: dict[str, Json], configured: IndexSettings, invocation: Invocation) -> Paste:
    file = invocation.paster.file if invocation.paster else "toolcat.toml"
    lines = tomlkit.dumps(settings).rstrip()
    if configured == IndexSettings():
        return Paste(f"For that figure, add to {file}:", f"[index]\n{lines}")
    return Paste(f"For that figure, set under `[index]`, in {file}:", lines)
