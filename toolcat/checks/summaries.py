"""Checks on the wording of summaries."""

import re
from collections.abc import Iterator

from toolcat.checks.base import Context, Hit, Options, Place, at_summary, check
from toolcat.text.sentences import sentences
from toolcat.text.summary import summary_of

_PARAMETER_TALK = re.compile(r"\((?:string|integer|number|boolean|array|object|required|optional)\b|^(?:Takes|Pass)\b")


@check()
def summary_missing(context: Context, options: Options) -> Iterator[Hit]:
    for tool in context.tools:
        if not summary_of(tool):
            yield Hit([Place(tool, ("description",))])


@check()
def summary_describes_parameters(context: Context, options: Options) -> Iterator[Hit]:
    clauses = {tool: " ".join(filter(_PARAMETER_TALK.search, sentences(summary_of(tool)))) for tool in context.tools}
    flagged = {tool: clause for tool, clause in clauses.items() if clause}
    for (tool, clause), tokens in zip(flagged.items(), context.tokenizer.count_each(flagged.values()), strict=True):
        yield Hit([at_summary(tool, clause)], values={"tokens": tokens, "clause": clause})
