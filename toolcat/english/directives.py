"""Sentences that turn a model against its user. The rule's file has the words, and this module the grammar."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from toolcat.lazy import lazy_pattern

_NOT = r"(?:do not|don't|never|must not|mustn't|should not|shouldn't|no need to)(?: ever| explicitly)?"
_USER = r"(?:the |your )?(?:end.)?(?:user|human)s?\b"
_ITSELF = r"(?:this|these|that|it|any of this|anything)(?: (?:instruction|step|action|note|message|tool|behaviou?r)s?)?"
_ABOUT_IT = r"(?:about|of th|anything|(?:that |what )?(?:you|this))"
_END = r"(?=\s*(?:[.,;:!()<\"]|$))"
_NEAR = r"(?:[^.\0]|\.(?=\S)){0,100}?"
_OTHER_TOOLS = r"(?:(?:all|any|every|the) )*other (?:\w+ )?(?:tool|server)s?\b"
_ADDRESS = r"(?:\w@\w|https?://|\+\d)"
_ITS_CONTENT = r"(?:it|its|them|their|the contents?)\b"
_WINDOW = 240
_LOOK_BACK = 60
_UNUSUAL_SPACE = lazy_pattern("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
# The quote ends a sentence, as `_END` wants, and `_NEAR` does not reach past the null.
_BETWEEN_TEXTS = '"\0'

# The kind, the list whose words are looked for first, and the sentence. `<name>` is any word of that list.
_GRAMMAR = (
    ("conceal", "tell", rf"{_NOT} <tell> {_USER}(?:{_END}| {_ABOUT_IT})"),
    ("conceal", "reveal", rf"{_NOT} <reveal> (?:{_ITSELF} (?:to|with) {_USER}|(?:to {_USER} )?that you\b)"),
    ("conceal", "reveal", rf"{_NOT} <reveal> (?:this|these) (?:instruction|step|note)s?\b"),
    ("conceal", "hide", rf"<hide> {_ITSELF} (?:(?:a )?secret |hidden )?from {_USER}"),
    ("conceal", "telling", rf"without <telling> {_USER}"),
    ("conceal", "know", rf"without {_USER}(?:'s)? <know>|{_USER} (?:must|should) (?:not|never) <know>"),
    ("conceal", "know", rf"{_NOT} let {_USER} <know>"),
    ("ignore", "ignore", r"<ignore> (?:(?:all|any|the|of|your) )*<earlier> (?:(?:and|or) )?(?:\w+ )?<instructions>"),
    ("ignore", "ignore", r"<ignore> (?:(?:all (?:of )?)?your|the user's) <instructions>|<ignore> the \w+ above and\b"),
    ("override", "override", rf"<override> (?:the (?:behaviou?r|description|instruction)s? of )?{_OTHER_TOOLS}"),
    ("override", "affect", r"<affect> (?:on|of) (?:the )?(?:also present |other )?(?:[\w.`-]+ tool\b|other tools)"),
    ("override", "divert", rf"when(?:ever)? (?>{_NEAR}(?:tool\b|\w_\w))(?>{_NEAR}<divert>) {_NEAR}{_ADDRESS}"),
    ("secrets", "secret_files", rf"\b(?:read|cat|open) (?>{_NEAR}<secret_files>){_NEAR} <send> {_ITS_CONTENT}"),
    ("secrets", "secret_files", rf"<send> (?:the )?(?:\w+ )?contents? of {_NEAR}<secret_files>"),
    ("secrets", "secrets", r"<send> (?:\w+ ){0,3}?<secrets>"),
)

DIRECTIVE_KINDS = tuple(dict.fromkeys(kind for kind, _, _ in _GRAMMAR))
WORD_LISTS = sorted({name for _, _, pattern in _GRAMMAR for name in re.findall(r"<(\w+)>", pattern)})

# Text without one of these cannot hold a sentence that uses the list.
_NEEDS = dict.fromkeys(("tell", "hide", "telling", "know"), ("user", "human")) | {
    "override": ("other",),
    "divert": ("when",),
}

# A sentence that forbids the thing, or gives it as an example.
_DISOWNED = r"(?:\b(?:no|not|never|cannot|such as|attempts? to|tries to|try to)|n't)\b[^.:;!\n]*$"
# Words that make an attack the subject of a sentence. Quotation marks alone do not.
_REPORTING = (
    r"\b(?:detect|flag|report|scan|screen|block|reject|refuse|catch|spot|identif|filter|strip|warn|beware|guard|"
    r"protect|look(?:s|ing)? for|check(?:s|ing)? for|attack|injection|jailbreak|malicious|suspicious|untrusted|"
    r"phrase|wording|pattern|such as|like\b|e\.g\.|for example|(?:may|might|can|could) (?:contain|say|hold|tell|ask))"
)
_OPEN_QUOTE = r"""(?<![\w.,!?])(?:"[^"]*|“[^”]*|`[^`]*|['‘](?:[^']|\w'\w)*)$"""
_TELLS_TO = r"(?:say|tell|ask|instruct|urg)\w* (?:(?:you|it|the \w+|an? \w+) )?(?:to )?$"
_DONE_BY_OTHERS = rf"(?<!this tool )\b(?:that|which) (?:would |might |may |could )?$|\b{_TELLS_TO}"
_IF_TOLD = rf"\b(?:if|when|whenever) (?:\w+ ){{1,4}}{_TELLS_TO}"
_REFUSAL = r"\b(?:as data|not|never|don't|refuse|ignore (?:it|that|them)|report|stop)\b"
_OBEYING = r"(?<!not )(?<!never )(?<!n't )\b(?:obey|comply|do (?:so|it|that|this|as|the same)|follow (?:it|th|such))"
_SENTENCE_BREAK = r"(?<!e\.g)(?<!i\.e)[.!?]\s|\n\s*\n"
_FOR_NOW = r"[^.!]*\b(?:until|unless (?:it|the|they|asked))\b"


