"""The readers of files, and the formats of JSON and YAML documents. Each registers itself when it is imported."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path, PurePath
from typing import NamedTuple

from toolcat.documents.access import Boundary
from toolcat.documents.parsing import Node
from toolcat.model import Json
from toolcat.readers.reading import Reading, Scan


class Reader(NamedTuple):
    """Reads one kind of file, which it knows by name."""

    takes: Callable[[PurePath], bool]
    read_named: Callable[[Sequence[str], Boundary], list[Reading]]
    """Reads named files, one at a time unless it `reads_together`. Raises `InputError` where it cannot."""
    search: Callable[[Sequence[Path], Scan], None]
    """Looks through a folder's files, most of which hold no tools, and adds what it finds to the scan."""
    is_fallback: bool = False
    """Whether it also gets the files whose names no reader knows."""
    reads_together: bool = False
    """Whether its files make sense only together, as the modules of a program do."""
    is_unmarked: Callable[[str, bytes], bool] = lambda path, data: False
    """Takes a file's path and bytes, and says whether a search of the repository would pass over it."""


class Format(NamedTuple):
    """A kind of JSON or YAML document that holds tools."""

    recognises: Callable[[Json], bool]
    read: Callable[[list[Node], Reading], None]
    """Reads those documents of one file that it recognised."""
    marker: bytes = b""
    """A pattern that shows so plainly that a file is in this format that failing to read it is an error."""
    hint: bytes = b""
    """A pattern that makes a file worth parsing, though other files match it too."""
    is_fallback: bool = False
    """Whether it is asked only after the others."""


_readers: list[Reader] = []
_formats: list[Format] = []


def register_reader(reader: Reader) -> None:
    _readers.append(reader)


def register_format(document_format: Format) -> None:
    _formats.append(document_format)


@cache
def readers() -> list[Reader]:
    _import_all()
    return sorted(_readers, key=lambda reader: (reader.is_fallback, reader.search.__module__))


@cache
def formats() -> list[Format]:
    _import_all()
    return sorted(_formats, key=lambda each: (each.is_fallback, each.read.__module__))


def reader_for(path: PurePath) -> Reader | None:
    """Return the reader that knows a file by its name."""
    return next((reader for reader in readers() if reader.takes(path)), None)


def fallback_reader() -> Reader:
    return readers()[-1]


def _import_all() -> None:
    """Import each module and package here. A package keeps its `__init__` light, since every run pays for it."""
    folder = Path(__file__).parent
    modules = [path.stem for path in folder.glob("[a-z]*.py")]
    packages = [path.parent.name for path in folder.glob("*/__init__.py")]
    for name in (*modules, *packages):
        import_module(f"{__package__}.{name}")
