"""What to do first. Each saving is measured by making the change and counting again."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from toolcat.audit.measuring import Audit
from toolcat.audit.strategies import defers_costliest
from toolcat.curate.slimming.catalog import slim_tools
from toolcat.display.wording import plural, quoted
from toolcat.english.parameter_text import parameter_spans, without_spans
from toolcat.english.summary import line_with, summary_line, summary_of
from toolcat.model import Finding, Severity
from toolcat.targets.limits import refusing_references
from toolcat.tokens.tokenizer import Tokenizer

_WORTHWHILE_SHARE = 0.01
_FEWEST_TOKENS = 20
_COSTLY = 2
"""Times the mean."""


class Action(NamedTuple):
    id: str
    title: str
    effect: str
    command: str
    saves: int | None = None
    saves_from: Literal["full", "summary", ""] = ""


class Invocation(NamedTuple):
    """How the audit was run, so that the commands it offers work on the same catalog."""

    inputs: Sequence[str] = ()
    counting: Sequence[str] = ()
    usage: Sequence[str] = ()

    def command(self, name: str, *flags: str) -> str:
        return shlex.join(["toolcat", name, *flags, *self.inputs])


def plan_actions(audit: Audit, invocation: Invocation, tokenizer: Tokenizer) -> list[Action]:
    """What breaks clients, then the largest savings, then what misleads a model."""
    savings = [*_loading(audit, invocation), *_slimming(audit, invocation, tokenizer), *_unused(audit, invocation)]
    least = max(_FEWEST_TOKENS, _WORTHWHILE_SHARE * audit.measured.full)
    savings = sorted((each for each in savings if (each.saves or 0) >= least), key=lambda each: -(each.saves or 0))
    return [
        *_errors(audit, invocation),
        *savings[:2],
        *_confusions(audit, invocation),
        *_summaries(audit, invocation, tokenizer),
        *savings[2:],
        *_loops(audit, invocation),
    ]


def _errors(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    if errors := [finding for finding in audit.findings if finding.severity is Severity.ERROR]:
        rules = ",".join(sorted({finding.rule for finding in errors}))
        tools = list(dict.fromkeys(tool for finding in errors for tool in finding.tools))
        effect = f"a client will refuse or drop {quoted(tools, 3) or 'the list'}"
        yield Action(
            "fix-errors", f"Fix {plural(len(errors), 'error')}", effect, invocation.command("check", "--select", rules)
        )


def _loading(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    measured = audit.measured
    if audit.recommendation.strategy != "load-all":
        kept = audit.index_tokens + measured.hot_full
        what = f"the index and {plural(measured.hot_tools, 'loaded tool')}" if measured.hot_tools else "the index"
        command = invocation.command("index", "-o", "toolcat-index.md", *invocation.usage, *invocation.counting)
        effect = f"{measured.full:,} → {kept:,} for {what}"
        yield Action("index", "Load tools on demand", effect, command, measured.full - kept, "full")
    elif defers_costliest(measured.tools):
        costly = [cost for cost in audit.counts.costs if cost.full * measured.tools >= _COSTLY * measured.full]
        title = f"Defer {quoted((cost.tool.id for cost in costly), 3)}"
        command = invocation.command("tokens", "--top", str(len(costly)), *invocation.counting)
        saves = sum(cost.full - cost.summary for cost in costly)
        yield Action("defer", title, "only a summary stays in context", command, saves, "full")


def _slimming(audit: Audit, invocation: Invocation, tokenizer: Tokenizer) -> Iterator[Action]:
    tools = audit.catalog.tools
    if any(tool.is_skill for tool in tools):
        return
    flags = ("-o", "slim-tools.json", *invocation.counting)
    slimmed = slim_tools(tools, tokenizer)
    largest = max(slimmed.steps, key=lambda step: step.saved)
    effect = f"{slimmed.before:,} → {slimmed.after:,}, mostly {largest.title}"
    yield Action(
        "slim",
        "Slim the definitions",
        effect,
        invocation.command("slim", *flags),
        slimmed.before - slimmed.after,
        "full",
    )
    repeats = any(finding.rule == "repeated-subschemas" for finding in audit.findings)
    if repeats and not refusing_references(audit.targets):
        hoisted = slim_tools(tools, tokenizer, hoist=True)
        effect = f"{slimmed.after:,} after slimming → {hoisted.after:,}, if your client follows `$ref`"
        command = invocation.command("slim", "--hoist", *flags)
        yield Action("hoist", "Define repeated subschemas once", effect, command, slimmed.after - hoisted.after, "full")


def _unused(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    if audit.usage and not audit.usage.thin and (never := set(audit.usage.never)):
        costs = [cost for cost in audit.counts.costs if cost.tool in never]
        effect = (
            f"the costliest are {quoted(cost.tool.id for cost in costs[:2])}"
            if len(costs) > 2
            else quoted(cost.tool.id for cost in costs)
        )
        command = invocation.command("audit", "--format", "markdown", *invocation.usage)
        title = f"Remove {plural(len(never), 'tool')} that the log never calls"
        yield Action("remove-unused", title, effect, command, sum(cost.full for cost in costs), "full")


def _loops(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    if audit.usage and (loops := audit.usage.loops):
        title = f"Offer a batch or programmatic form of {quoted((loop.tool.id for loop in loops), 2)}"
        effect = f"called up to {max(loop.longest for loop in loops):,} times in a row"
        yield Action("batch", title, effect, invocation.command("audit", "--format", "markdown", *invocation.usage))


def _warnings(audit: Audit, *rules: str) -> list[Finding]:
    return [each for each in audit.findings if each.rule in rules and each.severity is Severity.WARNING]


def _confusions(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    rules = ("confusable-names", "overlapping-tools", "duplicate-name")
    if clusters := _warnings(audit, *rules):
        worst = max(clusters, key=lambda finding: len(finding.tools))
        title = f"Tell apart {plural(len(clusters), 'set')} of confusable tools"
        present = {finding.rule for finding in clusters}
        command = invocation.command("check", "--select", ",".join(rule for rule in rules if rule in present))
        yield Action("separate", title, f"such as {quoted(worst.tools, 3)}", command)


def _summaries(audit: Audit, invocation: Invocation, tokenizer: Tokenizer) -> Iterator[Action]:
    flagged = {tool for finding in _warnings(audit, "summary-describes-parameters") for tool in finding.tools}
    if tools := [tool for tool in audit.catalog.tools if tool.id in flagged]:
        left = (without_spans(summary_of(tool), parameter_spans(tool, summary_of(tool))) for tool in tools)
        after = map(line_with, tools, left)
        saves = sum(tokenizer.count_each(map(summary_line, tools))) - sum(tokenizer.count_each(after))
        title = f"Move parameter text out of {len(tools):,} {'summary' if len(tools) == 1 else 'summaries'}"
        command = invocation.command("check", "--select", "summary-describes-parameters")
        yield Action("move-parameters", title, f"as in {quoted([tools[0].id])}", command, saves, "summary")
    if missing := [tool for finding in _warnings(audit, "summary-missing") for tool in finding.tools]:
        effect = f"a model has only the name of {quoted(missing, 3)}"
        command = invocation.command("check", "--select", "summary-missing")
        yield Action("describe", f"Describe {plural(len(missing), 'tool')}", effect, command)
