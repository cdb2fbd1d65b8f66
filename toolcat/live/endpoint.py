"""How to reach an MCP server."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

# Ending a session is optional, and crashes servers on the Python SDK 1.9.3, which speaks the version before this.
FIRST_VERSION_SAFE_TO_END = "2025-06-18"


@dataclass(frozen=True)
class Endpoint:
    """A command or a URL. Values may hold `${VARIABLE}`, which is filled in only on connecting."""

    name: str = ""
    command: tuple[str, ...] = ()
    url: str = field(default="", repr=False)
    env: Mapping[str, str] = field(default_factory=dict, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    cwd: Path | None = None
    timeout: float | None = None
    """Seconds; None for the default."""
    ignored_fields: tuple[str, ...] = ()
    """Patterns of the fields that may differ from the snapshot's."""
