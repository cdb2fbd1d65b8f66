"""What a text is about, and whether it is about anything."""

import re
from functools import lru_cache

from toolcat.english.lexicon import Lexicon, english
from toolcat.english.words import STOP_WORDS, stem, words

_PLACEHOLDER = re.compile(
    r"\W*(?:(?:todo|tbd|fixme|lorem ipsum)(?:\W*$|:| (?:add|write|describe|dolor))|"
    r"(?:n/a|none|null|undefined|string|test|placeholder|(?:an? |my |the )?tool|"
    r"(?:no |tool |(?:add|enter|insert) (?:an? |your )?)?(?:description|summary)(?: \w+){0,1}(?: here)?)\W*$)",
    re.I,
)


def is_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.match(text))


def topics(text: str, lexicon: Lexicon | None = None) -> list[str]:
    """The stems that say what a text is about, with verbs of one meaning made alike."""
    lexicon = lexicon or english()
    return [topic for word in words(text) if (topic := _topic(word, lexicon))]


@lru_cache(maxsize=200_000)
def _topic(word: str, lexicon: Lexicon) -> str:
    if word in STOP_WORDS or stem(word) in lexicon.filler_stems:
        return ""
    return stem(lexicon.verb(word) or lexicon.noun(word))
