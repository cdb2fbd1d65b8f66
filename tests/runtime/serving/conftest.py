import pytest

from environments import node_packages, python_with  # noqa: F401
from serving import SERVERS
from support import write


@pytest.fixture(scope="session")
def faulty(node_packages):  # noqa: F811
    """Returns the table of a misbehaving server. It lists `NAME.json`, and records calls in `NAME.calls`."""
    modules = str(node_packages("older") / "node_modules")

    def table(folder, name, tools, live=None, env=None, **settings):
        listing, record = write(folder / f"{name}.json", live or tools), folder / f"{name}.calls"
        command = ["node", str(SERVERS / "faulty.cjs"), str(listing), str(record)]
        return {"tools": tools, "command": command, "env": {"NODE_PATH": modules, **(env or {})}, **settings}

    return table
