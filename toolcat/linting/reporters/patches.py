"""What `check --diff` prints: a unified diff of the files that fixes would change."""

import os
import re
from collections.abc import Iterator, Sequence
from difflib import unified_diff

from click import style

from toolcat.display.escaping import printable
from toolcat.documents.decoding import decode
from toolcat.documents.edits import ChangedFile
from toolcat.english.invisible import invisible_runs

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def patch(files: Sequence[ChangedFile]) -> bytes:
    """Return a diff of the files' own bytes, which `git apply` accepts."""
    # Latin-1 gives each byte a character of its own.
    lines = (
        line
        for file in files
        for line in _diff(
            os.fsencode(file.shown_path).decode("latin-1"), file.before.decode("latin-1"), file.after.decode("latin-1")
        )
    )
    return "".join(lines).encode("latin-1")


def readable_patch(files: Sequence[ChangedFile]) -> str:
    """Return a diff for a terminal: in colour, and with whatever could hide text spelled out."""
    shown = []
    for file in files:
        for line in _diff(file.shown_path, decode(file.before, file.path), decode(file.after, file.path)):
            text = _spelled_out(line.removesuffix("\n").removesuffix("\r"))
            shown.append(style(text, fg=_COLOURS[line[0]]) if line[0] in _COLOURS else text)
    return "".join(f"{line}\n" for line in shown)


def _spelled_out(line: str) -> str:
    for run in reversed(list(invisible_runs(line))):
        line = line[: run.start] + ascii(run.characters)[1:-1] + line[run.start + len(run.characters) :]
    return "\t".join(map(printable, line.split("\t")))


def _diff(path: str, before: str, after: str) -> Iterator[str]:
    for line in unified_diff(_lines(before), _lines(after), _label(f"a/{path}"), _label(f"b/{path}")):
        yield from [line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"]


def _lines(text: str) -> list[str]:
    # Unlike `splitlines`, git ends a line only at a line feed.
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _label(path: str) -> str:
    """Return a path as git writes it in a diff's heading."""
    escaped = re.sub(r'[\x00-\x1f\x7f"\\]', lambda match: f"\\{ord(match[0]):03o}", path)
    if escaped != path:
        return f'"{escaped}"'
    return f"{path}\t" if " " in path else path
