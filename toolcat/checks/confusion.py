"""Tools that a model could take for one another."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from toolcat.checks.base import Context, Hit, Options, at_name, check
from toolcat.model import Tool
from toolcat.text.words import quoted, words


@check(synonyms=[])
def confusable_names(context: Context, options: Options) -> Iterator[Hit]:
    meanings = {word: group[0] for group in options["synonyms"] for word in group}
    clusters: dict[frozenset[str], dict[str, Tool]] = defaultdict(dict)
    for tool in context.tools:
        clusters[frozenset(meanings.get(word, word) for word in words(tool.name))].setdefault(tool.name, tool)
    for meaning, named in clusters.items():
        if meaning and len(tools := list(named.values())) > 1:
            values = {"names": quoted(tool.id for tool in tools)}
            yield Hit([at_name(tool) for tool in tools], values=values, pairs=tuple(combinations(tools, 2)))
