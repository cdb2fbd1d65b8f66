from textwrap import dedent

import pytest

from environments import python_with  # noqa: F401
from support import write_text
from toolcat import read_catalog


@pytest.fixture
def read(toolcat):
    """Writes a server and its other files, given with `__` for `/`, and reads the folder."""

    def run(server, **others):
        for name, text in {"server": server, **others}.items():
            write_text(name if "." in name else f"{name.replace('__', '/')}.py", dedent(text))
        return read_catalog(".")

    return run
