"""Runs the chosen rules over a catalog."""

from collections.abc import Iterable, Iterator, Mapping

from toolcat.errors import ToolcatError
from toolcat.linting.checks.base import Context, Hit
from toolcat.linting.findings import findings_of
from toolcat.linting.rules import Rule, find_rule, load_rules
from toolcat.linting.settings import Exemption, LintSettings
from toolcat.model import Catalog, Finding, Severity
from toolcat.tokens.tokenizer import Tokenizer


def chosen_rules(rules: Mapping[str, Rule], settings: LintSettings) -> list[Rule]:
    """Selecting a rule by name switches it on, even if the configuration has it off."""
    selected = {find_rule(rules, rule_id).id for rule_id in settings.select}
    selected = selected or {rule_id for rule_id in rules if settings.severities.get(rule_id) != "off"}
    selected -= {find_rule(rules, rule_id).id for rule_id in settings.ignore}
    if not selected:
        raise ToolcatError("every rule is switched off, so nothing would be checked")
    return [rule for rule in rules.values() if rule.id in selected]


def lint(catalog: Catalog, settings: LintSettings | None = None, tokenizer: Tokenizer | None = None) -> list[Finding]:
    """A catalog's findings, gravest first."""
    settings = settings or LintSettings()
    rules = load_rules(settings.rule_folders)
    options = {rule.id: {**rule.options, **settings.options.get(rule.id, {})} for rule in rules.values()}
    # A team's synonyms bear on every check that reads names, whichever rule lists them.
    synonyms = [group for each in options.values() for group in each.get("synonyms", ())]
    context = Context(catalog, tokenizer or Tokenizer(settings.encoding), settings.targets, synonyms)
    findings = []
    # Rules that wait for the token counts go last, so that the others run while those are made.
    chosen = sorted(chosen_rules(rules, settings), key=lambda rule: rule.check.needs_full_tokens)
    if chosen[-1].check.needs_full_tokens:
        _ = context.counting
    for rule in chosen:
        hits = rule.check.run(context, options[rule.id])
        if exemptions := [each for each in settings.exemptions if each.rule in (rule.id, "*")]:
            hits = _without_exempt(hits, exemptions)
        if (severity := settings.severities.get(rule.id, "off")) != "off":
            hits = _at_severity(hits, rule, Severity(severity))
        findings += findings_of(rule, hits)
    return sorted(findings, key=lambda finding: (-finding.severity.rank, finding.rule))


def _without_exempt(hits: Iterable[Hit], exemptions: list[Exemption]) -> Iterator[Hit]:
    for hit in hits:
        kept = [place for place in hit.places if not any(each.covers(place.tool) for each in exemptions)]
        if len(kept) == len(hit.places):
            yield hit
        elif len(kept) > 1:
            yield from hit.among({place.tool for place in kept}) if hit.among else [hit]


def _at_severity(hits: Iterable[Hit], rule: Rule, severity: Severity) -> Iterator[Hit]:
    """A rule's doubtful findings stay notes, so that mending the text still clears a raised rule."""
    for hit in hits:
        own = hit.severity or rule.wording(hit.kind).severity
        doubtful = own is Severity.NOTE and rule.severity is not Severity.NOTE
        yield hit if doubtful else hit._replace(severity=severity)
