"""What each tool acts on: the noun phrases of its name, and weighted terms to compare tools by."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from toolcat.english.lexicon import english
from toolcat.english.names import ParsedName, join_compounds, parse_names
from toolcat.english.summary import summary_of
from toolcat.english.words import CJK, STOP_WORDS, singular, stem, words
from toolcat.groups.routes import VERSION, route_resources
from toolcat.model import Tool

Phrase: TypeAlias = tuple[str, ...]
Terms: TypeAlias = Mapping[str, float]

MOST_TEXT = 300
_CJK_RUN = re.compile(f"[{CJK}]{{2,}}")
_METHODS = frozenset({"post", "put", "head", "options"})
_POINTERS = frozenset({"id", "specific", "current", "authenticated", "given"})
_MOST_PARAMETERS = 30
_WEIGHTS = {"name": 1.5, "lead": 0.6, "head": 0.25, "service": 1.5, "summary": 0.6, "parameters": 0.7, "route": 1.5}


class Subject(NamedTuple):
    service: str
    verb: str
    phrases: tuple[Phrase, ...]
    """The thing acted on, then what it belongs to: from the route, else the name, else the summary."""
    terms: Terms
    guessed: bool
    """Whether the phrase is only the first noun of the summary."""


Subjects: TypeAlias = Mapping[Tool, Subject]


def subjects_of(tools: Sequence[Tool]) -> dict[Tool, Subject]:
    return {tool: _subject(tool, name) for tool, name in parse_names(tools).items()}


def nouns(text: str) -> list[str]:
    """Return the words that may name a thing. In Chinese and Japanese, pairs of characters stand in for words."""
    lexicon = english()
    found = [lexicon.noun(word) for word in join_compounds(words(text), lexicon) if _is_telling(word)]
    pairs = [run[at : at + 2] for run in _CJK_RUN.findall(text) for at in range(len(run) - 1)]
    return [word for word in found if word not in lexicon.actions or word in lexicon.also_nouns] + pairs


def summed(many: Iterable[Terms]) -> Terms:
    total: dict[str, float] = {}
    for terms in many:
        for term, weight in terms.items():
            total[term] = total.get(term, 0) + weight
    return total


def unit_vectors(documents: Sequence[Terms]) -> list[Terms]:
    """Return each document as a vector of length 1, in which rare terms weigh more than common ones."""
    users = Counter(term for terms in documents for term in terms)
    rarity = {term: math.log((len(documents) + 1) / count) for term, count in users.items()}
    return [unit({term: weight * rarity[term] for term, weight in terms.items()}) for terms in documents]


def unit(terms: Terms) -> Terms:
    length = math.hypot(*terms.values()) or 1
    return {term: weight / length for term, weight in terms.items()}


def _is_telling(word: str) -> bool:
    return len(word) > 1 and word not in STOP_WORDS and not VERSION.fullmatch(word)


def _phrase(found: Iterable[str]) -> Phrase:
    """Return the words that name a thing, without verbs and vague words such as `details`."""
    lexicon = english()
    kept = (word for word in found if _is_telling(word) and word not in lexicon.vague and word not in _POINTERS)
    return tuple(dict.fromkeys(word for word in kept if word not in lexicon.actions or word in lexicon.also_nouns))


def _verb_and_objects(tool: Tool, name: ParsedName, opening: str) -> tuple[str, Phrase]:
    """Return a tool's verb and the words of its name that the verb acts on.

    The summary's opening word can show a verb that the lexicon lacks, and says more than an HTTP method.
    """
    lexicon = english()
    verb, objects = name.verb, name.objects
    if objects and tool.route and objects[0] in _METHODS:
        objects = objects[1:]
    elif len(objects) > 1 and singular(opening) == objects[0] and (not verb or name.words[0] == objects[0]):
        is_verb = objects[0] in lexicon.actions or objects[0].endswith(("ize", "ise", "ify", "ate"))
        if is_verb:
            verb, objects = objects[0], objects[1:]
    if tool.route:
        stated = singular(opening)
        if stated in lexicon.actions and stem(stated) not in lexicon.filler_stems:
            verb = stated
        if verb in _METHODS:
            verb = ""
    return verb, objects


def _subject(tool: Tool, name: ParsedName) -> Subject:
    lexicon = english()
    summary = summary_of(tool)[:MOST_TEXT]
    opening = "".join(words(summary[:30])[:1])
    verb, objects = _verb_and_objects(tool, name, opening)
    after_verb = summary[len(opening) :] if lexicon.verb(opening) else summary
    said = [word for word in nouns(after_verb) if stem(word) not in lexicon.filler_stems]
    in_name = [phrase for part in (objects, name.scope) if (phrase := _phrase(part))]
    if not in_name and (clause := _CJK_RUN.search(f"{tool.name} {summary}")):
        # Chinese puts the object last.
        in_name = [(clause[0][-2:],)]
    in_route = [phrase for part in route_resources(tool) if (phrase := _phrase(map(lexicon.noun, part)))]
    named = [word for phrase in in_name for word in phrase] or nouns(tool.name[:MOST_TEXT])
    parameters = [word for key in sorted(tool.parameters)[:_MOST_PARAMETERS] for word in nouns(key[:MOST_TEXT])]
    fields = {
        "name": named or [name.verb],
        "lead": named[:1],
        "head": [phrase[-1] for phrase in in_name[:1]],
        "service": name.service.split(),
        "summary": said,
        "parameters": [word for word in parameters if stem(word) not in lexicon.filler_stems],
        "route": [word for phrase in in_route for word in phrase],
    }
    terms = summed(_spread(found, _WEIGHTS[field]) for field, found in fields.items())
    if phrases := in_route or in_name:
        return Subject(name.service, verb, tuple(phrases), terms, guessed=False)
    guess = [(word,) for word in _phrase(said) if word not in name.words][:1]
    return Subject(name.service, verb, tuple(guess), terms, guessed=True)


def _spread(found: list[str], weight: float) -> Terms:
    """Return a field's terms, weighted so that the field counts the same however many words it has."""
    stems = dict.fromkeys(stem(word) for word in found if word)
    return {term: weight / math.sqrt(len(stems)) for term in stems}
