"""Describes a group by its subjects. It names no actions, since a few of those would pass for all that it can do."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from itertools import dropwhile

from toolcat.display.wording import listing
from toolcat.english.lexicon import english
from toolcat.english.summary import summary_of
from toolcat.english.words import STOP_WORDS, words
from toolcat.groups.centrality import as_phrase, central_first
from toolcat.groups.gathering import OTHER
from toolcat.groups.phrases import MOST_TEXT, MOST_WORDS, Phrase
from toolcat.groups.sets import LARGEST_LEAF
from toolcat.groups.spelling import Spelling, capitalized
from toolcat.groups.subjects import Subject, Subjects, known_words
from toolcat.groups.vocabulary import ACRONYMS, ACTIVITIES, CONTAINER_WORDS, COUNTED, RARE_VERBS, WEAK_SUBJECTS, gerund
from toolcat.model import Tool

_MOST_THINGS = 12
_MOST_STRAYS = 20
_LONGEST_CODE = 3
_EVERYDAY_ACTIONS = frozenset({"get", "list", "create", "update", "delete", "manage", "run", "search"})


def subjects_sentence(
    tools: Sequence[Tool], name: str, neighbours: Set[str], subjects: Subjects, spelling: Spelling
) -> str:
    """Return the subjects that `name` leaves out, commonest first: `Includes comments, labels and assignees.`"""
    said = known_words(name)
    if len(tools) > LARGEST_LEAF:
        ranked = _central_things(tools, subjects)
    elif name.startswith(OTHER):
        ranked = _common_things([_things_of_stray(tool, subjects[tool], said) for tool in tools], tools, subjects)
    else:
        ranked = _telling_things(tools, said, neighbours, subjects)
    things = list(dict.fromkeys(_written(phrase, spelling) for phrase in _distinct(ranked, said)))
    if not things:
        return ""
    # Strays have nothing but this sentence to be found by.
    most = _MOST_STRAYS if name.startswith(OTHER) else _MOST_THINGS
    shown = things if len(things) <= most + 1 else [*things[:most], "more"]
    text = listing(shown, len(shown))
    # Where some tools are about the name's own subject, the others come in addition.
    adds_to_name = any(
        ACTIVITIES.get(subjects[tool].verb) in said or any(map(said.issuperset, subjects[tool].phrases))
        for tool in tools
    )
    return f"Includes {text}." if adds_to_name else f"{capitalized(text)}."


def _central_things(tools: Sequence[Tool], subjects: Subjects) -> list[Phrase]:
    """Return the main subjects of a whole server, which has too many to list."""
    tools_of: dict[Phrase, list[Tool]] = defaultdict(list)
    for tool in tools:
        if phrases := subjects[tool].phrases:
            tools_of[phrases[-1 if tool.route else 0]].append(tool)
    return central_first(tools_of)


def _telling_things(tools: Sequence[Tool], said: set[str], neighbours: Set[str], subjects: Subjects) -> list[Phrase]:
    """Return the things of a named group that a reader would not expect from its name, commonest first."""
    own = []
    users = Counter(phrase[-2:] for tool in tools for phrase in subjects[tool].phrases[:1])
    for tool in tools:
        subject = subjects[tool]
        # `transition_issue` does not put issues among the transitions, but `get_project_labels` has labels of its own.
        is_part = any(not said.isdisjoint(phrase) for phrase in subject.phrases) and not subject.is_command
        idle = CONTAINER_WORDS if is_part else CONTAINER_WORDS | neighbours | {"member"}
        things = _things_of(tool, subject, said)
        telling = [thing for thing in things if len(thing) > 1 or thing[0] not in idle]
        if things and not telling and is_part and users[whole := subject.phrases[0][-2:]] > 1 and len(whole) > 1:
            telling = [whole]  # `network requests` says what `requests` does not.
        own.append(telling)
    ranked = _common_things(own, tools, subjects)
    if len(ranked) != 1:
        return ranked
    # One activity would pass for all that the group does, and `issue watchers` are just watchers.
    (first, *rest), verbs = ranked[0], {_activity(word) for tool in tools for word in _verbs(subjects[tool])}
    is_echo = bool(rest) and first in neighbours and said.issuperset(rest)
    return [] if is_echo or (first in verbs and not rest) else ranked


def _common_things(own: list[list[Phrase]], tools: Sequence[Tool], subjects: Subjects) -> list[Phrase]:
    """Return the things that the tools act on, commonest first, and then the parts of those things."""
    reach = Counter(topic for tool in tools for topic in subjects[tool].topics)
    main = Counter(things[0] for things in own if things)
    parts = Counter(thing for things in own for thing in things[1:] if not _is_vague(thing) and thing not in main)
    return _ranked(main, reach) + _ranked(parts, reach)


def _things_of_stray(tool: Tool, subject: Subject, said: set[str]) -> list[Phrase]:
    """Return what a stray acts on. One that only searches a thing is not the place for all of it: `code search`."""
    things = _things_of(tool, subject, said)
    if subject.verb == "search" and not subject.is_command:
        return [(*thing, "search") if len(thing) == 1 and thing != ("search",) else thing for thing in things]
    return things


def _things_of(tool: Tool, subject: Subject, said: set[str]) -> list[Phrase]:
    """Return what a tool acts on and then any parts of that, without the words that the group's name has."""
    is_telling = bool(subject.verb) and english().actions.get(subject.verb) not in _EVERYDAY_ACTIONS
    if subject.is_command and is_telling:
        is_verb = subject.verb in {*ACTIVITIES, *_verbs(subject)} or _is_used_as_verb(subject.verb, tool)
        phrases: list[Phrase] = [(_activity(subject.verb) if is_verb and subject.verb not in said else subject.verb,)]
    elif tool.route:
        path = subject.phrases[::-1]
        own_at = max((at for at, phrase in enumerate(path) if said.issuperset(phrase)), default=None)
        phrases = list(path[-1:] if own_at is None else path[own_at + 1 :])
    elif subject.is_command or subject.is_pair:
        phrases = [*subject.phrases[:1], *(phrase for phrase in subject.phrases[1:2] if not _is_vague(phrase))]
    else:
        phrases = list(subject.phrases[:1])
    if is_telling and subject.verb in ACTIVITIES and said.issuperset(word for each in phrases for word in each):
        phrases = [(ACTIVITIES[subject.verb],)]
    unsaid = (tuple(dropwhile(said.__contains__, phrase)) for phrase in phrases)
    return [_readable(phrase, tool, subject)[-MOST_WORDS - 1 :] for phrase in unsaid if phrase]


