"""Where toolcat keeps what it can work out again."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Return `$TOOLCAT_CACHE_DIR`, or else toolcat's folder in the user's cache. It may not exist yet."""
    if chosen := os.environ.get("TOOLCAT_CACHE_DIR"):
        return Path(chosen).absolute()
    shared = Path(os.environ.get("XDG_CACHE_HOME", ""))
    # The XDG specification has a relative path ignored. Path.home() can raise.
    return (shared if shared.is_absolute() else Path(os.path.expanduser("~/.cache"))) / "toolcat"  # noqa: PTH111
