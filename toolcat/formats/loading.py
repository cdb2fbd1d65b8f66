"""Paths to catalogs: files, folders, standard input, or whatever a repository holds."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from toolcat.errors import InputError, ToolcatError
from toolcat.formats.reading import Reading
from toolcat.formats.recognition import read_tools
from toolcat.model import Catalog, Tool
from toolcat.source.decoding import STDIN, decode, read_bytes
from toolcat.source.documents import JSON_SUFFIXES, YAML_SUFFIXES, parse_text, read_file
from toolcat.source.files import SKIPPED_FOLDERS, repository_root, walk
from toolcat.source.limits import MAX_TOOLS

_SUFFIXES = JSON_SUFFIXES | YAML_SUFFIXES
_TOOL_MARKER = re.compile(r"""\binput_?[sS]chema["']?\s*:|(?:\bopenapi|\bswagger)["']?\s*:\s*["']?[23]""")


@dataclass(slots=True)
class Loaded:
    """What could be read, and what could not. A run with errors never passes."""

    catalogs: list[Catalog] = field(default_factory=list)
    errors: list[ToolcatError] = field(default_factory=list)


def load_paths(paths: Sequence[str], name: str = "") -> Loaded:
    """Read files and folders as one catalog."""
    loaded = Loaded()
    readings: dict[str, Reading] = {}
    for path in dict.fromkeys(paths):
        try:
            found = _read_folder(Path(path), loaded) if path != "-" and os.path.isdir(path) else [_read_named(path)]  # noqa: PTH112
        except InputError as error:
            loaded.errors.append(error)
            continue
        for reading in found:
            readings.setdefault(os.path.realpath(reading.file.path), reading)
    if readings:
        _name_servers(list(readings.values()))
        loaded.catalogs.append(_gather(readings.values(), name))
    return loaded


def discover(start: Path) -> Loaded:
    """Find the repository's files that hold tool definitions. Each server is a catalog."""
    loaded = Loaded()
    root = repository_root(start) or start.resolve()
    files = [Path(os.path.relpath(file)) for file in _repository_files(root)]
    readings = [found for found in _read_candidates(files, root, loaded, careful=False) if found.certain]
    _name_servers(readings)
    neighbours = {_home(reading): reading.tools[0].server.name for reading in readings if reading.tools}
    by_server: dict[str, list[Reading]] = defaultdict(list)
    for reading in readings:
        if not reading.tools:
            # A malformed one-tool file is a finding of its folder's server.
            if server := neighbours.get(_home(reading), ""):
                by_server[server].append(reading)
            else:
                loaded.errors.append(_no_tools(reading))
        tools_by_server: dict[str, list[Tool]] = defaultdict(list)
        for tool in reading.tools:
            tools_by_server[tool.server.name].append(tool)
        for number, (server, tools) in enumerate(tools_by_server.items()):
            by_server[server].append(replace(reading, tools=tools, defects=[] if number else reading.defects))
    loaded.catalogs = [
        replace(_gather(parts, server), has_siblings=len(by_server) > 1) for server, parts in by_server.items()
    ]
    if not readings and not loaded.errors:
        loaded.errors.append(ToolcatError("no tool definitions found here; name a file or folder that holds some"))
    return loaded


def _repository_files(root: Path) -> list[Path]:
    from toolcat.source.git import listed_files

    if (root / ".git").exists():
        try:
            return [file for file in listed_files(root) if SKIPPED_FOLDERS.isdisjoint(file.relative_to(root).parts)]
        except ToolcatError:
            pass  # Without a working git, look at every file.
    return list(walk(root))


def _read_named(path: str) -> Reading:
    path = STDIN if path == "-" else path
    file = read_file(path)
    folder = Path() if path == STDIN else Path(path).parent
    reading = read_tools(file, _boundary(folder))
    if not reading.tools:
        raise _no_tools(reading)
    return reading


def _boundary(folder: Path) -> Path:
    """References may reach the repository. Outside one, the working folder if the file lies there."""
    real, working = Path(os.path.realpath(folder)), Path.cwd().resolve()
    too_wide = working in (Path(working.anchor), Path(os.path.expanduser("~")))  # noqa: PTH111 - Path.home can raise
    return repository_root(real) or (working if real.is_relative_to(working) and not too_wide else real)


