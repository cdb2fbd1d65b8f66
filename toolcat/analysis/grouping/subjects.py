"""What each tool acts on: the noun phrases of its name, and weighted terms to compare tools by."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from toolcat.model import Tool
from toolcat.text.lexicon import english
from toolcat.text.names import ParsedName, join_compounds, parse_names
from toolcat.text.summary import summary_of
from toolcat.text.words import CJK, STOP_WORDS, stem, words

Phrase: TypeAlias = tuple[str, ...]
Terms: TypeAlias = Mapping[str, float]

VERSION = re.compile(r"v?\d+((alpha|beta)\d*)?|(alpha|beta)\d+")
MOST_TEXT = 300
_CJK_RUN = re.compile(f"[{CJK}]{{2,}}")
_METHODS = frozenset({"post", "put", "head", "options"})
_MOST_PARAMETERS = 30
_WEIGHTS = {"name": 1.0, "lead": 0.5, "service": 1.0, "summary": 0.7, "parameters": 0.6, "route": 1.0}


class Subject(NamedTuple):
    service: str
    verb: str
    phrases: tuple[Phrase, ...]
    """The objects of the name, then its scope; from the route or the summary where the name has none."""
    terms: Terms


Subjects: TypeAlias = Mapping[Tool, Subject]


def subjects_of(tools: Sequence[Tool]) -> dict[Tool, Subject]:
    return {tool: _subject(tool, name) for tool, name in parse_names(tools).items()}


def nouns(text: str) -> list[str]:
    """The words that may name a thing. Chinese and Japanese have no spaces, so pairs of characters stand in."""
    lexicon = english()
    found = [lexicon.noun(word) for word in join_compounds(words(text), lexicon) if _is_telling(word)]
    pairs = [run[at : at + 2] for run in _CJK_RUN.findall(text) for at in range(len(run) - 1)]
    return [word for word in found if word not in lexicon.actions or word in lexicon.also_nouns] + pairs


def route_segments(tool: Tool) -> list[str]:
    """The fixed parts of the path, without versions."""
    parts = re.split(r"[/.:]", tool.route.partition(" ")[2].partition("?")[0])
    return [part for part in parts if part and "{" not in part and not VERSION.fullmatch(part)]


def summed(many: Iterable[Terms]) -> Terms:
    total: dict[str, float] = {}
    for terms in many:
        for term, weight in terms.items():
            total[term] = total.get(term, 0) + weight
    return total


def unit_vectors(documents: Sequence[Terms]) -> list[Terms]:
    """Rare terms count for more, and terms that every document has for next to nothing."""
    users = Counter(term for terms in documents for term in terms)
    rarity = {term: math.log((len(documents) + 1) / count) for term, count in users.items()}
    return [unit({term: weight * rarity[term] for term, weight in terms.items()}) for terms in documents]


def unit(terms: Terms) -> Terms:
    length = math.hypot(*terms.values()) or 1
    return {term: weight / length for term, weight in terms.items()}


def _is_telling(word: str) -> bool:
    return len(word) > 1 and word not in STOP_WORDS and not VERSION.fullmatch(word)


def _subject(tool: Tool, name: ParsedName) -> Subject:
    lexicon = english()
    verb, objects = name.verb, name.objects
    if tool.route and not verb and objects and objects[0] in _METHODS:
        objects = objects[1:]
    phrases = [tuple(dict.fromkeys(filter(_is_telling, part))) for part in (objects, name.scope)]
    phrases = [tuple(word for word in phrase if word not in lexicon.vague) for phrase in phrases]
    summary = summary_of(tool)[:MOST_TEXT]
    opening = words(summary[:30])[:1]
    said_verb = opening[0] if opening and lexicon.verb(opening[0]) else ""
    said = [word for word in nouns(summary[len(said_verb) :]) if stem(word) not in lexicon.filler_stems]
    if tool.route and said_verb:
        verb = said_verb if said_verb in lexicon.actions else lexicon.verb(said_verb)
    named = [word for phrase in phrases for word in phrase] + list(_CJK_RUN.findall(tool.name) and nouns(tool.name))
    parameters = [word for key in sorted(tool.parameters)[:_MOST_PARAMETERS] for word in nouns(key[:MOST_TEXT])]
    fields = {
        "name": named or [name.verb],
        "lead": named[:1],
        "service": name.service.split(),
        "summary": said,
        "parameters": [word for word in parameters if stem(word) not in lexicon.filler_stems],
        "route": nouns(" ".join(route_segments(tool))),
    }
    terms = summed(_spread(found, _WEIGHTS[field]) for field, found in fields.items())
    fallback = tuple(fields["route"][-2:] or named[-1:] or said[:1])
    return Subject(name.service, verb, tuple(filter(None, phrases)) or ((fallback,) if fallback else ()), terms)


def _spread(found: list[str], weight: float) -> Terms:
    """A field weighs the same however many words it has."""
    stems = dict.fromkeys(stem(word) for word in found if word)
    return {term: weight / math.sqrt(len(stems)) for term in stems}
