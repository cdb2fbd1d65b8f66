"""Checks that tools belong where their words put them, and moves those that do not."""

from toolcat.english.summary import summary_of
from toolcat.groups.centrality import as_phrase
from toolcat.groups.kinship import Kinship
from toolcat.groups.sets import (
    FEWEST_SHARING,
    LARGEST_LEAF,
    Gathering,
    as_groups,
    join_by_topic,
    merged,
    shared_by_strays,
)
from toolcat.groups.subjects import IN_COMMAND, IN_NAME, IN_SUMMARY, Subject, Subjects
from toolcat.groups.topics import Topics
from toolcat.groups.vocabulary import ACTIVITIES, CONTAINER_WORDS, MANY_MEANINGS, WEAK_SUBJECTS
from toolcat.model import Tool

_LARGEST_DOUBTED = 3
_KINSHIP_TO_JOIN = 0.45


def let_strangers_go(
    found: list[Gathering], strays: list[Tool], subjects: Subjects, topics: Topics, kinship: Kinship
) -> list[Tool]:
    """Take out the tools that only a word or an action keeps in a set, gather them anew, and return all strays."""
    freed = []
    loose = {phrase for tool in strays for phrase in subjects[tool].phrases[:1] if not subjects[tool].is_command}
    for each in found:
        # `list_databases` belongs with a stray `drop_database`, whatever else its summary mentions.
        mentioning = [tool for tool in each.tools if subjects[tool].topics.get(each.topic, 0) <= IN_SUMMARY]
        freed += _let_go(each, [tool for tool in mentioning if not loose.isdisjoint(subjects[tool].phrases[:1])])
        if _shares_only_an_action(each, subjects):
            freed += _let_go(each, list(each.tools))
        freed += _let_go(each, _strangers(each, subjects, kinship))
    if not freed:
        return strays
    shared, rest = shared_by_strays(freed + strays, subjects, topics, {each.topic for each in found if each.strangers})
    for each in shared:
        rest += _let_go(each, _strangers(each, subjects, kinship))
    found[:] = merged(found + shared)
    return join_by_topic([each for each in found if len(each.tools) > 1], rest, subjects)


def _shares_only_an_action(gathering: Gathering, subjects: Subjects) -> bool:
    """Whether a set's topic is an action, and each tool names a thing of its own: `search_users`, `search_code`."""
    topic, members = gathering.topic, [subjects[tool] for tool in gathering.tools]
    is_action = len(topic) == 1 and topic[0] in ACTIVITIES.values()
    return is_action and all(not subject.is_command and subject.phrases != (topic,) for subject in members)


def _strangers(gathering: Gathering, subjects: Subjects, kinship: Kinship) -> list[Tool]:
    """Return the tools of a small set that use its one word in another sense, or are named for something else."""
    topic, tools = gathering.topic, gathering.tools
    if len(topic) > 1 or not 1 < len(tools) <= _LARGEST_DOUBTED:
        return []
    strangers = kinship.strangers(topic, tools)
    if topic[0] in MANY_MEANINGS or topic[0] in CONTAINER_WORDS:
        return strangers
    # A mere pair stands or falls with each of its tools.
    doubted = strangers if len(tools) == 2 else []
    return [tool for tool in doubted if _only_qualifies(topic[0], subjects[tool])]


def _only_qualifies(word: str, subject: Subject) -> bool:
    """Whether a tool has a word only in its summary, and only before another: `an SQL query of the logs`."""
    return subject.topics[word,] < IN_COMMAND and all(phrase[-1] != word for phrase in subject.mentioned)


def _let_go(gathering: Gathering, tools: list[Tool]) -> list[Tool]:
    gathering.strangers.update(tools)
    gathering.tools = [tool for tool in gathering.tools if tool not in tools]
    return tools


def move_by_evidence(found: list[Gathering], strays: list[Tool], subjects: Subjects, kinship: Kinship) -> list[Tool]:
    """Move tools that are not named for their set to one that they plainly act on, and return the strays left."""
    homes = {each.topic: each for each in found if len(each.tools) > 1}
    handles = {topic for topic, each in homes.items() if kinship.is_handle(topic, each.tools)}
    unplaced = Gathering((), strays)
    for each in [*found, unplaced]:
        # Where collections have tools of their own, a command on `documents in a collection` is not one of them.
        named = sum(subjects[tool].topics.get(each.topic) == IN_NAME for tool in each.tools)
        for tool in list(each.tools):
            subject = subjects[tool]
            if each is not unplaced and (not subject.is_command or subject.topics.get(each.topic) == IN_NAME):
                continue
            parameters = kinship.parameters(tool)
            evident = [name for name in parameters[:1] if name in handles and each.topic not in parameters]
            if subject.is_command and (each is unplaced or named >= FEWEST_SHARING):
                evident += [thing for thing in subject.mentioned[:1] if not WEAK_SUBJECTS.issuperset(thing)]
            if each is unplaced and len(tool.parameters) == 1:
                evident += [name for name in parameters if set(name) <= set(as_phrase(summary_of(tool)))]
            home = next((homes[topic] for topic in evident if topic in homes), each)
            if home is not each and home.admits(tool):
                each.tools.remove(tool)
                home.tools.append(tool)
    return unplaced.tools


def join_kin(found: list[Gathering], strays: list[Tool], kinship: Kinship) -> list[Tool]:
    """Add each stray to a set whose descriptions and parameters are much like its own, and return the others."""
    if not found or not strays:
        return strays
    rest: list[Tool] = []
    for tool, (at, likeness) in kinship.nearest(as_groups(found), strays).items():
        is_kin = likeness >= _KINSHIP_TO_JOIN and len(found[at].tools) < LARGEST_LEAF
        (found[at].tools if is_kin else rest).append(tool)
    return rest
