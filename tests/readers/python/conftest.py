import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import dedent

import pytest

from support import write_text
from toolcat import read_catalog

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "toolcat-tests"
_PYTHON = "Scripts/python.exe" if os.name == "nt" else "bin/python"


@pytest.fixture
def read(toolcat):
    """Writes a server and its other files, given with `__` for `/`, and reads the folder."""

    def run(server, **others):
        for name, text in {"server": server, **others}.items():
            write_text(name if "." in name else f"{name.replace('__', '/')}.py", dedent(text))
        return read_catalog(".")

    return run


@pytest.fixture(scope="session")
def python_with():
    """Returns the interpreter of a cached environment that has some pinned packages."""

    def build(*pins):
        folder = _CACHE / hashlib.sha256(repr((sys.executable, sys.version, pins)).encode()).hexdigest()[:16]
        if not (folder / _PYTHON).exists():
            _build(folder, pins)
        return folder / _PYTHON

    return build


def _build(folder, pins):
    _CACHE.mkdir(parents=True, exist_ok=True)
    # Built aside and then renamed, so that parallel tests never see half an environment.
    with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
        draft = Path(scratch, "environment")
        steps = [
            ["venv", "--relocatable", "--python", sys.executable, draft],
            ["pip", "install", "--compile-bytecode", "--python", draft / _PYTHON, *pins],
        ]
        for step in steps:
            done = subprocess.run([sys.executable, "-m", "uv", *step], capture_output=True, text=True)
            if done.returncode:
                give_up = pytest.fail if os.environ.get("CI") else pytest.skip
                give_up(f"cannot install {' '.join(pins)}: {done.stderr[-400:]}")
        if folder.exists() and not (folder / _PYTHON).exists():
            shutil.rmtree(folder, ignore_errors=True)
        try:
            draft.rename(folder)
        except OSError:
            assert (folder / _PYTHON).exists(), "only another test's finished environment may be in the way"
