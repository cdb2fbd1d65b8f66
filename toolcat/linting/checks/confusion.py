"""Tools that a model could take for one another."""

from collections.abc import Iterator

from toolcat.confusion.clusters import NAME_KINDS, Cluster, cluster_pairs
from toolcat.display.wording import quoted
from toolcat.english.lexicon import Lexicon
from toolcat.linting.checks.base import Context, Hit, Options, at_name, check
from toolcat.model import Severity, Tool, Topic


@check(topic=Topic.CONFUSION, synonyms=[])
def confusable_names(context: Context, options: Options) -> Iterator[Hit]:
    return (_hit(cluster, context.lexicon) for cluster in context.confusions if cluster.kind in NAME_KINDS)


@check(topic=Topic.CONFUSION)
def overlapping_tools(context: Context, options: Options) -> Iterator[Hit]:
    return (_hit(cluster, context.lexicon) for cluster in context.confusions if cluster.kind not in NAME_KINDS)


def _hit(cluster: Cluster, lexicon: Lexicon) -> Hit:
    tools = [member.tool for member in cluster.members]
    differences = [pair.difference for pair in cluster.pairs]
    if cluster.kind.startswith("synonymous"):
        # Each tool's own word, in the order in which the tools are listed.
        own = {side: word for pair in cluster.pairs for side, word in zip(pair[:2], pair.difference, strict=True)}
        differences = [(own[member],) for member in cluster.members]
    words = list(dict.fromkeys(lexicon.spelled_out(word) for difference in differences for word in difference))
    values = {
        "names": quoted(tool.id for tool in tools),
        "first": quoted([tools[0].id]),
        "others": quoted(tool.id for tool in tools[1:]),
        "words": quoted(words),
        "word": quoted(words[:1]),
        "later_words": quoted(words[1:]),
    }

    def among(kept: set[Tool | None]) -> Iterator[Hit]:
        pairs = (pair for pair in cluster.pairs if {pair.first.tool, pair.second.tool} <= kept)
        return (_hit(smaller, lexicon) for smaller in cluster_pairs(pairs))

    return Hit(
        [at_name(tool) for tool in tools],
        cluster.kind,
        values,
        None if cluster.sure else Severity.NOTE,
        tuple((pair.first.tool, pair.second.tool) for pair in cluster.pairs),
        habit=" ".join([cluster.kind, *sorted(words)]),
        among=among,
    )
