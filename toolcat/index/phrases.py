"""Shortens a sentence only where what is left still reads as one."""

import re

_PREAMBLE = re.compile(
    r"(?:(?:use |call )?(?:this|the) (?:tool|function|endpoint|api|method|operation|plugin)|use this|tool) "
    r"(?:(?:is|can be) (?:used|designed) to |(?:allows|enables) (?:you|users|the user) to |lets you |"
    r"helps (?:you )?(?:to )?|will |that |to |(?=[a-z]+s ))(?!is |has |was )",
    re.I,
)
_ASIDE = re.compile(r" \([^()]*\)")
_JOINT = re.compile(
    r"[;:] | [—–-] |—|, (?=(?:including|which|such as|with|allowing|providing|returning|optionally|so|but|e\.g|i\.e)\b)"
    r"| (?=(?:including|such as|based on|with optional) )"
)
_LIST_LEAD_IN = re.compile(r",? (?:including|such as|with(?: the following)?|as follows|containing|like)?:$")
_FEWEST_WORDS = 4


def word_count(text: str) -> int:
    return text.count(" ") + 1


def tightened(sentence: str) -> str:
    """Return a sentence without an opening such as `This tool`, or the lead-in to a list that is not shown."""
    if preamble := _PREAMBLE.match(sentence):
        rest = sentence[preamble.end() :]
        sentence = rest[:1].upper() + rest[1:]
    if sentence.endswith(":"):
        sentence = _LIST_LEAD_IN.sub("", sentence).rstrip(":")
    return sentence


def clipped(sentence: str, most_words: int) -> str:
    """Return a sentence without asides and closing clauses, until it is within `most_words` or has none left."""
    if word_count(sentence) <= most_words:
        return sentence
    sentence = _ASIDE.sub("", sentence)
    if word_count(sentence) <= most_words:
        return sentence
    heads = [sentence[: joint.start()].rstrip(", ") for joint in _JOINT.finditer(sentence)]
    heads = [head for head in heads if word_count(head) >= _FEWEST_WORDS and _is_whole(head)]
    if not heads:
        return sentence
    fitting = [head for head in heads if word_count(head) <= most_words]
    head = fitting[-1] if fitting else heads[0]
    return f"{head}." if sentence.endswith(".") else head


def _is_whole(head: str) -> bool:
    """Whether the start of a sentence can stand as one."""
    hangs = re.search(r"\b(?:a|an|and|are|by|for|following|is|of|or|the|to|with|following \w+)$", head)
    awaits_main_clause = re.match(r"(?:if|when|once|given|unlike)\b", head, re.I) and ", " not in head
    return not hangs and not awaits_main_clause and head.count('"') % 2 == 0 and head.count("(") == head.count(")")
