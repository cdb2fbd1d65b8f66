"""Names the servers of files: as configured, else as the file says, else after its path."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePath

from toolcat.documents.decoding import STDIN
from toolcat.readers.reading import Reading

ServerNamer = Callable[[str], str] | None
"""The configured server of a file's tools; empty for none."""


def name_servers(readings: list[Reading], namer: ServerNamer) -> None:
    homes = [home_of(reading) for reading in readings]
    guesses = _guesses(set(homes))
    for reading, home in zip(readings, homes, strict=True):
        servers = {tool.server for tool in reading.tools}
        if configured := namer and namer(reading.file.path):
            named = {server: replace(server, name=configured, declared=True) for server in servers}
        else:
            named = {server: replace(server, name=guesses[home]) for server in servers if not server.name}
        if named:
            reading.tools = [replace(tool, server=named.get(tool.server, tool.server)) for tool in reading.tools]


def home_of(reading: Reading) -> PurePath:
    """The file, or the folder for one of many one-tool files."""
    if reading.file.path == STDIN:
        return PurePath("stdin")
    if reading.home:
        return reading.home
    path = Path(os.path.abspath(reading.file.path))  # noqa: PTH100 - a link keeps its own name
    return path.parent if reading.is_single_tool else path


def _guesses(homes: set[PurePath]) -> dict[PurePath, str]:
    """Each home's own name, or else that of the nearest folder that tells it from the others."""
    choices = {
        home: [(home.name if os.path.isdir(home) else home.stem) or "tools", *reversed(home.parts[1:-1])]  # noqa: PTH112
        for home in homes
    }
    guesses: dict[PurePath, str] = {}
    for depth in range(max(map(len, choices.values()), default=0)):
        wishes = {home: names[depth] for home, names in choices.items() if home not in guesses and depth < len(names)}
        users = Counter([*guesses.values(), *wishes.values()])
        guesses |= {home: name for home, name in wishes.items() if users[name] == 1}
    # What is left differs only in its extension, or in several folders at once.
    spelled = ("-".join(part for part in Path(os.path.relpath(home)).parts if part != "..") for home in choices)
    return dict(zip(choices, spelled, strict=True)) | guesses
