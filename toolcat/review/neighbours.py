"""Each tool's likeliest rivals, by the words of names and summaries."""

import re
from collections.abc import Sequence

from toolcat.english.summary import summary_of
from toolcat.model import Tool

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]")
_STEM_LENGTH = 5
_ROWS_AT_ONCE = 256


def nearest_neighbours(tools: Sequence[Tool], most: int) -> dict[Tool, list[Tool]]:
    """Return the tools that share the most telling words with each tool, nearest first."""
    import numpy as np
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not any(map(_terms, tools)):
        return {tool: [] for tool in tools}
    vectors = TfidfVectorizer(analyzer=_terms, sublinear_tf=True).fit_transform(tools)
    neighbours = {}
    for start in range(0, len(tools), _ROWS_AT_ONCE):
        # Rounded, so that ties fall the same way on every machine.
        rows = (vectors[start : start + _ROWS_AT_ONCE] @ vectors.T).toarray().round(6)
        for number, likeness in enumerate(rows, start=start):
            likeness[number] = 0
            nearest = np.argsort(-likeness, kind="stable")[:most]
            neighbours[tools[number]] = [tools[other] for other in nearest if likeness[other] > 0]
    return neighbours


def _terms(tool: Tool) -> list[str]:
    """Return the stems of a tool's words. Those of its name count twice."""
    words = _WORD.findall(f"{tool.name} {tool.name} {summary_of(tool)}")
    return [word.lower().removesuffix("s")[:_STEM_LENGTH] for word in words]