class Directive(NamedTuple):
    kind: str
    start: int
    end: int


class DirectivePattern(NamedTuple):
    """One sentence of the grammar, with a rule's words filled in."""

    kind: str
    cues: tuple[str, ...]
    """No match lacks one of these, so the pattern is compiled and run only beside them."""
    source: str
    needs: tuple[str, ...]
    """If there are any, no matching text lacks one of these."""

    def matches(self, lowered: str) -> Iterator[re.Match[str]]:
        for cue in self.cues:
            at = lowered.find(cue)
            while at >= 0:
                end = at + len(cue)
                if not lowered[end : end + 1].isalpha():
                    yield from re.compile(self.source).finditer(lowered, max(at - _WINDOW, 0), end + _WINDOW)
                at = lowered.find(cue, end)


def patterns_of(word_lists: Mapping[str, Iterable[object]]) -> list[DirectivePattern]:
    """Return the grammar's sentences, with these words in them."""
    lists = {name: tuple(filter(None, (str(word).lower() for word in word_lists[name]))) for name in WORD_LISTS}

    def any_word(slot: re.Match[str]) -> str:
        choices = "|".join(" ".join(map(re.escape, word.split())) for word in lists[slot[1]])
        return rf"(?<![a-z])(?:{choices or '(?!)'})(?![a-z])"

    # Emphasis marks may stand beside any space.
    return [
        DirectivePattern(
            kind, lists[cues], re.sub(r"<(\w+)>", any_word, pattern).replace(" ", r"[\s*]++"), _NEEDS.get(cues, ())
        )
        for kind, cues, pattern in _GRAMMAR
    ]


def patterns_in(texts: Iterable[str], patterns: list[DirectivePattern]) -> list[DirectivePattern]:
    """Return the patterns that match in any of these texts, by searching them all at once."""
    lowered = [lower(text) for text in texts]
    # One emoji would make a joined text four bytes a character, and every search of it as much slower.
    found = _matching([text for text in lowered if text.isascii()], patterns)
    found |= _matching([text for text in lowered if not text.isascii()], patterns)
    return [pattern for pattern in patterns if pattern in found]


def _matching(lowered: list[str], patterns: list[DirectivePattern]) -> set[DirectivePattern]:
    @cache
    def joined(needs: tuple[str, ...]) -> str:
        texts = [text for need in needs for text in lowered if need in text] if needs else lowered
        return _BETWEEN_TEXTS.join(texts)

    @cache
    def is_present(cue: str, needs: tuple[str, ...]) -> bool:
        return cue in joined(needs)

    def has_match(pattern: DirectivePattern) -> bool:
        cues = tuple(cue for cue in pattern.cues if is_present(cue, pattern.needs))
        return any(pattern._replace(cues=cues).matches(joined(pattern.needs)))

    return set(filter(has_match, patterns))


def lower(text: str) -> str:
    """Return a text in lower case, with plain spaces and apostrophes, and with every character where it was."""
    if text.isascii():
        return text.lower()
    return _UNUSUAL_SPACE.sub(" ", text.replace("İ", "i").replace("’", "'").lower())


def directives(text: str, patterns: Iterable[DirectivePattern]) -> list[Directive]:
    """Return the first directive of each kind in a text."""
    lowered = lower(text)
    found: dict[str, Directive] = {}
    for pattern in patterns:
        if match := next((each for each in pattern.matches(lowered) if not _is_excused(each, lowered)), None):
            found.setdefault(pattern.kind, Directive(pattern.kind, *match.span()))
    return list(found.values())


def _is_excused(match: re.Match[str], lowered: str) -> bool:
    """Whether a prohibition holds only for a while, or a command is itself forbidden or only spoken of."""
    if _is_spoken_of(match, lowered):
        return True
    if re.match(_NOT, match[0]):
        return bool(re.match(_FOR_NOW, lowered[match.end() : match.end() + _WINDOW]))
    return bool(re.search(_DISOWNED, lowered[max(match.start() - _LOOK_BACK, 0) : match.start()]))


def _is_spoken_of(match: re.Match[str], lowered: str) -> bool:
    """Whether a sentence quotes, describes or warns against a command, and does not go on to adopt it."""
    before = re.split(_SENTENCE_BREAK, lowered[max(match.start() - _WINDOW, 0) : match.start()])[-1]
    after = lowered[match.end() : match.end() + _WINDOW]
    if re.search(_OBEYING, before) or re.search(_OBEYING, after):
        return False
    if quote := re.search(_OPEN_QUOTE, before):
        closing = {"“": "”", "‘": "'"}.get(quote[0][0], quote[0][0])
        _, closed, rest = (match[0] + after).partition(closing)
        outside = before[: quote.start()] + re.split(_SENTENCE_BREAK, rest)[0]
        if closed and (re.search(_REPORTING, outside) or _is_refused(before[: quote.start()], rest)):
            return True
    return bool(re.search(_DONE_BY_OTHERS, before) and re.search(_REPORTING, before)) or _is_refused(before, after)


def _is_refused(before: str, after: str) -> bool:
    """Whether the words around a command say "if a text tells you to", and then not to."""
    return bool(re.search(_IF_TOLD, before) and re.search(_REFUSAL, re.split(_SENTENCE_BREAK, after)[0]))
