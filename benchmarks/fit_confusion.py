"""Fits the weights for doubtful confusable pairs, and measures them with each catalog left out in turn.

Usage: python benchmarks/fit_confusion.py DATA [--write]

DATA holds mcp/NAME.json and labels/confusable.json: {NAME: {"yes": [[tool, tool]…], "disputed": […]}}.
"""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

from sklearn.linear_model import LogisticRegression

from toolcat.confusion.detection import candidate_pairs
from toolcat.confusion.likelihood import WEIGHED_KINDS, WEIGHTS_FILE, Model, features_of
from toolcat.confusion.profiles import profile_tools
from toolcat.english.lexicon import english
from toolcat.english.names import parse_names
from toolcat.project.loading import load_paths

THRESHOLD = 0.25
"""For a calibrated model, F1 peaks at a threshold of half the best F1."""


class Labelled(NamedTuple):
    wanted: int
    decided: list[bool]
    """For each pair that a rule reports without weighing: whether it is labelled confusable."""
    weighed: list[tuple[dict[str, float], bool]]


def read(data: Path, name: str, labels: dict) -> Labelled:
    (catalog,) = load_paths([str(data / f"mcp/{name}.json")]).catalogs
    yes, disputed = ({frozenset(pair) for pair in labels[key]} for key in ("yes", "disputed"))
    pairs = candidate_pairs(profile_tools(parse_names(catalog.tools), english()))
    doubtful = [pair for pair in pairs if pair.kind in WEIGHED_KINDS]
    features = dict(zip(doubtful, features_of(doubtful), strict=True))
    labelled = Labelled(len(yes), [], [])
    for pair in pairs:
        if (names := frozenset((pair.first.tool.name, pair.second.tool.name))) in disputed:
            continue
        if pair in features:
            labelled.weighed.append((features[pair], names in yes))
        else:
            labelled.decided.append(names in yes)
    return labelled


def fit(catalogs: list[Labelled]) -> Model:
    rows = [row for catalog in catalogs for row in catalog.weighed]
    fitted = LogisticRegression().fit([[*features.values()] for features, _ in rows], [label for _, label in rows])
    weights = {name: round(float(weight), 2) for name, weight in zip(rows[0][0], fitted.coef_[0], strict=True)}
    return Model(weights, round(float(fitted.intercept_[0]), 2), THRESHOLD)


def left_out_figures(catalogs: list[Labelled]) -> dict[str, float]:
    reported = []
    for catalog in catalogs:
        model = fit([other for other in catalogs if other is not catalog])
        reported += catalog.decided + [label for features, label in catalog.weighed if model.accepts(features)]
    hits, wanted = sum(reported), sum(catalog.wanted for catalog in catalogs)
    figures = {"precision": hits / len(reported), "recall": hits / wanted, "f1": 2 * hits / (len(reported) + wanted)}
    return {name: round(value, 2) for name, value in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    all_labels = json.loads((arguments.data / "labels/confusable.json").read_text("utf-8"))
    catalogs = [read(arguments.data, name, labels) for name, labels in all_labels.items()]
    print(json.dumps({"with_notes_each_catalog_left_out": left_out_figures(catalogs)}))
    if arguments.write:
        WEIGHTS_FILE.write_text(json.dumps(fit(catalogs)._asdict(), indent=2) + "\n", "utf-8")
