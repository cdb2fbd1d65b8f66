"""Groups of tools that act on the same things."""

from collections import Counter, defaultdict

from toolcat.model import Catalog, Group, Tool
from toolcat.text.summary import summary_of
from toolcat.text.words import STOP_WORDS, listing, singular, words

_VERBS = frozenset({"get", "list", "create", "update", "delete", "add", "remove", "set", "search", "read", "find"})


def propose_groups(catalog: Catalog) -> list[Group]:
    """By the author's tags, else by server, else by clustering."""
    tools = catalog.distinct_tools
    named: dict[str, list[Tool]] = defaultdict(list)
    if any(tool.tags for tool in tools) or len(catalog.servers) > 1:
        for tool in tools:
            named[tool.tags[0] if tool.tags else tool.server.name].append(tool)
    else:
        for cluster in _cluster(tools):
            named[next(iter(_common_nouns(cluster)), "tools")] += cluster
    return [
        Group(name, f"Tools for {listing(_common_nouns(members)[:3]) or name}.", tuple(members))
        for name, members in sorted(named.items())
    ]


def _nouns(text: str) -> list[str]:
    return [singular(word) for word in words(text) if word not in STOP_WORDS and singular(word) not in _VERBS]


def _common_nouns(tools: list[Tool]) -> list[str]:
    return [noun for noun, _ in Counter(noun for tool in tools for noun in _nouns(tool.name)).most_common()]


def _cluster(tools: list[Tool]) -> list[list[Tool]]:
    terms = [_nouns(tool.name) * 3 + _nouns(summary_of(tool)) for tool in tools]
    if len(tools) < 8 or not any(terms):
        return [tools]
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectors = TfidfVectorizer(analyzer=list, sublinear_tf=True, max_features=2000).fit_transform(terms).toarray()
    labels = AgglomerativeClustering(round(len(tools) ** 0.5 * 1.3)).fit_predict(vectors)
    clusters = defaultdict(list)
    for label, tool in zip(labels, tools, strict=True):
        clusters[label].append(tool)
    return list(clusters.values())
