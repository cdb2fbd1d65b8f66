"""Listing and writing files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from toolcat.documents.decoding import read_text
from toolcat.errors import InputError, ToolcatError

_INSTALLED = frozenset({"node_modules", "__pycache__", "site-packages", ".git", ".venv", "venv", ".tox"})


def is_skipped_folder(name: str) -> bool:
    """Whether a folder holds installed packages or a program's cache, such as `.mypy_cache`."""
    return name in _INSTALLED or (name.startswith(".") and name.endswith("_cache"))


def repository_root(start: Path) -> Path | None:
    folder = Path(os.path.realpath(start))
    return next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), None)


def relative_path(path: PurePath | str, start: PurePath | str = ".") -> Path:
    """Return a path as seen from a folder, or in full where Windows has the two on different drives."""
    try:
        return Path(os.path.relpath(path, start))
    except ValueError:
        return Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name


def walk(folder: Path) -> Iterator[Path]:
    """Yield the files under a folder, in a fixed order. Links to folders are not followed."""

    def refuse(error: OSError) -> None:
        raise InputError(str(error.filename), f"cannot read: {error.strerror}")

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not is_skipped_folder(name))
        yield from (Path(parent, name) for name in sorted(names))


def write_atomically(path: Path, text: str) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole."""
    data = text.encode(errors="replace")
    try:
        if path.exists() and not path.is_file() and not path.is_dir():
            # A device or pipe, such as /dev/stdout, must be written to and not replaced.
            path.write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name[:100]}.{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ToolcatError(f"{path}: cannot write: {error.strerror or error}") from None


def holds_text(path: Path, text: str) -> bool:
    """Whether a file already has this text, whatever line endings git gave it."""
    try:
        return path.is_file() and read_text(str(path)).replace("\r\n", "\n") == text
    except (InputError, OSError):
        return False


def refuse_to_overwrite(path: Path, inputs: Iterable[str]) -> None:
    if os.path.realpath(path) in map(os.path.realpath, inputs):
        raise ToolcatError(f"{path} is one of the inputs; choose another file to write")
