"""Prepares indexes for a reader to judge, and scores the groups that a reader picks for requests.

Usage:
  python benchmarks/index_reading.py prepare FOLDER CATALOG... [--seed N]
  python benchmarks/index_reading.py score FOLDER

`prepare` writes each catalog's index to FOLDER/lines, its groups alone to FOLDER/groups, and 100 random tools to
FOLDER/tools.jsonl. One reader writes a request for each tool. Another sees only the requests and the groups, and writes
FOLDER/picks.jsonl, with a line such as {"number": 1, "group": "Hashes"} for each.
"""

import argparse
import itertools
import json
import random
import subprocess
from pathlib import Path

REQUESTS = 100


def index(catalog: Path, *flags: str) -> str:
    command = ["toolcat", "index", "--isolated", *flags, catalog]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def prepare(folder: Path, catalogs: list[Path], seed: int) -> None:
    shuffled = []
    for catalog in catalogs:
        for detail in ("lines", "groups"):
            (folder / detail).mkdir(parents=True, exist_ok=True)
            (folder / detail / f"{catalog.stem}.md").write_text(index(catalog, "--detail", detail), "utf-8")
        groups = json.loads(index(catalog, "--format", "json"))["groups"]
        tools = [(catalog.stem, group["name"], tool) for group in groups for tool in group["tools"]]
        tools.sort(key=lambda row: row[2]["id"])
        shuffled.append(random.Random(seed).sample(tools, len(tools)))
    # The catalogs take turns, so that a large one does not crowd out the rest.
    in_turns = filter(None, itertools.chain.from_iterable(itertools.zip_longest(*shuffled)))
    drawn = list(enumerate(itertools.islice(in_turns, REQUESTS), 1))
    with (folder / "tools.jsonl").open("w", encoding="utf-8") as file:
        for number, (catalog, _, tool) in drawn:
            description = tool["definition"].get("description", "")[:600]
            row = {"number": number, "catalog": catalog, "name": tool["name"], "description": description}
            print(json.dumps(row), file=file)
    (folder / "answers.json").write_text(json.dumps({number: group for number, (_, group, _) in drawn}), "utf-8")


def score(folder: Path) -> None:
    answers = json.loads((folder / "answers.json").read_text("utf-8"))
    lines = (folder / "picks.jsonl").read_text("utf-8").splitlines()
    picks = {str(pick["number"]): pick["group"] for pick in map(json.loads, lines)}
    misses = [number for number, group in answers.items() if picks.get(number) != group]
    for number in misses:
        print(f"{number}: picked {picks.get(number)}, but the tool is in {answers[number]}")
    print(f"{len(answers) - len(misses)} of {len(answers)} right")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["prepare", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("catalogs", type=Path, nargs="*")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.step == "prepare":
        prepare(arguments.folder, arguments.catalogs, arguments.seed)
    else:
        score(arguments.folder)
