"""Scores `toolcat review` on 30 random `check` servers of wild.jsonl.

Usage:
  python benchmarks/review_trial.py prepare DATA FOLDER
  python benchmarks/review_trial.py score DATA FOLDER

`prepare` writes FOLDER/prompts/N.txt for each server. Have a model answer each in FOLDER/answers/N.txt, then score.
"""

import argparse
import json
import random
import subprocess
import tempfile
from pathlib import Path

from score import graded, visible

SERVERS = 30


def sampled_servers(data: Path, split: str) -> list[dict]:
    with (data / "wild.jsonl").open(encoding="utf-8") as lines:
        servers = [server for server in map(json.loads, lines) if server["split"] == split]
    return random.Random(0).sample(servers, SERVERS)


def last_output(server: dict, number: int, *commands: list[str]) -> str:
    """Run toolcat's commands in a folder that holds one server's tools, and return what the last one prints."""
    tools = [{"inputSchema": {"type": "object"}} | visible(tool) for tool in server["tools"]]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, f"{number}.json").write_text(json.dumps({"tools": tools}), "utf-8")
        for command in commands:
            done = subprocess.run(["toolcat", *command, f"{number}.json"], cwd=folder, capture_output=True, text=True)
            if done.returncode > 1:
                raise SystemExit(f"server {number}: {done.stderr}")
    return done.stdout


def prepare(servers: list[dict], folder: Path) -> None:
    for part in ("prompts", "answers"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for number, server in enumerate(servers):
        (folder / f"prompts/{number}.txt").write_text(last_output(server, number, ["review", "--prompt"]), "utf-8")


def score(servers: list[dict], folder: Path) -> None:
    found, grades = [], {}
    for number, server in enumerate(servers):
        review = ["review", "--answer", str(folder.resolve() / f"answers/{number}.txt")]
        check = ["check", "--no-cache", "--format", "json", "--select", "confusable-names,overlapping-tools"]
        found += json.loads(last_output(server, number, review, check))["findings"]
        grades |= {(str(number), frozenset(pair["tools"])): pair["grade"] for pair in server["pairs"]}
    warnings = [finding for finding in found if finding["severity"] != "note"]
    tools, sure = sum(len(server["tools"]) for server in servers), list(grades.values()).count("sure")
    figures = {"warnings": graded(warnings, grades), "with_notes": graded(found, grades)}
    print(json.dumps({"tools": tools, "sure_pairs": sure, **figures}))


if __name__ == "__main__":
    steps = {"prepare": prepare, "score": score}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--split", choices=["check", "fit"], default="check", help="tune the prompt on `fit` alone")
    arguments = parser.parse_args()
    steps[arguments.step](sampled_servers(arguments.data, arguments.split), arguments.folder)
