"""What the path of an OpenAPI operation says that it acts on."""

import re

from toolcat.english.lexicon import english
from toolcat.english.summary import summary_of
from toolcat.english.words import singular, words
from toolcat.model import Tool

VERSION = re.compile(r"v?\d+((alpha|beta)\d*)?|(alpha|beta)\d+")
_DOMAIN = re.compile(r"(\.[\w-]+)?\.(io|com|org|net|dev)(?=/|$)")
_PLUMBING = frozenset({"api", "apis", "rest", "json", "xml"})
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
    # `/finalize` under "Finalizes the quote" is a verb, whether or not the lexicon has it.
    if len(resources) > 1 and said and resources[0] == [singular(said[0])] and tool.route.startswith("POST"):
        del resources[0]
    return [found for found in resources if len(found) > 1 or found[0] not in english().actions]


def _split(segment: str, prose: list[str]) -> list[str]:
    """Return a segment's words, split as the tool's prose splits them: `cronjobs` by `CronJob`."""
    whole = segment.lower()
    for start, first in enumerate(prose):
        if whole.startswith(first):
            for last in range(start + 1, min(start + _MOST_JOINED, len(prose))):
                head = "".join(prose[start:last])
                if whole.startswith(head) and singular(whole[len(head) :]) == singular(prose[last]):
                    return [*prose[start:last], whole[len(head) :]]
    return words(segment)
