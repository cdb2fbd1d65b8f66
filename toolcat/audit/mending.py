"""The steps that mend findings. Each command fixes its findings where `check` can, and otherwise lists them."""

from collections.abc import Iterator, Sequence

from toolcat.audit import curating
from toolcat.audit.actions import Action, Invocation
from toolcat.audit.measuring import Audit
from toolcat.display.wording import plural, quoted
from toolcat.english.parameter_text import parameter_spans, without_spans
from toolcat.english.summary import line_with, summary_line, summary_of
from toolcat.model import Finding, Safety, Severity, Tool, Topic

_TOOL_COUNT_RULE = "tool-count-over-limit"
_TOPICS_WITH_A_STEP = (Topic.PARAMETERS_IN_SUMMARY, Topic.NO_DESCRIPTION)


def error_steps(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    errors = _of_severity(audit.reported, Severity.ERROR, audit)
    if errors:
        title = f"Fix {plural(len(errors), 'error')}"
        yield _checking("fix-errors", title, _harm(errors), errors, invocation)
    # `check` is silent about these, but a client refuses them all the same.
    reported = {member.fingerprint for finding in errors for member in finding.members}
    accepted = [
        finding
        for finding in _of_severity(audit.findings, Severity.ERROR, audit)
        if reported.isdisjoint(member.fingerprint for member in finding.members)
    ]
    if accepted:
        title = f"Fix {plural(len(accepted), 'error')} that the baseline accepts"
        command = invocation.command("audit", "--format", "markdown", *invocation.targets)
        yield Action("fix-accepted-errors", title, _harm(accepted), command)


def warning_steps(audit: Audit, invocation: Invocation) -> Iterator[Action]:
    warnings = _of_severity(audit.reported, Severity.WARNING, audit)
    if sets := [finding for finding in warnings if finding.pairs]:
        yield _confusions(sets, audit, invocation)
    if undescribed := [finding for finding in warnings if finding.topic is Topic.NO_DESCRIPTION]:
        tool_ids = _tool_ids(undescribed)
        effect = f"a model has only the name of {quoted(tool_ids, 3)}"
        yield _checking("describe", f"Describe {plural(len(tool_ids), 'tool')}", effect, undescribed, invocation)
    if wordy := [finding for finding in warnings if finding.topic is Topic.PARAMETERS_IN_SUMMARY]:
        yield _parameter_text(wordy, audit, invocation)
    if others := [each for each in warnings if not each.pairs and each.topic not in _TOPICS_WITH_A_STEP]:
        title = f"Mend {plural(len(others), 'warning' if len(others) == len(warnings) else 'other warning')}"
        yield _checking("fix-warnings", title, f"found by {quoted(_rules(others), 3)}", others, invocation)


def _of_severity(findings: Sequence[Finding], severity: Severity, audit: Audit) -> list[Finding]:
    """Return the findings of a severity, without one on the number of tools that loading on demand mends."""
    mended = _TOOL_COUNT_RULE if audit.recommendation.row.setup else ""
    return [finding for finding in findings if finding.severity is severity and finding.rule != mended]


def _tool_ids(findings: Sequence[Finding]) -> list[str]:
    return list(dict.fromkeys(tool_id for finding in findings for tool_id in finding.tools))


def _rules(findings: Sequence[Finding]) -> list[str]:
    return sorted({finding.rule for finding in findings})


def _harm(errors: Sequence[Finding]) -> str:
    return f"a client may refuse or drop {quoted(_tool_ids(errors), 3) or 'the list'}"


def _checking(action_id: str, title: str, effect: str, findings: Sequence[Finding], invocation: Invocation) -> Action:
    """Return a step whose command selects the findings' rules, and fixes what it can."""
    fixes = {finding.fix for finding in findings}
    flags: tuple[str, ...] = ()
    if Safety.SAFE in fixes:
        flags = ("--fix",)
    elif Safety.UNSAFE in fixes:
        flags, effect = ("--fix", "--unsafe-fixes"), f"{effect}; review the edits"
    command = invocation.command("check", *flags, "--select", ",".join(_rules(findings)), *invocation.targets)
    return Action(action_id, title, effect, command)


def _confusions(sets: Sequence[Finding], audit: Audit, invocation: Invocation) -> Action:
    largest = max(sets, key=lambda finding: len(finding.tools))
    effect = f"such as {quoted(largest.tools, 3)}"
    if notes := [each for each in audit.reported if each.pairs and each.severity is Severity.NOTE]:
        effect += f"; notes name {plural(len(notes), 'less certain set')}"
    title = f"Tell apart {plural(len(sets), 'set')} of confusable tools"
    paste = curating.dropping_overlaps(audit, sets, invocation.paster) if invocation.paster else None
    return _checking("separate", title, effect, sets, invocation)._replace(paste=paste)


def _parameter_text(findings: Sequence[Finding], audit: Audit, invocation: Invocation) -> Action:
    flagged, tokenizer = _tool_ids(findings), audit.tokenizer
    wanted = set(flagged)
    tools = [tool for tool in audit.catalog.tools if tool.id in wanted]
    before = sum(tokenizer.count_each(map(summary_line, tools)))
    after = sum(tokenizer.count_each(map(_line_without_parameter_text, tools)))
    title = f"Move parameter text out of {len(flagged):,} {'summary' if len(flagged) == 1 else 'summaries'}"
    action = _checking("move-parameters", title, f"as in {quoted(flagged[:1])}", findings, invocation)
    return action._replace(saves=before - after, saves_from="summary")


def _line_without_parameter_text(tool: Tool) -> str:
    summary = summary_of(tool)
    return line_with(tool, without_spans(summary, parameter_spans(tool, summary)))
