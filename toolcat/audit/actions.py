"""What to do first. Each saving is measured by making the change and counting again."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from toolcat.audit import curating
from toolcat.audit.measuring import Audit
from toolcat.audit.strategies import defers_costliest
from toolcat.curate.pasting import Paster
from toolcat.curate.slimming.catalog import slim_tools
from toolcat.display.wording import plural, quoted
from toolcat.english.parameter_text import parameter_spans, without_spans
from toolcat.english.summary import line_with, summary_line, summary_of
from toolcat.model import Finding, Paste, Severity, Tool, Topic
from toolcat.targets.limits import refusing_references
from toolcat.tokens.counting import ToolCost
from toolcat.tokens.tokenizer import Tokenizer

_WORTHWHILE_SHARE = 0.01
_FEWEST_TOKENS = 20
_COSTLY = 2
"""A tool is costly from this many times the mean."""
_LEADING_SAVINGS = 2
_MOST_LISTED = 10


class Action(NamedTuple):
    id: str
    title: str
    effect: str
    command: str
    saves: int | None = None
    saves_from: Literal["full", "summary", ""] = ""
    paste: Paste | None = None


class Serving(NamedTuple):
    """The next command on the way to `toolcat serve`, and the tools that it will then run."""

    arguments: Sequence[str]
    tools: Collection[Tool]
    listed_tokens: int
    then: str
    """What is left to do after that command."""


class Invocation(NamedTuple):
    """How the audit was run, so that the commands it offers work on the same catalog."""

    inputs: Sequence[str] = ()
    counting: Sequence[str] = ()
    usage: Sequence[str] = ()
    paster: Paster | None = None
    """None where no configuration is read, so that no curation would apply."""
    serving: Serving | None = None

    def command(self, name: str, *flags: str) -> str:
        return shlex.join(["toolcat", name, *flags, *self.inputs])

    def check(self, findings: Sequence[Finding]) -> str:
        """Return the command that lists these findings, by selecting their rules in this order."""
        return self.command("check", "--select", ",".join(dict.fromkeys(finding.rule for finding in findings)))


def plan_actions(audit: Audit, invocation: Invocation, tokenizer: Tokenizer) -> list[Action]:
    """Return the actions in order: what breaks clients, the largest savings, what misleads a model, and the rest."""
    candidates = [
        *_loading(audit, invocation),
        *_slimming(audit, invocation, tokenizer),
        *_unused(audit, invocation),
    ]
    least = max(_FEWEST_TOKENS, _WORTHWHILE_SHARE * audit.measured.full)
    savings = [action for action in candidates if _saving(action) >= least]
    savings.sort(key=_saving, reverse=True)
    return [
        *_errors(audit, invocation),
        *savings[:_LEADING_SAVINGS],
        *_confusions(audit, invocation),
        *_parameter_text(audit, invocation, tokenizer),
        *_missing_descriptions(audit, invocation),
        *savings[_LEADING_SAVINGS:],
        # Hiding takes something from a tool that is in use, so it comes after the savings that do not.
        *(action for action in _hiding(audit, invocation, tokenizer) if _saving(action) >= least),
        *_loops(audit, invocation),
    ]


def _saving(action: Action) -> int:
    return action.saves or 0


def _errors(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    if errors := [finding for finding in audit.findings if finding.severity is Severity.ERROR]:
        tools = list(dict.fromkeys(tool for finding in errors for tool in finding.tools))
        effect = f"a client will refuse or drop {quoted(tools, 3) or 'the list'}"
        command = invocation.check(sorted(errors, key=lambda finding: finding.rule))
        yield Action("fix-errors", f"Fix {plural(len(errors), 'error')}", effect, command)


def _loading(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    measured = audit.measured
    loads_on_demand = audit.recommendation.strategy != "load-all"
    if loads_on_demand and invocation.serving:
        yield _serving(audit, invocation.serving)
    elif loads_on_demand:
        kept = audit.index_tokens + measured.hot_full
        what = f"the index and {plural(measured.hot_tools, 'loaded tool')}" if measured.hot_tools else "the index"
        command = invocation.command("index", "-o", "toolcat-index.md", *invocation.usage, *invocation.counting)
        effect = f"{measured.full:,} → {kept:,} for {what}"
        yield Action("index", "Load tools on demand", effect, command, measured.full - kept, "full")
    elif defers_costliest(measured.tools):
        costly = _costly(audit)
        title = f"Defer {quoted((cost.tool.id for cost in costly), 3)}"
        command = invocation.command("tokens", "--top", str(len(costly)), *invocation.counting)
        saves = sum(cost.full - cost.summary for cost in costly)
        yield Action("defer", title, "only a summary stays in context", command, saves, "full")


def _serving(audit: Audit, serving: Serving) -> Action:
    before = sum(cost.full for cost in audit.counts.costs if cost.tool in serving.tools)
    effect = f"{before:,} → {serving.listed_tokens:,} for what `toolcat serve` lists"
    if left_out := audit.measured.tools - len(serving.tools):
        effect += f", without {plural(left_out, 'tool')} that it cannot run"
    command, saves = shlex.join(["toolcat", *serving.arguments]), before - serving.listed_tokens
    return Action("index", "Load tools on demand", f"{effect}; {serving.then}", command, saves, "full")


def _costly(audit: Audit) -> list[ToolCost]:
    measured = audit.measured
    return [cost for cost in audit.counts.costs if cost.full * measured.tools >= _COSTLY * measured.full]


def _hiding(audit: Audit, invocation: Invocation, tokenizer: Tokenizer) -> Iterator[Action]:
    costly = [cost.tool for cost in _costly(audit)]
    if invocation.paster and (trimmed := curating.trims(costly, invocation.paster, tokenizer)):
        paste = curating.hiding(trimmed, invocation.paster)
        title = f"Hide the costliest optional parameters of {plural(len(trimmed), 'tool')}"
        command = invocation.command("tokens", "--top", str(min(len(costly), _MOST_LISTED)), *invocation.counting)
        yield Action("hide", title, quoted(tool.id for tool in trimmed), command, paste.saves, "full", paste)


def _slimming(audit: Audit, invocation: Invocation, tokenizer: Tokenizer) -> Iterator[Action]:
    tools = audit.catalog.tools
    if any(tool.is_skill for tool in tools):
        return
    flags = ("-o", "slim-tools.json", *invocation.counting)
    slimmed = slim_tools(tools, tokenizer)
    largest = max(slimmed.steps, key=lambda step: step.saved)
    effect = f"{slimmed.before:,} → {slimmed.after:,}, mostly {largest.title}"
    command = invocation.command("slim", *flags)
    yield Action("slim", "Slim the definitions", effect, command, slimmed.before - slimmed.after, "full")
    repeats = any(finding.topic is Topic.REPEATED_SCHEMAS for finding in audit.findings)
    if repeats and not refusing_references(audit.targets):
        # `slim --hoist` hoists after its other steps, so their result is the place to start.
        slim = [replace(tool, definition=each) for tool, each in zip(tools, slimmed.definitions, strict=True)]
        hoisted = slim_tools(slim, tokenizer, hoist=True)
        effect = f"{slimmed.after:,} after slimming → {hoisted.after:,}, if your client follows `$ref`"
        command = invocation.command("slim", "--hoist", *flags)
        yield Action("hoist", "Define repeated subschemas once", effect, command, slimmed.after - hoisted.after, "full")


def _unused(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    if audit.usage and not audit.usage.thin and (never := set(audit.usage.never)):
        costs = [cost for cost in audit.counts.costs if cost.tool in never]
        examples = quoted(cost.tool.id for cost in costs[:2])
        effect = f"the costliest are {examples}" if len(costs) > 2 else examples
        command = invocation.command("audit", "--format", "markdown", *invocation.usage)
        title = f"Remove {plural(len(never), 'tool')} that the log never calls"
        paste = curating.dropping_unused(audit, never, invocation.paster) if invocation.paster else None
        saves = paste.saves if paste else sum(cost.full for cost in costs)
        yield Action("remove-unused", title, effect, command, saves, "full", paste)


def _loops(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    if audit.usage and (loops := audit.usage.loops):
        title = f"Offer a batch or programmatic form of {quoted((loop.tool.id for loop in loops), 2)}"
        effect = f"called up to {max(loop.longest for loop in loops):,} times in a row"
        yield Action("batch", title, effect, invocation.command("audit", "--format", "markdown", *invocation.usage))


def _warnings(audit: Audit, topic: Topic) -> list[Finding]:
    return [each for each in audit.findings if each.topic is topic and each.severity is Severity.WARNING]


def _confusions(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    if clusters := _warnings(audit, Topic.CONFUSION):
        largest = max(clusters, key=lambda finding: len(finding.tools))
        title = f"Tell apart {plural(len(clusters), 'set')} of confusable tools"
        paired_first = sorted(clusters, key=lambda finding: (not finding.pairs, finding.rule))
        paste = curating.dropping_overlaps(audit, clusters, invocation.paster) if invocation.paster else None
        effect = f"such as {quoted(largest.tools, 3)}"
        yield Action("separate", title, effect, invocation.check(paired_first), paste=paste)


def _parameter_text(audit: Audit, invocation: Invocation, tokenizer: Tokenizer) -> Iterator[Action]:
    findings = _warnings(audit, Topic.PARAMETERS_IN_SUMMARY)
    flagged = {tool_id for finding in findings for tool_id in finding.tools}
    if tools := [tool for tool in audit.catalog.tools if tool.id in flagged]:
        before = sum(tokenizer.count_each(map(summary_line, tools)))
        after = sum(tokenizer.count_each(map(_line_without_parameter_text, tools)))
        title = f"Move parameter text out of {len(tools):,} {'summary' if len(tools) == 1 else 'summaries'}"
        effect = f"as in {quoted([tools[0].id])}"
        yield Action("move-parameters", title, effect, invocation.check(findings), before - after, "summary")


def _line_without_parameter_text(tool: Tool) -> str:
    summary = summary_of(tool)
    return line_with(tool, without_spans(summary, parameter_spans(tool, summary)))


def _missing_descriptions(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    findings = _warnings(audit, Topic.NO_DESCRIPTION)
    if tool_ids := [tool_id for finding in findings for tool_id in finding.tools]:
        effect = f"a model has only the name of {quoted(tool_ids, 3)}"
        yield Action("describe", f"Describe {plural(len(tool_ids), 'tool')}", effect, invocation.check(findings))
