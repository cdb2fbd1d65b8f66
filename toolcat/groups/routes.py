"""What the path of an OpenAPI operation says that it acts on."""

import re

from toolcat.english.lexicon import english
from toolcat.english.summary import summary_of
from toolcat.english.words import STOP_WORDS, singular, words
from toolcat.model import Tool

VERSION = re.compile(r"v?\d+((alpha|beta)\d*)?|(alpha|beta)\d+")
_DOMAIN = re.compile(r"(\.[\w-]+)?\.(io|com|org|net|dev)(?=/|$)")
_PLUMBING = frozenset({"api", "apis", "rest", "json", "xml"})
_LEADING_VERBS = frozenset({"list", "post", "set", "update"})
_LONGEST = 300
_MOST_JOINED = 5


def route_segments(tool: Tool) -> list[str]:
    """Return the fixed parts of the path, without versions."""
    path = _DOMAIN.sub("", tool.route[:_LONGEST].partition(" ")[2].partition("?")[0])
    fixed = (part for part in re.split(r"[/.:]", path) if words(part) and not {"{", "}"} & set(part))
    return [part for part in fixed if part.lower() not in _PLUMBING and not VERSION.fullmatch(part)]


def route_resources(tool: Tool) -> list[list[str]]:
    """Return the words of each part of the path that is not a verb, innermost first."""
    segments = route_segments(tool)
    if not segments:
        return []
    said = words(summary_of(tool)[:_LONGEST])
    resources = [_split(segment, [*words(tool.name[:_LONGEST]), *said]) for segment in reversed(segments)]
    # `POST /quotes/{id}/finalize` ends in a verb, whether or not the lexicon has it.
    if len(resources) > 1 and tool.route.startswith("POST"):
        last = resources[0]
        acts_on_one = tool.route.rstrip("/").rpartition("/")[0].endswith("}") and singular(last[-1]) == last[-1]
        if acts_on_one or (said and last == [singular(said[0])]):
            del resources[0]
    actions = english().actions
    nouns = [found[1:] if len(found) > 1 and found[0] in _LEADING_VERBS else found for found in resources]
    return [found for found in nouns if len(found) > 1 or found[0] not in actions]


def _split(segment: str, prose: list[str]) -> list[str]:
    """Return a segment's words, split as the tool's prose splits them: `cronjobs` by `CronJob`."""
    whole = segment.lower()
    for start, first in enumerate(prose):
        if whole.startswith(first):
            for last in range(start + 1, min(start + _MOST_JOINED, len(prose))):
                head = "".join(prose[start:last])
                if whole.startswith(head) and singular(whole[len(head) :]) == singular(prose[last]):
                    if singular(prose[last]) in STOP_WORDS:  # As in `top-ups`.
                        return [whole]
                    return [*prose[start:last], whole[len(head) :]]
    return words(segment)
