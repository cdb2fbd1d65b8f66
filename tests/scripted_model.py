"""A scripted model. It reads a prompt, and answers as the file `script.json` in the working folder says."""

import json
import re
import sys
import time
from pathlib import Path


def listed(prompt, tag):
    block = re.search(rf"^<{tag}>\n(.*?)^</{tag}>$", prompt, re.S | re.M)
    return [json.loads(line) for line in block[1].splitlines()] if block else []


def names(prompt, tag):
    return [tool["name"] for tool in listed(prompt, tag)]


def answer(prompt, pairs=()):
    """Reports each of `pairs` (two names and a confidence) whose tools the prompt lists, and names every group."""
    known = {*names(prompt, "tools"), *names(prompt, "other_tools")}
    return {
        "review": re.search(r'^  "review": "(\w+)"', prompt, re.M)[1],
        "pairs": [
            {"tools": [one, other], "confidence": confidence, "request": f"Do {one}", "separation": f"Not {other}."}
            for one, other, confidence in pairs
            if {one, other} <= known
        ],
        "groups": [
            {"group": group["group"], "name": f"Around {group['tools'][0]}", "description": "Written by the model."}
            for group in listed(prompt, "groups")
        ],
    }


if __name__ == "__main__":
    script = json.loads(Path("script.json").read_text("utf-8"))
    prompt = sys.stdin.buffer.read().decode()
    with Path("prompts.log").open("a+", encoding="utf-8") as log:
        print(json.dumps(prompt), file=log)
        log.seek(0)
        calls = len(log.readlines())
    if calls == script.get("fails_at"):
        sys.exit("out of credit")
    time.sleep(script.get("sleeps", 0))
    print(prompt if script.get("echoes") else json.dumps(answer(prompt, script["pairs"])))
