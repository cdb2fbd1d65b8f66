"""Compares the `instructions` that servers give a model."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from toolcat.model import Catalog, Server
from toolcat.tokens.tokenizer import Tokenizer


class InstructionsChange(NamedTuple):
    """A server whose instructions were added, removed or changed, with their tokens."""

    server: str
    catalog: str
    status: str
    old: int
    new: int

    @property
    def growth(self) -> int:
        return self.new - self.old


def instruction_tokens(catalog: Catalog, tokenizer: Tokenizer) -> int:
    return sum(tokenizer.count_each(text for texts in _by_server(catalog).values() for text in texts))


def instruction_changes(
    old: Catalog, new: Catalog, successors: Mapping[Server, Server], tokenizer: Tokenizer
) -> list[InstructionsChange]:
    """Return the servers whose instructions differ. `successors` says what each old server has become."""
    new_names = {before.name: after.name for before, after in successors.items()}
    if len(old.servers) == len(new.servers) == 1:
        new_names = {old.servers[0].name: new.servers[0].name}
    # Servers that have merged are listed apart, since each had its instructions sent.
    before: dict[str, list[str]] = defaultdict(list)
    for name, texts in _by_server(old).items():
        before[new_names.get(name, name)] += texts
    after = _by_server(new)
    changes = []
    for name in sorted(before.keys() | after.keys()):
        old_texts, new_texts = sorted(before.get(name, ())), sorted(after.get(name, ()))
        if old_texts != new_texts:
            tokens = sum(tokenizer.count_each(old_texts)), sum(tokenizer.count_each(new_texts))
            changes.append(InstructionsChange(name, new.name, status_of(bool(old_texts), bool(new_texts)), *tokens))
    return changes


def status_of(in_old: bool, in_new: bool) -> str:
    if not in_old:
        return "added"
    return "changed" if in_new else "removed"


def _by_server(catalog: Catalog) -> dict[str, set[str]]:
    """Return each server's instructions. One that is read from several files may have several."""
    texts = defaultdict(set)
    for tool in catalog.tools:
        if tool.server.instructions:
            texts[tool.server.name].add(tool.server.instructions)
    return texts
