"""Works out the paths that stand for each server in source: naming them gives that server's tools and no other's."""

import os
from pathlib import Path

from toolcat.readers.reading import Reading
from toolcat.readers.source.tree import SourceTree

_PROJECT_FILES = ("pyproject.toml", "setup.py", "package.json", "deno.json")


def mark_extents(readings: list[Reading], tree: SourceTree) -> None:
    """Give each reading its project's folder, else the folder of its files, else the files themselves."""
    files = {each: _files_of(each) for each in readings}
    for reading in readings:
        common = Path(os.path.commonpath([file.parent for file in files[reading]]))
        others = [files[other][0] for other in readings if other is not reading]
        folders = [*_project_folders(common, tree)[:1], common]
        own = [folder for folder in folders if not any(file.is_relative_to(folder) for file in others)]
        reading.server_folder = own[0] if own else files[reading][0]
        reading.server_files = () if own else files[reading]


def _files_of(reading: Reading) -> tuple[Path, ...]:
    """Return the file that makes a server, and then those that define its tools."""
    paths = dict.fromkeys([reading.file.path, *(tool.origin.location.path for tool in reading.tools)])
    return tuple(Path(os.path.abspath(path)) for path in paths)  # noqa: PTH100 - a link keeps its own name


def _project_folders(start: Path, tree: SourceTree) -> list[Path]:
    folders = (folder for folder in (start, *start.parents) if tree.boundary.holds(folder))
    return [folder for folder in folders if any(tree.has_file(str(folder / name)) for name in _PROJECT_FILES)]
