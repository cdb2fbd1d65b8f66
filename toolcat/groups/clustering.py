"""Sets of similar documents. Only more than a thousand of them need scikit-learn."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from toolcat.groups.even_parts import even_parts
from toolcat.groups.vectors import Terms, unit_vectors

_MOST_COMPARED = 1000
"""Comparing all pairs is quadratic, so more documents than this are first cut into blocks."""
_BLOCKS = 12
_GROUPS_PER_ROOT = 1.3
_LEAST_LIKENESS = 0.07


def cluster(documents: Sequence[Terms], largest: int, count: int | None = None, smallest: int = 1) -> list[list[int]]:
    """Return the documents' positions in sets of at most about `largest`. Without a `count`, it chooses how many."""
    vectors = unit_vectors(documents)
    if not any(vectors):
        return even_parts(range(len(documents)), largest)
    found = []
    for block in _blocks(vectors, list(range(len(documents)))):
        share = max(1, round(count * len(block) / len(documents))) if count else None
        parts = _agglomerate([vectors[at] for at in block], largest, share, smallest)
        found += [sorted(block[at] for at in part) for part in parts]
    return sorted(found)


def _by_label(positions: Iterable[int], labels: Iterable[int]) -> list[list[int]]:
    parts = defaultdict(list)
    for position, label in zip(positions, labels, strict=True):
        parts[label].append(position)
    return list(parts.values())


def _blocks(vectors: Sequence[Terms], positions: list[int]) -> list[list[int]]:
    """Return the positions in blocks of similar documents, each small enough to compare all its pairs."""
    if len(positions) <= _MOST_COMPARED:
        return [positions]
    import numpy as np
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction import DictVectorizer

    # The constant term keeps the matrix from having no columns.
    rows = DictVectorizer().fit_transform({"": 1, **vectors[at]} for at in positions)
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    with warnings.catch_warnings(action="ignore"):  # It warns of identical rows.
        labels = KMeans(_BLOCKS, n_init=1, max_iter=15, random_state=0).fit_predict(rows)
    blocks = []
    for part in _by_label(positions, labels):
        # Peeling off a few documents at a time would be quadratic too, so a large part is cut by main term.
        part.sort(key=lambda at: max(vectors[at], key=vectors[at].__getitem__, default=""))
        pieces = even_parts(part, len(positions) // 2) if len(part) > 0.8 * len(positions) else [part]
        blocks += [block for piece in pieces for block in _blocks(vectors, piece)]
    return blocks


def _agglomerate(rows: Sequence[Terms], largest: int, count: int | None, smallest: int) -> list[list[int]]:
    """Return sets of rows, merged by Ward's method until there are few enough or they have too little in common."""
    import numpy as np

    from toolcat.groups.ward import likeness_of, ward_merges

    size = len(rows)
    if size < 3:
        return [list(range(size))]
    likeness = likeness_of(rows)
    wanted = count or round(_GROUPS_PER_ROOT * size**0.5)
    parts = {position: [position] for position in range(size)}
    for step, (left, right) in enumerate(ward_merges(likeness)):
        if left not in parts or right not in parts:
            continue
        alike = likeness[np.ix_(parts[left], parts[right])].mean()
        fits = len(parts[left]) + len(parts[right]) <= largest
        if fits and step < size - wanted and (count or alike >= _LEAST_LIKENESS):
            parts[size + step] = parts.pop(left) + parts.pop(right)
    return _absorb_strays(sorted(map(sorted, parts.values())), likeness, largest, smallest)


def _absorb_strays(parts: list[list[int]], likeness: Any, largest: int, smallest: int) -> list[list[int]]:
    """Merge each set below `smallest` into the most similar one with room. It is not worth a heading."""
    for strays in sorted(parts, key=len):
        if len(strays) >= smallest:
            continue
        if others := [part for part in parts if part and part is not strays and len(part) + len(strays) <= largest]:
            row = likeness[strays].mean(axis=0)
            max(others, key=lambda part: (row[part].mean(), -len(part))).extend(strays)
            strays.clear()
    return [sorted(part) for part in parts if part]
