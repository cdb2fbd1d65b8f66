"""Many paths in few characters, so that the audit's commands stay readable."""

import glob
import os
import shlex
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

_LONGEST_REPEATED = 120
"""Paths that take more characters than this are not repeated in every command."""


class Shorthand(NamedTuple):
    """How a POSIX shell can be given some paths."""

    whole: str
    short: str
    preamble: str = ""
    """The command to run first, if `short` relies on one."""

    def shortened(self, command: str) -> str:
        """Return a command with the short form in place of the paths that it ends with, if it does."""
        return command.removesuffix(self.whole) + self.short if command.endswith(self.whole) else command


def shorthand_for(paths: Sequence[str]) -> Shorthand:
    """Return the paths as they are, or else with wildcards, or else as the shell's own arguments."""
    whole = shlex.join(paths)
    if len(paths) == 1 or len(whole) <= _LONGEST_REPEATED:
        return Shorthand(whole, whole)
    alike = defaultdict(list)
    for path in paths:
        alike[path.removesuffix(PurePath(path).name), PurePath(path).suffix].append(path)
    words = " ".join(_wildcard_or_paths(folder, suffix, some) for (folder, suffix), some in alike.items())
    return Shorthand(whole, words) if len(words) <= _LONGEST_REPEATED else Shorthand(whole, '"$@"', f"set -- {words}")


def _wildcard_or_paths(folder: str, suffix: str, paths: Sequence[str]) -> str:
    """Return a wildcard if the paths are all of a folder's files of one type."""
    # The steps write their files to the working folder, where a wildcard would take them for input.
    if len(paths) == 1 or not suffix or os.path.realpath(folder) == os.path.realpath(os.curdir):
        return shlex.join(paths)
    matches = glob.glob(f"{glob.escape(folder)}*{glob.escape(suffix)}")  # noqa: PTH207 - it matches as a shell does
    return f"{shlex.quote(folder)}*{shlex.quote(suffix)}" if sorted(matches) == sorted(paths) else shlex.join(paths)
