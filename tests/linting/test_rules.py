"""Every rule's own examples, and the further cases in tests/cases/RULE.yaml, which have the same form."""

import re
from dataclasses import replace

import pytest

from support import ROOT, catalog_of
from toolcat.documents.parsing import read_file
from toolcat.errors import InputError
from toolcat.linting.checks.base import Context
from toolcat.linting.findings import findings_of
from toolcat.linting.rules import built_in_rules, load_rules
from toolcat.tokens.tokenizer import Tokenizer

RULES = built_in_rules()
TOKENIZER = Tokenizer()


def examples():
    sources = [(rule, "example", rule.examples) for rule in RULES.values()]
    for path in sorted((ROOT / "tests/cases").glob("*.yaml")):
        sources.append((RULES[path.stem], "case", read_file(str(path)).documents[0].value))
    for rule, source, verdicts in sources:
        for verdict, listed in verdicts.items():
            for number, example in enumerate(listed):
                yield pytest.param(rule, verdict, example, id=f"{rule.id}-{source}-{verdict}-{number}")


def run_example(rule, example):
    given = example if isinstance(example, dict) and example.keys() & {"document", "tools"} else {"tools": example}
    if "tools" in given:
        tools = given["tools"] if isinstance(given["tools"], list) else [given["tools"]]
        document = [{"inputSchema": {"type": "object", "properties": {}}} | tool for tool in tools]
    else:
        document = given["document"]
    rule = replace(rule, options=rule.options | given.get("options", {}))
    context = Context(
        catalog_of(document), TOKENIZER, tuple(given.get("target", "").split()), rule.options.get("synonyms", ())
    )
    return findings_of(rule, rule.check.run(context, rule.options)), given


@pytest.mark.parametrize(("rule", "verdict", "example"), list(examples()))
def test_example(rule, verdict, example):
    findings, given = run_example(rule, example)
    assert bool(findings) == (verdict == "bad"), [finding.message for finding in findings]
    for finding in findings:
        assert not re.search(r"\{[a-z_]+\}", finding.message + finding.help), "a blank was left unfilled"
    for field in given.keys() & {"kind", "severity"}:
        assert {getattr(finding, field) for finding in findings} == {given[field]}
    if "says" in given:
        assert given["says"] in " ".join(f"{finding.message} {finding.help}" for finding in findings)


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_rule_is_explained_and_has_both_kinds_of_example(rule):
    assert rule.title and rule.why and rule.fix
    assert rule.examples["bad"] and rule.examples["good"]
    assert (ROOT / f"rules/{rule.id}.yaml").exists()


def test_reference_page_is_current(toolcat):
    assert toolcat("rules", "--format", "markdown").out == (ROOT / "docs/rules.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "error"),
    [
        (
            "id: mine\ncheck: sumary-missing\ntitle: T",
            "2:8: unknown check `sumary-missing`; did you mean `summary-missing`",
        ),
        ("id: mine\ncheck: summary-missing\ntitel: T", "3:8: unknown key `titel`; did you mean `title`"),
        ("id: mine\ncheck: reading-defect\ntitle: T\noptions: {defect: 3}", "must be a string, not a number"),
        ("id: summary-missing\ntitle: T", "there is already a rule `summary-missing`"),
        ("- a list", "expected a mapping, not a list"),
    ],
)
def test_faulty_rule_file_is_explained(tmp_path, text, error):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=re.escape(error)):
        load_rules([tmp_path])
