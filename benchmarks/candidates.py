"""Shows what candidate generation loses: the confusable pairs found with its caps, against those found without.

Detectors compare only tools that share a key, which finds exactly what comparing all pairs would. Only the caps on
crowded keys can lose a pair.

Usage: python benchmarks/candidates.py DATA
"""

import json
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

from toolcat.confusion import overlaps, pairs, spelling, umbrellas
from toolcat.confusion.detection import confusable_pairs
from toolcat.english.lexicon import english
from toolcat.english.names import parse_names
from toolcat.project.loading import load_paths


def found(path: Path) -> set[tuple]:
    (catalog,) = load_paths([str(path)]).catalogs
    return {(pair.key, pair.sure) for pair in confusable_pairs(parse_names(catalog.tools), english())}


def found_without_caps(path: Path) -> set[tuple]:
    with ExitStack() as stack:
        for module in (overlaps, pairs, spelling, umbrellas):
            stack.enter_context(mock.patch.object(module, "CROWD", 1_000_000))
        return found(path)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    data = Path(sys.argv[1])
    paths = [data / f"mcp/{name}.json" for name in json.loads((data / "labels/confusable.json").read_text("utf-8"))]
    results = [(found(path), found_without_caps(path)) for path in paths]
    lost = sum(len(uncapped - capped) for capped, uncapped in results)
    print(json.dumps({"catalogs": len(paths), "pairs": sum(len(uncapped) for _, uncapped in results), "lost": lost}))
