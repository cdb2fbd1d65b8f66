"""Gathers tools with regard to the service that opens their names, such as `jira` in `jira_get_issue`."""

from collections import defaultdict

from toolcat.english.lexicon import english
from toolcat.groups.gathering import gather
from toolcat.groups.sets import Gathering
from toolcat.groups.subjects import Subjects
from toolcat.model import Tool

_FEWEST_TO_DIVIDE = 12
_FEWEST_SERVICES = 3
_LARGEST_WHOLE = 30
_MOSTLY = 0.7


def gather_by_service(tools: list[Tool], subjects: Subjects) -> list[Gathering]:
    """Return the tools by subject, with different services apart where nearly every tool has one."""
    by_service: dict[str, list[Tool]] = defaultdict(list)
    for tool in tools:
        by_service[subjects[tool].service].append(tool)
    unserviced = by_service.pop("", [])
    if len(by_service) >= _FEWEST_SERVICES and len(tools) - len(unserviced) >= _MOSTLY * len(tools):
        # So many prefixes are the author's own division.
        found = [each for service, members in by_service.items() for each in _of_service(service, members, subjects)]
        return found + gather(unserviced, subjects) if unserviced else found
    if not unserviced and all(len(members) >= _FEWEST_TO_DIVIDE for members in by_service.values()):
        # `jira_get_comments` and `confluence_get_comments` act on different things.
        return [each for service, members in by_service.items() for each in gather(members, subjects, service.split())]
    usual = [service for service, members in by_service.items() if len(members) > _MOSTLY * len(tools)]
    return gather(tools, subjects, " ".join(usual).split())


def _of_service(service: str, tools: list[Tool], subjects: Subjects) -> list[Gathering]:
    topic = tuple(map(english().noun, service.split()))
    if len(tools) > _LARGEST_WHOLE:
        return gather(tools, subjects, topic)
    # The service of `contract_testing_run` has a second word, if all its tools do.
    openings = {phrase[:1] for tool in tools for phrase in subjects[tool].phrases[:1] or [()]}
    return [Gathering(topic + openings.pop() if len(openings) == 1 else topic, tools)]
