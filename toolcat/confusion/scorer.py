"""How likely a pair is to confuse: the mean, in log-odds, of a linear model and boosted trees.

`benchmarks/fit_confusion.py` fits both and writes `weights.json`.
"""

import json
import math
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

from toolcat.confusion.features import Features, word_cues
from toolcat.confusion.pairs import Pair
from toolcat.model import Json

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_HOPELESS = -2.5
"""Below these log-odds from the linear model the trees are not asked, which spares most of the work."""
_ENUM_EVIDENCE = 2.0
"""Log-odds for an enum that lists the other tool's action. This is set by hand, as the fitted data has no such pair."""


class Model(NamedTuple):
    weights: dict[str, float]
    """The linear model's weight for each feature, in the order in which a pair has them."""
    cues: dict[str, float]
    bias: float
    trees: list[Json]
    """A tree is a leaf's value, or `[feature's number, limit, tree up to the limit, tree above it]`."""

    def score(self, pair: Pair, features: Features) -> float:
        """Return a number from 0 to 1."""
        values = [*features.values()]
        odds = self.bias + sum(map(mul, self.weights.values(), values))
        odds += sum(self.cues.get(cue, 0) for cue in word_cues(pair))
        if odds > _HOPELESS:
            odds = (odds + self._by_trees(values)) / 2
        if pair.kind == "umbrella-action":
            odds += _ENUM_EVIDENCE
        return round((1 + math.tanh(odds / 2)) / 2, 3)

    def _by_trees(self, values: list[float]) -> float:
        odds = 0.0
        for node in self.trees:
            while type(node) is list:
                node = node[2] if values[node[0]] <= node[1] else node[3]
            odds += node
        return odds


@cache
def shipped_model() -> Model:
    return Model(**json.loads(WEIGHTS_FILE.read_text("utf-8")))
