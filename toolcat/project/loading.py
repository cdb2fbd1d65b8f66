"""Paths to catalogs: files, folders, standard input, or whatever a repository holds."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from toolcat.documents.decoding import STDIN, decode, read_bytes
from toolcat.documents.files import SKIPPED_FOLDERS, repository_root, walk
from toolcat.documents.limits import MAX_EXPANDED_CHARACTERS, MAX_TOOLS, MAX_TOTAL_CHARACTERS, TOO_MANY_TOOLS, past
from toolcat.documents.parsing import JSON_SUFFIXES, YAML_SUFFIXES, parse_text, read_file
from toolcat.errors import InputError, NothingFoundError, NoToolsError, ToolcatError
from toolcat.model import Catalog, tools_by_server
from toolcat.project.server_names import ServerNamer, home_of, name_servers
from toolcat.readers.candidates import is_marked, is_template, may_hold_tools, opens_as_data, without_restated_manifests
from toolcat.readers.other_files import refuse_toml
from toolcat.readers.reading import Reading
from toolcat.readers.recognition import read_tools
from toolcat.readers.skills import is_skill_file, read_skill, without_own_skills
from toolcat.readers.strays import is_emptied_listing, is_keyed_by_name

_SUFFIXES = JSON_SUFFIXES | YAML_SUFFIXES
# What macOS and Emacs leave beside a file, under its name.
_SIDE_FILES = ("._", ".#")


@dataclass(eq=False, repr=False)
class Loaded:
    """What could be read, and what could not. A run with errors never passes."""

    catalogs: list[Catalog] = field(default_factory=list)
    errors: list[ToolcatError] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    _tools: int = 0
    _characters: int = 0
    _expanded: int = 0

    def admit(self, reading: Reading) -> Reading:
        """Stop as soon as the files together pass a limit, though each is within it."""
        self._tools += len(reading.tools)
        self._characters += len(reading.file.source.text)
        self._expanded += reading.expanded
        if self._tools > MAX_TOOLS:
            cause = f"there are {TOO_MANY_TOOLS}"
        elif self._characters > MAX_TOTAL_CHARACTERS:
            cause = f"there are {past(MAX_TOTAL_CHARACTERS, 'characters')}"
        elif self._expanded > MAX_EXPANDED_CHARACTERS:
            cause = f"aliases and references expand to {past(MAX_EXPANDED_CHARACTERS, 'characters')}"
        else:
            return reading
        raise ToolcatError(f"{reading.file.path}: with this file, {cause}")


def load_paths(
    paths: Sequence[str], name: str = "", *, matched: Sequence[Path] = (), namer: ServerNamer = None
) -> Loaded:
    """Read files and folders as one catalog. Of the files that a glob `matched`, only some need hold tools."""
    loaded = Loaded()
    readings: dict[str, Reading] = {}
    for path in dict.fromkeys(paths):
        try:
            is_folder = path != "-" and os.path.isdir(path)  # noqa: PTH112
            found = _read_folder(Path(path), loaded) if is_folder else [loaded.admit(_read_named(path))]
        except InputError as error:
            loaded.errors.append(error)
            continue
        for reading in found:
            readings.setdefault(os.path.realpath(reading.file.path), reading)
    files = [file for path in matched for file in (walk(path) if path.is_dir() else [path])]
    for reading in _read_candidates(dict.fromkeys(files), _boundary(Path()), loaded, careful=True) if files else ():
        readings.setdefault(os.path.realpath(reading.file.path), reading)
    if readings:
        name_servers(list(readings.values()), namer)
        loaded.catalogs.append(_gather(readings.values(), name))
    return loaded


def discover(
    start: Path, is_excluded: Callable[[Path], bool] | None = None, namer: ServerNamer = None, *, within: bool = False
) -> Loaded:
    """Find the files that hold tool definitions, in the repository or only `within` a folder. A server is a catalog."""
    loaded = Loaded()
    root = repository_root(start) or start.resolve()
    files = [Path(os.path.relpath(file)) for file in _repository_files(start.resolve() if within else root)]
    files = [file for file in files if not (is_excluded and is_excluded(file))]
    candidates = _read_candidates(without_own_skills(files, root), root, loaded, careful=False)
    readings = without_restated_manifests([found for found in candidates if found.certain and not found.is_slimmed])
    name_servers(readings, namer)
    neighbours = {home_of(reading): reading.tools[0].server.name for reading in readings if reading.tools}
    by_server: dict[str, list[Reading]] = defaultdict(list)
    for reading in readings:
        if not reading.tools:
            # A malformed one-tool file is a finding of its folder's server.
            if server := neighbours.get(home_of(reading), ""):
                by_server[server].append(reading)
            else:
                loaded.errors.append(_no_tools(reading))
        for number, (server, tools) in enumerate(tools_by_server(reading.tools).items()):
            by_server[server].append(replace(reading, tools=tools, defects=[] if number else reading.defects))
    loaded.catalogs = [
        replace(_gather(parts, server), has_siblings=len(by_server) > 1) for server, parts in by_server.items()
    ]
    if not readings and not loaded.errors:
        loaded.errors.append(NothingFoundError("no tool definitions found here; name a file or folder that holds some"))
    return loaded


def _repository_files(root: Path) -> list[Path]:
    from toolcat.documents.git import listed_files

    if repository_root(root):
        try:
            return [file for file in listed_files(root) if SKIPPED_FOLDERS.isdisjoint(file.relative_to(root).parts)]
        except ToolcatError:
            pass  # Without a working git, look at every file.
    return list(walk(root))


def _read_named(path: str) -> Reading:
    path = STDIN if path == "-" else path
    if path.lower().endswith(".toml"):
        raise refuse_toml(path)
    folder = Path() if path == STDIN else Path(path).parent
    is_skill = Path(path).name.lower() == "skill.md"
    reading = read_skill(path) if is_skill else read_tools(read_file(path), _boundary(folder))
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
    placed = reading.file.error(location, reading.why_empty)
    return NoToolsError(placed.path, placed.cause, placed.position)


def _read_folder(folder: Path, loaded: Loaded) -> list[Reading]:
    errors_before = len(loaded.errors)
    boundary = repository_root(folder) or folder.resolve()
    readings = _read_candidates(without_own_skills(walk(folder), folder), boundary, loaded, careful=True)
    if not readings and len(loaded.errors) == errors_before:
        raise NoToolsError(str(folder), "no JSON or YAML file in this folder defines any")
    return readings


def _read_candidates(files: Iterable[Path], boundary: Path, loaded: Loaded, *, careful: bool) -> list[Reading]:
    """Read the files that hold tools and pass over the rest.

    `careful` is for a folder that the user named, where even JSON too broken to tell may be a tool.
    """
    readings: list[Reading] = []
    broken: list[Reading] = []
    for file in files:
        suffix, path = file.suffix.lower(), file.as_posix()
        is_skill = is_skill_file(file)
        is_bare = careful and "." not in file.name
        if not (is_skill or is_bare or suffix in _SUFFIXES) or file.name.startswith(_SIDE_FILES):
            continue
        if not os.path.isfile(file):  # noqa: PTH113 - Path.is_file can raise
            if careful and not is_bare and not os.path.exists(file):  # noqa: PTH110
                loaded.errors.append(InputError(path, "cannot read: this link leads to no file"))
            continue
        if not careful and file.is_symlink():
            continue
        marked, data = is_skill, b""
        try:
            if is_skill:
                skill = read_skill(path)
                (readings if skill.tools else broken).append(loaded.admit(skill))
                continue
            data = read_bytes(path)
            narrowed = data.replace(b"\0", b"")
            marked = is_marked(narrowed)
            # Without an extension, it is more often a script or a program.
            if is_bare and not (marked and opens_as_data(narrowed)):
                continue
            if marked or careful or may_hold_tools(narrowed):
                reading = read_tools(parse_text(decode(data, path), path), boundary)
                if reading.is_derived:
                    continue
                if reading.tools and (reading.certain or reading.is_single_tool or marked or _all_described(reading)):
                    readings.append(loaded.admit(reading))
                elif reading.certain and reading.defects:
                    broken.append(loaded.admit(reading))
                elif not reading.tools and _should_hold_tools(reading, careful):
                    loaded.errors.append(_no_tools(reading))
        except InputError as error:
            unread = error.position is None and not is_bare
            if (marked and not is_template(data, error)) or (careful and (unread or suffix in JSON_SUFFIXES)):
                loaded.errors.append(error)
    if readings:
        # A file whose only tool is malformed is a finding, like a malformed tool in a list.
        return readings + broken
    loaded.errors += map(_no_tools, broken)
    return []


def _should_hold_tools(reading: Reading, careful: bool) -> bool:
    value = reading.file.documents[0].value
    return is_emptied_listing(value) or (careful and is_keyed_by_name(value))


def _all_described(reading: Reading) -> bool:
    return all(tool.description for tool in reading.tools) and not reading.defects


def _gather(readings: Iterable[Reading], name: str) -> Catalog:
    tools, defects, sources, homes = [], [], {}, []
    for reading in readings:
        homes.append(str(home_of(reading)))
        tools += reading.tools
        defects += reading.defects
        sources.update(reading.referenced | {reading.file.path: reading.file.source})
    return replace(Catalog.of(tools, name, defects, sources), homes=tuple(dict.fromkeys(homes)))
