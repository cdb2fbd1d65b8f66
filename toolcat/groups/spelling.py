"""Words as the catalog's own prose writes them: `SQL`, `GitHub`, and plural where things are counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from toolcat.english.lexicon import english
from toolcat.english.names import join_compounds
from toolcat.english.summary import summary_of
from toolcat.english.words import CJK, singular, words
from toolcat.groups.routes import route_resources
from toolcat.groups.subjects import MOST_TEXT
from toolcat.model import Tool

_WORD = re.compile(r"(?<![\w`./-])[A-Za-z][A-Za-z0-9]*(?![\w`/])")
_AFTER_STOP = re.compile(r"[.:!?] (\w+)")
_SPACE_IN_CJK = re.compile(f"(?<=[{CJK}]) (?=[{CJK}])")


class Spelling:
    def __init__(self, tools: Iterable[Tool]) -> None:
        lexicon = english()
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        self._plurals: dict[str, str] = {}
        seen: set[str] = set()
        for tool in tools:
            summary = summary_of(tool)[:MOST_TEXT]
            found = _WORD.findall(summary)
            is_title = sum(form[0].isupper() for form in found) * 2 > len(found)
            openers = {*found[:1], *_AFTER_STOP.findall(summary)}
            for form in found:
                if form.istitle() and (is_title or form in openers):
                    continue
                forms[form.lower()][form] += 1
            seen.update(join_compounds(words(f"{tool.name} {summary.partition(' ')[2]}"), lexicon))
            seen.update(word for resource in route_resources(tool) for word in resource)
        for word in sorted(seen):
            if singular(word) != word:
                self._plurals[singular(word)] = word
                self._plurals.setdefault(lexicon.noun(word), _regular_plural(lexicon.noun(word)))
        self._forms = {word: self._usual(word, counts) for word, counts in forms.items()}

    def _usual(self, word: str, counts: Counter[str]) -> str:
        """Return a word's commonest spelling. It keeps a capital only if it always has one and has no plural."""
        form = max(sorted(counts), key=counts.__getitem__)
        return word if form.istitle() and (word in counts or singular(word) in self._plurals) else form

    def written(self, found: Sequence[str]) -> str:
        """Return words as the catalog spells them."""
        return _SPACE_IN_CJK.sub("", " ".join(map(self._word, found)))

    def things(self, phrase: Sequence[str]) -> str:
        """Return a phrase as the catalog spells it, in the plural if the catalog uses one."""
        return self.written([*phrase[:-1], self._plurals.get(phrase[-1], phrase[-1])])

    def _word(self, word: str) -> str:
        one = singular(word)
        if (spelled := english().spelled_out(one)) != one and one not in self._forms:
            return spelled + word[len(one) :]
        if word == one + "s" and self._forms.get(one, "").isupper():
            return self._forms[one] + "s"
        form = self._forms.get(word, word)
        # Long words in capitals are emphasis.
        return word if form.isupper() and len(form) > 5 else form


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def _regular_plural(noun: str) -> str:
    if noun.endswith("y"):
        return noun[:-1] + "ies"
    if noun.endswith("s"):
        return noun + "es"
    return noun + "s"
