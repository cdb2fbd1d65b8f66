"""Words as the catalog's own prose writes them: `SQL`, `GitHub`, and plural where things are counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from toolcat.analysis.grouping.subjects import MOST_TEXT
from toolcat.model import Tool
from toolcat.text.lexicon import english
from toolcat.text.summary import summary_of
from toolcat.text.words import CJK, singular, words

_WORD = re.compile(r"(?<![\w`./-])[A-Za-z][A-Za-z0-9]*(?![\w`/])")
_SPACE_IN_CJK = re.compile(f"(?<=[{CJK}]) (?=[{CJK}])")


class Spelling:
    def __init__(self, tools: Iterable[Tool]) -> None:
        lexicon = english()
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        self._plurals: dict[str, str] = {}
        seen: set[str] = set()
        for tool in tools:
            summary = summary_of(tool)[:MOST_TEXT]
            for form in _WORD.findall(summary):
                forms[form.lower()][form if form[1:] != form[1:].lower() else form.lower()] += 1
            seen.update(words(f"{tool.name} {tool.route} {summary}"))
        for word in sorted(seen):
            if singular(word) != word:
                self._plurals[singular(word)] = word
                self._plurals.setdefault(lexicon.noun(word), _regular_plural(lexicon.noun(word)))
        self._forms = {word: max(sorted(counts), key=counts.__getitem__) for word, counts in forms.items()}

    def written(self, found: Sequence[str]) -> str:
        return _SPACE_IN_CJK.sub("", " ".join(map(self._word, found)))

    def things(self, phrase: Sequence[str]) -> str:
        last = phrase[-1]
        compound = english().spelled_out(last) != last
        return self.written([*phrase[:-1], last + "s" if compound else self._plurals.get(last, last)])

    def _word(self, word: str) -> str:
        one = singular(word)
        if (spelled := english().spelled_out(one)) != one:
            return spelled + word[len(one) :]
        if word == one + "s" and self._forms.get(one, "").isupper():
            return self._forms[one] + "s"
        form = self._forms.get(word, word)
        # Long words in capitals are emphasis.
        return word if form.isupper() and len(form) > 5 else form


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:] if text.partition(" ")[0].islower() else text


def _regular_plural(noun: str) -> str:
    return noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun.endswith("s") else "s")
