"""Tools that a model could take for one another."""

from collections.abc import Iterable, Iterator

from toolcat.confusion.clusters import NAME_KINDS, Cluster, cluster_pairs
from toolcat.confusion.detection import pairs_of
from toolcat.confusion.never_together import NeverTogether
from toolcat.display.wording import quoted
from toolcat.english.lexicon import Lexicon
from toolcat.linting.checks.base import Hit, Options, at_name, check
from toolcat.linting.checks.context import Context
from toolcat.linting.checks.unknown_parts import PARAMETERS, is_unknown
from toolcat.model import Severity, Tool, Topic

_PLACEHOLDERS = ("names", "first", "others", "words", "word", "later_words", "score")


@check(
    kinds=NAME_KINDS, placeholders=_PLACEHOLDERS, options={"synonyms": [], "never_together": []}, topic=Topic.CONFUSION
)
def confusable_names(context: Context, options: Options) -> Iterator[Hit]:
    return (_hit(cluster, context.lexicon) for cluster in _clusters(context, options) if cluster.kind in NAME_KINDS)


@check(
    kinds=(
        "umbrella-action",
        "umbrella-parameter",
        "list-search",
        "batch",
        "same-summary",
        "variant",
        "covered",
        "similar",
        "reviewed",
        "reviewed-doubtful",
    ),
    placeholders=(*_PLACEHOLDERS, "request", "separation"),
    options={"never_together": []},
    topic=Topic.CONFUSION,
)
def overlapping_tools(context: Context, options: Options) -> Iterator[Hit]:
    return (_hit(cluster, context.lexicon) for cluster in _clusters(context, options) if cluster.kind not in NAME_KINDS)


def _clusters(context: Context, options: Options) -> Iterable[Cluster]:
    """Return the clusters, without the pairs that the owner says are never listed together."""
    if not options["never_together"]:
        return context.confusions
    apart = NeverTogether(options["never_together"])
    pairs = pairs_of(context.catalog, context.lexicon)
    return cluster_pairs(pair for pair in pairs if not apart.separates(pair.first.tool, pair.second.tool))


def _is_sure(cluster: Cluster) -> bool:
    """Whether a cluster is more than a note. Names speak for themselves, but an overlap rests on whole tools."""
    if cluster.kind in NAME_KINDS:
        return cluster.sure
    tools = (member.tool for member in cluster.members)
    return cluster.sure and not any(is_unknown(tool, "description") or is_unknown(tool, *PARAMETERS) for tool in tools)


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
        "score": cluster.score,
    }

    def among(kept: set[Tool | None]) -> Iterator[Hit]:
        pairs = (pair for pair in cluster.pairs if {pair.first.tool, pair.second.tool} <= kept)
        return (_hit(smaller, lexicon) for smaller in cluster_pairs(pairs))

    return Hit(
        [at_name(tool) for tool in tools],
        cluster.kind,
        values,
        None if _is_sure(cluster) else Severity.NOTE,
        tuple((pair.first.tool, pair.second.tool) for pair in cluster.pairs),
        cause=" ".join([cluster.kind, *sorted(words)]),
        among=among,
    )
