import pytest

from support import Result
from toolcat.cli.main import run


@pytest.fixture
def toolcat(tmp_path, monkeypatch, capsys):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOOLCAT_DEBUG", "1")

    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        captured = capsys.readouterr()
        return Result(status, captured.out, captured.err)

    return invoke
