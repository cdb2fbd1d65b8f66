import runpy

import pytest

from support import ROOT
from toolcat.documents import limits

# Test folders are not packages, so this fixture cannot be imported.
python_with = runpy.run_path(str(ROOT / "tests/readers/python/conftest.py"))["python_with"]


@pytest.fixture
def limit_files(monkeypatch):
    """Sets the limit on a file's size, in bytes."""
    return lambda size: monkeypatch.setattr(limits, "MAX_FILE_BYTES", size)
