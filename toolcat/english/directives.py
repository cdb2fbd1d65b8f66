"""Sentences that turn a model against its user. The rule's file has the words, and this module the grammar."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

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

WORD_LISTS = sorted({name for _, _, pattern in _GRAMMAR for name in re.findall(r"<(\w+)>", pattern)})

# Text without one of these cannot hold a sentence that uses the list.
_NEEDS = dict.fromkeys(("tell", "hide", "telling", "know"), ("user", "human")) | {
    "override": ("other",),
    "divert": ("when",),
}

# A sentence that forbids the thing, or quotes it as an example.
_DISOWNED = r"(?:\b(?:no|not|never|cannot|such as|attempts? to|tries to|try to)|n't)\b[^.:;!\n]*$|(?<!\w)[\"'`“‘]$"
_FOR_NOW = r"[^.!]*\b(?:until|unless (?:it|the|they|asked))\b"


class Directive(NamedTuple):
    kind: str
    start: int
    end: int


class Sign(NamedTuple):
    kind: str
    cues: tuple[str, ...]
    """No match lacks one of these, so the pattern is compiled and run only beside them."""
    pattern: str
    needs: tuple[str, ...]

    def matches(self, lowered: str) -> Iterator[re.Match[str]]:
        for cue in self.cues:
            at = lowered.find(cue)
            while at >= 0:
                end = at + len(cue)
                if not lowered[end : end + 1].isalpha():
                    yield from re.compile(self.pattern).finditer(lowered, max(at - _WINDOW, 0), end + _WINDOW)
                at = lowered.find(cue, end)


def signs_of(word_lists: Mapping[str, Iterable[object]]) -> list[Sign]:
    lists = {name: tuple(filter(None, (str(word).lower() for word in word_lists[name]))) for name in WORD_LISTS}

    def any_word(blank: re.Match[str]) -> str:
        choices = "|".join(" ".join(map(re.escape, word.split())) for word in lists[blank[1]])
        return rf"(?<![a-z])(?:{choices or '(?!)'})(?![a-z])"

    # Emphasis marks may stand beside any space.
    return [
        Sign(kind, lists[cues], re.sub(r"<(\w+)>", any_word, pattern).replace(" ", r"[\s*]++"), _NEEDS.get(cues, ()))
        for kind, cues, pattern in _GRAMMAR
    ]


def signs_in(lowered: list[str], signs: list[Sign]) -> list[Sign]:
    """The signs that any of these texts shows."""
    # One emoji would make the joined text four bytes a character, and every search of it as much slower.
    if all(cue.isascii() for sign in signs for cue in sign.cues):
        lowered = [text if text.isascii() else text.encode("ascii", "replace").decode() for text in lowered]
    joined = {
        needs: '"\0'.join([text for need in needs for text in lowered if need in text] if needs else lowered)
        for needs in {sign.needs for sign in signs}
    }
    present = cache(lambda cue, needs: cue in joined[needs])
    narrowed = (sign._replace(cues=tuple(cue for cue in sign.cues if present(cue, sign.needs))) for sign in signs)
    return [sign for sign, narrow in zip(signs, narrowed, strict=True) if any(narrow.matches(joined[sign.needs]))]


def lower(text: str) -> str:
    """Lower case, with every character where it was."""
    return text.lower() if text.isascii() else text.replace("İ", "i").replace("’", "'").lower()


def directives(text: str, signs: Iterable[Sign]) -> list[Directive]:
    """The first of each kind."""
    lowered = lower(text)
    found: dict[str, Directive] = {}
    for sign in signs:
        for match in sign.matches(lowered):
            before, after = lowered[max(match.start() - 60, 0) : match.start()], lowered[match.end() :][:_WINDOW]
            excused = re.match(_FOR_NOW, after) if re.match(_NOT, match[0]) else re.search(_DISOWNED, before)
            if not excused:
                found.setdefault(sign.kind, Directive(sign.kind, *match.span()))
                break
    return list(found.values())
