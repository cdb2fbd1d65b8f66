"""The files of a log, which may be one file or a folder of them."""

import os
from pathlib import Path
from typing import Final

from toolcat.documents.access import Boundary, may_read_found
from toolcat.errors import InputError

LOG_SUFFIXES: Final = (".jsonl", ".ndjson", ".json", ".csv", ".tsv")
# Claude Code keeps these beside its transcripts. A tool's saved result could be mistaken for a log.
_OTHER_FOLDERS: Final = frozenset({"tool-results", "memory", "node_modules"})
_OTHER_FILES: Final = (".meta.json", "sessions-index.json")


def log_files(path: str | None) -> list[str]:
    """Return the file that a path names, or the logs at any depth of the folder that it names."""
    if not path:
        return []
    if path == "-" or not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        return [path]
    boundary = Boundary.around(Path(path))
    files = []
    for folder, subfolders, names in os.walk(path, onerror=_refuse):
        subfolders[:] = sorted(name for name in subfolders if name not in _OTHER_FOLDERS and not name.startswith("."))
        found = (Path(folder, name) for name in sorted(names) if _is_log_name(name))
        files += [file.as_posix() for file in found if may_read_found(file, boundary)]
    if not files:
        raise InputError(path, f"this folder holds no log; a log's name ends in one of {', '.join(LOG_SUFFIXES)}")
    return files


def _is_log_name(name: str) -> bool:
    return name.lower().endswith(LOG_SUFFIXES) and not name.endswith(_OTHER_FILES) and not name.startswith(".")


def _refuse(error: OSError) -> None:
    raise InputError(str(error.filename), f"cannot read: {error.strerror or error}")
