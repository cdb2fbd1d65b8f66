"""The noun phrases of a summary, found by the small words around them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from toolcat.english.lexicon import english
from toolcat.english.names import join_compounds
from toolcat.english.summary import summary_of
from toolcat.english.words import STOP_WORDS, singular
from toolcat.groups.vocabulary import (
    ACRONYMS,
    CLAUSE_OPENERS,
    DETERMINERS,
    EMPTY_HEADS,
    EMPTY_MODIFIERS,
    QUANTITIES,
    is_adjective,
)
from toolcat.model import Tool

Phrase: TypeAlias = tuple[str, ...]

MOST_TEXT = 300
MOST_WORDS = 3
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|<[^<>]*>|['’]s\b|^[^\w\[(]+")
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)")
_ITSELF = re.compile(r"^(?:(?:use|call) )?this (?:action|api|endpoint|function|method|operation) ")
_TOKEN = re.compile(r"\w+(?:[/.]\w+)*|[^\w\s-]")
_CAPITALIZED = re.compile(r"(?<=[a-z] )[A-Z][A-Za-z0-9]+")
_LINKS = frozenset({"across", "along", "among", "around", "inside", "like", "near", "onto", "outside", "toward"})
_NO_THING = frozenset(
    {"allow", "appear", "contain", "exist", "help", "include", "let", "provide", "return", "use", "used"}
)
_AFTER_A_VERB = frozenset({"about", "how", "what", "whether"})
_FEWEST_OF_A_BRAND = 4
_SHARE_OF_A_BRAND = 0.3


class Mention(NamedTuple):
    phrase: Phrase
    is_counted: bool
    """Whether `a` or `an` stood before it, so that it has a plural."""


def mentions_in(summary: str, brands: frozenset[str] = frozenset()) -> list[Mention]:
    """Return the things in a summary's main clause: `Add an entry to a stream with a timeout` has entry and stream."""
    tokens = _tokens(summary)
    found: list[Mention] = []
    run: list[str] = []
    opener = ""
    for at, word in enumerate(tokens):
        following = tokens[at + 1] if at + 1 < len(tokens) else ""
        if word in brands or (word in EMPTY_MODIFIERS and not run):
            continue
        if at and _continues_phrase(word, run, opener, following):
            run.append(english().noun(word))
            continue
        if phrase := trimmed(run):
            found.append(Mention(phrase, opener in ("a", "an") and phrase[-1] == run[-1]))
        if word in CLAUSE_OPENERS and found:
            return found
        run, opener = [], word
    if phrase := trimmed(run):
        found.append(Mention(phrase, opener in ("a", "an") and phrase[-1] == run[-1]))
    return found


def trimmed(found: Sequence[str]) -> Phrase:
    """Return words without those at the end that name nothing, such as `details` and `visible`."""
    kept = list(found)
    while kept and (kept[-1] in EMPTY_HEADS or is_adjective(kept[-1])):
        kept.pop()
    return tuple(kept)


def runs_of(phrase: Phrase) -> Iterator[Phrase]:
    """Yield each few adjacent words of a phrase that could name a thing."""
    for start in range(len(phrase)):
        for end in range(start + 1, min(start + MOST_WORDS, len(phrase)) + 1):
            if trimmed(phrase[end - 1 : end]):
                yield phrase[start:end]


def brands_of(tools: Sequence[Tool]) -> frozenset[str]:
    """Return the proper names that much of a server's prose has. They tell none of its tools from another."""
    summaries = [summary_of(tool)[:MOST_TEXT] for tool in tools]
    users = Counter(word.lower() for summary in summaries for word in set(_CAPITALIZED.findall(summary)))
    common = {singular(word) for summary in summaries for word in re.findall(r"(?<= )[a-z]+(?=[ ,])", summary)}
    # A thing that has a plural is no brand, though its author gives it a capital.
    common.update(singular(word) for word in users if singular(word) != word and singular(word) in users)
    fewest = max(_FEWEST_OF_A_BRAND, _SHARE_OF_A_BRAND * len(tools))
    names = frozenset(word for word, count in users.items() if count >= fewest and singular(word) not in common)
    return names - ACRONYMS


def _tokens(summary: str) -> list[str]:
    sentence = _SENTENCE_END.split(_ASIDE.sub("", summary[:MOST_TEXT]), maxsplit=1)[0]
    return join_compounds(_TOKEN.findall(_ITSELF.sub("", sentence.lower())), english())


def _continues_phrase(word: str, run: list[str], opener: str, following: str) -> bool:
    """Whether a word is part of a noun phrase. `opener` is the word before the phrase, whose words so far are `run`."""
    lexicon = english()
    if len(word) < 2 or not (word.isascii() and word.isalnum() and word[0].isalpha()):
        return False
    if word in STOP_WORDS or word in CLAUSE_OPENERS or word in _LINKS or singular(word) in _NO_THING:
        return False
    if following in DETERMINERS or (following == "of" and singular(word) in QUANTITIES):
        return False
    if run and (is_adjective(word) or (word.endswith("ing") and following.isalpha())):
        return False
    if opener == "to" and not run and following in _AFTER_A_VERB:
        return False
    if singular(word) in lexicon.also_nouns:
        return bool(run) or opener not in ("to", "and", "or", ",", ":", "tool")
    return singular(word) not in lexicon.actions
