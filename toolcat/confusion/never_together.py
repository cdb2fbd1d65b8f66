"""Tools that a server never lists together, such as those that a feature flag chooses between."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from toolcat.errors import ToolcatError
from toolcat.model import Json, Tool, is_text_list


class NeverTogether:
    """Lists of names or globs. Two tools are apart where they match different entries of one list."""

    def __init__(self, lists: Sequence[Json]) -> None:
        if not all(is_text_list(each) and len(each) > 1 for each in lists):
            raise ToolcatError(
                "the option `never_together` must be lists of two or more names or globs, "
                'such as [["issue_write", "create_issue"]]'
            )
        self._lists = lists

    def separates(self, one: Tool, other: Tool) -> bool:
        for patterns in self._lists:
            mine, theirs = _matching(one, patterns), _matching(other, patterns)
            if mine and theirs and mine != theirs:
                return True
        return False


def _matching(tool: Tool, patterns: Sequence[str]) -> set[str]:
    return {each for each in patterns if any(name == each or fnmatchcase(name, each) for name in tool.known_names)}
