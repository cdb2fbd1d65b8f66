"""Runs the chosen rules over a catalog."""

from collections.abc import Mapping

from toolcat.checks.base import Context
from toolcat.config.rules import Rule, find_rule, load_rules
from toolcat.config.settings import Settings
from toolcat.engine.findings import findings_of
from toolcat.errors import ToolcatError
from toolcat.model import Catalog, Finding
from toolcat.text.tokens import Tokenizer


def chosen_rules(rules: Mapping[str, Rule], settings: Settings) -> list[Rule]:
    selected = {find_rule(rules, rule_id).id for rule_id in settings.select} or set(rules)
    ignored = {find_rule(rules, rule_id).id for rule_id in settings.ignore}
    if not selected - ignored:
        raise ToolcatError("every rule is switched off, so nothing would be checked")
    return [rule for rule in rules.values() if rule.id in selected - ignored]


def lint(catalog: Catalog, settings: Settings | None = None, tokenizer: Tokenizer | None = None) -> list[Finding]:
    """A catalog's findings, gravest first."""
    settings = settings or Settings()
    rules = load_rules(settings.rule_folders)
    options = {rule.id: {**rule.options, **settings.options.get(rule.id, {})} for rule in rules.values()}
    # A team's synonyms bear on every check that reads names, whichever rule lists them.
    synonyms = [group for each in options.values() for group in each.get("synonyms", ())]
    context = Context(catalog, tokenizer or Tokenizer(settings.encoding), settings.targets, synonyms)
    findings = []
    for rule in chosen_rules(rules, settings):
        findings += findings_of(rule, rule.check.run(context, options[rule.id]))
    return sorted(findings, key=lambda finding: -finding.severity.rank)