def _readable(phrase: Phrase, tool: Tool, subject: Subject) -> Phrase:
    """Return a lone word as a person would write it: a verb as an activity, and a code such as `df` in words."""
    word = phrase[0]
    if len(phrase) > 1 or not word.isascii():
        return phrase
    if word in _verbs(subject):
        return (_activity(word),)
    is_code = len(word) <= _LONGEST_CODE and word not in ACRONYMS and word not in as_phrase(summary_of(tool))
    if is_code and word not in COUNTED and subject.mentioned:
        return subject.mentioned[0]
    if word in CONTAINER_WORDS:
        return next((longer for longer in subject.mentioned if longer[1:] == phrase), phrase)
    return phrase


def _verbs(subject: Subject) -> set[str]:
    """Return the words of a tool's name that are surely verbs."""
    lexicon = english()
    found = {subject.verb, *(word for phrase in subject.phrases for word in phrase)}
    return {
        word for word in found if word in RARE_VERBS or (word in lexicon.actions and word not in lexicon.also_nouns)
    }


def _is_used_as_verb(word: str, tool: Tool) -> bool:
    """Whether a summary opens with a word and goes on as an order does, as `Hover over an element` does."""
    found = words(summary_of(tool)[:MOST_TEXT])
    return as_phrase(" ".join(found[:1])) == (word,) and word not in COUNTED and not STOP_WORDS.isdisjoint(found[1:3])


def _written(phrase: Phrase, spelling: Spelling) -> str:
    """Return a thing as the catalog spells it. A word that would read as a bare verb becomes an activity."""
    text = spelling.things(phrase)
    return _activity(text) if text in english().actions else text


def _activity(verb: str) -> str:
    return ACTIVITIES.get(verb) or gerund(verb)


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
