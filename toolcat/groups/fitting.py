"""Makes a name as narrow or as broad as what its tools share."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from toolcat.english.words import singular
from toolcat.groups.phrases import MOST_WORDS, Phrase
from toolcat.groups.spelling import Spelling
from toolcat.groups.subjects import IN_COMMAND, IN_NAME, Subject, known_words
from toolcat.groups.topics import Topics
from toolcat.groups.vocabulary import ACTIVITIES, MANY_MEANINGS, NEEDS_AN_OWNER, WEAK_SUBJECTS, is_adjective

_NEARLY_ALL = 0.8
_MOST = 0.65
_FEWEST_OF_A_HALF = 2


def fitted_name(topic: Phrase, members: Sequence[Subject], topics: Topics, spelling: Spelling) -> str:
    """Return a name that says more exactly than their topic what these tools are about; nothing if there is none."""
    choices = [
        _as_a_pair(topic, members, spelling),
        _as_longer_phrase(topic, members, spelling),
        _as_activity(topic, members, spelling),
        _as_two_kinds(topic, members, spelling),
        _as_two_parts(topic, members, spelling),
        _as_whole_term(topic, members, topics, spelling),
        _as_shared_phrase(topic, members, spelling),
    ]
    return next((name for name in choices if name and len(name.split()) <= MOST_WORDS + 1), "")


def fitted_title(title: str, members: Sequence[Subject], spelling: Spelling) -> str:
    """Return a title with the one resource that all its paths go on to: `Apps` becomes `App secrets`."""
    known = known_words(title)
    inner = {subject.phrases[::-1][1:2] for subject in members}
    opens_paths = all(subject.phrases and known.issuperset(subject.phrases[-1]) for subject in members)
    if len(members) < 2 or len(inner) > 1 or not opens_paths:
        return title
    resource = tuple(word for phrase in inner.pop() for word in phrase if word not in known)
    if not resource or WEAK_SUBJECTS.issuperset(resource) or len(title.split()) + len(resource) > MOST_WORDS:
        return title
    return f"{singular(title) if title[1:].islower() else title} {spelling.things(resource)}"


def _as_a_pair(topic: Phrase, members: Sequence[Subject], spelling: Spelling) -> str:
    """`Rows and columns`, where every name has both."""
    pairs = {subject.phrases[:2] if subject.is_pair else () for subject in members}
    pair = pairs.pop()
    return " and ".join(map(spelling.things, pair)) if not pairs and topic in pair else ""


def _as_longer_phrase(topic: Phrase, members: Sequence[Subject], spelling: Spelling) -> str:
    """`Timeline events`, where nearly all the names have both words."""
    users = Counter(each for subject in members for each, weight in subject.topics.items() if weight >= IN_COMMAND)
    shared = [
        each
        for each, count in users.items()
        if count >= _NEARLY_ALL * len(members) and topic in (each[: len(topic)], each[-len(topic) :])
    ]
    longest = max(sorted(shared), key=len, default=topic)
    return spelling.things(longest) if longest != topic else ""


def _as_whole_term(topic: Phrase, members: Sequence[Subject], topics: Topics, spelling: Spelling) -> str:
    """`Unit tests` and `Service bindings`, where the summaries have one word only as half of a term."""
    word, *others = topic
    if others:
        return ""
    users = Counter(term for subject in members for term in _terms_with(word, subject))
    speaking = sum(any(word in phrase for phrase in subject.mentioned) for subject in members)
    openings = {phrase[:2] for subject in members for phrase in subject.mentioned}
    for term in sorted(openings.intersection(users), key=lambda term: (-users[term], term)):
        if users[term] <= max(1, _MOST * len(members)) or is_adjective(term[0]) or term[1] in WEAK_SUBJECTS - {word}:
            continue
        # A word of many meanings needs its qualifier more than others do.
        if term[1] == word and word in MANY_MEANINGS and all(term[:1] in subject.topics for subject in members):
            return spelling.things(term)
        if users[term] >= _NEARLY_ALL * speaking and topics.is_their_own(term, members):
            return spelling.things(term)
    return ""


def _terms_with(word: str, subject: Subject) -> set[Phrase]:
    """Return the pairs of a summary's words that end in a word, or that open with it and are what the tool acts on."""
    ending = {pair for phrase in subject.mentioned for pair in pairwise(phrase) if pair[1] == word}
    return ending | {pair for phrase in subject.mentioned[:1] for pair in pairwise(phrase) if pair[0] == word}


def _as_shared_phrase(topic: Phrase, members: Sequence[Subject], spelling: Spelling) -> str:
    """`Library analytics`, where the topic says little and every name has a phrase that says more."""
    if not NEEDS_AN_OWNER.issuperset(topic):
        return ""
    shared = set.intersection(*(set(_sure_topics(subject)) for subject in members))
    best = max(sorted(each for each in shared if not NEEDS_AN_OWNER.issuperset(each)), key=len, default=())
    return spelling.things(best) if best else ""


def _as_activity(topic: Phrase, members: Sequence[Subject], spelling: Spelling) -> str:
    """`Code search`, where all the tools do one thing to one thing."""
    activities = {ACTIVITIES.get(subject.verb, "") for subject in members}
    activity = activities.pop()
    if activities or not activity:
        return ""
    if topic != (activity,):
        return "" if activity in topic else spelling.things((*topic, activity))
    things = set.intersection(*({phrase[-1] for phrase in subject.mentioned[:1]} for subject in members))
    things -= {activity, *WEAK_SUBJECTS}
    return spelling.things((min(things), activity)) if things else ""


def _as_two_kinds(topic: Phrase, members: Sequence[Subject], spelling: Spelling) -> str:
    """`Sets and sorted sets`, where half the tools are for a special kind. An owner, as in `user sets`, is no kind."""
    kinds = Counter(
        next((each for each in _sure_topics(subject) if each[1:] == topic), topic)
        for subject in members
        if topic in _sure_topics(subject)
    )
    plain = kinds.pop(topic, 0)
    if len(kinds) != 1 or not plain:
        return ""
    ((kind, count),) = kinds.items()
    if count < max(_FEWEST_OF_A_HALF, len(members) / 2) or not kind[0].endswith("ed"):
        return ""
    return f"{spelling.things(topic)} and {spelling.things(kind)}"


def _as_two_parts(topic: Phrase, members: Sequence[Subject], spelling: Spelling) -> str:
    """`CI catalog and lint`, where the topic only ever qualifies one of two things."""
    parts = Counter(
        next((each[-1] for each, weight in subject.topics.items() if each[:-1] == topic and weight == IN_NAME), "")
        for subject in members
    )
    if len(parts) != 2 or "" in parts or min(parts.values()) < _FEWEST_OF_A_HALF:
        return ""
    first, second = sorted(parts)
    return f"{spelling.things((*topic, first))} and {spelling.things((second,))}"


def _sure_topics(subject: Subject) -> list[Phrase]:
    return [topic for topic, weight in subject.topics.items() if weight >= IN_COMMAND]
