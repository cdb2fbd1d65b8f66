"""Describes a group by its subjects. It names no actions, since a few of those would pass for all that it can do."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import dropwhile

from toolcat.display.wording import listing
from toolcat.english.lexicon import english
from toolcat.groups.centrality import central_first
from toolcat.groups.gathering import LARGEST_LEAF, OTHER
from toolcat.groups.phrases import MOST_WORDS, Phrase
from toolcat.groups.spelling import Spelling, capitalized
from toolcat.groups.subjects import Subject, Subjects, known_words
from toolcat.groups.vocabulary import ACTIVITIES, WEAK_SUBJECTS
from toolcat.model import Tool

_MOST_THINGS = 12
_MOST_STRAYS = 20
_EVERYDAY_ACTIONS = frozenset({"get", "list", "create", "update", "delete", "manage", "run", "search"})


def subjects_sentence(tools: Sequence[Tool], name: str, subjects: Subjects, spelling: Spelling) -> str:
    """Return the subjects that `name` leaves out, commonest first: `Includes comments, labels and assignees.`"""
    said = known_words(name)
    ranked = _central_things(tools, subjects) if len(tools) > LARGEST_LEAF else _common_things(tools, said, subjects)
    things = list(dict.fromkeys(spelling.things(phrase) for phrase in _distinct(ranked, said)))
    if not things:
        return ""
    # Strays have nothing but this sentence to be found by.
    most = _MOST_STRAYS if name.startswith(OTHER) else _MOST_THINGS
    shown = things if len(things) <= most + 1 else [*things[:most], "more"]
    text = listing(shown, len(shown))
    # Where some tools are about the name's own subject, the others come in addition.
    adds_to_name = any(said.issuperset(phrase) for tool in tools for phrase in subjects[tool].phrases)
    return f"Includes {text}." if adds_to_name else f"{capitalized(text)}."


def _central_things(tools: Sequence[Tool], subjects: Subjects) -> list[Phrase]:
    """Return the main subjects of a whole server, which has too many to list."""
    tools_of: dict[Phrase, list[Tool]] = defaultdict(list)
    for tool in tools:
        if phrases := subjects[tool].phrases:
            tools_of[phrases[-1 if tool.route else 0]].append(tool)
    return central_first(tools_of)


def _common_things(tools: Sequence[Tool], said: set[str], subjects: Subjects) -> list[Phrase]:
    """Return the things that the tools act on, commonest first, and then the parts of those things."""
    own = [_things_of(tool, subjects[tool], said) for tool in tools]
    reach = Counter(topic for tool in tools for topic in subjects[tool].topics)
    main = Counter(things[0] for things in own if things)
    parts = Counter(thing for things in own for thing in things[1:] if not _is_vague(thing))
    return _ranked(main, reach) + _ranked(parts, reach)


def _things_of(tool: Tool, subject: Subject, said: set[str]) -> list[Phrase]:
    """Return what a tool acts on and then any parts of that, without the words that the group's name has."""
    is_telling = bool(subject.verb) and english().actions.get(subject.verb) not in _EVERYDAY_ACTIONS
    activity = (ACTIVITIES.get(subject.verb, subject.verb),)
    if subject.is_command and is_telling:
        phrases: list[Phrase] = [activity]
    elif tool.route:
        path = subject.phrases[::-1]
        own_at = max((at for at, phrase in enumerate(path) if said.issuperset(phrase)), default=None)
        phrases = list(path[-1:] if own_at is None else path[own_at + 1 :])
    elif subject.is_command:
        phrases = [*subject.phrases[:1], *(phrase for phrase in subject.phrases[1:2] if not _is_vague(phrase))]
    else:
        phrases = list(subject.phrases[:1])
    if is_telling and subject.verb in ACTIVITIES and said.issuperset(word for each in phrases for word in each):
        phrases = [activity]
    unsaid = (tuple(dropwhile(said.__contains__, phrase)) for phrase in phrases)
    return [phrase[-MOST_WORDS - 1 :] for phrase in unsaid if phrase]


def _is_vague(phrase: Phrase) -> bool:
    return WEAK_SUBJECTS.issuperset(phrase)


def _ranked(users: Counter[Phrase], reach: Counter[Phrase]) -> list[Phrase]:
    """Return things by the tools that act on them and those that mention them. A rare, vague one comes last."""

    def order(phrase: Phrase) -> tuple[bool, int, int, Phrase]:
        is_vague = users[phrase] == 1 and _is_vague(phrase)
        return is_vague, -2 * users[phrase] - reach[phrase], len(phrase), phrase

    return sorted(users, key=order)


def _distinct(ranked: list[Phrase], said: set[str]) -> list[Phrase]:
    """Return the things without repeats. A kind of an earlier thing, as `draft orders` after `orders`, comes last."""
    seen: set[str] = set()
    listed: set[Phrase] = set()
    first, kinds = [], []
    for phrase in ranked:
        if (seen | said).issuperset(phrase):
            continue
        if phrase[-1:] in listed or phrase[:1] in listed:
            kinds.append(phrase)
        else:
            first.append(phrase)
        listed.add(phrase)
        seen.update(phrase)
        if len(first) > _MOST_STRAYS + 1:
            break
    return first + kinds
