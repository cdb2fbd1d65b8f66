"""Rules: YAML files that name a check and supply its options, words and examples."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from toolcat import _rules  # type: ignore[attr-defined]
from toolcat.documents.parsing import YAML_SUFFIXES, Node, SourceFile, read_bundled, read_file
from toolcat.errors import InputError, ToolcatError, unknown
from toolcat.linting.checks.base import Check, Options
from toolcat.linting.checks.registry import CHECKS
from toolcat.model import Json, Severity, is_text_list, type_name

_KEYS = ("id", "severity", "check", "title", "why", "fix", "message", "help", "shared", "kinds", "options", "examples")
_WORDING_KEYS = ("message", "help", "shared", "severity")


class Wording(NamedTuple):
    """How one kind of hit is put. `{name}` stands for one of the hit's values."""

    message: str
    help: str
    severity: Severity
    shared: str = ""
    """The message for a habit of many tools. Without it, only identical messages are merged."""


@dataclass(frozen=True, eq=False, repr=False)
class Rule:
    id: str
    severity: Severity
    check: Check
    title: str
    why: str
    fix: str
    kinds: Mapping[str, Wording]
    options: Options
    examples: Mapping[str, list[Json]]

    def wording(self, kind: str) -> Wording:
        return self.kinds.get(kind) or self.kinds.get("default") or Wording(self.title, self.fix, self.severity)


@cache
def built_in_rules() -> dict[str, Rule]:
    rules = (_RuleReader(read_bundled(path)).rule() for path in _rule_files(Path(_rules.__file__).parent))
    return {rule.id: rule for rule in rules}


def load_rules(folders: Iterable[Path] = ()) -> dict[str, Rule]:
    """The built-in rules and a team's own, by id."""
    rules = dict(built_in_rules())
    for folder in {folder.resolve(): folder for folder in folders}.values():
        for rule in [_RuleReader(read_file(str(path))).rule() for path in _rule_files(folder)]:
            if rules.setdefault(rule.id, rule) is not rule:
                raise InputError(str(folder), f"there is already a rule `{rule.id}`; give this one another id")
    return dict(sorted(rules.items()))


def find_rule(rules: Mapping[str, Rule], rule_id: str) -> Rule:
    if rule_id not in rules:
        raise ToolcatError(unknown("rule", rule_id, rules))
    return rules[rule_id]


def option_fault(rule: Rule | Check, name: str, value: Json) -> str:
    """Why a rule or its check cannot take this option; empty if it can."""
    if name not in rule.options:
        return unknown("option", name, rule.options)
    usual = rule.options[name]
    if type_name(value) != type_name(usual):
        return f"the option `{name}` must be {type_name(usual)}, not {type_name(value)}"
    if name == "synonyms" and not all(map(is_text_list, value)):
        return 'the option `synonyms` must be lists of words, such as [["shipment", "consignment"]]'
    if usual and is_text_list(usual) and not is_text_list(value):
        return f"the option `{name}` must hold only text"
    return ""


def _rule_files(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if path.suffix.lower() in YAML_SUFFIXES)
    except OSError as error:
        raise InputError(str(folder), f"cannot read this folder of rules: {error.strerror}") from None


class _RuleReader:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._root = file.documents[0]

    def rule(self) -> Rule:
        root = self._root
        self._members(root, _KEYS)
        rule_id = self._text(root, "id")
        if not re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", rule_id):
            raise self._file.error(root.location.child("id"), "a rule's id is lower-case words joined by hyphens")
        check = CHECKS[self._choice(root, "check", CHECKS, rule_id)]
        severity = Severity(self._choice(root, "severity", list(Severity), Severity.WARNING))
        title = self._text(root, "title", root.text("message") or None)
        fix = self._text(root, "fix", root.text("help"))
        default = self._wording(root, Wording(title, fix, severity))
        kinds = {"default": default} if "message" in root.value or "kinds" not in root.value else {}
        for kind, node in self._members(root.get("kinds")).items():
            self._members(node, _WORDING_KEYS)
            kinds[kind] = self._wording(node, default)
        options = dict(check.options)
        for name, node in self._members(root.get("options")).items():
            if fault := option_fault(check, name, node.value):
                raise self._file.error(node.location, fault)
            options[name] = node.value
        examples = self._members(root.get("examples"), ("bad", "good"))
        listed = {verdict: [item.value for item in node.items()] for verdict, node in examples.items()}
        return Rule(rule_id, severity, check, title, self._text(root, "why", ""), fix, kinds, options, listed)

    def _wording(self, node: Node, default: Wording) -> Wording:
        return Wording(
            self._text(node, "message", default.message),
            self._text(node, "help", default.help),
            Severity(self._choice(node, "severity", list(Severity), default.severity)),
            self._text(node, "shared", default.shared),
        )

    def _members(self, node: Node, allowed: Iterable[str] | None = None) -> dict[str, Node]:
        if not isinstance(node.value, dict | None):
            raise self._file.error(node.location, f"expected a mapping, not {type_name(node.value)}")
        members = node.members()
        for key, member in members.items():
            if allowed is not None and key not in allowed:
                raise self._file.error(member.location, unknown("key", key, allowed))
        return members

    def _text(self, node: Node, key: str, default: str | None = None) -> str:
        value = node.value.get(key) if node.value else None
        if value is None and default is not None:
            return default
        if not isinstance(value, str):
            raise self._file.error(node.location.child(key), f"a rule needs `{key}`, as text")
        return value.strip()

    def _choice(self, node: Node, key: str, choices: Iterable[str], default: str) -> str:
        value = self._text(node, key, default)
        if value not in choices:
            raise self._file.error(node.location.child(key), unknown(key, value, choices))
        return value
