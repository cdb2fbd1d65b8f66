"""Ward's clustering. scikit-learn and SciPy have it too, but importing either takes longer than a whole run."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from toolcat.groups.vectors import Terms

Matrix: TypeAlias = NDArray[np.float64]

_DIGITS = 9
"""Rounding keeps a processor's last digits from deciding a tie."""


def likeness_of(vectors: Sequence[Terms]) -> Matrix:
    """Return the dot product of each pair of vectors."""
    users: dict[str, dict[int, float]] = defaultdict(dict)
    for at, vector in enumerate(vectors):
        for term, weight in vector.items():
            users[term][at] = weight
    likeness = np.zeros((len(vectors), len(vectors)))
    for weights in users.values():
        rows, values = list(weights), list(weights.values())
        likeness[np.ix_(rows, rows)] += np.outer(values, values)
    return likeness.round(_DIGITS)


def ward_merges(likeness: Matrix) -> list[tuple[int, int]]:
    """Return the pairs of sets to merge, closest first. Of n rows, merge number k makes the set numbered n + k."""
    size = len(likeness)
    set_at = list(range(size))
    merges = []
    for _, kept, gone in sorted(_nearest_neighbour_chain(_squared_distances(likeness)), key=lambda merge: merge[0]):
        merges.append((set_at[kept], set_at[gone]))
        set_at[kept] = size + len(merges) - 1
    return merges


def _squared_distances(likeness: Matrix) -> Matrix:
    """Return distances by which two rows are close where they resemble the same others."""
    lengths = np.linalg.norm(likeness, axis=1, keepdims=True)
    points = likeness / np.where(lengths, lengths, 1)
    distances: Matrix = (2 - 2 * (points @ points.T)).round(_DIGITS)
    np.fill_diagonal(distances, np.inf)
    return distances


def _nearest_neighbour_chain(distances: Matrix) -> list[tuple[float, int, int]]:
    """Return each merge's distance, the row that stands for the merged set, and the row that it took in."""
    sizes = np.ones(len(distances))
    heights = [0.0] * len(distances)
    merges: list[tuple[float, int, int]] = []
    chain: list[int] = []
    while len(merges) < len(distances) - 1:
        chain = chain or [0]  # A merge keeps its lower row, so this one is always there.
        row = distances[chain[-1]]
        nearest = int(row.argmin())
        if len(chain) < 2 or row[chain[-2]] > row[nearest]:
            chain.append(nearest)
            continue
        kept, gone = sorted((chain.pop(), chain.pop()))
        between = float(distances[kept, gone])
        weighted = (sizes[kept] + sizes) * distances[kept] + (sizes[gone] + sizes) * distances[gone] - sizes * between
        distances[kept] = distances[:, kept] = weighted / (sizes[kept] + sizes[gone] + sizes)
        distances[gone] = distances[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        # Rounding must not sort a merge before those that made its parts.
        heights[kept] = max(between, heights[kept], heights[gone])
        merges.append((heights[kept], kept, gone))
    return merges
