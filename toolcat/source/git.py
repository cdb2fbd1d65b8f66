"""The few questions that toolcat asks git."""

import os
import subprocess
from pathlib import Path

from toolcat.errors import ToolcatError


def run_git(folder: Path, *arguments: str) -> bytes:
    # A repository's own configuration can name a program as its file monitor.
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        raise ToolcatError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise ToolcatError(f"git: {' '.join(done.stderr.decode(errors='replace').split())}")
    return done.stdout


def listed_files(folder: Path) -> list[Path]:
    """The files under a folder that git tracks or would track."""
    listing = run_git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return [folder / name for name in sorted({os.fsdecode(name) for name in listing.split(b"\0") if name})]
