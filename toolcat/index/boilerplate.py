"""Text that so many tools of a server share that it tells a model nothing about any of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from toolcat.english.prose import Sentence
from toolcat.english.topics import topics
from toolcat.model import Tool

_FEWEST_SENTENCE_USES = 3
_FEWEST_PHRASE_USES = 5
_PHRASE_SHARE = 0.1
_PREPOSITION = re.compile(r" (?=(?:in|on|from|using|via|with|within|through) )")
_PREFIX = re.compile(r"\[[^\]]{1,30}\] |[\w .]{1,30}?(?: \| | - |: )")
_LONGEST_TAIL = 6


def find_boilerplate(prose: Mapping[Tool, Sequence[Sentence]]) -> frozenset[str]:
    """Whole sentences, openings such as `Acme | `, and endings such as ` in an Acme workspace`."""
    by_server: dict[str, list[Sequence[Sentence]]] = defaultdict(list)
    for tool, sentences in prose.items():
        by_server[tool.server.name].append(sentences)
    found: set[str] = set()
    for described in by_server.values():
        later = Counter(text for each in described for text in {sentence.text for sentence in each[1:]})
        found.update(text for text, uses in later.items() if uses >= _FEWEST_SENTENCE_USES)
        # An opening sentence is boilerplate only where the tool's own text follows it.
        openings = Counter(each[0].text for each in described if len(each) > 1 and each[1].text not in found)
        least = max(_FEWEST_PHRASE_USES, _PHRASE_SHARE * len(described))
        found.update(text for text, uses in openings.items() if uses >= min(least, max(len(described) / 2, 3)))
        edges = [edge for text in {each[0].text for each in described if each} for edge in _edges(text)]
        phrases = Counter(map(_subject, edges))
        found.update(edge for edge in edges if phrases[_subject(edge)] >= least)
    return frozenset(found)


def without_boilerplate(sentence: str, boilerplate: frozenset[str]) -> str:
    if sentence in boilerplate:
        return ""
    for edge in _edges(sentence):
        if edge in boilerplate and edge.endswith(" "):
            sentence = sentence.removeprefix(edge)
        elif edge in boilerplate and sentence.rstrip(".").endswith(edge):
            return sentence.rstrip(".").removesuffix(edge).rstrip(",") + "." * sentence.endswith(".")
    return sentence


def _edges(sentence: str) -> Iterator[str]:
    if prefix := _PREFIX.match(sentence):
        yield prefix[0]
    for joint in _PREPOSITION.finditer(sentence):
        tail, head = sentence[joint.start() :].rstrip("."), sentence[: joint.start()].split()
        # `stored in a hash` needs its ending; `a branch in a repository` does not.
        if len(head) >= 2 and not head[-1].endswith("ed") and tail.count(" ") <= _LONGEST_TAIL:
            yield tail


def _subject(edge: str) -> str:
    """`in a workspace` and `from the workspace` are one habit."""
    return re.sub(r"^ \w+ (?:an? |the )?", "", edge)


def stock_topics(boilerplate: frozenset[str]) -> set[str]:
    """What the shared openings and endings name, such as the product. A line that adds only these adds nothing."""
    return {topic for text in boilerplate if text != text.strip() for topic in topics(text)}
