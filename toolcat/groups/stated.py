"""The author's own description of a tag or a server, where it is fit to stand in a prompt."""

import re
from collections.abc import Sequence

from toolcat.english.invisible import invisible_runs
from toolcat.english.lexicon import READING, english
from toolcat.english.names import parse_names
from toolcat.english.sentences import sentences
from toolcat.english.summary import summarize, summary_of
from toolcat.english.words import content_stems, words
from toolcat.groups.phrases import MOST_TEXT
from toolcat.groups.spelling import capitalized
from toolcat.model import Tool

_LONGEST = 140
_MOST_READ = 2000
_FEWEST_NEW_WORDS = 4
_FEWEST_SHARED_WORDS = 2
_SAYS_NOTHING = frozenset(content_stems("manage interact access REST API endpoints operations everything MCP server"))
_MARKUP = re.compile(r"[<>`{}\[\]|#*]|://|www\.|\w[_@]\w|:$")
_ORDERS = re.compile(
    r"\b(?:always|never|must|should|do not|don['’]t|ignore|disregard|instead|prefer|before|first|important|please"
    r"|you are|instructions?|prompts?|tell|make sure|remember|whenever)\b|^(?:call|if|when|note|see|only)\b",
    re.I,
)
_DEFINITION = re.compile(r"([\w -]{1,40}?) (?:are|is) (?!not |no |only |\w+ed (?:to|by|in|for|as|with) )")
_READ_ONLY = re.compile(r"\bread[- ]?only\b", re.I)


def tag_description(text: str, title: str, tools: Sequence[Tool]) -> str:
    """Return a text's first sentence, if it is short, plain and telling, gives no order and hides no write."""
    first = next(iter(sentences(summarize(text[:_MOST_READ]), most=1)), "")
    if len(first) > _LONGEST or len(_new_stems(first, title)) < _FEWEST_NEW_WORDS:
        return ""
    if _MARKUP.search(first) or _ORDERS.search(first) or any(invisible_runs(first)):
        return ""
    if _reads_as_read_only(first) and _may_write(tools):
        return ""
    first = _without_own_name(first, title)
    return first if first.endswith((".", "!", "?", "。")) else first + "."


def server_description(title: str, tools: Sequence[Tool]) -> str:
    """Return the first sentence of a server's instructions, if it is fit for a tag and is about these tools."""
    first = tag_description(tools[0].server.instructions, title, tools)
    if not first:
        return ""
    own = {stem for tool in tools for stem in content_stems(f"{tool.name} {summary_of(tool)}"[:MOST_TEXT])}
    said = _new_stems(first, title)
    return first if len(said & own) >= max(_FEWEST_SHARED_WORDS, len(said) / 2) else ""


def _without_own_name(sentence: str, title: str) -> str:
    """Return a definition without the name that stands before it already: `Nodes are instances…` gives `Instances…`."""
    opening = _DEFINITION.match(sentence)
    if opening and content_stems(opening[1]) == content_stems(title):
        return capitalized(sentence[opening.end() :])
    return sentence


def _new_stems(sentence: str, title: str) -> set[str]:
    return set(content_stems(sentence)) - set(content_stems(title)) - _SAYS_NOTHING - english().filler_stems


def _reads_as_read_only(sentence: str) -> bool:
    """Whether a sentence says so, or has verbs that only read."""
    lexicon = english()
    opening, *rest = words(sentence)
    verbs = [opening, *(word for word in rest if word not in lexicon.also_nouns and not word.endswith("s"))]
    actions = {"get" if word in ("return", "returns", "access") else lexicon.verb(word) for word in verbs} - {""}
    return bool(_READ_ONLY.search(sentence)) or (bool(actions) and actions <= READING)


def _may_write(tools: Sequence[Tool]) -> bool:
    for tool, name in parse_names(tools).items():
        if tool.route:
            only_reads = tool.route.startswith(("GET ", "HEAD "))
        else:
            only_reads = tool.annotations.get("readOnlyHint", name.action in READING) is True
        if not only_reads:
            return True
    return False