def _no_tools(reading: Reading) -> InputError:
    location = reading.defects[0].location if reading.defects else None
    if location is None or location.path != reading.file.path:
        location = reading.file.documents[0].location
    return reading.file.error(location, f"no tools found: {reading.why_empty}")


def _read_folder(folder: Path, loaded: Loaded) -> list[Reading]:
    errors_before = len(loaded.errors)
    boundary = repository_root(folder) or folder.resolve()
    readings = _read_candidates(walk(folder), boundary, loaded, careful=True)
    if not readings and len(loaded.errors) == errors_before:
        raise InputError(str(folder), "no tools found: no JSON or YAML file in this folder defines any")
    return readings


def _read_candidates(files: Iterable[Path], boundary: Path, loaded: Loaded, *, careful: bool) -> list[Reading]:
    """Read the files that hold tools and pass over the rest.

    `careful` is for a folder that the user named, where even JSON too broken to tell may be a tool.
    """
    readings, broken = [], []
    for file in files:
        suffix, path = file.suffix.lower(), file.as_posix()
        if suffix not in _SUFFIXES or not os.path.isfile(file):  # noqa: PTH113 - Path.is_file can raise
            continue
        if not careful and file.is_symlink():
            continue
        marked = False
        try:
            data = read_bytes(path)
            marked = bool(_TOOL_MARKER.search(data.replace(b"\0", b"").decode("latin-1")))
            if marked or careful:
                reading = read_tools(parse_text(decode(data, path), path), boundary)
                if reading.tools and (reading.certain or reading.is_single_tool or marked or _all_described(reading)):
                    readings.append(reading)
                elif reading.certain and reading.defects:
                    broken.append(reading)
        except InputError as error:
            if marked or (careful and suffix in JSON_SUFFIXES):
                loaded.errors.append(error)
    if readings:
        # A file whose only tool is malformed is a finding, like a malformed tool in a list.
        return readings + broken
    loaded.errors += map(_no_tools, broken)
    return []


def _all_described(reading: Reading) -> bool:
    return all(tool.description for tool in reading.tools) and not reading.defects


def _name_servers(readings: list[Reading]) -> None:
    """Name servers that did not name themselves: after the file, or the folder for one-tool files."""
    homes = {id(reading): _home(reading) for reading in readings}
    stem_of = {home: home.name if os.path.isdir(home) else home.stem for home in set(homes.values())}  # noqa: PTH112
    stems = Counter(stem_of.values())
    folders = Counter(home.parent.name for home, stem in stem_of.items() if stems[stem] > 1)
    for reading in readings:
        home = homes[id(reading)]
        if stems[stem_of[home]] == 1:
            guess = stem_of[home] or "tools"
        elif folders[home.parent.name] == 1 and home.parent.name not in stems:
            guess = home.parent.name
        else:
            guess = re.sub(r"[^\w.]+", "-", os.path.relpath(home)).strip("-.")
        servers = {tool.server for tool in reading.tools if not tool.server.name}
        named = {server: replace(server, name=guess) for server in servers}
        reading.tools = [
            tool if tool.server.name else replace(tool, server=named[tool.server]) for tool in reading.tools
        ]


def _home(reading: Reading) -> PurePath:
    if reading.file.path == STDIN:
        return PurePath("stdin")
    path = Path(os.path.abspath(reading.file.path))  # noqa: PTH100 - a link keeps its own name
    return path.parent if reading.is_single_tool else path


def _gather(readings: Iterable[Reading], name: str) -> Catalog:
    tools, defects, sources = [], [], {}
    for reading in readings:
        tools += reading.tools
        defects += reading.defects
        sources.update(reading.referenced | {reading.file.path: reading.file.source})
        if len(tools) > MAX_TOOLS:
            raise InputError(reading.file.path, f"more than {MAX_TOOLS:,} tools, which is toolcat's limit")
    return Catalog.of(tools, name, defects, sources)
